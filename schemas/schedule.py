"""A batch that is submitted again and again, and the arithmetic of its times."""

from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from cronsim import CronSim


class Timetable(NamedTuple):
    cron: str
    time_zone: str

    def local(self, seconds: float) -> datetime:
        return datetime.fromtimestamp(seconds, ZoneInfo(self.time_zone))

    def next_after(self, seconds: float) -> float:
        """A time that the clocks skip fires when they resume, and one that they repeat fires once."""
        moments = (moment.timestamp() for moment in CronSim(self.cron, self.local(seconds)))
        # During a repeated hour, cronsim first offers the time that has passed.
        return next(moment for moment in moments if moment > seconds)

    def month_start(self, seconds: float) -> float:
        now = self.local(seconds)
        return datetime(now.year, now.month, 1, tzinfo=now.tzinfo).timestamp()
