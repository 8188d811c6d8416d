"""What the terminal and the comment say of each changed row, as plain text."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from orchestrator.diligence.gate.decision import GateDecision, GateOutcome, RowDecision
from orchestrator.diligence.gate.details import Details
from orchestrator.diligence.gate.findings import WHOLE_VERDICT, GateFinding
from orchestrator.diligence.gate.phrases import change, route, row_name, suppression
from orchestrator.diligence.gate.relevance import worth_telling
from orchestrator.diligence.summary import phrases
from orchestrator.diligence.summary.entries import Summary
from orchestrator.diligence.summary.exceptions import NOT_ASSESSED
from orchestrator.diligence.wording import listed, sentences
from schemas.diligence.rows import Row
from schemas.language import say

_FINDINGS_A_ROW = 5


class Shown(NamedTuple):
    """A changed row as people read it."""

    name: str
    outcome: GateOutcome
    context: str  # the change, the scope, the route and the place
    findings: list[str]
    remarks: list[str]


def shown(one: RowDecision, summary: Summary) -> Shown:
    details, row = Details(summary, one.assessed), one.row
    counted = worth_telling(one.counted, summary)
    findings = [details.sentence(each) for each in counted[:_FINDINGS_A_ROW]]
    if len(counted) > _FINDINGS_A_ROW:
        findings.append(say("And {count:,} more.", count=len(counted) - _FINDINGS_A_ROW))
    scope = "" if row.scope == "runtime" else phrases.scope_name(row.scope)
    pin = say("a pin, for wherever it is brought in") if row.change and row.change.is_pin else ""
    context = " · ".join(filter(None, (change(one), pin, scope, route(row), row.place)))
    return Shown(row_name(row), one.outcome, context, findings, list(_remarks(one, details, summary)))


def _remarks(one: RowDecision, details: Details, summary: Summary) -> Iterator[str]:
    def brief(findings: Iterable[GateFinding]) -> str:
        told = worth_telling(findings, summary)
        flaws = [each.flaw.id for each in told if each.flaw]
        others = [details.sentence(each) for each in told if not each.flaw][:2]
        return sentences([*others, say("{flaw}.", flaw=listed(flaws)) if flaws else ""])

    step, exception = one.assessed.digest.next_step, one.assessed.exception
    if step and one.outcome == "fails":
        yield step.text
    if exception and exception.state != "accepted" and one.outcome == "fails":
        yield exception.text
    deciding = [each for each in one.counted if summary.gate.is_reached_by(each.ceiling)]
    # An exception needs the ids. A flaw's is on show already.
    ids = [each.rule for each in deciding if not each.flaw and each.rule != WHOLE_VERDICT]
    if ids and one.outcome == "fails":
        yield say("To accept this, list {ids} in an exception.", ids=listed(ids, 5))
    missed = [each for each in one.counted if each.is_missed_check]
    if (
        one.outcome == "undecided"
        and any(each.flaw for each in missed)
        and not one.assessed.entries[0].version
    ):
        yield say("Pin a version, raise the lowest one that it allows, or assess it online.")
    elif one.outcome == "undecided" and (ids := [each.rule for each in missed if each.is_missed_for_good]):
        yield say("To accept this, list {ids} in an exception.", ids=listed(ids, 5))
    if one.earlier and one.outcome == "fails" and not any(old.digest for old in one.earlier):
        yield say("The earlier version could not be assessed, so all of this counts as new.")
    if kept := brief(one.kept):
        yield say("Not counted, as the earlier version had it too: {findings}", findings=kept)
    if spared := brief(one.spared):
        yield say("Not counted, as it does not ship: {findings}", findings=spared)
    yield from dict.fromkeys(suppression(each.suppression) for each in one.accepted if each.suppression)


def unassessed_rows(decision: GateDecision) -> list[tuple[str, str]]:
    """Each such row's name and place, and why."""
    entries = [(entry, _way_to_accept(entry.row)) for entry in decision.unassessed]
    entries += [(entry, suppression(given)) for entry, given in decision.accepted_unassessed]
    entries += [(entry, say("That is not new, so it does not count.")) for entry in decision.still_unassessed]
    return [
        (
            " · ".join(filter(None, (row_name(entry.row), entry.row.place))),
            sentences([phrases.problem(entry), remark]),
        )
        for entry, remark in entries
        if not (entry.row.change and entry.row.change.kind == "uncompared")
    ]


def _way_to_accept(row: Row) -> str:
    if row.registry:
        return say(
            "To let its packages pass, list {rule} in an exception for the registry {name}.",
            rule=NOT_ASSESSED,
            name=row.registry,
        )
    return say("To accept this, list {ids} in an exception.", ids=NOT_ASSESSED) if row.error else ""
