"""How often a project releases, and how far behind the version in use is."""

from itertools import pairwise
from statistics import median

from schemas.diligence.basis import ReleaseTimes
from schemas.diligence.catalogue.history import (
    BREAKING_RELEASES,
    DAYS_SINCE_RELEASE,
    LATEST_RELEASE,
    RELEASE_INTERVAL_DAYS,
    RELEASES,
    RELEASES_BEHIND,
)
from schemas.diligence.facts import Citation, Fact
from schemas.messages import message
from workers.collectors.history.dated import dated_release_facts
from workers.collectors.history.dates import DAY, YEAR
from workers.collectors.history.releases import VersionTag
from workers.collectors.samples import FAIR_RELEASES, sampled

RECENT_INTERVALS = 10
_LEAST_CALENDAR_VERSION = 1990
_NO_RELEASE = message("No tag names a stable release.")


def release_facts(stable: list[VersionTag], now: int) -> list[Fact]:
    """`stable` is oldest first."""
    counts = [RELEASES.known(len(stable)), *dated_release_facts(release_times(stable), now)]
    if not stable:
        absent = (LATEST_RELEASE, DAYS_SINCE_RELEASE, RELEASE_INTERVAL_DAYS, BREAKING_RELEASES)
        return [*counts, *(declared.not_applicable(_NO_RELEASE) for declared in absent)]
    latest = _latest(stable)
    days = sorted({tag.time // DAY for tag in stable})[-RECENT_INTERVALS - 1 :]
    intervals = [later - earlier for earlier, later in pairwise(days)]
    facts = [
        *counts,
        LATEST_RELEASE.known(latest.name, citations=[Citation(commit=latest.commit)]),
        sampled(RELEASE_INTERVAL_DAYS, round(median(intervals)), len(intervals), least=FAIR_RELEASES)
        if intervals
        else RELEASE_INTERVAL_DAYS.not_applicable(message("There has been only one release day.")),
    ]
    if _breaking_times(stable) is None:
        why = message("Its versions are dates, which do not mark breaks.")
        facts.append(BREAKING_RELEASES.not_applicable(why))
    return facts


def release_times(stable: list[VersionTag]) -> ReleaseTimes:
    return ReleaseTimes(stable=[tag.time for tag in stable], breaking=_breaking_times(stable))


def releases_behind(stable: list[VersionTag], in_use: VersionTag | None, made: int) -> Fact:
    """Count the stable releases above a tag, or for an untagged commit those after it was `made`."""
    if not stable:
        return RELEASES_BEHIND.not_applicable(_NO_RELEASE)
    latest = _latest(stable)
    candidates = [tag for tag in stable if tag.numbers <= latest.numbers]
    if in_use:
        newer = [tag for tag in candidates if tag.order[:2] > in_use.order[:2]]
    else:
        newer = [tag for tag in candidates if tag.time > made]
    return RELEASES_BEHIND.known(len(newer))


def _latest(stable: list[VersionTag]) -> VersionTag:
    """The highest version, so not a backport; but of the last year of releases, so not an old stray tag."""
    return max((tag for tag in stable if stable[-1].time - tag.time < YEAR), key=lambda tag: tag.order)


def _breaking_times(stable: list[VersionTag]) -> list[int] | None:
    if not stable or _latest(stable).numbers[0] >= _LEAST_CALENDAR_VERSION:
        return None
    first_seen: dict[int, int] = {}
    for tag in stable:
        first_seen.setdefault(tag.numbers[0], tag.time)
    return list(first_seen.values())[1:]
