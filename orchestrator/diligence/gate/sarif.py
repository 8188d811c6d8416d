"""The findings as SARIF 2.1.0, in the subset that GitHub's code scanning reads."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, Literal
from urllib.parse import quote

from pydantic_core import to_json

from orchestrator.diligence.gate import phrases
from orchestrator.diligence.gate.decision import GateDecision, RowDecision, decide
from orchestrator.diligence.gate.details import Details
from orchestrator.diligence.gate.findings import GateFinding
from orchestrator.diligence.gate.relevance import worth_telling
from orchestrator.diligence.gate.sarif_rules import (
    NOT_COMPARED,
    descriptor_of_flaw,
    descriptor_of_rule,
)
from orchestrator.diligence.summary.entries import Summary
from orchestrator.diligence.summary.exceptions import NOT_ASSESSED, Suppression
from orchestrator.diligence.summary.phrases import problem
from orchestrator.diligence.wording import listed, sentences
from orchestrator.reports.escaping import shorten
from schemas.diligence.catalogue.advisories import DependencyFlaw
from schemas.diligence.ecosystems import identity_across_versions
from schemas.diligence.rows import Row
from schemas.language import say

MAX_RESULTS = 25_000  # GitHub refuses a file with more
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LONGEST_MESSAGE = 1000

_Level = Literal["error", "warning", "note"]
_LEVELS: tuple[_Level, ...] = ("error", "warning", "note")


@dataclass(frozen=True, slots=True)
class _Result:
    descriptor: dict[str, Any]
    level: _Level
    text: str
    row: Row
    subject: object  # what it is about, at any version and on any line
    suppression: Suppression | None = None


def write_sarif(summary: Summary) -> bytes:
    decision = decide(summary)
    gaps = list(_gaps(decision))
    found = [*gaps, *_findings(decision, summary)]
    results = sorted(found, key=lambda one: _LEVELS.index(one.level))[:MAX_RESULTS]
    notices = [each.text for each in summary.stale_inputs] + [gap.text for gap in gaps[:MAX_RESULTS]]
    if len(found) > len(results):
        notices.append(
            say("The {count:,} least serious results are left out.", count=len(found) - len(results))
        )
    descriptors = _descriptors(results)
    indexes = {rule_id: index for index, rule_id in enumerate(descriptors)}
    repeats: Counter[str] = Counter()
    run = {
        "tool": {
            "driver": {"name": "repovet", "version": version("repovet"), "rules": [*descriptors.values()]}
        },
        "invocations": [
            {
                "executionSuccessful": True,
                "toolExecutionNotifications": [
                    {"level": "warning", "message": _message(text)} for text in dict.fromkeys(notices)
                ],
            }
        ],
        "results": [_as_sarif(one, indexes, repeats, summary) for one in results],
    }
    document = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    return to_json(document, indent=1, ensure_ascii=True) + b"\n"


def _findings(decision: GateDecision, summary: Summary) -> Iterator[_Result]:
    """Without what an earlier version had: code scanning would take that for new, and fail the change."""
    # A lock file may install one version in many places.
    firsts: dict[object, RowDecision] = {}
    for one in decision.rows:
        firsts.setdefault((one.row.source, one.row.scope, one.assessed.rank), one)
    for one in firsts.values():
        if one.change == "uncompared" and one.outcome == "passes":
            continue
        details = Details(summary, one.assessed)
        for finding in worth_telling(one.counted, summary):
            if finding.flaw or not finding.is_missed_check:
                yield _result(one, finding, details, _level(finding, summary))
        for finding in worth_telling(one.spared, summary):
            yield _result(one, finding, details, "note", say("It does not ship."))
        for finding in worth_telling(one.accepted, summary):
            yield _result(
                one,
                finding,
                details,
                "note",
                phrases.suppression(finding.suppression) if finding.suppression else "",
            )


def _level(finding: GateFinding, summary: Summary) -> _Level:
    if summary.gate.fail_on:
        return "error" if summary.gate.is_reached_by(finding.ceiling) else "warning"
    return "error" if finding.ceiling in ("caution", "not_recommended") else "warning"


def _result(
    one: RowDecision, finding: GateFinding, details: Details, level: _Level, remark: str = ""
) -> _Result:
    row, flaw = one.row, finding.flaw
    record = details.record_of(flaw) if flaw else None
    descriptor = descriptor_of_flaw(flaw, record) if flaw else descriptor_of_rule(finding.rule)
    if isinstance(record, DependencyFlaw) and not (row.source or row.package):
        # A repository that is named outright is mostly the user's own, so its own lock file is the place.
        row = row.model_copy(update={"source": record.path, "line": record.line})
    name = " ".join(filter(None, (phrases.row_name(row), phrases.route(row))))
    text = sentences([say("{name}: {value}", name=name, value=details.sentence(finding)), remark])
    holder = identity_across_versions(flaw.dependency) if flaw and flaw.dependency else None
    subject = identity_across_versions(row.package) if row.package else one.assessed.digest.name
    return _Result(descriptor, level, text, row, (subject, holder), finding.suppression)


def _gaps(decision: GateDecision) -> Iterator[_Result]:
    """One result for each file and cause, since stale records would otherwise mark every line."""
    rows: dict[tuple[str | None, str, str], list[Row]] = defaultdict(list)
    for one in decision.rows:
        for finding in one.counted:
            if finding.is_missed_check and not finding.flaw:
                why = one.assessed.missed_checks[finding.rule]
                rows[one.row.source, finding.rule, why].append(one.row)
        if one.change == "uncompared":
            why = say("It depends on another file whose earlier version is missing.")
            rows[one.row.source, NOT_COMPARED, why].append(one.row)
    for entry in (*decision.unassessed, *decision.still_unassessed):
        rows[entry.row.source, NOT_ASSESSED, problem(entry)].append(entry.row)
    for entry, acceptance in decision.accepted_unassessed:
        why = sentences([problem(entry), phrases.suppression(acceptance)])
        rows[entry.row.source, NOT_ASSESSED, why].append(entry.row)
    for (_, rule, why), affected in rows.items():
        names = listed([phrases.row_name(row) for row in affected], 5)
        first = min(affected, key=lambda row: row.line or 0)
        text = say("{name}: {value}", name=names, value=why)
        yield _Result(descriptor_of_rule(rule), "warning", text, first, None)


def _descriptors(results: list[_Result]) -> dict[str, dict[str, Any]]:
    """GitHub ignores suppressions, and fails a check by a rule's severity. So only what counts has one."""
    descriptors: dict[str, dict[str, Any]] = {}
    for one in results:  # the notes come last
        properties = dict(one.descriptor["properties"])
        if one.level == "note":
            properties.pop("security-severity", None)
        descriptors.setdefault(one.descriptor["id"], one.descriptor | {"properties": properties})
    return descriptors


def _as_sarif(
    one: _Result, indexes: dict[str, int], repeats: Counter[str], summary: Summary
) -> dict[str, Any]:
    row, rule_id = one.row, one.descriptor["id"]
    # A target on the command line has no file, and GitHub shows no result without one.
    path = summary.paths.get(row.source, row.source) if row.source else phrases.row_name(row)
    digest = hashlib.sha256(json.dumps([path, rule_id, one.subject]).encode()).hexdigest()[:32]
    repeats[digest] += 1
    place = {
        "artifactLocation": {"uri": quote(path.lstrip("/"), errors="replace")},
        "region": {"startLine": row.line or 1, "endLine": row.line or 1},
    }
    result = {
        "ruleId": rule_id,
        "ruleIndex": indexes[rule_id],
        "level": one.level,
        "message": _message(one.text),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"primaryLocationLineHash": f"{digest}:{repeats[digest]}"},
    }
    if one.suppression:
        why = shorten(phrases.suppression(one.suppression), _LONGEST_MESSAGE)
        result["suppressions"] = [{"kind": "external", "status": "accepted", "justification": why}]
    return result


def _message(text: str) -> dict[str, str]:
    """In a message, square brackets would make a link, and braces a placeholder."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", shorten(text, _LONGEST_MESSAGE))
    return {"text": escaped.replace("{", "{{").replace("}", "}}")}
