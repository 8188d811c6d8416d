"""Whether a batch passes `--fail-on`, and which findings decide that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from orchestrator.diligence.gate.earlier import had
from orchestrator.diligence.gate.findings import GateFinding, findings_of
from orchestrator.diligence.gate.terms import EarlierVersion
from orchestrator.diligence.summary.entries import Assessed, Entry, Summary
from orchestrator.diligence.summary.exceptions import Suppression
from schemas.diligence.gate import RowChangeKind
from schemas.diligence.report import VERDICTS, Verdict, worst_verdict
from schemas.diligence.rows import Row

GateOutcome = Literal["fails", "undecided", "passes"]
OUTCOMES: tuple[GateOutcome, ...] = ("fails", "undecided", "passes")


@dataclass(frozen=True, slots=True)
class RowDecision:
    """Each finding of the row's assessment is in one of the four lists."""

    assessed: Assessed
    row: Row
    earlier: Sequence[EarlierVersion]
    outcome: GateOutcome
    counted: list[GateFinding]
    kept: list[GateFinding]  # an earlier version had them
    accepted: list[GateFinding]
    spared: list[GateFinding]  # as the package is for development alone

    @property
    def change(self) -> RowChangeKind | None:
        return self.row.change.kind if self.row.change else None


@dataclass(frozen=True)
class GateDecision:
    rows: list[RowDecision]  # those that fail come first
    unassessed: list[Entry]
    still_unassessed: list[Entry]  # as before the change, or not known to be part of it
    accepted_unassessed: list[tuple[Entry, Suppression]]

    @property
    def all_unassessed(self) -> list[Entry]:
        return [*self.unassessed, *self.still_unassessed, *(entry for entry, _ in self.accepted_unassessed)]

    @property
    def is_empty(self) -> bool:
        return not (self.rows or self.all_unassessed)

    def with_outcome(self, outcome: GateOutcome) -> list[RowDecision]:
        return [one for one in self.rows if one.outcome == outcome]

    @property
    def outcome(self) -> GateOutcome:
        worst = self.rows[0].outcome if self.rows else "passes"
        return "undecided" if worst == "passes" and self.unassessed else worst


def decide(summary: Summary) -> GateDecision:
    rows = []
    for one in summary.assessed:
        findings = findings_of(one)
        rows += [_decide_row(one, entry.row, findings, summary) for entry in one.entries]
    rows.sort(key=lambda one: OUTCOMES.index(one.outcome))
    suppressions = {id(row): each.exception for each in summary.register for row in each.unassessed}
    others = [entry for entry in summary.unassessed if id(entry.row) not in suppressions]
    return GateDecision(
        rows,
        unassessed=[entry for entry in others if not _is_no_news(entry.row)],
        still_unassessed=[entry for entry in others if _is_no_news(entry.row)],
        accepted_unassessed=[
            (entry, suppressions[id(entry.row)])
            for entry in summary.unassessed
            if id(entry.row) in suppressions
        ],
    )


def _is_no_news(row: Row) -> bool:
    return row.change is not None and (row.change.was_refused or row.change.kind == "uncompared")


def _decide_row(one: Assessed, row: Row, findings: list[GateFinding], summary: Summary) -> RowDecision:
    terms = summary.gate
    earlier = terms.earlier.get(row.change.group, ()) if row.change else ()
    is_for_development = not row.ships and not terms.policy.fail_on_development
    counted, kept, accepted, spared = [], [], [], []
    for finding in findings:
        if any(had(old, finding, one, summary) for old in earlier):
            kept.append(finding)
        elif finding.suppression:
            accepted.append(finding)
        elif is_for_development and not finding.may_be_malware:
            spared.append(finding)
        else:
            counted.append(finding)

    verdict = one.open_verdict
    if verdict and (kept or is_for_development):
        verdict = _verdict_of(counted, verdict)
    outcome: GateOutcome = "passes"
    if row.change and row.change.kind == "uncompared":
        outcome = "undecided" if terms.is_reached_by(verdict) else "passes"
    elif terms.is_reached_by(verdict):
        outcome = "fails"
    elif terms.fail_on and any(each.is_missed_check for each in counted):
        outcome = "undecided"
    return RowDecision(one, row, earlier, outcome, counted, kept, accepted, spared)


def _verdict_of(counted: list[GateFinding], of_all: Verdict) -> Verdict | None:
    """What these findings alone allow. Missed checks leave a gate undecided, and do not fail it."""
    ceilings = [each.ceiling for each in counted if not each.is_missed_check]
    return min(worst_verdict(*ceilings), of_all, key=VERDICTS.index) if ceilings else None
