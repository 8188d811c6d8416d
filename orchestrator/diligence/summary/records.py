"""The summary as one flat record for each row, for CSV, JSON Lines and xlsx."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from typing import Any

from orchestrator.diligence.summary import phrases, register_phrases
from orchestrator.diligence.summary.changes import Change
from orchestrator.diligence.summary.entries import Assessed, Entry, Summary
from orchestrator.diligence.summary.register import RegisterEntry, State, state_in_force
from orchestrator.reports.escaping import terminal_text
from schemas.diligence.catalogue import shown_in
from schemas.diligence.report import RISK_CLASSES

KEY_FACTS = [fact.id for fact in shown_in("summary")]
_RISK_FIELDS = {risk: f"{risk}_risk" for risk in RISK_CLASSES}
FIELDS = (
    *("rank", "repository", "changes", "alarm", "verdict", "next_step", "main_reason", "exception"),
    *_RISK_FIELDS.values(),
    *KEY_FACTS,
    *("advisories", "completeness", "cost_usd", "status", "error"),
    *("target", "source", "line", "package", "version", "direct", "scope", "inputs"),
    *("next_step_detail", "rules", "url", "commit", "as_of", "report", "run_id", "fallback_reasons"),
    *("missed_checks", "compared"),
    *("exception_state", "exception_expires", "exception_owner", "exception_approved_by", "exception_ticket"),
    *("excused_advisories", "stale_inputs"),
)
# Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
_FORMULA_START = re.compile(r'(?:^|(?<=;))(?="*[=+\-@＝＋－＠])')
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?%?|-")


def records(summary: Summary) -> Iterator[tuple[dict[str, Any], dict[str, str]]]:
    """Each row's fields and the user's columns, in rank order. A missing field is unknown or empty."""
    charged: set[str | None] = set()
    stale = [each.name for each in summary.stale_inputs]
    groups = [(_assessment(one) | _exception(one, summary.today), one.entries) for one in summary.assessed]
    groups += [(_changes(entry.changes), [entry]) for entry in (*summary.unassessed, *summary.departed)]
    for shared, entries in groups:
        for entry in entries:
            record = shared | _row(entry) | {"stale_inputs": stale}
            # Only a run's first row carries its cost, so that the column adds up.
            if entry.usage and entry.run_id not in charged:
                charged.add(entry.run_id)
                record["cost_usd"] = entry.usage.cost_usd and round(entry.usage.cost_usd, 6)
            yield record, entry.row.columns


def _changes(changes: Sequence[Change]) -> dict[str, Any]:
    return {"changes": [change.text for change in changes], "alarm": any(change.alarm for change in changes)}


def _assessment(one: Assessed) -> dict[str, Any]:
    digest, step = one.digest, one.digest.next_step
    return {
        "rank": one.rank,
        "repository": digest.repository_name,
        **_changes(one.changes),
        "compared": one.compared,
        "verdict": digest.verdict,
        "next_step": step and step.action,
        "next_step_detail": step and step.text,
        "main_reason": digest.main_reason,
        "exception": register_phrases.exception_note(one) or None,
        **{_RISK_FIELDS[risk]: level for risk, level in digest.risks.items()},
        **{name: digest.key_facts.get(name) for name in KEY_FACTS},
        "advisories": digest.advisories,
        "completeness": round(digest.completeness, 2),
        "fallback_reasons": list(digest.fallback_reasons),
        "inputs": one.inputs,
        "rules": digest.rules,
        "missed_checks": list(one.missed_checks),
        "url": digest.url,
        "commit": digest.commit,
        "as_of": digest.as_of.isoformat(),
    }


def _exception(one: Assessed, today: date) -> dict[str, Any]:
    """Of the exception for the row as a whole, or else of the one for a flaw that ends first."""
    if not (one.exception or one.suppressed):
        return {}
    if one.exception:
        ended: dict[str, State] = {"expired": "expired", "new_reason": "insufficient"}
        acceptance = one.exception.acceptance
        entry = RegisterEntry(acceptance, ended.get(one.exception.state) or state_in_force(acceptance, today))
    else:
        entries = (RegisterEntry(each, state_in_force(each, today)) for each in one.suppressed.values())
        entry = min(entries, key=lambda each: each.expires or date.max)
    return {
        "exception_state": entry.state,
        "exception_expires": entry.expires and entry.expires.isoformat(),
        "exception_owner": entry.owner,
        "exception_approved_by": entry.approved_by,
        "exception_ticket": entry.ticket,
        "excused_advisories": list(dict.fromkeys(flaw_id for flaw_id, *_ in one.suppressed)),
    }


def _row(entry: Entry) -> dict[str, Any]:
    row = entry.row
    return {
        "status": phrases.status(entry),
        "error": None if entry.digest or entry.state == "removed" else phrases.problem(entry),
        "target": row.text,
        "source": row.source,
        "line": row.line,
        "package": row.package and row.package.name,
        "version": entry.version,
        "direct": row.direct,
        "scope": row.scope,
        "report": entry.stem,
        "run_id": entry.run_id,
    }


def user_headings(summary: Summary, taken: list[str]) -> list[str]:
    """The user's column names, changed only where one would repeat another heading."""
    used, headings = {name.casefold() for name in taken}, []
    for name in summary.user_columns:
        heading = terminal_text(name)
        while heading.casefold() in used:
            heading = f"{heading} (input)"
        used.add(heading.casefold())
        headings.append(heading)
    return headings


def joined(field: str, items: list[str]) -> str:
    return (" | " if field in ("changes", "fallback_reasons") else ", ").join(items)


def write_csv(summary: Summary) -> bytes:
    inert = cache(_inert)
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow([*FIELDS, *map(inert, user_headings(summary, list(FIELDS)))])
    for record, columns in records(summary):
        if record.get("advisories", ()) is None:
            record["advisories"] = "unknown"
        for field, value in record.items():
            if value is None:
                continue
            if type(value) is str:
                record[field] = inert(value)
            elif type(value) is bool:
                record[field] = "true" if value else "false"
            elif type(value) is list:
                record[field] = inert(joined(field, value)) if value else ""
        theirs = [inert(columns.get(name, "")) for name in summary.user_columns]
        writer.writerow([*map(record.get, FIELDS), *theirs])
    return output.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads all but ASCII


def _inert(text: str) -> str:
    text = terminal_text(text)
    return text if _NUMBER.fullmatch(text) else _FORMULA_START.sub("'", text)


def write_jsonl(summary: Summary) -> bytes:
    """Values are exact, and escaped to ASCII so that printing the file cannot steer a terminal."""
    empty = dict.fromkeys(FIELDS)
    return "".join(
        json.dumps(empty | record | {"columns": columns}) + "\n" for record, columns in records(summary)
    ).encode()
