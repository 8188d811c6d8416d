"""One flaw, however many databases gave it an id."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any

from workers.tools.advisories.records import Advisory
from workers.tools.advisories.versions import ascending, order

SEVERITIES = ("critical", "high", "medium", "low", None)


@dataclass(frozen=True)
class Flaw:
    advisories: list[Advisory]  # oldest first, so that a new alias does not change the flaw's id

    @property
    def severity(self) -> str | None:
        """The highest rating that a database gave, else the highest CVSS score."""
        rated = {(item.rating or "").lower().replace("moderate", "medium") for item in self.advisories}
        scored = (_cvss_severity(vector) for item in self.advisories for vector in item.vectors)
        found: set[Any] = rated.intersection(SEVERITIES) or set(scored)
        return next((level for level in SEVERITIES if level in found), None)

    def describe(self) -> dict[str, Any]:
        first = self.advisories[0]
        names = {name for item in self.advisories for name in (item.id, *item.aliases)}
        summaries = [item.summary for item in self.advisories if item.summary]
        return {
            "id": first.id,
            "aliases": sorted(names - {first.id}),
            "summary": min(summaries, key=len, default=""),
            "severity": self.severity,
            "url": first.url,
        }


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


def lowest_fix(advisories: list[Advisory], version: str, releases: Iterable[str] = ()) -> str | None:
    """The lowest stated fix, or other of the `releases`, above `version` that no advisory affects."""
    ecosystem = advisories[0].ecosystem
    current = order(ecosystem, version)
    for candidate in ascending(ecosystem, [*releases, *(fix for item in advisories for fix in item.fixes)]):
        is_newer = current is not None and order(ecosystem, candidate) > current
        if is_newer and not any(item.affects(candidate) for item in advisories):
            return candidate
    return None


def best_informed(advisories: list[Advisory]) -> list[Advisory]:
    """Among a flaw's records, those that know of a fix overrule those written before there was one."""
    with_fix = {item.id for item in advisories if item.fixes}
    return [item for item in advisories if item.id in with_fix] or advisories


@lru_cache(maxsize=4096)
def _cvss_severity(vector: str) -> str | None:
    from cvss import CVSS2, CVSS3, CVSS4, CVSSError

    scheme = {"CVSS:3": CVSS3, "CVSS:4": CVSS4}.get(vector[:6], CVSS2)
    try:
        return str(scheme(vector).severities()[0]).lower()
    except CVSSError:
        return None
