"""Tests the five places to look at first against the fixes of the following year.

    python -m tests.benchmarks.debt_places CLONES LIST.csv [--tuning]

It takes the first 30 held-out projects that have enough files and fixes, or with --tuning all of the others.
Each is taken at the end of the first of YEARS in which it has enough.
Every way of choosing names five of the same files, and a fix counts if it edits any of the five.
"""

import random
import sys
import time
from collections import Counter
from datetime import date
from itertools import islice
from statistics import fmean, quantiles

from tests.benchmarks.debt_sample import clones_of, measure_on
from tests.benchmarks.fix_commits import LEAST_FILES, LEAST_FIXES, commit_on, is_held_out, next_years_fixes
from workers.collectors.code.bundles import chance
from workers.collectors.code.debt.places import PLACES, worst_paths
from workers.collectors.git.command import GitError
from workers.collectors.git.repository import Repository
from workers.collectors.history.dates import YEAR, last_second
from workers.collectors.history.file_history import file_histories

PROJECTS = 30
YEARS = (2020, 2019, 2021, 2018, 2022, 2017, 2023, 2016, 2015)
NAMED = "named places"


def choices(files, history, now):
    """Five files for each way of choosing. Ties go to the larger file."""
    by_size = [file.path for file in sorted(files, key=lambda file: (-file.code_lines, file.path))]

    def most_changed(since):
        commits = (each for each in history.commits if each.people and each.time > since)
        changes = Counter(path for each in commits for path in each.changed)
        return sorted(by_size, key=lambda path: -changes[path])[:PLACES]

    return {
        NAMED: worst_paths([file.totals for file in files], file_histories(history, now))[:PLACES],
        "largest": by_size[:PLACES],
        "most changed ever": most_changed(0),
        "most changed in the last year": most_changed(now - YEAR),
    }


def shares_touched(name, clone, now):
    """None if the project has too few files or fixes."""
    repository = Repository(clone, time.monotonic() + 600)
    try:
        commit = commit_on(repository, now)
        fixes = next_years_fixes(repository, commit, now) if commit else []
        if len(fixes) < LEAST_FIXES:
            return None
        _, files, history = measure_on(repository, commit, now)
    except GitError as error:
        print(name, error)
        return None
    if len(files) < LEAST_FILES:
        return None
    shares = {
        way: fmean(not fix.isdisjoint(paths) for fix in fixes)
        for way, paths in choices(files, history, now).items()
    }
    print(
        f"{name:52} {len(files):5} files {len(fixes):4} fixes", *(f"{each:4.0%}" for each in shares.values())
    )
    return shares


def in_first_year(name, clone):
    days = (date(year, 12, 31) for year in YEARS)
    return next(
        filter(None, (shares_touched(f"{name} {day}", clone, last_second(day)) for day in days)), None
    )


def interval(values):
    """95%, by drawing the projects anew."""
    draw = random.Random(0)
    cuts = quantiles((fmean(draw.choices(values, k=len(values))) for _ in range(10_000)), n=40)
    return f"{100 * fmean(values):.1f} ({100 * cuts[0]:.1f} to {100 * cuts[-1]:.1f})"


def main(folder, listing, *options):
    is_tuning = "--tuning" in options
    clones = clones_of(folder, listing)
    names = sorted((name for name in clones if is_held_out(name) != is_tuning), key=chance)
    measured = filter(None, (in_first_year(name, clones[name]) for name in names))
    rows = list(islice(measured, None if is_tuning else PROJECTS))
    print(f"{len(rows)} projects. Mean percentage of fixes touched, and the named places' lead in points:")
    for way in rows[0]:
        leads = [row[NAMED] - row[way] for row in rows]
        wins, losses = sum(lead > 0 for lead in leads), sum(lead < 0 for lead in leads)
        against = "" if way == NAMED else f"lead {interval(leads)}, ahead in {wins}, behind in {losses}"
        print(f"  {way:30} {interval([row[way] for row in rows])}  {against}")


if __name__ == "__main__":
    main(*sys.argv[1:])
