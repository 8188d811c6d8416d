"""The summary of a batch with `--base`, as Markdown for a comment on the pull request."""

import re
from collections.abc import Iterable, Iterator

from orchestrator.diligence.gate import phrases
from orchestrator.diligence.gate.decision import GateDecision, decide
from orchestrator.diligence.gate.overview import headline, totals
from orchestrator.diligence.gate.relevance import noteworthy
from orchestrator.diligence.gate.shown_rows import Shown, shown, unassessed_rows
from orchestrator.diligence.summary.entries import Summary
from orchestrator.reports.escaping import markdown_code, markdown_text, shorten
from schemas.language import say

MARKER = "<!-- repovet -->"  # by which a job finds its earlier comment
# GitHub takes 65,536 characters. The three lists have these many bytes each, and the rest is short.
_LIST_BYTES = 18_000
_LIST_ITEMS = 10
_LONGEST_TEXT = 400
_LONGEST_NAME = 120
# A forge makes mentions, references and emoji of these after it has undone escapes, but not in a code span.
_ACTIVE_WORD = re.compile(r"([@#]|[!&%~$][\w\"]|:[\w+-]+:|://|\bGH-\d|www\.)", re.IGNORECASE)
_WORD = re.compile(r"[!-~]+(?<![.,;)])")  # of ASCII, without closing punctuation


def write_comment(summary: Summary) -> bytes:
    decision = decide(summary)
    parts = [MARKER, f"**repovet: {_inert(headline(decision, summary))}**"]
    if not decision.is_empty:
        parts.append(_inert(totals(decision, summary), 4 * _LONGEST_TEXT))
        parts += _sections(decision, summary)
    return ("\n\n".join(parts) + "\n").encode()


def _sections(decision: GateDecision, summary: Summary) -> Iterator[str]:
    rows = noteworthy(decision, summary)
    if deciding := [one for one in rows if one.outcome != "passes"]:
        yield _list((_item(shown(one, summary)) for one in deciding), len(deciding))
    if unassessed := unassessed_rows(decision):
        yield f"**{say('Not assessed')}**"
        yield _list((f"- {_code(name)}: {_inert(why)}" for name, why in unassessed), len(unassessed))
    if others := [one for one in rows if one.outcome == "passes"]:
        title = say("Worth knowing, but no reason to fail: {count:,}", count=len(others))
        yield f"<details><summary>{title}</summary>"
        yield _list((_item(shown(one, summary)) for one in others), len(others))
        yield "</details>"


def _item(one: Shown) -> str:
    mark = "" if one.outcome == "passes" else f"**{phrases.outcome_name(one.outcome)}** "
    lines = [f"- {mark}{_code(one.name)} · {_inert(one.context)}"]
    return "\n".join(lines + [f"  - {_inert(text)}" for text in (*one.findings, *one.remarks)])


def _list(items: Iterable[str], total: int) -> str:
    taken: list[str] = []
    room = _LIST_BYTES
    for item in items:
        room -= len(item.encode()) + 1
        if room < 0 or len(taken) == _LIST_ITEMS:
            break
        taken.append(item)
    if len(taken) < total:
        taken.append("- " + say("and {count:,} more in summary.html", count=total - len(taken)))
    return "\n".join(taken)


def _code(name: str) -> str:
    return markdown_code(shorten(name, _LONGEST_NAME))


def _inert(text: str, limit: int = _LONGEST_TEXT) -> str:
    """Others' words, which format nothing, link nowhere and notify nobody."""
    line, parts, position = shorten(text, limit), [], 0
    for word in _WORD.finditer(line):
        if _ACTIVE_WORD.search(word[0]):
            parts += [_plain(line[position : word.start()]), markdown_code(word[0])]
            position = word.end()
    return "".join([*parts, _plain(line[position:])])


def _plain(text: str) -> str:
    """Escaping drops the spaces at either end."""
    return re.sub(r"\S(?:.*\S)?", lambda inner: markdown_text(inner[0]), text)
