"""The flaws behind a verdict, each with the rules that it triggers."""

from collections.abc import Collection, Iterator
from functools import cache

from orchestrator.diligence.policy.flaw_measures import flaw_measures
from orchestrator.diligence.policy.table import rules
from schemas.diligence.catalogue.advisories import (
    FLAW_LISTS,
    OWN_ADVISORIES,
    VULNERABLE_DEPENDENCIES,
    DependencyFlaw,
    OwnFlaw,
)
from schemas.diligence.counted_flaws import CountedFlaw
from schemas.diligence.facts import Facts
from schemas.diligence.policy import Policy
from schemas.diligence.request import Package


def counted_flaws(facts: Facts, policy: Policy, holding: Collection[str]) -> Iterator[CountedFlaw]:
    """`holding` has the ids of the rules that hold the verdict down."""
    listed = {flaw_list: flaws for flaw_list in FLAW_LISTS if (flaws := flaw_list.of(facts))}
    if not listed:
        return
    held = [rule for rule in rules() if rule.id in holding]

    def triggered(given: Facts) -> list[str]:
        found = {name for name, measure in flaw_measures(given, policy) if measure.value}
        return [rule.id for rule in held if not found.isdisjoint(rule.names)]

    flawless = {**facts, **_no_flaws()}
    held_anyway = triggered(flawless)
    for flaw_list, flaws in listed.items():
        for flaw in flaws:
            if flaw_list is OWN_ADVISORIES and flaw.affects is False:
                continue
            alone = triggered({**flawless, flaw_list.id: flaw_list.known([flaw])})
            its_rules = [rule for rule in alone if rule not in held_anyway]
            is_certain = flaw.affects if flaw_list is OWN_ADVISORIES else flaw_list is VULNERABLE_DEPENDENCIES
            if is_certain or its_rules:
                yield _counted(flaw, bool(is_certain) or flaw.malware, its_rules)


@cache
def _no_flaws() -> Facts:
    return {each.id: each.known([]) for each in FLAW_LISTS}


def _counted(flaw: OwnFlaw | DependencyFlaw, is_certain: bool, rule_ids: list[str]) -> CountedFlaw:
    counted = CountedFlaw(
        id=flaw.id,
        aliases=flaw.aliases,
        severity=flaw.severity,
        malware=flaw.malware,
        exploited_since=flaw.exploited_since,
        epss=flaw.epss,
        fixed_in=flaw.fixed_in,
        is_certain=is_certain,
        rules=rule_ids,
    )
    if isinstance(flaw, DependencyFlaw):
        counted.dependency = Package(ecosystem=flaw.ecosystem, name=flaw.package, version=flaw.version)
        counted.via = flaw.via
        counted.shared_by = flaw.shared_by
    return counted
