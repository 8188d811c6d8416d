"""What the section "What comes with it" asks of a report. Its length does not grow with the packages."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from statistics import median_low
from typing import NamedTuple

from orchestrator.diligence.policy.shipped_parts import package_label, way_in
from orchestrator.diligence.wording import amount, listed, value_name
from orchestrator.reports.escaping import shorten
from schemas.diligence.catalogue.advisories import VULNERABLE_DEPENDENCIES
from schemas.diligence.catalogue.dependencies import SHIPPED_IMAGES, UNREAD_DEPENDENCY_FILES
from schemas.diligence.catalogue.third_party import (
    BASE_IMAGES,
    COPIED_LIBRARIES,
    COPIES_CHECKED,
    PACKAGES,
    RUNTIMES,
    SUBMODULES,
    CopiedLibrary,
    ListedPackage,
    PackageList,
    Runtime,
    Submodule,
)
from schemas.diligence.licences.families import FAMILIES, family_of
from schemas.diligence.report import Report
from schemas.language import say

_LICENCES_SHOWN = 8
_OLD_DAYS = 4 * 365


class LicenceRow(NamedTuple):
    licence: str
    family: str
    packages: str
    examples: str


@dataclass(frozen=True)
class ThirdPartyView:
    report: Report

    @cached_property
    def _lists(self) -> list[PackageList] | None:
        return PACKAGES.of(self.report.facts)

    @cached_property
    def packages(self) -> list[ListedPackage]:
        """Those that ship, the direct ones first."""
        lists = self._lists or []
        shipped = (each for listing in lists if listing.scope == "runtime" for each in listing.packages)
        return sorted(shipped, key=lambda each: (len(each.via), not each.direct))

    @cached_property
    def libraries(self) -> list[CopiedLibrary]:
        """Those that are public packages first."""
        shipped = (each for each in COPIED_LIBRARIES.of(self.report.facts) or [] if each.scope == "runtime")
        return sorted(
            shipped,
            key=lambda each: (not self._flaws[each.name, each.version], not each.ecosystem, not each.version),
        )

    @cached_property
    def submodules(self) -> list[Submodule]:
        return sorted(SUBMODULES.of(self.report.facts) or [], key=lambda each: each.scope != "runtime")

    @property
    def why_submodules_unread(self) -> str:
        return str(SUBMODULES.note(self.report.facts) or "")

    @cached_property
    def runtimes(self) -> list[Runtime]:
        return RUNTIMES.of(self.report.facts) or []

    @cached_property
    def images(self) -> list[str]:
        facts = self.report.facts
        return list(
            dict.fromkeys(
                each.image for fact in (SHIPPED_IMAGES, BASE_IMAGES) for each in fact.of(facts) or []
            )
        )

    def counts(self) -> list[tuple[str, str]]:
        lists = self._lists
        by_ecosystem: Counter[str] = Counter()
        for listing in lists or []:
            by_ecosystem[listing.ecosystem] += len(listing.packages) * (listing.scope == "runtime")
        packages = listed([f"{count:,} {name}" for name, count in by_ecosystem.most_common() if count], 4)
        apart = sum(len(listing.packages) for listing in lists or []) - len(self.packages)
        counts = {
            say("Copied libraries"): len(self.libraries),
            say("Submodules"): len(self.submodules),
            say("Container images"): len(self.images),
            say("Packages that do not ship"): apart,
        }
        is_unknown = lists is None or bool(UNREAD_DEPENDENCY_FILES.of(self.report.facts))
        first = say("Packages that ship"), packages or (say("Unknown") if is_unknown else say("None found"))
        return [first, *((label, f"{count:,}") for label, count in counts.items() if count)]

    @cached_property
    def licences(self) -> list[LicenceRow]:
        """Of the packages: the strictest first, and the rarer permissive ones in one row."""
        groups: dict[str | None, list[ListedPackage]] = {}
        for each in self.packages:
            groups.setdefault(each.license, []).append(each)
        unknown = groups.pop(None, [])
        ranks = {name: FAMILIES.index(family_of(name)) for name in groups if name}
        names = sorted(ranks, key=lambda name: (-ranks[name], -len(groups[name]), name))
        rows = [_row(name, _family_name(name), groups[name]) for name in names[:_LICENCES_SHOWN]]
        if rest := names[_LICENCES_SHOWN:]:
            rest.sort(key=lambda name: -len(groups[name]))
            families = listed(list(dict.fromkeys(map(_family_name, rest))))
            rows.append(_row(listed(rest), families, [each for name in rest for each in groups[name]]))
        return [*rows, _row(say("Unknown"), "–", unknown)] if unknown else rows

    @cached_property
    def ages(self) -> str:
        dated = [(self.report.as_of - each.published).days for each in self.packages if each.published]
        if not dated:
            return ""
        oldest = min((each for each in self.packages if each.published), key=lambda each: str(each.published))
        return say(
            "Of the {dated:,} versions whose date is known, half are at least {median} old, "
            "and {old:,} are over four years old. The oldest is {oldest}, of {day}.",
            dated=len(dated),
            median=amount(median_low(dated), "days"),
            old=sum(days > _OLD_DAYS for days in dated),
            oldest=package_label(oldest),
            day=oldest.published,
        )

    def deprecated(self) -> list[tuple[str, str, str]]:
        return [
            (package_label(each), way_in(each), shorten(each.deprecated, 140) or "–")
            for each in self.packages
            if each.deprecated is not None
        ]

    def flaws_of(self, library: CopiedLibrary) -> str:
        if count := self._flaws[library.name, library.version]:
            return amount(count, None)
        is_checked = f"{library.name} {library.version}" in (COPIES_CHECKED.of(self.report.facts) or [])
        return say("None") if is_checked else say("Not checked")

    @cached_property
    def _flaws(self) -> Counter[tuple[str, str | None]]:
        return Counter(
            (each.package, each.version) for each in VULNERABLE_DEPENDENCIES.of(self.report.facts) or []
        )

    @staticmethod
    def requirement(runtime: Runtime) -> str:
        if runtime.below:
            return say("{version} or later, below {limit}", version=runtime.version, limit=runtime.below)
        return {
            "pinned": runtime.version,
            "minimum": say("{version} or later", version=runtime.version),
            "development": say("{version}, for its developers", version=runtime.version),
        }[runtime.role]

    @staticmethod
    def end_of_life(runtime: Runtime) -> str:
        if runtime.has_ended is None:
            return say("Unknown")
        day = runtime.end_of_life
        if runtime.has_ended:
            end = say("Ended {day}", day=day) if day else say("Ended")
        else:
            end = str(day) if day else say("No date is set")
        if runtime.role == "pinned":
            return end
        return say(
            "{end} (for {cycle}; you may use a later one)", end=end, cycle=runtime.cycle or runtime.version
        )


def _family_name(licence: str) -> str:
    family = family_of(licence)
    return say("Unknown") if family == "unknown" else value_name(family)


def _row(licence: str, family: str, packages: list[ListedPackage]) -> LicenceRow:
    """The way in matters where someone may want the package gone."""
    is_plain = family in (value_name("permissive"), "–")
    names = [
        each.name if is_plain else say("{name} ({way_in})", name=each.name, way_in=way_in(each))
        for each in packages
    ]
    return LicenceRow(licence, family, f"{len(packages):,}", listed(names))
