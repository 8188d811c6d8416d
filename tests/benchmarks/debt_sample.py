"""Measures the projects that technical debt is ranked among, and rewrites the sample that repovet ships.

    python -m tests.benchmarks.debt_sample CLONES LIST.csv 2020-12-31

The list has a `repo` column. A clone is at CLONES/OWNER+NAME/repo, and a project without one is passed over.
"""

import csv
import json
import sys
import time
from collections import Counter
from datetime import date
from pathlib import Path

from schemas.errors import PermanentError
from schemas.settings import Settings
from tests.benchmarks.fix_commits import commit_on
from workers.collectors.code.debt.collect import LEAST_SHARE_WITHOUT_GAP, main_language, measure_source
from workers.collectors.code.debt.coverage import find_coverage
from workers.collectors.code.debt.sample import SAMPLE_FILE, SampledProject
from workers.collectors.code.debt.shares import shares_of
from workers.collectors.code.inventory import take_inventory
from workers.collectors.git.command import GitError
from workers.collectors.git.repository import Repository, Tree
from workers.collectors.history.dates import last_second
from workers.collectors.history.file_history import file_histories
from workers.collectors.history.log import read_history

HEADER = """\
# The projects that technical debt is ranked among, as of {day}. Written by tests/benchmarks/debt_sample.py.
# Each has its main language, its lines of code, and its debt for each line.
"""


def clones_of(folder, listing):
    with Path(listing).open() as rows:
        names = sorted({row["repo"] for row in csv.DictReader(rows)})
    paths = {name: Path(folder, name.replace("/", "+"), "repo").absolute() for name in names}
    clones = {name: path for name, path in paths.items() if path.exists()}
    return {name: path / ".git" if (path / ".git").exists() else path for name, path in clones.items()}


def measure_on(repository, commit, now):
    """The inventory, each file's debt, and the history."""
    tree = Tree(repository, commit)
    history = read_history(tree, now, Settings().max_commits)
    found = take_inventory(tree, Counter(path for each in history.commits for path in each.changed), None)
    return found, measure_source(found, []), history


def sampled(clone, now):
    """None unless all four kinds of debt could be measured in nearly all of it."""
    repository = Repository(clone, time.monotonic() + 600)
    if not (commit := commit_on(repository, now)):
        return None
    found, files, history = measure_on(repository, commit, now)
    shares = shares_of([file.totals for file in files], file_histories(history, now))
    if not files or None in shares or find_coverage(found, files).share < LEAST_SHARE_WITHOUT_GAP:
        return None
    return SampledProject(main_language(found, files), sum(file.code_lines for file in files), shares.density)


def main(folder, listing, day):
    projects = {}
    for name, clone in clones_of(folder, listing).items():
        try:
            project = sampled(clone, last_second(date.fromisoformat(day)))
        except (GitError, PermanentError) as error:
            print(name, error)
            continue
        if project:
            projects[name] = project
    rows = (f"{json.dumps(name)} = {json.dumps(project)}\n" for name, project in projects.items())
    SAMPLE_FILE.write_text(HEADER.format(day=day) + "".join(rows))
    print(len(projects), Counter(project.language for project in projects.values()).most_common())


if __name__ == "__main__":
    main(*sys.argv[1:])
