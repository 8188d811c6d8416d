"""A packed history keeps all that a later day asks of it."""

import random

import pytest

from workers.collectors.history.commits import Commit, History, Person
from workers.collectors.history.packing import pack, unpack


@pytest.mark.parametrize("seed", range(20))
def test_a_file_that_is_gone_still_counts_for_the_same_places_of_today(seed):
    chance = random.Random(seed)

    def some_paths(count):
        names = ("a", "ab", "a.c", "b")
        return sorted({"/".join(chance.choices(names, k=chance.randint(1, 3))) for _ in range(count)})

    today = dict.fromkeys(some_paths(6), 10)
    commits = [
        Commit(time, False, False, True, tuple(some_paths(4)), (Person("A"),), "") for time in (3, 2, 1)
    ]
    places = {path[:length] for path in today for length in range(len(path) + 1)}

    def seen(history):
        paths = [path for commit in history.commits for path in commit.changed]
        return [(path in today, {place for place in places if path.startswith(place)}) for path in paths]

    history = History(commits, today, set(), False)
    assert seen(unpack(pack(history))) == seen(history)
