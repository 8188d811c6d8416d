"""The summary's first screen: what to do first, what changed, the top ten and the totals."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from orchestrator.diligence.summary import action_phrases, phrases, register_phrases
from orchestrator.diligence.summary.entries import Assessed, Summary
from orchestrator.diligence.wording import (
    action_name,
    level_name,
    percent,
    risk_name,
    verdict_name,
    verdict_tone,
)
from orchestrator.reports.escaping import shorten, terminal_text
from schemas.diligence.catalogue.licence import LICENSE
from schemas.language import say, speaking

_STYLES = {
    "not_recommended": "bold red",
    "caution": "yellow",
    "medium": "yellow",
    "recommend": "green",
    "strongly_recommend": "green",
}
_REGISTER_STYLES = {"high": "bold red", "medium": "yellow", "low": "green"}
_LONGEST_TEXT = 240
_NAMED_UNKNOWNS = 2


def to_terminal(summary: Summary) -> RenderableType:
    """Built of Text objects only, so Rich reads no markup in others' words."""
    with speaking(summary.language):
        title = Text.assemble((terminal_text(summary.batch_name), "bold"), (f"  {summary.today}", "dim"))
        counts = (
            Text(f"{verdict_name(verdict)} {count:,}", _STYLES.get(verdict or "", ""))
            for verdict, count in summary.verdicts.items()
        )
        stale = [Text(shorten(each.text, 4 * _LONGEST_TEXT), "bold red") for each in summary.stale_inputs]
        reminder = register_phrases.reminder(summary.register)
        return Group(
            title,
            Text.assemble((phrases.headline(summary), "bold"), say(" "), phrases.totals(summary)),
            *([Text(" · ").join(counts)] if summary.verdicts else []),
            *stale,
            *([Text(reminder, "yellow")] if reminder else []),
            *_actions(summary),
            *_changes(summary),
            *_top(summary),
            *_unassessed(summary),
            *_register(summary),
        )


def _heading(text: str) -> Text:
    return Text(f"\n{text}", "bold")


def _list() -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(justify="right", width=3, no_wrap=True)
    table.add_column(overflow="fold")
    return table


def _line(text: str, style: str = "") -> Text:
    return Text(shorten(text, _LONGEST_TEXT), style)


def _more(table: Table, total: int) -> None:
    if total > phrases.TOP:
        table.add_row(
            "", Text(say("and {count:,} more in the summary file", count=total - phrases.TOP), "dim")
        )


def _actions(summary: Summary) -> list[RenderableType]:
    table, opening = _list(), action_phrases.opening(summary)
    for number, advice in enumerate(opening.advice, 1):
        what = _line(say("{label}:", label=advice.what), "bold")
        lines = [Text.assemble(what, say(" "), _line(advice.why))]
        table.add_row(
            Text(f"{number}."), Group(*lines, *([_line(advice.details, "dim")] if advice.details else []))
        )
    if opening.rest:
        table.add_row("", Text(opening.rest, "dim"))
    return [_heading(say("Do these first")), table] if opening.advice else []


def _changes(summary: Summary) -> list[RenderableType]:
    table, changed = _list(), summary.changed
    if not (summary.compared or changed):
        return []
    for one in changed[: phrases.TOP]:
        mark = Text("!", "bold red") if one.has_alarm else Text()
        lines = (_line(change.text, "" if change.alarm else "dim") for change in one.changes)
        table.add_row(mark, Group(_line(one.title, "bold"), *lines))
    _more(table, len(changed))
    if remark := phrases.comparison(summary):
        table.add_row("", Text(remark))
    return [_heading(say("What changed")), table]


def _top(summary: Summary) -> list[RenderableType]:
    """A short list is shown whole, and of a long one only what needs attention."""
    table, shown = _list(), summary.assessed
    if len(shown) > phrases.TOP:
        shown = [one for one in shown if one.needs_attention]
    for one in shown[: phrases.TOP]:
        table.add_row(Text(f"{one.rank}."), Group(*_described(one)))
    _more(table, len(shown))
    return [_heading(say("Most in need of attention first")), table] if shown else []


def _described(one: Assessed) -> list[Text]:
    digest = one.digest
    title = _line(one.title, "bold")
    tone = verdict_tone(digest.verdict, one.missed_checks)
    title.append(f"  {verdict_name(digest.verdict)}", _STYLES.get(tone, "not bold"))
    if digest.next_step:
        title.append(f" → {action_name(digest.next_step.action)}", "not bold")
    unknown = list(digest.risks.values()).count("unknown")
    risks = [
        say("{name}: {value}", name=risk_name(risk), value=level_name(level))
        for risk, level in digest.risks.items()
        if level in ("high", "critical") or (level == "unknown" and unknown <= _NAMED_UNKNOWNS)
    ]
    if unknown > _NAMED_UNKNOWNS:
        risks.append(say("{count} risks unknown", count=unknown))
    complete = say("{share} complete", share=percent(digest.completeness))
    facts = [*phrases.key_facts(digest)[:1], phrases.outlook(digest)]
    licence = digest.fact(LICENSE)
    if licence and digest.risks.get("license") == "unknown":  # that of a part is not known
        facts[0] = say("its own licence is {name}", name=facts[0])
    details = (*risks, *dict.fromkeys(facts), phrases.use(one.most_exposed), complete)
    missed = (_line(text, "yellow") for text in one.missed_checks.values() if text not in digest.main_reason)
    lines = [title, _line(digest.main_reason), *missed, _line(" · ".join(filter(None, details)), "dim")]
    note = register_phrases.exception_note(one)
    return [*lines, _line(note, "cyan")] if note else lines


def _unassessed(summary: Summary) -> list[RenderableType]:
    table = _list()
    for entry in summary.unassessed[: phrases.TOP]:
        title = Text.assemble(_line(entry.row.text, "bold"), "  ", _line(entry.row.place, "dim"))
        table.add_row(Text("-"), Group(title, Text(shorten(phrases.problem(entry), 4 * _LONGEST_TEXT))))
    _more(table, len(summary.unassessed))
    return [_heading(say("Not assessed")), table] if summary.unassessed else []


def _register(summary: Summary) -> list[RenderableType]:
    """Those that could not be checked are only counted, since a gate on a small change meets many."""
    table = _list()
    shown = [entry for entry in summary.register if entry.state != "unchecked"]
    for entry in shown[: phrases.TOP]:
        style = _REGISTER_STYLES.get(register_phrases.state_tone(entry.state), "bold")
        state = (register_phrases.state_name(entry.state), style)
        title = Text.assemble(state, "  ", _line(register_phrases.one_line(entry)))
        table.add_row(Text("-"), Group(title, _line(entry.remark or entry.exception.reason, "dim")))
    _more(table, len(shown))
    table.add_row("", Text(register_phrases.counts(summary.register)))
    return [_heading(say("Accepted risks")), table] if summary.register else []
