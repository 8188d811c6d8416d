"""What the forecast reads from a history. Fitting and assessing both take it from here."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from schemas.messages import Text, message
from workers.collectors.history.commits import History
from workers.collectors.history.dates import DAY, YEAR, days_between

MONTH = YEAR // 12
COMMIT_HALF_LIFE = YEAR // 2
RELEASE_HALF_LIFE = 2 * YEAR
_SHORT_PAUSE_DAYS = 14  # added before the logarithm, so that a few days more or less say little
_FEW_RELEASES = 0.02  # likewise
_NOBODY = message("Nobody contributed a change in the last year.")


class ForecastSignal(NamedTuple):
    value: float  # on the model's scale
    reason: Text  # the same, for a reader
    is_lack: bool = False  # the reason tells of something missing, so it cannot speak for the project


def signals(history: History, releases: list[int], now: int) -> dict[str, ForecastSignal]:
    """The history must have a commit by a person. `releases` are the times of the stable ones."""
    times = [commit.time for commit in history.commits if commit.people]
    return {
        "rhythm": _rhythm(times, now),
        "people": _people(history, now),
        "pause": _pause(history, max(times), now),
        "releases": _releases(releases, max(times), now),
    }


def _rhythm(times: list[int], now: int) -> ForecastSignal:
    months = len({(now - time) // MONTH for time in times if now - time < YEAR})
    if months:
        reason = message("People committed or merged in {months} of the last 12 months.", months=months)
    else:
        reason = _NOBODY
    return ForecastSignal(math.sqrt(_share_of_months(times, now, COMMIT_HALF_LIFE)), reason)


def _people(history: History, now: int) -> ForecastSignal:
    recent = (commit for commit in history.commits if now - commit.time < YEAR and not commit.is_merge)
    count = len({person for commit in recent for person in commit.people})
    if count > 1:
        reason = message("{count:,} people contributed in the last year.", count=count)
    elif count:
        reason = message("Only one person contributed in the last year.")
    elif any(commit.people and now - commit.time < YEAR for commit in history.commits):
        reason = message("In the last year people merged work, but wrote none.")
    else:
        reason = _NOBODY
    return ForecastSignal(math.log1p(count), reason)


def _pause(history: History, last_commit: int, now: int) -> ForecastSignal:
    last_work = max((commit.time for commit in history.commits if commit.is_work), default=None)
    days = days_between(last_work or last_commit, now)
    if not last_work:
        reason = message("No person has changed any source code in it.")
    elif days < _SHORT_PAUSE_DAYS:
        reason = message("The source changed in the last two weeks.")
    elif days < 2 * YEAR // DAY:
        reason = message("The source last changed {days} days ago.", days=days)
    else:
        reason = message("The source has not changed for over {years} years.", years=days * DAY // YEAR)
    return ForecastSignal(math.log(days + _SHORT_PAUSE_DAYS), reason, is_lack=not last_work)


def _releases(times: list[int], last_commit: int, now: int) -> ForecastSignal:
    # The first release after the last person's commit ships it. Later ones are those of a bot that runs on.
    later = sorted(time for time in times if time > last_commit)
    attended = [time for time in times if time <= last_commit] + later[:1]
    months = len({(now - time) // MONTH for time in attended if now - time < 2 * YEAR})
    if months:
        reason = message("It released new work in {months} of the last 24 months.", months=months)
    elif later and now - later[-1] < 2 * YEAR:
        reason = message("Its recent releases hold no new work by people.")
    else:
        reason = message("It tagged no release in the last two years.")
    share = _share_of_months(attended, now, RELEASE_HALF_LIFE)
    return ForecastSignal(math.log(share + _FEW_RELEASES), reason, is_lack=not months)


def _share_of_months(times: Iterable[int], now: int, half_life: int) -> float:
    """About 1 if every month has one of these times. Older months count less, and a burst counts once."""
    # Months that moved with `now` would make the chance jitter from night to night.
    latest = {time // MONTH: time for time in sorted(times)}
    weight = sum(0.5 ** ((now - time) / half_life) for time in latest.values())
    return float(weight * (1 - 0.5 ** (MONTH / half_life)))
