"""One flaw, however many databases gave it an id."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date

from schemas.diligence.catalogue.advisories import KnownFlaw
from schemas.diligence.policy import Severity
from schemas.diligence.version_order import ascending, later_than
from workers.collectors.advisories.ratings import Rating, severity_of
from workers.collectors.advisories.records import Advisory
from workers.collectors.truth import Truth

Ratings = Mapping[str, list[Rating]]  # by any id of a flaw


@dataclass(frozen=True)
class Flaw:
    advisories: list[Advisory]  # oldest first, so that a new alias does not change the flaw's id

    @property
    def names(self) -> set[str]:
        return {name for item in self.advisories for name in (item.id, *item.aliases)}

    @property
    def is_malware(self) -> bool:
        return any(item.is_malware for item in self.advisories)

    @property
    def is_notice(self) -> bool:
        return all(item.is_notice for item in self.advisories)

    def severity(self, of_aliases: Ratings) -> Severity | None:
        if self.is_malware:
            return "critical"
        borrowed = [rating for name in self.names for rating in of_aliases.get(name, [])]
        return severity_of([*(item.rating for item in self.advisories), *borrowed])

    def describe(self, of_aliases: Ratings) -> KnownFlaw:
        first = self.advisories[0]
        summaries = [item.summary for item in self.advisories if item.summary]
        return KnownFlaw(
            id=first.id,
            aliases=sorted(self.names - {first.id}),
            upstream=sorted({name for item in self.advisories for name in item.upstream} - self.names),
            summary=min(summaries, key=len, default=""),
            severity=self.severity(of_aliases),
            malware=self.is_malware,
            published=first.published_on,
            url=first.url,
        )


def merge(advisories: Iterable[Advisory], as_of: date) -> list[Flaw]:
    """Group what was published by `as_of` through aliases, transitively."""
    published = [item for item in advisories if (item.published_on or date.min) <= as_of]
    published.sort(key=lambda item: (item.published_on or date.max, item.id))
    leaders: dict[str, str] = {}

    def leader(name: str) -> str:
        while leaders.setdefault(name, name) != name:
            leaders[name] = leaders[leaders[name]]
            name = leaders[name]
        return name

    for item in published:
        for alias in item.aliases:
            leaders[leader(alias)] = leader(item.id)
    groups = defaultdict(list)
    for item in published:
        groups[leader(item.id)].append(item)
    return [Flaw(group) for group in groups.values()]


def aliases_to_rate(flaws: Iterable[Flaw]) -> set[str]:
    """The other ids of the flaws that their own records do not rate."""
    unrated = (flaw for flaw in flaws if not any(item.rating.is_stated for item in flaw.advisories))
    return {name for flaw in unrated if not flaw.is_notice for name in flaw.names}


def lowest_fix(advisories: list[Advisory], version: str, releases: Iterable[str] = ()) -> str | None:
    """The lowest stated fix, or other of the `releases`, above `version` that no advisory affects."""
    fixes = [fix for item in advisories for fix in item.fixes]
    for candidate in later_than(advisories[0].ecosystem, version, [*releases, *fixes]):
        # The newest records are the likeliest to rule it out.
        if not any(item.affects(candidate) is Truth.YES for item in reversed(advisories)):
            return candidate
    return None


def last_affected(advisories: list[Advisory]) -> str | None:
    """The highest version that the records name as affected. None if a range is left open."""
    if not all(span.has_end for item in advisories for span in item.spans):
        return None
    named = (
        version for item in advisories for version in (*item.versions, *(span.last for span in item.spans))
    )
    return next(reversed(ascending(advisories[0].ecosystem, named)), None)


def best_informed(advisories: list[Advisory]) -> list[Advisory]:
    """Among a flaw's records of one package, those that know of a fix overrule those that know of none."""
    with_fix = {(item.ecosystem, item.package, item.id) for item in advisories if item.fixes}
    fixed_packages = {(ecosystem, package) for ecosystem, package, _ in with_fix}
    return [
        item
        for item in advisories
        if (item.ecosystem, item.package, item.id) in with_fix
        or (item.ecosystem, item.package) not in fixed_packages
    ]
