"""The inputs of the steps that code runs."""

from typing import Any

from schemas.base import Contract
from schemas.diligence.agents import CodeReviewOutput, FileReviewOutput, HealthOutput, ReconOutput
from schemas.diligence.analyst import AnalystOutput
from schemas.diligence.facts import Collected
from schemas.diligence.forge import ForgeEvidence
from schemas.diligence.judgement import Evidence
from schemas.diligence.request import Request
from schemas.diligence.snapshot import Snapshot
from schemas.usage import RunRecord


class CollectInput(Contract):
    request: Request


class AdvisoriesInput(CollectInput):
    snapshot: Snapshot
    forge: ForgeEvidence | None  # None when that step failed


class EvidenceInput(AdvisoriesInput):
    advisories: Collected | None


class RenderInput(CollectInput):
    run: RunRecord
    snapshot: Snapshot
    forge: ForgeEvidence | None
    evidence: Evidence
    recon: ReconOutput | None
    health: HealthOutput | None
    file_reviews: list[FileReviewOutput | None] | None
    code_review: CodeReviewOutput | None
    risk_analyst: AnalystOutput | None
    sections: dict[str, dict[str, Any] | None] = {}  # by title: the outputs of roles that a team added
