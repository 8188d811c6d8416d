"""How long one person waits: for the command to start, and for one repository."""

import time
from statistics import median

from tests.benchmarks.rows.bench import Figure, children_cpu_seconds
from tests.benchmarks.rows.online import online
from tests.support.product import Product


def one_repository(bench):
    case = bench.cases[0]
    with online(bench, latency_seconds=2) as services:
        [report] = services.assess(bench.clone(case))
        views = services.product.ledger.views
        [snapshot] = (step for step in views.steps(report["run_id"]) if step.key == "snapshot")
        seconds = views.run(report["run_id"]).finished_at - snapshot.finished_at
    calls = report["usage"]["model_calls"]
    yield Figure(
        f"{case['repo']} with 2 s calls, embedded, from the snapshot to the report",
        f"{seconds:.2f} s",
        f"6 s for three calls in a row; {2 * calls} s for all {calls}",
        f"{seconds - 6:+.2f} s",
        "under 7 s",
        seconds < 7,
    )


def start_up(bench):
    case, times = bench.cases[0], bench.pick(7, 2)
    commands = [
        ("`repovet --help`", ["--help"], 0.3),
        (f"Embedded assessment of {case['repo']}, new home", ["assess", "--offline", bench.clone(case)], 3),
    ]
    for title, arguments, limit in commands:
        readings = [_timed(bench.folder / f"{arguments[0]}-{number}", arguments) for number in range(times)]
        seconds, cpu_seconds = map(median, zip(*readings, strict=True))
        ours = f"{seconds:.2f} s ({cpu_seconds:.2f} s of CPU)"
        yield Figure(f"{title}, median of {times}", ours, target=f"{limit} s", is_met=seconds <= limit)


def _timed(folder, arguments):
    with Product(folder) as product:
        started, before = time.monotonic(), children_cpu_seconds()
        product.run(*arguments)
        return time.monotonic() - started, children_cpu_seconds() - before
