"""How much happens, and whether it is more or less than before."""

from collections import Counter

from schemas.diligence.catalogue.history import (
    ACTIVITY_TREND,
    COMMIT_COUNT,
    COMMITS_90D,
    COMMITS_365D,
    COMMITS_BY_MONTH,
    COMMITS_PREVIOUS_365D,
    DAYS_SINCE_ACTIVITY,
    DAYS_SINCE_COMMIT,
    FIRST_COMMIT_DATE,
    MonthOfCommits,
    Trend,
)
from schemas.diligence.facts import Fact
from schemas.messages import message
from workers.collectors.history.commits import History
from workers.collectors.history.dates import DAY, YEAR, day_of, days_between

MAX_MONTHS = 60
SLOWING_RATIO = 0.5
RISING_RATIO = 1.5
LEAST_CHANGE = 12  # commits a year; smaller differences are noise
LEAST_COMPARED = 90 * DAY


def activity_facts(history: History, last_release: int | None, now: int) -> list[Fact]:
    times = [commit.time for commit in history.commits if commit.people and not commit.is_merge]
    first = min(commit.time for commit in history.commits)
    last_work = max((commit.time for commit in history.commits if commit.is_work), default=None)
    last_commit = max((commit.time for commit in history.commits if commit.people), default=None)
    recent = sum(now - time < YEAR for time in times)
    previous = sum(YEAR <= now - time < 2 * YEAR for time in times)

    if not recent:
        trend = ACTIVITY_TREND.known("dormant", note=message("No person committed in the last year."))
    elif last_work and now - max(last_work, last_release or 0) >= YEAR:
        why = message("There was no stable release or source change for a year, only chores.")
        trend = ACTIVITY_TREND.known("slowing", note=why)
    else:
        trend = _compare_years(recent, previous, now - first)
    return [
        COMMIT_COUNT.known(len(history.commits)),
        FIRST_COMMIT_DATE.known(day_of(first)),
        DAYS_SINCE_ACTIVITY.known(days_between(last_work, now))
        if last_work
        else DAYS_SINCE_ACTIVITY.not_applicable(message("The history shows no source change by a person.")),
        DAYS_SINCE_COMMIT.known(days_between(last_commit, now))
        if last_commit
        else DAYS_SINCE_COMMIT.not_applicable(message("The history shows no commit by a person.")),
        COMMITS_90D.known(sum(now - time < 90 * DAY for time in times)),
        COMMITS_365D.known(recent),
        COMMITS_PREVIOUS_365D.known(previous),
        trend,
        COMMITS_BY_MONTH.known(_by_month(times, first, now)),
    ]


def _compare_years(recent: int, previous: int, age: int) -> Fact:
    if age < YEAR + LEAST_COMPARED:
        return ACTIVITY_TREND.not_applicable(message("The project is too young to compare two years."))
    expected = previous * YEAR / min(YEAR, age - YEAR)
    if abs(recent - expected) < LEAST_CHANGE or SLOWING_RATIO <= recent / max(expected, 1) <= RISING_RATIO:
        trend: Trend = "steady"
    else:
        trend = "rising" if recent > expected else "slowing"
    return ACTIVITY_TREND.known(trend, sample_size=recent + previous)


def _by_month(times: list[int], first: int, now: int) -> list[MonthOfCommits]:
    # Most of a long history is too old to be shown, and finding a time's month is slow.
    counts = Counter(_month_number(time) for time in times if now - time < MAX_MONTHS * 31 * DAY)
    last = _month_number(now)
    return [
        MonthOfCommits(month=f"{month // 12}-{month % 12 + 1:02}", commits=counts[month])
        for month in range(max(_month_number(first), last - MAX_MONTHS + 1), last + 1)
    ]


def _month_number(time: int) -> int:
    day = day_of(time)
    return day.year * 12 + day.month - 1
