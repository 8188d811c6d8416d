"""The registers of all current lists, as one."""

import threading
from collections import Counter
from collections.abc import Hashable
from datetime import UTC, date, datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from orchestrator.diligence.export import summary_of
from orchestrator.diligence.summary.register import STATES, RegisterEntry, State
from orchestrator.ledger import Ledger
from orchestrator.ledger.records import StoredBatch
from orchestrator.web.current_lists import CurrentLists
from orchestrator.web.shapes import Page, Paging
from workers.memory import without_collections


class RegisterSearch(Paging):
    state: Literal[State, ""] = ""
    q: str = Field("", max_length=200, description="Words that the exception must hold.")


class AcceptedRisk(BaseModel):
    state: State
    subject: str
    accepts: list[str] = Field(description="Its rules and advisories.")
    reason: str
    expires: date | None = Field(description="Its last day. Null for a VEX statement.")
    owner: str | None
    approved_by: str | None
    ticket: str | None
    applies_to: list[str]
    remark: str = Field(description="Why it stands as it does.")
    batch_id: str
    batch_name: str
    checked_at: float = Field(description="When the batch was submitted.")

    @property
    def words(self) -> str:
        people = filter(None, (self.owner, self.approved_by, self.ticket))
        return " ".join(
            (self.subject, self.reason, self.batch_name, *self.accepts, *self.applies_to, *people)
        )


class AcceptedRisks(Page[AcceptedRisk]):
    counts: dict[State, int] = Field(description="Of those that hold `q`.")
    warnings: list[str] = Field(description="The files that a schedule could not read again.")


class _Drawn(NamedTuple):
    risks: list[AcceptedRisk]
    warnings: list[str]


class Register:
    def __init__(self, ledger: Ledger, lists: CurrentLists) -> None:
        self._ledger, self._lists = ledger, lists
        self._lock = threading.Lock()
        self._drawn: dict[Hashable, _Drawn] = {}  # by a list's revision and the day

    def find(self, search: RegisterSearch) -> AcceptedRisks:
        drawn = self._refresh()
        found = [risk for each in drawn for risk in each.risks]
        for word in search.q.casefold().split():
            found = [risk for risk in found if word in risk.words.casefold()]
        found.sort(key=lambda risk: (STATES.index(risk.state), risk.expires or date.max))
        counts = Counter(risk.state for risk in found)
        found = [risk for risk in found if search.state in ("", risk.state)]
        offset, limit = search.part
        return AcceptedRisks(
            items=found[offset : offset + limit],
            total=len(found),
            page=search.page,
            per_page=search.per_page,
            counts=counts,
            warnings=[warning for each in drawn for warning in each.warnings],
        )

    def _refresh(self) -> list[_Drawn]:
        today = datetime.now(UTC).date()
        with self._lock:
            wanted: dict[Hashable, StoredBatch] = {
                (each.revision, today): each.batch for each in self._lists.get() if each.has_exceptions
            }
            self._drawn = {key: self._drawn.get(key) or self._draw_up(batch) for key, batch in wanted.items()}
            return list(self._drawn.values())

    @without_collections()
    def _draw_up(self, batch: StoredBatch) -> _Drawn:
        summary = summary_of(self._ledger, batch.id)
        warnings = [f"{batch.name}: {each.text}" for each in summary.stale_inputs]
        return _Drawn([_accepted_risk(entry, batch) for entry in summary.register], warnings)


def _accepted_risk(entry: RegisterEntry, batch: StoredBatch) -> AcceptedRisk:
    return AcceptedRisk(
        state=entry.state,
        subject=entry.exception.subject,
        accepts=entry.accepts,
        reason=entry.exception.reason,
        expires=entry.expires,
        owner=entry.owner,
        approved_by=entry.approved_by,
        ticket=entry.ticket,
        applies_to=list(entry.titles),
        remark=entry.remark,
        batch_id=batch.id,
        batch_name=batch.name,
        checked_at=batch.created_at,
    )
