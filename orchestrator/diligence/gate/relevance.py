"""Which findings and rows of a change are worth a reader's time."""

from collections.abc import Iterable

from orchestrator.diligence.gate.decision import GateDecision, RowDecision
from orchestrator.diligence.gate.findings import GateFinding
from orchestrator.diligence.policy.table import rules_that_need_attention
from orchestrator.diligence.summary.entries import Summary

_NOTICE = "package_noticed"  # an advisory that reports no flaw, such as that the package is unmaintained


def worth_telling(findings: Iterable[GateFinding], summary: Summary) -> list[GateFinding]:
    """Nearly every package has some reservation that leaves it recommended."""

    def matters(finding: GateFinding) -> bool:
        is_unchecked = finding.is_missed_check or finding.is_missed_for_good
        if finding.flaw or is_unchecked or summary.gate.is_reached_by(finding.ceiling):
            return True
        is_flagged = finding.rule in rules_that_need_attention() or finding.rule == _NOTICE
        return is_flagged or finding.ceiling in ("caution", "not_recommended")

    return list(filter(matters, findings))


def noteworthy(decision: GateDecision, summary: Summary) -> list[RowDecision]:
    """The rows with something to tell: those that decide, then those that bring something, then the rest."""

    def brings(one: RowDecision) -> bool:
        return one.outcome != "passes" or bool(worth_telling(one.counted, summary))

    def has_remarks(one: RowDecision) -> bool:
        return bool(worth_telling((*one.kept, *one.spared, *one.accepted), summary))

    rows = [one for one in decision.rows if one.change != "uncompared" or one.outcome != "passes"]
    return [*filter(brings, rows), *(one for one in rows if not brings(one) and has_remarks(one))]
