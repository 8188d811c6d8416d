"""Times in a history are seconds since 1970, and days are UTC days."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time

DAY = 86_400
YEAR = 365 * DAY
# Unset clocks say 1970 or 1980, and no real history is as old.
EARLIEST = int(datetime(1981, 1, 1, tzinfo=UTC).timestamp())
LATEST = int(datetime(2090, 1, 1, tzinfo=UTC).timestamp())


@dataclass
class Day:
    """The day of an assessment. It learns when what was read for it would first be read otherwise."""

    now: int  # its last second
    changes_at: int = LATEST

    def has_seen(self, time: int) -> bool:
        if time > self.now:
            self.expect_change(time)
        return time <= self.now

    def expect_change(self, time: int) -> None:
        self.changes_at = min(self.changes_at, time)

    @property
    def last_alike(self) -> date:
        """The last day for which the same would be read."""
        return day_of(max(self.now, self.changes_at - DAY))


def last_second(day: date) -> int:
    return int(datetime.combine(day, time(), UTC).timestamp()) + DAY - 1


def day_of(seconds: int) -> date:
    return datetime.fromtimestamp(seconds, UTC).date()


def credible_time(stamps: list[str], latest: int = LATEST) -> int | None:
    """The first of git's time stamps that is a number between 1981 and `latest`."""
    for stamp in stamps:
        if stamp.isdecimal() and len(stamp) < 12 and EARLIEST <= int(stamp) <= latest:
            return int(stamp)
    return None


def days_between(earlier: int, later: int) -> int:
    return later // DAY - earlier // DAY
