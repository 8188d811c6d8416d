"""Builds repositories in FOLDER with many commits, files, tags or dependencies, for the snapshot benchmark.

python -m tests.benchmarks.large_repositories FOLDER
"""

import json
import random
import subprocess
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


def build_tagged(path, tags):
    build(path, commits=tags, files=100)
    commits = subprocess.check_output(["git", "rev-list", "--reverse", "HEAD"], cwd=path, text=True).split()
    lines = [
        f"{commit} refs/tags/v{number // 100}.{number % 100}.0\n" for number, commit in enumerate(commits)
    ]
    (path / ".git/packed-refs").write_text("".join(lines))


def build_locked(path, packages):
    entries = {
        f"node_modules/p{number}": {"version": "1.0.0", "dependencies": {f"p{number // 2}": "^1.0.0"}}
        for number in range(packages)
    }
    lock = json.dumps({"lockfileVersion": 3, "packages": entries}, indent=2)
    RepoBuilder(path).commit({"index.js": "exports.a = 1;\n", "package-lock.json": lock})


if __name__ == "__main__":
    build(Path(sys.argv[1], "long"), commits=70_000, files=5_000)
    build(Path(sys.argv[1], "wide"), commits=100, files=100_000)
    build_tagged(Path(sys.argv[1], "tagged"), tags=10_000)
    build_locked(Path(sys.argv[1], "locked"), packages=20_000)
