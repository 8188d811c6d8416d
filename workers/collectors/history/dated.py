"""The history facts that change with the day. They are computed without git."""

from schemas.diligence.basis import ReleaseTimes
from schemas.diligence.catalogue import CATALOGUE
from schemas.diligence.catalogue.history import (
    BREAKING_RELEASES,
    COMMIT_COUNT,
    COMMITS_BY_MONTH,
    CONTRIBUTORS,
    CONTRIBUTORS_NEW,
    CONTRIBUTORS_RETAINED,
    DAYS_SINCE_ACTIVITY,
    DAYS_SINCE_RELEASE,
    FIRST_COMMIT_DATE,
    RELEASES_365D,
)
from schemas.diligence.facts import Fact
from schemas.messages import Text, message
from workers.collectors.history.activity import activity_facts
from workers.collectors.history.commits import History
from workers.collectors.history.community import community_facts
from workers.collectors.history.dates import YEAR, days_between
from workers.collectors.history.knowledge import knowledge_facts

_NEED_ALL_COMMITS = {
    *(COMMIT_COUNT.id, FIRST_COMMIT_DATE.id, COMMITS_BY_MONTH.id),
    *(CONTRIBUTORS.id, CONTRIBUTORS_NEW.id, CONTRIBUTORS_RETAINED.id),
}


def dated_release_facts(releases: ReleaseTimes, now: int) -> list[Fact]:
    facts = [RELEASES_365D.known(sum(now - time < YEAR for time in releases.stable))]
    if releases.stable:
        facts.append(DAYS_SINCE_RELEASE.known(days_between(releases.stable[-1], now)))
    if releases.breaking is not None:
        facts.append(BREAKING_RELEASES.known(sum(now - time < 3 * YEAR for time in releases.breaking)))
    return facts


def dated_commit_facts(history: History, releases: ReleaseTimes, now: int, is_confirmed: bool) -> list[Fact]:
    last_release = releases.stable[-1] if releases.stable else None
    counted = [*activity_facts(history, last_release, now), *community_facts(history, now)]
    return [
        *knowledge_facts(history, seen_until(history, now, is_confirmed)),
        *(_if_still_true(fact, history, now) if history.is_cut else fact for fact in counted),
    ]


def seen_until(history: History, now: int, is_confirmed: bool) -> int:
    """Unless `now` is confirmed, silence since the history's end is nobody leaving."""
    return now if is_confirmed else max(commit.time for commit in history.commits)


def why_cut(history: History) -> Text:
    return message("Only the newest {count:,} commits were read.", count=len(history.commits))


def _if_still_true(fact: Fact, history: History, now: int) -> Fact:
    """Unknown if the unread commits could change it."""
    covers_both_years = now - history.commits[-1].time >= 2 * YEAR
    if covers_both_years and fact.id not in _NEED_ALL_COMMITS:
        return fact
    if fact.id == DAYS_SINCE_ACTIVITY.id and fact.status == "known":
        return fact
    return CATALOGUE[fact.id].unknown(why_cut(history))
