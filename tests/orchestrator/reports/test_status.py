import pytest

from orchestrator.reports.status import duration


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (89, "89 s"),
        (600, "10 min"),
        (5400, "1.5 h"),
        (86400, "24 h"),
        (216_000, "2.5 days"),
        (604_800, "7 days"),
    ],
)
def test_a_duration_is_given_in_a_unit_that_suits_it(seconds, words):
    assert duration(seconds) == words
