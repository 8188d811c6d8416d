"""Known flaws as CycloneDX vulnerabilities, with what the team has decided about each."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from orchestrator.diligence.gate import phrases
from orchestrator.diligence.gate.cyclonedx_parts import properties
from orchestrator.diligence.summary.entries import Assessed
from orchestrator.diligence.summary.exceptions import Acceptance, Suppression
from orchestrator.reports.escaping import safe_url
from schemas.diligence.catalogue.advisories import (
    OWN_ADVISORIES,
    VULNERABLE_DEPENDENCIES,
    VULNERABLE_OTHER_DEPENDENCIES,
    DependencyFlaw,
    OwnFlaw,
)
from schemas.diligence.report import Report
from schemas.diligence.request import Package
from schemas.language import say

Parts = Mapping[tuple[str, str, str | None], str]  # ecosystem, name and version to a component's reference

# OpenVEX's justifications, where CycloneDX has one that says no more.
_JUSTIFICATIONS = {
    "component_not_present": "code_not_present",
    "vulnerable_code_not_present": "code_not_present",
    "vulnerable_code_not_in_execute_path": "code_not_reachable",
    "inline_mitigations_already_exist": "protected_by_mitigating_control",
}


class Vulnerabilities:
    def __init__(self) -> None:
        self._records: dict[str, tuple[dict[str, Any], dict[str, None]]] = {}

    def add(self, one: Assessed, report: Report, refs: Sequence[str], parts: Parts) -> None:
        """`refs` are the components of the assessment's rows, and `parts` those that come with it."""
        for own in OWN_ADVISORIES.of(report.facts) or ():
            if own.affects is not False:
                doubt = (
                    {} if own.affects else {"state": "in_triage", "detail": say("It may or may not apply.")}
                )
                self._add(own, _analysis(one.suppression_of_flaw(own.id)) or doubt, refs)
        shipped = VULNERABLE_DEPENDENCIES.of(report.facts) or []
        others = VULNERABLE_OTHER_DEPENDENCIES.of(report.facts) or [] if parts else []
        for flaw in (*shipped, *(each for each in others if each.scope != "notice")):
            holder = Package(ecosystem=flaw.ecosystem, name=flaw.package, version=flaw.version)
            part = parts.get((flaw.ecosystem, flaw.package, flaw.version))
            analysis = _analysis(one.suppression_of_flaw(flaw.id, holder))
            self._add(flaw, analysis, [part] if part else refs, None if part else holder)

    def _add(
        self,
        flaw: OwnFlaw | DependencyFlaw,
        analysis: dict[str, Any],
        refs: Sequence[str],
        dependency: Package | None = None,
    ) -> None:
        """`dependency` has the flaw, and is no component of its own."""
        record: dict[str, Any] = {"id": flaw.id, "description": flaw.summary}
        if url := safe_url(flaw.url):
            record["source"] = {"url": url}
        record["references"] = [{"id": alias, "source": record.get("source", {})} for alias in flaw.aliases]
        record["ratings"] = [{"severity": "critical" if flaw.malware else flaw.severity or "unknown"}]
        if flaw.published:
            record["published"] = f"{flaw.published}T00:00:00Z"
        if flaw.fixed_in:
            record["recommendation"] = say("Fixed in {version}.", version=flaw.fixed_in)
        record["analysis"] = analysis
        record["properties"] = properties(
            malware="true" if flaw.malware else None,
            exploited_since=flaw.exploited_since,
            epss=flaw.epss,
            in_dependency=dependency and f"{dependency.name}@{dependency.version}",
        )
        record = {key: value for key, value in record.items() if value}
        _, affected = self._records.setdefault(json.dumps(record), (record, {}))
        affected.update(dict.fromkeys(refs))

    def records(self) -> list[dict[str, Any]]:
        """One for each flaw and decision about it."""
        return [
            record | {"affects": [{"ref": ref} for ref in refs]} for record, refs in self._records.values()
        ]


def _analysis(suppression: Suppression | None) -> dict[str, Any]:
    if suppression is None:
        return {}
    detail = phrases.suppression(suppression)
    if isinstance(suppression, Acceptance):  # living with a flaw is not being free of it
        return {"state": "exploitable", "response": ["will_not_fix"], "detail": detail}
    if suppression.status == "fixed":
        return {"state": "resolved", "detail": detail}
    justification = _JUSTIFICATIONS.get(suppression.justification or "")
    return {"state": "not_affected", "detail": detail} | (
        {"justification": justification} if justification else {}
    )
