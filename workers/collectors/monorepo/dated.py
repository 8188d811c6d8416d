"""What the day changes for one package of several."""

from schemas.diligence.catalogue.maintenance import DAYS_SINCE_DEPENDENT_ACTIVITY
from schemas.diligence.facts import Fact
from schemas.messages import message
from workers.collectors.history.dates import DAY, days_between

_FRESH = 90 * DAY


def is_fresh(head_time: int, now: int) -> bool:
    """A clone with recent commits elsewhere is not stale, so a package's silence in it is real."""
    return now - head_time <= _FRESH


def dependent_activity(last_work: int | None, now: int) -> Fact:
    if last_work:
        return DAYS_SINCE_DEPENDENT_ACTIVITY.known(days_between(last_work, now))
    why = message("No project of the repository that people work on needs it.")
    return DAYS_SINCE_DEPENDENT_ACTIVITY.not_applicable(why)
