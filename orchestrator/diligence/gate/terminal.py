"""The first screen of a batch with `--base`."""

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from orchestrator.diligence.gate import phrases
from orchestrator.diligence.gate.decision import decide
from orchestrator.diligence.gate.overview import headline, totals
from orchestrator.diligence.gate.relevance import noteworthy
from orchestrator.diligence.gate.shown_rows import shown, unassessed_rows
from orchestrator.diligence.summary.entries import Summary
from orchestrator.diligence.summary.phrases import TOP
from orchestrator.reports.escaping import shorten, terminal_text
from schemas.language import say, speaking

_STYLES = {"fails": "bold red", "undecided": "bold yellow", "passes": "bold green"}
_LONGEST_TEXT = 400


def change_to_terminal(summary: Summary) -> RenderableType:
    """Built of Text objects only, so Rich reads no markup in others' words."""
    with speaking(summary.language):
        decision = decide(summary)
        outcome = Text(terminal_text(headline(decision, summary)), _STYLES[decision.outcome])
        if decision.is_empty:
            return outcome
        parts: list[RenderableType] = []
        rows, unassessed = noteworthy(decision, summary), unassessed_rows(decision)
        for one in (shown(row, summary) for row in rows[:TOP]):
            mark = phrases.outcome_name(one.outcome) if summary.gate.fail_on else ""
            parts.append(_title(mark, _STYLES[one.outcome], one.name, one.context))
            parts += [*map(_indented, one.findings), *(_indented(text, "dim") for text in one.remarks)]
        parts += _more(len(rows))
        for name, why in unassessed[:TOP]:
            parts += [_title(say("Not assessed"), _STYLES["undecided"], name, ""), _indented(why)]
        parts += _more(len(unassessed))
        counts = Text(terminal_text(totals(decision, summary)))
        return Group(*parts, *([Text()] if parts else []), outcome, counts)


def _title(mark: str, style: str, name: str, context: str) -> Text:
    parts = ((mark, style), (name, "bold"), (context, "dim"))
    return Text("  ").join(Text(shorten(text, _LONGEST_TEXT), each) for text, each in parts if text)


def _indented(text: str, style: str = "") -> RenderableType:
    return Padding.indent(Text(shorten(text, _LONGEST_TEXT), style), 4)


def _more(total: int) -> list[RenderableType]:
    text = say("and {count:,} more in the summary file", count=total - TOP)
    return [Text(text, "dim")] if total > TOP else []
