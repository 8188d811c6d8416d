"""The project's own advisories, and whether the assessed version has their flaws."""

from collections import defaultdict
from functools import cache
from typing import Any

from schemas.diligence.facts import Citation, Collected, Fact, Gap, known, not_applicable, unknown
from schemas.diligence.request import Package
from schemas.diligence.steps import AdvisoriesInput
from schemas.language import say
from workers.tools.advisories.flaws import SEVERITIES, Flaw, best_informed, lowest_fix, merge
from workers.tools.advisories.forge_ranges import from_forge
from workers.tools.advisories.osv_api import Answers, Query
from workers.tools.advisories.ownership import Ownership, own_packages
from workers.tools.advisories.records import Advisory, any_of
from workers.tools.advisories.versions import ascending
from workers.tools.dependencies.names import canonical_name

_MAX_CITATIONS = 10


def own_facts(
    given: AdvisoriesInput, answers: Answers, ownership: Ownership, why_unanswered: str
) -> Collected:
    packages = own_packages(given)
    advisories, gaps, is_checked = _from_osv(packages, answers, ownership)
    from_maintainers = given.forge.advisories if given.forge else None
    for advisory in from_maintainers or []:
        advisories += from_forge(advisory, packages)
    if all(Query.of(package, None) in answers for package in packages):
        why_unanswered = gaps[0].why if gaps else say("No published package of the project is known.")
    if not is_checked and from_maintainers is None:
        why = why_unanswered
        facts = [unknown("own_advisories", why), unknown("lowest_fixed_version", why)]
        return Collected(facts=facts, gaps=[Gap(what=say("The project's own advisories"), why=why)])
    flaws = merge((item for item in advisories if not item.is_notice), given.request.as_of)
    judge = _Judge(given)
    rows = [judge.describe(flaw) for flaw in flaws]
    rows.sort(key=lambda row: (not row["affects"], SEVERITIES.index(row["severity"]), row["id"]))
    source = " + ".join(["OSV"] * is_checked + [say("forge")] * (from_maintainers is not None))
    citations = [Citation(url=row["url"]) for row in rows[:_MAX_CITATIONS] if row["affects"]]
    note = (
        None
        if is_checked or not packages
        else say("Only the forge's list was read. {why}", why=why_unanswered)
    )
    listing = known("own_advisories", rows, source=source, citations=citations, note=note)
    return Collected(facts=[listing, judge.lowest_fixed_version(flaws)], gaps=gaps)


def _from_osv(
    packages: list[Package], answers: Answers, ownership: Ownership
) -> tuple[list[Advisory], list[Gap], bool]:
    advisories: list[Advisory] = []
    doubtful = []
    is_checked = False
    for package in packages:
        found = answers.get(Query.of(package, None))
        if found is None:
            continue
        if ownership.owns(package, found):
            advisories += found
            is_checked = True
        elif found:
            doubtful.append(package.name)
    why = say(
        "Advisories for {names} are not counted: nothing but the name ties them to this repository.",
        names=", ".join(doubtful[:5]),
    )
    gaps = [Gap(what=say("The project's own advisories"), why=why)] if doubtful else []
    return advisories, gaps, is_checked


class _Judge:
    def __init__(self, given: AdvisoriesInput) -> None:
        self.snapshot = snapshot = given.snapshot
        self.releases = [release.version for release in snapshot.releases if release.stable]
        self.is_tip = snapshot.commit == snapshot.head and snapshot.version is None
        self.in_use = _versions_by_package(given.request.packages)
        self.declared = _versions_by_package(snapshot.packages)
        self.is_monorepo = len(snapshot.packages) > 1
        self.latest_release = cache(lambda ecosystem: ascending(ecosystem, self.releases)[-1:])

    def versions(self, item: Advisory) -> list[str]:
        """The assessed versions of the advisory's package: one, unless the user ships several."""
        key = (item.ecosystem, item.package)
        declared = [version for version in self.declared.get(key, []) if not version.startswith("0.0.0")]
        if key in self.in_use:
            return self.in_use[key]
        if self.is_monorepo and declared:  # whose tags may belong to another of its packages
            return declared
        if not self.is_tip:
            return [self.snapshot.version] if self.snapshot.version else declared
        return ascending(item.ecosystem, [*declared, *self.latest_release(item.ecosystem)])[-1:]

    def affects(self, item: Advisory) -> bool | None:
        if versions := self.versions(item):
            return any_of(map(item.affects, versions))
        if self.is_tip and item.spans:
            # Without a version, only the absence or presence of a fix tells.
            return any_of(False if span.fixed else None if span.last else True for span in item.spans)
        return None

    def describe(self, flaw: Flaw) -> dict[str, Any]:
        records = best_informed(flaw.advisories)
        answers = [self.affects(item) for item in records]
        # A record that can be read settles what another one leaves open.
        affects = any(answers) if set(answers) != {None} else None
        item = records[answers.index(True) if affects else 0]
        related = _same_package(records, item)
        version = next((version for version in self.versions(item) if item.affects(version)), None)
        fixes = ascending(item.ecosystem, (fix for other in related for fix in other.fixes))
        fixed_in = lowest_fix(related, version) if version else next(reversed(fixes), None)
        return flaw.describe() | {"fixed_in": fixed_in, "affects": affects, "version": version}

    def lowest_fixed_version(self, flaws: list[Flaw]) -> Fact:
        records = [item for flaw in flaws for item in best_informed(flaw.advisories)]
        hits = [item for item in records if self.affects(item)]
        if not hits:
            return not_applicable("lowest_fixed_version", say("No advisory is known to affect this version."))
        fixes = {}
        for item in {(item.ecosystem, item.package): item for item in hits}.values():
            current = ascending(item.ecosystem, self.versions(item))
            others = [] if self.is_monorepo else self.releases
            related = _same_package(records, item)
            # Going by the flaws in hand is not enough: the target must not bring others that are fixed later.
            fix = current and (
                lowest_fix(related, current[0], others)
                or lowest_fix(_same_package(hits, item), current[0], others)
            )
            if not fix:
                return unknown(
                    "lowest_fixed_version", say("No release fixes all advisories of this version.")
                )
            fixes[item.package] = fix
        if self.is_monorepo and not self.in_use and self.versions(hits[0]) != [self.snapshot.version]:
            return known(
                "lowest_fixed_version", ", ".join(f"{name} {fix}".strip() for name, fix in fixes.items())
            )
        return known("lowest_fixed_version", ascending(item.ecosystem, fixes.values())[-1])


def _same_package(advisories: list[Advisory], like: Advisory) -> list[Advisory]:
    return [item for item in advisories if (item.ecosystem, item.package) == (like.ecosystem, like.package)]


def _versions_by_package(packages: list[Package]) -> dict[tuple[str, str], list[str]]:
    versions = defaultdict(list)
    for package in packages:
        if package.version:
            versions[package.ecosystem, canonical_name(package.ecosystem, package.name)].append(
                package.version
            )
    return dict(versions)
