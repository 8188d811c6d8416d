from datetime import UTC, datetime

import pytest

from workers.collectors.history.dates import DAY, Day
from workers.collectors.maintenance.deprecation import collect_deprecation
from workers.collectors.maintenance.hints import find_hints
from workers.collectors.maintenance.later_work import LaterWork
from workers.collectors.maintenance.notices import Project
from workers.collectors.markup.blocks import read_blocks

NOW = int(datetime(2026, 1, 1, tzinfo=UTC).timestamp())
HINTS = [
    "We are winding down Widget.",
    "There will be no further releases.",
    "This repository is now read-only.",
    "Widget 2.x is unmaintained.",
    "I don't work on this anymore.",
    "This project has moved to Codeberg.",
    "We urge everyone to migrate to Gadget.",
    "All users are strongly encouraged to switch to Gadget.",
    "Please use Gadget instead.",
    "Existing users should move from Widget to Gadget as soon as possible.",
    "I no longer use Widget and recommend migrating to Gadget.",
]


def hints_in(readme):
    blocks = read_blocks(f"# Widget\n\n{readme}", "README.md")
    return [hint.quote for hint in find_hints(blocks, Project.known_by("owner/widget", [], blocks))]


@pytest.mark.parametrize("sentence", HINTS)
def test_a_hint_is_quoted(sentence):
    assert hints_in(f"It scales values. {sentence}") == [sentence]


@pytest.mark.parametrize(
    "readme",
    [
        "Widget finds abandoned packages.",
        "It keeps your files archived.",
        "We stopped updating the wiki.",
        "No more manual updates!",
        "Widget is not abandoned.",
        "Widget 1.x is deprecated; use 2.x.",
        "Acme Widget is being retired.",
        "We recommend that all users migrate to v2.",
        "Please switch to the latest release.",
        "If you need streams, we recommend that you use Gadget instead.",
        "Please switch to Gadget for Windows builds.",
        "We urge everyone to migrate to Widget.",
        "You should move from callbacks to promises.",
        "Please use the discussions instead.",
        "Some words.\n\n" * 12 + HINTS[1],
    ],
)
def test_no_hint(readme):
    assert hints_in(readme) == []


@pytest.mark.parametrize(("changes", "expected"), [(2, HINTS[1]), (12, None)])
def test_later_work_settles_the_doubt(repo, changes, expected):
    repo.commit({"README.md": HINTS[1]}, date="2023-01-01")
    work = LaterWork([NOW - 80 * DAY * number for number in range(changes)], Day(NOW))
    assert collect_deprecation(repo.tree(), "owner/widget", work).facts[-1].value == expected
