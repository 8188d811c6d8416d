from datetime import UTC, datetime

import pytest

from workers.collectors.history.dates import DAY, Day
from workers.collectors.maintenance.deprecation import collect_deprecation
from workers.collectors.maintenance.later_work import LaterWork

NOW = int(datetime(2026, 1, 1, tzinfo=UTC).timestamp())
ENDED = "This project is no longer maintained."
WEEKLY = range(0, 1500, 7)


def notice_after(repo, days_ago=WEEKLY):
    work = LaterWork([NOW - days * DAY for days in days_ago], Day(NOW))
    return collect_deprecation(repo.tree(), "owner/widget", work).facts[0]


@pytest.mark.parametrize(
    ("readme", "written", "days_ago", "stands"),
    [
        (ENDED, "2024-01-01", WEEKLY, False),
        (ENDED, "2025-08-01", WEEKLY, False),
        (ENDED, "2025-12-01", range(400), True),
        (ENDED, "2024-01-01", [*range(0, 700, 90), *range(731, 1500, 7)], True),
        (ENDED, "2024-01-01", [*range(0, 700, 20), *range(731, 1500, 2)], True),
        ("This project will be archived in 2026.", "2025-01-01", WEEKLY, True),
        ("This project will be archived one day.", "2022-01-01", WEEKLY, False),
        ("This project is deprecated in favour of http://x/gadget.", "2024-01-01", WEEKLY, True),
        ("This project has moved to http://x/widget.", "2024-01-01", WEEKLY, False),
        ("This project has moved to http://x/widget.", "2024-01-01", range(731, 1500, 7), True),
    ],
)
def test_only_sustained_development_belies_a_notice(repo, readme, written, days_ago, stands):
    repo.commit({"README.md": "Widgets."}, date="2021-01-01")
    repo.commit({"README.md": readme}, date=written)
    notice = notice_after(repo, days_ago)
    assert (notice.value, notice.citations[0].quote) == (stands, readme)


def test_rewrapping_and_renaming_do_not_renew_a_notice(repo):
    repo.commit({"README.rst": "Widgets."}, date="2021-01-01")
    for month in range(1, 7):
        repo.commit({"README.rst": f"{ENDED}\n\nNews {month}"}, date=f"2023-0{month}-01")
    repo.commit({"README.rst": None, "README.md": "> This project is\n> **no longer** maintained."})
    assert str(notice_after(repo).note).startswith("A notice of 2023-01-01 says")


def test_a_notice_that_came_back_dates_from_its_return(repo):
    for year, readme in enumerate([ENDED, f"{ENDED}\n\nSorry.", "It is back."], 2021):
        repo.commit({"README.md": readme}, date=f"{year}-01-01")
    repo.commit({"README.md": ENDED}, date="2025-12-20")
    assert notice_after(repo).value is True


def test_an_old_notice_does_not_hide_a_new_one(repo):
    repo.commit({"README.md": ENDED}, date="2021-01-01")
    repo.commit({"README.md": f"{ENDED}\n\nWidget is now archived."}, date="2025-12-20")
    notice = notice_after(repo)
    assert (notice.value, notice.citations[0].line) == (True, 3)
