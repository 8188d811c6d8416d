"""The inputs of the collecting steps, and the evidence that they add up to."""

from schemas.base import Contract
from schemas.diligence.facts import Collected
from schemas.diligence.forge import ForgeEvidence
from schemas.diligence.request import Request
from schemas.diligence.snapshot import Snapshot


class CollectInput(Contract):
    request: Request


class AdvisoriesInput(CollectInput):
    snapshot: Snapshot
    forge: ForgeEvidence | None  # None when that step failed


class EvidenceInput(AdvisoriesInput):
    advisories: Collected | None
