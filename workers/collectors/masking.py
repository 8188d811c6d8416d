"""Names, ranges and messages are the repository's own text, whichever collector took them."""

from typing import TypeVar

from schemas.diligence.basis import Basis
from schemas.diligence.facts import Fact, Gap
from schemas.diligence.snapshot import Snapshot
from workers.collectors.secrets import mask, mask_within

Record = TypeVar("Record", Fact, Gap)


def mask_quoted_text(result: Snapshot) -> None:
    result.facts = list(map(masked_fact, result.facts))
    result.gaps = [_masked(gap, "why") for gap in result.gaps]
    for dependency in result.dependencies:
        dependency.requirement = mask_within(dependency.requirement)
    # Masked names would be counted and sorted otherwise, so such a repository is read each time.
    if result.basis and _holds_secret(result.basis):
        result.basis = None


def masked_fact(fact: Fact) -> Fact:
    return _masked(fact, "value", "note")


def _masked(record: Record, *fields: str) -> Record:
    content = record.model_dump(include=set(fields))
    masked = mask_within(content)
    return record if masked == content else record.model_validate(record.model_dump() | masked)


def _holds_secret(basis: Basis) -> bool:
    histories = filter(None, (basis.history, basis.member.whole if basis.member else None))
    lines = [line for history in histories for line in (*history.people, *history.signers)]
    text = "\n".join(lines)
    debt = basis.debt.model_dump(include={"faults", "unmeasured"}) if basis.debt else None
    return mask(text) != text or mask_within(debt) != debt
