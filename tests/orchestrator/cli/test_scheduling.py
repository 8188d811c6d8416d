import pytest

from orchestrator.cli.scheduling import read_timetable
from schemas.errors import UsageError


def test_times_and_zones_as_people_type_them():
    assert read_timetable(" 30  2 * * mon-fri ", "europe/berlin") == ("30 2 * * mon-fri", "Europe/Berlin")
    assert read_timetable("@daily", "utc") == ("0 0 * * *", "UTC")


@pytest.mark.parametrize(
    ("cron", "zone", "cause"),
    [
        ("02:30", "UTC", "number of fields"),
        ("0 30 2 * * *", "UTC", "number of fields"),
        ("0 24 * * *", "UTC", "bad hour"),
        ("0 0 30 2 *", "UTC", "bad day-of-month"),
        ("0 0 */31 * 1#2", "UTC", "never comes"),
        ("0 0 * * *", "Berlin", "no time zone 'Berlin'"),
    ],
)
def test_a_wrong_time_or_zone_is_refused_with_the_cause(cron, zone, cause):
    with pytest.raises(UsageError, match=cause):
        read_timetable(cron, zone)
