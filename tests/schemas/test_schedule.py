from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.schedule import Timetable


@pytest.mark.parametrize(
    ("cron", "after", "expected"),
    [
        ("30 2 * * *", "2027-03-27T02:30+01:00", "2027-03-28T03:00+02:00"),  # 02:30 is skipped
        ("30 2 * * *", "2027-03-28T03:00+02:00", "2027-03-29T02:30+02:00"),
        ("30 2 * * *", "2027-10-30T02:30+02:00", "2027-10-31T02:30+02:00"),  # 02:30 comes twice
        ("30 2 * * *", "2027-10-31T02:30+02:00", "2027-11-01T02:30+01:00"),
        ("30 2 * * *", "2027-10-31T02:10+01:00", "2027-11-01T02:30+01:00"),
        ("30 * * * *", "2027-10-31T02:30+02:00", "2027-10-31T02:30+01:00"),
    ],
)
def test_times_across_a_change_of_the_clocks(cron, after, expected):
    timetable = Timetable(cron, "Europe/Berlin")
    moment = timetable.local(timetable.next_after(datetime.fromisoformat(after).timestamp()))
    assert moment.isoformat(timespec="minutes") == expected


@given(
    st.sampled_from(["America/New_York", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"]),
    st.integers(0, 59),
    st.integers(0, 3),
)
def test_a_daily_time_fires_once_on_each_day_of_a_year(zone, minute, hour):
    timetable = Timetable(f"{minute} {hour} * * *", zone)
    moments = [1_800_000_000.0]
    for _ in range(366):
        moments.append(timetable.next_after(moments[-1]))
    days = [timetable.local(moment).toordinal() for moment in moments[1:]]
    assert days == list(range(days[0], days[0] + 366))
