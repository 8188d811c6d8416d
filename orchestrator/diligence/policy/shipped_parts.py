"""All that ships with a project under a licence of its own, in one form."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from orchestrator.diligence.wording import amount
from schemas.diligence.catalogue.third_party import (
    COPIED_LIBRARIES,
    OTHER_LICENSED_FILES,
    PACKAGE_LICENSES,
    PACKAGES,
    STRICTER_PACKAGE_FILES,
    SUBMODULES,
    CopiedLibrary,
    LicensedFiles,
    ListedPackage,
)
from schemas.diligence.facts import Facts, FactType
from schemas.language import say

_CHAIN_SHOWN = 4
FILE_FACTS = (OTHER_LICENSED_FILES, STRICTER_PACKAGE_FILES)


class ShippedPart(NamedTuple):
    key: str  # the same from night to night, whatever its version
    label: str
    licence: str
    way_in: str  # the packages that bring it in, or its place in the tree
    path: str | None
    origin: FactType[Any]
    stands_for: int = 1  # parts, itself included

    @property
    def is_files(self) -> bool:
        return any(self.origin is each for each in FILE_FACTS)

    def __str__(self) -> str:
        return say("{part} ({licence}, {way_in})", part=self.label, licence=self.licence, way_in=self.way_in)


def shipped_parts(facts: Facts) -> list[ShippedPart]:
    """Without the whole list of packages, the first few of each licence stand for the rest."""
    files = (
        _files(each, origin)
        for origin in FILE_FACTS
        for each in sorted(origin.of(facts) or [], key=lambda each: -each.count)
    )
    return [*_packages(facts), *_libraries(facts), *_submodules(facts), *files]


def package_label(package: ListedPackage | CopiedLibrary) -> str:
    return f"{package.name} {package.version or ''}".strip()


def way_in(package: ListedPackage) -> str:
    via = package.via
    if not via:
        return say("a direct dependency") if package.direct else say("a dependency")
    shown = via if len(via) <= _CHAIN_SHOWN else [*via[:2], "…", via[-1]]
    return say("through {chain}", chain=" → ".join(shown))


def _packages(facts: Facts) -> Iterator[ShippedPart]:
    def part(package: ListedPackage, licence: str, path: str | None, count: int = 1) -> ShippedPart:
        return ShippedPart(
            package.name, package_label(package), licence, way_in(package), path, PACKAGE_LICENSES, count
        )

    if (lists := PACKAGES.of(facts)) is not None:
        for listing in lists:
            if listing.scope == "runtime":
                yield from (part(one, one.license, listing.path) for one in listing.packages if one.license)
        return
    for use in PACKAGE_LICENSES.of(facts) or []:
        *first, last = use.packages
        yield from (part(each, use.license, None) for each in first)
        yield part(last, use.license, None, use.count - len(first))


def _libraries(facts: Facts) -> Iterator[ShippedPart]:
    for each in COPIED_LIBRARIES.of(facts) or []:
        if each.scope == "runtime" and each.license:
            label = package_label(each)
            place = say("copied to {path}", path=each.path)
            yield ShippedPart(
                each.name, label, each.license, place, each.stated_in or each.path, COPIED_LIBRARIES
            )


def _submodules(facts: Facts) -> Iterator[ShippedPart]:
    for each in SUBMODULES.of(facts) or []:
        if each.ships and each.license:
            yield ShippedPart(each.path, each.path, each.license, say("a submodule"), None, SUBMODULES)


def _files(files: LicensedFiles, origin: FactType[Any]) -> ShippedPart:
    first = files.paths[0]
    if files.is_notice:
        label, place = f"{files.folder}/", say("by {path}", path=first)
    elif files.count == 1:
        label, place = first, say("by its header")
    else:
        label = say("{files} under {folder}/", files=amount(files.count, "files"), folder=files.folder or ".")
        place = say("by their headers")
    return ShippedPart(f"{files.folder}/", label, files.license, place, first, origin)
