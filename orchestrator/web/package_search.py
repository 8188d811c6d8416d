"""Answers "who uses this package", with what could not be searched beside the answer."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from datetime import date
from typing import NamedTuple

from pydantic import BaseModel, Field

from orchestrator.web.package_index import Indexed
from orchestrator.web.package_users import PackageUsers
from orchestrator.web.package_uses import (
    NO_ECOSYSTEM,
    GapKind,
    PackageKey,
    PackageSource,
    PackageUse,
    SourceUses,
    package_key,
)
from orchestrator.web.shapes import Page, Paging
from schemas.diligence.dependencies import Scope
from schemas.diligence.package_urls import is_package_url, package_of, parse_package_url
from schemas.errors import UsageError

_PACKAGES_SHOWN = 50
_GAPS_NAMED = 200
GAP_REASONS: dict[GapKind, str] = {
    "failed": "The assessment failed or was cancelled.",
    "unfinished": "The assessment has not ended yet.",
    "outdated": "Assessed before reports listed packages. Assess again to list them.",
    "unlisted": "The report has no list of packages that can be read. Assess again, with today's flow.",
    "unread": "No repository was read, so its dependencies are not known.",
    "files_unread": "Some dependency files could not be read.",
    "rows_unread": "Some rows of the list could not be read.",
    "no_lock_file": "No lock file shows the indirect packages.",
    "contents_unread": "What submodules or container images hold was not read.",
}


class PackageSearch(Paging):
    q: str = Field("", max_length=300, description="A package's name, NAME@VERSION or a package URL.")
    ecosystem: str = Field("", max_length=50, description="As OSV spells it. By default, any.")


class PackageUser(BaseModel):
    name: str
    as_of: date
    batch_id: str
    run_id: str | None = Field(description="Null for a list.")


class FoundUse(BaseModel):
    user: PackageUser
    ecosystem: str
    name: str
    version: str | None = Field(description="Null unless it is pinned. It may then be any that is asked for.")
    requirement: str | None
    scope: Scope | None
    way: str | None = Field(description="direct, indirect or copied.")
    through: str | None = Field(description="The direct dependency that brings it in.")
    path: str | None
    license: str | None
    registry: str | None = Field(description="Where that is not the public one.")


class UsedPackage(BaseModel):
    ecosystem: str
    name: str
    users: int


class NotSearched(BaseModel):
    kind: GapKind
    why: str
    total: int
    sources: list[PackageUser] = Field(description=f"The first {_GAPS_NAMED}, by name.")


class PackageUses(Page[FoundUse]):
    users: int = Field(description="The projects and lists with one of these uses.")
    versions: dict[str, int] = Field(description="The users of each pinned version, whichever was asked for.")
    packages: list[UsedPackage] = Field(
        description="Other packages whose names hold `q`, the most used first."
    )
    searched: int = Field(description="Projects and lists, some of them only in part.")
    not_searched: list[NotSearched] = Field(description="These may use it too.")
    pending: int = Field(description="Reports and lists that the server has yet to read. Ask again.")


class Wanted(NamedTuple):
    name: str
    version: str
    ecosystem: str


def wanted_by(search: PackageSearch) -> Wanted:
    text = search.q.strip()
    if is_package_url(text):
        try:
            package = package_of(parse_package_url(text))
        except ValueError as error:
            raise UsageError(f"{text} is not a package URL of the form pkg:TYPE/NAME@VERSION.") from error
        return Wanted(package.name, package.version or "", package.ecosystem)
    # A name may begin with an @ of its own.
    rest, _, version = text[1:].replace("==", "@").partition("@")
    return Wanted(text[:1] + rest.strip(), version.strip(), search.ecosystem)


def find_uses(indexed: Indexed, search: PackageSearch) -> PackageUses:
    wanted, users = wanted_by(search), indexed.users
    ecosystems = {ecosystem for ecosystem, _ in users.counts}
    if wanted.ecosystem:
        ecosystems = {each for each in ecosystems if each.lower() in (wanted.ecosystem.lower(), NO_ECOSYSTEM)}
    names = dict(package_key(ecosystem, wanted.name) for ecosystem in ecosystems)
    every = [each for key in names.items() for each in users.of(key)]
    found = [each for each in every if _may_be(each[1].version, wanted.version)]
    found.sort(key=lambda each: (each[1].scope not in (None, "runtime"), each[0].name.casefold()))
    pinned = {(use.version, source) for source, use in every if use.version}
    offset, limit = search.part
    return PackageUses(
        items=[_use(*each) for each in found[offset : offset + limit]],
        total=len(found),
        page=search.page,
        per_page=search.per_page,
        users=len({source for source, _ in found}),
        versions=dict(Counter(sorted(version for version, _ in pinned)).most_common()),
        packages=_most_used(users, (key for key in users.counts if _is_similar(key, names))),
        searched=sum(source.is_searched for source in users.sources),
        not_searched=_not_searched(users.sources),
        pending=indexed.pending,
    )


def uses_of(own: SourceUses, paging: Paging) -> Page[FoundUse]:
    """Those of one project: what ships first, and of that what it chose itself."""
    every = sorted(
        own.uses, key=lambda use: (use.scope != "runtime", use.way == "indirect", use.name.casefold())
    )
    offset, limit = paging.part
    items = [_use(own.source, use) for use in every[offset : offset + limit]]
    return Page[FoundUse].of(items, len(every), paging)


def _use(source: PackageSource, use: PackageUse) -> FoundUse:
    return FoundUse(user=_source(source), **use._asdict())


def _may_be(version: str | None, wanted: str) -> bool:
    return not (version and wanted) or version.removeprefix("v") == wanted.removeprefix("v")


def _is_similar(key: PackageKey, names: dict[str, str]) -> bool:
    ecosystem, name = key
    return ecosystem in names and names[ecosystem] in name and names[ecosystem] != name


def _most_used(users: PackageUsers, keys: Iterable[PackageKey]) -> list[UsedPackage]:
    most = heapq.nsmallest(_PACKAGES_SHOWN, keys, key=lambda key: (-users.counts[key], key))
    return [UsedPackage(ecosystem=key[0], name=users.spelling(key), users=users.counts[key]) for key in most]


def _not_searched(sources: Collection[PackageSource]) -> list[NotSearched]:
    searched_on = {source.name: source.as_of for source in sources if source.is_searched}
    by_kind = defaultdict(list)
    for source in sources:
        if "failed" in source.gaps and searched_on.get(source.name, date.min) > source.as_of:
            continue  # a later assessment has made up for it
        for kind in source.gaps:
            by_kind[kind].append(source)
    return [
        NotSearched(
            kind=kind,
            why=why,
            total=len(by_kind[kind]),
            sources=list(
                map(_source, heapq.nsmallest(_GAPS_NAMED, by_kind[kind], key=lambda each: each.name))
            ),
        )
        for kind, why in GAP_REASONS.items()
        if kind in by_kind
    ]


def _source(source: PackageSource) -> PackageUser:
    return PackageUser.model_validate(source, from_attributes=True)
