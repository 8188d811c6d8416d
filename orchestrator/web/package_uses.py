"""The packages that one report or one list names, and what it may have missed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from typing import Any, Literal, NamedTuple, cast

from orchestrator.ledger.records import StoredBatch, StoredRun
from schemas.diligence.catalogue.dependencies import SHIPPED_IMAGES, UNREAD_DEPENDENCY_FILES
from schemas.diligence.catalogue.package import REPOSITORY_UNREAD
from schemas.diligence.catalogue.third_party import (
    COPIED_LIBRARIES,
    PACKAGES,
    SUBMODULES,
    UNRESOLVED_MANIFESTS,
)
from schemas.diligence.dependencies import Scope
from schemas.diligence.ecosystems import identity_across_versions
from schemas.diligence.facts import Fact
from schemas.diligence.report import REPORT_FORMAT
from schemas.diligence.request import Package
from schemas.diligence.rows import Row

PackageKey = tuple[str, str]  # as `identity_across_versions`
GapKind = Literal[
    "failed",
    "unfinished",
    "outdated",
    "unlisted",
    "unread",
    "files_unread",
    "rows_unread",
    "no_lock_file",
    "contents_unread",
]
NO_ECOSYSTEM = "copied"  # of a library in the tree that is no public package
_READ_FACTS = (
    PACKAGES,
    SHIPPED_IMAGES,
    COPIED_LIBRARIES,
    SUBMODULES,
    UNRESOLVED_MANIFESTS,
    UNREAD_DEPENDENCY_FILES,
)


class PackageUse(NamedTuple):
    ecosystem: str
    name: str
    version: str | None  # None unless it is pinned
    requirement: str | None
    scope: Scope | None
    way: Literal["direct", "indirect", "copied"] | None
    through: str | None  # the direct dependency that brings it in
    path: str | None
    license: str | None
    registry: str | None  # where that is not the public one


@dataclass(frozen=True, eq=False, slots=True)
class PackageSource:
    """A project's assessment, or a list that the team submitted."""

    name: str
    as_of: date
    batch_id: str
    run_id: str | None = None  # None for a list
    gaps: tuple[GapKind, ...] = ()
    is_searched: bool = True  # at least in part


class SourceUses(NamedTuple):
    source: PackageSource
    uses: list[PackageUse]  # each once


def package_key(ecosystem: str, name: str) -> PackageKey:
    return identity_across_versions(Package(ecosystem=ecosystem, name=name))


def not_searched(source: PackageSource, why: GapKind) -> SourceUses:
    return SourceUses(replace(source, gaps=(why,), is_searched=False), [])


def lacks_repository(run: StoredRun) -> bool:
    """Its digest tells, so the report need not be opened."""
    return run.digest["key_facts"].get(REPOSITORY_UNREAD.id) is not None


def uses_in_report(source: PackageSource, output: dict[str, Any] | None) -> SourceUses:
    """Parses only the few facts that it needs."""
    if output is None:
        return not_searched(source, "unread")
    if output["format"] > REPORT_FORMAT:
        return not_searched(source, "unlisted")
    if not output["commit"]:
        return not_searched(source, "unread")
    stored = output["facts"]
    facts = {each.id: Fact.model_validate(stored[each.id]) for each in _READ_FACTS if each.id in stored}
    if COPIED_LIBRARIES.id not in facts:
        return not_searched(source, "outdated")
    if PACKAGES.id not in facts or facts[PACKAGES.id].status != "known":
        return not_searched(source, "unlisted")
    gaps: dict[GapKind, object] = {
        "files_unread": UNREAD_DEPENDENCY_FILES.of(facts),
        "no_lock_file": UNRESOLVED_MANIFESTS.of(facts),
        "contents_unread": SUBMODULES.of(facts) or SHIPPED_IMAGES.of(facts),
    }
    source = replace(source, gaps=tuple(kind for kind, found in gaps.items() if found))
    return SourceUses(source, list(dict.fromkeys(_in_facts(facts))))


def _in_facts(facts: dict[str, Fact]) -> Iterator[PackageUse]:
    # As stored, since a portfolio has millions. These are a `PackageList` and its `ListedPackage`s.
    for listing in cast(list[dict[str, Any]], facts[PACKAGES.id].value):
        ecosystem, scope, path = listing["ecosystem"], listing["scope"], listing["path"]
        for each in listing["packages"]:
            via = each.get("via", ())
            yield PackageUse(
                ecosystem,
                each["name"],
                each.get("version"),
                each.get("requirement"),
                scope,
                _way(each.get("direct"), via),
                via[0] if via else None,
                path,
                each.get("license"),
                each.get("registry"),
            )
    for copy in COPIED_LIBRARIES.of(facts) or ():
        yield PackageUse(
            ecosystem=copy.ecosystem or NO_ECOSYSTEM,
            name=copy.name,
            version=copy.version,
            requirement=None,
            scope=copy.scope,
            way="copied",
            through=None,
            path=copy.path,
            license=copy.license,
            registry=None,
        )


def uses_in_list(batch: StoredBatch, rows: Iterable[Row]) -> Iterator[SourceUses]:
    """One for each of its files that names a package, or has a row that could not be read."""
    by_file = defaultdict(list)
    for row in rows:
        if row.package or row.error:
            by_file[row.included_by or row.source].append(row)
    for file, own in by_file.items():
        name = f"{file} in {batch.name}" if file else batch.name
        gaps: tuple[GapKind, ...] = () if all(row.package for row in own) else ("rows_unread",)
        uses = list(dict.fromkeys(_in_rows(own)))
        yield SourceUses(PackageSource(name, day_of(batch), batch.id, None, gaps, bool(uses)), uses)


def _in_rows(rows: Iterable[Row]) -> Iterator[PackageUse]:
    for row in rows:
        if row.package:
            yield PackageUse(
                ecosystem=row.package.ecosystem,
                name=row.package.name,
                version=row.package.version,
                requirement=row.requirement,
                scope=row.scope,
                way=_way(row.direct, row.via),
                through=next(iter(row.via), None),
                path=row.source,
                license=row.license,
                registry=row.registry,
            )


def day_of(batch: StoredBatch) -> date:
    return datetime.fromtimestamp(batch.created_at, UTC).date()


def _way(direct: bool | None, via: Sequence[str]) -> Literal["direct", "indirect"] | None:
    if direct:
        return "direct"
    return "indirect" if via or direct is False else None
