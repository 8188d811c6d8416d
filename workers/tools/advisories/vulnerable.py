"""The facts on vulnerable dependencies."""

from datetime import date
from typing import Any

from orchestrator.reports.wording import sentences
from schemas.diligence.dependencies import Dependency
from schemas.diligence.facts import Citation, Collected, Fact, Gap, known, not_applicable, unknown
from schemas.diligence.snapshot import Snapshot
from schemas.language import say
from workers.tools.advisories.flaws import SEVERITIES, Flaw, best_informed, lowest_fix, merge
from workers.tools.advisories.osv_api import Answers, Query
from workers.tools.dependencies.ranges import allows

_MAX_CITATIONS = 10


def dependency_facts(snapshot: Snapshot, answers: Answers, as_of: date, why_unanswered: str) -> Collected:
    checked = [entry for entry in snapshot.dependencies if _is_checked(entry, answers)]
    rows = [
        _describe(flaw, entry)
        for entry in checked
        for flaw in merge(answers[Query.of(entry, entry.version)], as_of)
    ]
    rows.sort(key=lambda row: (SEVERITIES.index(row["severity"]), row["package"], row["version"], row["id"]))
    shipped = [row for row in rows if row["scope"] == "runtime"]
    apart = [row for row in rows if row["scope"] != "runtime"]
    runtime = [entry for entry in snapshot.dependencies if entry.scope == "runtime"]
    others = [entry for entry in snapshot.dependencies if entry.scope != "runtime" or not entry.binding]
    main = _listing("vulnerable_dependencies", shipped, runtime, answers, why_unanswered)
    if not runtime:
        main = _without_runtime_dependencies(snapshot)
    gaps = [Gap(what=say("Vulnerable runtime dependencies"), why=main.note)] if main.note else []
    if not apart and not others:
        other = not_applicable("vulnerable_other_dependencies", say("No such dependencies are declared."))
    else:
        other = _listing("vulnerable_other_dependencies", apart, others, answers, why_unanswered)
    if checked or not any(entry.version for entry in snapshot.dependencies):
        count = known("dependencies_checked", len(checked), sample_size=len(snapshot.dependencies))
    else:
        count = unknown("dependencies_checked", why_unanswered)
    return Collected(facts=[count, main, other], gaps=gaps if snapshot.commit else [])


def _is_checked(entry: Dependency, answers: Answers) -> bool:
    return entry.version is not None and Query.of(entry, entry.version) in answers


def _without_runtime_dependencies(snapshot: Snapshot) -> Fact:
    is_complete = not any(gap.what == say("Dependencies") for gap in snapshot.gaps)
    if is_complete and snapshot.packages:
        return known("vulnerable_dependencies", [], sample_size=0)
    why = say("No manifest or lock file that could be read lists the project's runtime dependencies.")
    return unknown("vulnerable_dependencies", why)


def _listing(
    fact_id: str, rows: list[dict[str, Any]], entries: list[Dependency], answers: Answers, why_unanswered: str
) -> Fact:
    checked = sum(_is_checked(entry, answers) for entry in entries)
    unpinned = sum(entry.version is None for entry in entries)
    counts = {"total": len(entries)}
    notes = []
    if unpinned == len(entries) > 0:
        notes.append(say("None is pinned to a version, so none could be looked up."))
    elif unpinned:
        notes.append(
            say("Not checked, as no version is pinned: {count} of {total}.", count=unpinned, **counts)
        )
    if unanswered := len(entries) - checked - unpinned:
        notes.append(
            say("Not checked: {count} of {total}. {why}", count=unanswered, why=why_unanswered, **counts)
        )
    note = why_unanswered if unanswered and not checked else sentences(notes) or None
    # An empty list reads as clean, which a minority of the packages cannot show.
    if note and not rows and checked * 2 < len(entries):
        return unknown(fact_id, note)
    places = dict.fromkeys((row["path"], row["line"]) for row in rows)
    citations = [Citation(path=path, line=line) for path, line in list(places)[:_MAX_CITATIONS]]
    return known(fact_id, rows, sample_size=checked, note=note, citations=citations)


def _describe(flaw: Flaw, entry: Dependency) -> dict[str, Any]:
    fixed_in = lowest_fix(best_informed(flaw.advisories), entry.version or "")
    scope: str = entry.scope
    if all(item.is_notice for item in flaw.advisories):
        scope = "notice"
    elif scope == "runtime" and not entry.binding and _adopters_escape(flaw, entry, fixed_in):
        scope = "library_lock"
    place = entry.model_dump(include={"ecosystem", "version", "path", "line", "direct"})
    return flaw.describe() | place | {"package": entry.name, "fixed_in": fixed_in, "scope": scope}


def _adopters_escape(flaw: Flaw, entry: Dependency, fixed_in: str | None) -> bool:
    """Whether someone who installs the library can get a version without the flaw."""
    if fixed_in is None:
        return any(span.last for item in flaw.advisories for span in item.spans)
    return allows(entry.ecosystem, entry.requirement or "", fixed_in)
