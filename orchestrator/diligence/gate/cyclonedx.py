"""The inventory as CycloneDX 1.6, with licences, flaws and verdicts."""

import uuid
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from pydantic_core import to_json

from orchestrator.diligence.gate.cyclonedx_flaws import Vulnerabilities
from orchestrator.diligence.gate.cyclonedx_inventory import add_inventory
from orchestrator.diligence.gate.cyclonedx_parts import (
    Bom,
    BomComponent,
    ListedComponent,
    licences,
    occurrence,
    package_component,
    properties,
    repository_component,
)
from orchestrator.diligence.summary import phrases
from orchestrator.diligence.summary.entries import Assessed, Entry, Summary
from orchestrator.reports.escaping import safe_url
from schemas.diligence.catalogue.licence import LICENSE
from schemas.diligence.report import Report
from schemas.diligence.rows import Row

_BATCH = "batch"  # the reference of the component that stands for the user's lists


def write_cyclonedx(summary: Summary) -> bytes:
    bom, flaws = Bom(), Vulnerabilities()
    listed: list[tuple[Row, str]] = []
    for one in summary.assessed:
        report = summary.report_of(one.entries[0].run_id or "")
        refs = [bom.add(_assessed(one, entry, report)) for entry in one.entries]
        listed += zip((entry.row for entry in one.entries), refs, strict=True)
        if report:
            # A lock file lists what its packages need, in the versions that the user really has.
            is_repository = any(entry.row.package is None for entry in one.entries)
            parts = add_inventory(bom, refs[0], report.facts) if is_repository else {}
            flaws.add(one, report, refs, parts)
    listed += [(entry.row, bom.add(_unassessed(entry))) for entry in summary.unassessed]

    if len(listed) == 1 and summary.assessed and listed[0][0].package is None:
        subject = bom.components.pop(listed[0][1])  # the bill of materials of one repository
    else:
        subject = {"type": "application", "bom-ref": _BATCH, "name": summary.batch_name}
        _link_rows(bom, listed)
    document = {
        "$schema": "http://cyclonedx.org/schema/bom-1.6.schema.json",
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "serialNumber": uuid.uuid4().urn,
        "version": 1,
        "metadata": _metadata(subject, summary),
        "components": list(bom.components.values()),
        "dependencies": [{"ref": ref, "dependsOn": sorted(needed)} for ref, needed in bom.edges.items()],
        # Only the shortest way to each package is known, not every edge.
        "compositions": [
            {"aggregate": "incomplete", "dependencies": sorted({subject["bom-ref"], *bom.edges})}
        ],
        "vulnerabilities": flaws.records(),
    }
    return to_json(document, indent=1, ensure_ascii=True) + b"\n"


def _metadata(subject: BomComponent, summary: Summary) -> dict[str, Any]:
    tool = {"type": "application", "name": "repovet", "version": version("repovet")}
    base = summary.gate.base
    return {
        "timestamp": datetime.now(UTC).isoformat(timespec="seconds"),
        "tools": {"components": [tool]},
        "component": subject,
        "properties": properties(unchanged_rows_left_out=base.unchanged if base else None),
    }


def _link_rows(bom: Bom, listed: Iterable[tuple[Row, str]]) -> None:
    members = (
        ListedComponent(ref, row.source, row.package.name, row.via, row.direct)
        if row.package
        else ListedComponent(ref, is_direct=True)
        for row, ref in listed
    )
    bom.link(_BATCH, list(members))


def _assessed(one: Assessed, entry: Entry, report: Report | None) -> BomComponent:
    digest, row = one.digest, entry.row
    if row.package:
        component = package_component(row.package, row.scope, row.registry)
    else:
        ref, folder = entry.version or digest.commit, report.subfolder if report else None
        component = repository_component(digest.name, digest.url, ref, row.scope, folder)
    component |= licences(digest.fact(LICENSE) or row.license)
    if url := safe_url(digest.url):
        component["externalReferences"] = [{"type": "vcs", "url": url}]
    component["properties"] += [
        *properties(
            verdict=digest.verdict,
            reason=digest.main_reason,
            next_step=digest.next_step and digest.next_step.action,
            exception=one.exception and one.exception.text,
            commit=digest.commit,
            from_git="true" if "source_unchecked" in digest.rules else None,
            flaws_checked="false" if digest.advisories is None else None,
            **{f"{risk}_risk": level for risk, level in digest.risks.items()},
        ),
        *(each for text in one.digest.missed_checks.values() for each in properties(missed_check=text)),
        *(_gaps(report) if report and not row.package else ()),
    ]
    return component | occurrence(row.source, row.line)


def _gaps(report: Report) -> Iterator[dict[str, str]]:
    for gap in report.missing:
        yield from properties(gap=f"{gap.what}: {gap.why}")


def _unassessed(entry: Entry) -> BomComponent:
    row = entry.row
    if row.package:
        component = package_component(row.package, row.scope, row.registry)
    else:
        component = repository_component(row.text, None, None, row.scope)
    component["properties"] += properties(not_assessed=phrases.problem(entry))
    return component | licences(row.license) | occurrence(row.source, row.line)
