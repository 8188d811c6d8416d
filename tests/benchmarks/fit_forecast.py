"""Fits the model of `silence_chance`, tests the procedure, and writes model.toml.

    python -m tests.benchmarks.fit_forecast LIST.csv CLONES --listed 2020-12-31

LIST.csv has the column repo, and names projects that were chosen on the day `--listed`. CLONES is as for
`repovet eval`; a repository without a clone is passed over. docs/forecast.md explains the method.
"""

import argparse
import csv
import hashlib
import json
import math
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean, pstdev

from orchestrator.diligence.evaluation.backtest import PastCase, backtest, single_facts
from orchestrator.diligence.evaluation.tables import backtest_tables
from orchestrator.intake.cases import find_clone
from orchestrator.intake.listed import RowError
from schemas.diligence.request import Location, Request
from schemas.settings import Settings
from workers.collectors.forecast.collect import why_no_forecast
from workers.collectors.forecast.model import MODEL_FILE, SilenceModel
from workers.collectors.forecast.outcome import HORIZON, can_tell, copied_on, fell_silent
from workers.collectors.forecast.signals import signals
from workers.collectors.git.local import borrow
from workers.collectors.git.repository import Tree
from workers.collectors.history.activity import activity_facts
from workers.collectors.history.community import community_facts
from workers.collectors.history.dates import Day, last_second
from workers.collectors.history.log import read_history
from workers.collectors.history.releases import read_tags, release_line, stable_times
from workers.collectors.history.revisions import on_default_branch
from workers.collectors.history.rhythm import release_facts

YEARS_BACK = range(6)
FOLDS = 5
RIDGE = 10  # on signals scaled to a standard deviation of 1
NEWTON_STEPS = 10


def is_held_out(name):
    return hashlib.sha256(name.lower().encode()).digest()[0] % 4 == 0


def fold_of(name):
    return hashlib.sha256(name.encode()).digest()[1] % FOLDS


def read_cases(name, clone, listed):
    """One for each year that has a forecast. The outcome is None where the copy is too old to tell."""
    with tempfile.TemporaryDirectory() as scratch:
        repository, tip, _ = borrow(clone.absolute(), Path(scratch), time.monotonic() + 3600)
        for years_back in YEARS_BACK:
            day = listed.replace(year=listed.year - years_back)
            is_told = can_tell(copied_on(clone), day)
            if (is_told or day == listed) and (case := read_day(repository, name, day)):
                outcome = fell_silent(repository, tip, day) if is_told else None
                yield case | {"repo": name, "years_back": years_back, "fell_silent": outcome}


def read_day(repository, name, day):
    """By the same calls as an assessment with --as-of."""
    now = last_second(day)
    location = Location(path=str(repository.git_dir))
    request = Request(target=name, name=name, location=location, as_of=day, as_of_given=True)
    tags = read_tags(repository, now)
    if repository.is_shallow or not (revisions := on_default_branch(repository, request, Day(now))):
        return None
    history = read_history(Tree(repository, revisions.head), now, Settings().max_commits)
    if why_no_forecast(history, now):
        return None
    stable = [tag for tag in release_line(tags) if tag.stable]
    facts = [*activity_facts(history, None, now), *community_facts(history, now), *release_facts(stable, now)]
    return {
        "signals": {name: signal.value for name, signal in signals(history, stable_times(tags), now).items()},
        "single_facts": single_facts({fact.id: fact for fact in facts}),
    }


def read_all(names, clones, listed):
    for name in names:
        try:
            clone = find_clone(clones, name)
        except RowError:
            continue
        print(name, file=sys.stderr)
        yield from read_cases(name, clone, listed)


def fit(cases):
    """Whoever made the list knew which projects had done well until then, which flatters earlier days.

    A term for the years before the list takes that up. It is left out of the model, as if it were zero.
    """
    columns = {name: [case["signals"][name] for case in cases] for name in cases[0]["signals"]}
    means = {name: fmean(values) for name, values in columns.items()}
    spreads = {name: pstdev(values) or 1 for name, values in columns.items()}
    rows = [
        [1, case["years_back"], *((case["signals"][name] - means[name]) / spreads[name] for name in columns)]
        for case in cases
    ]
    intercept, _, *weights = regress(rows, [case["fell_silent"] for case in cases])
    unscaled = {name: weight / spreads[name] for name, weight in zip(columns, weights, strict=True)}
    return SilenceModel(intercept, unscaled, means)


def regress(rows, outcomes):
    """Logistic regression by Newton's method, with a ridge penalty on all but the first weight."""
    size = range(len(rows[0]))
    weights = [0.0 for _ in size]
    for _ in range(NEWTON_STEPS):
        slope = [-RIDGE * weights[i] if i else 0.0 for i in size]
        curvature = [[RIDGE if i == j != 0 else 0.0 for j in size] for i in size]
        for row, outcome in zip(rows, outcomes, strict=True):
            chance = 1 / (1 + math.exp(-sum(weights[i] * row[i] for i in size)))
            for i in size:
                slope[i] += (outcome - chance) * row[i]
                for j in size:
                    curvature[i][j] += chance * (1 - chance) * row[i] * row[j]
        weights = [weight + step for weight, step in zip(weights, solve(curvature, slope), strict=True)]
    return weights


def solve(matrix, vector):
    """Gauss-Jordan elimination. A positive definite matrix needs no pivoting."""
    rows = [[*row, value] for row, value in zip(matrix, vector, strict=True)]
    for i in range(len(rows)):
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [[value - row[i] * unit for value, unit in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return [row[-1] for row in rows]


def forecasts(model, cases):
    """On the day of the list, the only one that its makers' hindsight does not touch."""
    return [
        PastCase(case["repo"], case["fell_silent"], model.chance(case["signals"]), case["single_facts"])
        for case in cases
        if case["years_back"] == 0
    ]


def cross_validated(cases):
    for fold in range(FOLDS):
        model = fit([case for case in cases if fold_of(case["repo"]) != fold])
        yield from forecasts(model, [case for case in cases if fold_of(case["repo"]) == fold])


def show(title, cases):
    print(f"\n{title}")
    for header, rows in backtest_tables(backtest(list(cases))):
        for row in (header, *rows):
            print("  " + " | ".join(map(str, row)))


def as_toml(model, cases):
    repositories = len({case["repo"] for case in cases})
    lines = [
        "# Written by tests/benchmarks/fit_forecast.py.",
        f"# Fitted on {len(cases):,} cases of {repositories} repositories.",
        f"intercept = {model.intercept:.4f}",
    ]
    for table, numbers in (("weights", model.weights), ("means", model.means)):
        lines += ["", f"[{table}]", *(f"{name} = {number:.4f}" for name, number in numbers.items())]
    return "\n".join(lines) + "\n"


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("list", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--listed", type=date.fromisoformat, required=True, metavar="DAY")
    parser.add_argument(
        "--table", type=Path, help="keeps the signals; the clones are read only if it is absent"
    )
    parser.add_argument(
        "--develop", action="store_true", help="neither fit on the held-out share nor look at it"
    )
    parser.add_argument("--out", type=Path, default=MODEL_FILE)
    return parser.parse_args()


def load_cases(options):
    if options.table and options.table.exists():
        return json.loads(options.table.read_text())
    names = [row["repo"] for row in csv.DictReader(options.list.read_text("utf-8-sig").splitlines())]
    cases = list(read_all(names, options.clones, options.listed))
    if options.table:
        options.table.write_text(json.dumps(cases))
    return cases


def main():
    options = parse_options()
    cases = load_cases(options)
    told = [case for case in cases if case["fell_silent"] is not None]
    development = [case for case in told if not is_held_out(case["repo"])]
    show("Development share, cross-validated by repository", cross_validated(development))
    if not options.develop:
        held_out = [case for case in told if is_held_out(case["repo"])]
        show("Held-out share", forecasts(fit(development), held_out))
        earlier = [case for case in development if timedelta(365 * case["years_back"]) >= HORIZON]
        show(
            "Held-out share, fitted on outcomes known by the day of the list",
            forecasts(fit(earlier), held_out),
        )
        show("Both shares, cross-validated by repository", cross_validated(told))
    fitted = development if options.develop else told
    model = fit(fitted)
    for name, is_told in (("recent enough", True), ("too old to tell", False)):
        some = forecasts(model, [case for case in cases if (case["fell_silent"] is not None) == is_told])
        if some:
            print(f"Copies {name}: {len(some)}, mean chance {fmean(case.chance for case in some):.0%}")
    options.out.write_text(as_toml(model, fitted))


if __name__ == "__main__":
    main()
