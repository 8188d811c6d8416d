"""Builds FOLDER/long with 70,000 commits and FOLDER/wide with 100,000 files, for the snapshot benchmark.

python -m tests.benchmarks.large_repositories FOLDER
"""

import random
import sys
from datetime import date, timedelta
from pathlib import Path

from tests.support.repos import RepoBuilder
from tests.support.snapshots import import_history


def build(path, commits, files):
    choose = random.Random(1)
    paths = [f"src/part{number % 40}/unit{number // 40 % 25}/module{number}.py" for number in range(files)]
    history = [("2012-01-01", "Author 0 <author0@example.org>", paths)]
    for number in range(1, commits):
        day = date(2012, 1, 1) + timedelta(days=5000 * number // commits)
        who = choose.randrange(3000)
        history.append((day, f"Author {who} <author{who}@example.org>", choose.sample(paths, 2)))
    import_history(RepoBuilder(path), history)


if __name__ == "__main__":
    build(Path(sys.argv[1], "long"), commits=70_000, files=5_000)
    build(Path(sys.argv[1], "wide"), commits=100, files=100_000)
