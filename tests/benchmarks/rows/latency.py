"""How long one person waits: for the command to start, and for one repository."""

from statistics import median

from tests.benchmarks.rows.bench import Figure
from tests.benchmarks.rows.online import NEED, online
from tests.benchmarks.rows.whole_command import usage_of
from tests.support.product import COMMAND, Product

_CALL_SECONDS = 2
_CALLS_IN_A_ROW = 6  # a review, a verifier's two turns, code_review, risk_analyst and audit


def one_repository(bench):
    """The first case, and a large one."""
    least = _CALLS_IN_A_ROW * _CALL_SECONDS
    large = [case for case in bench.cases if case["repo"] == "Hmbown/DeepSeek-TUI"]
    for case in [bench.cases[0], *large]:
        for title, need in (("no requirement", ()), ("one requirement", NEED)):
            with online(bench, latency_seconds=_CALL_SECONDS) as services:
                [report], used = services.assess(bench.clone(case), *need)
                views = services.product.ledger.views
                [snapshot] = (step for step in views.steps(report["run_id"]) if step.key == "snapshot")
                seconds = views.run(report["run_id"]).finished_at - snapshot.finished_at
            yield Figure(
                f"{case['repo']} with {title} and {_CALL_SECONDS} s calls, from the snapshot to the report",
                f"{seconds:.2f} s (the whole command: {used.seconds:.1f} s, {used.cpu_seconds:.1f} s of CPU)",
                f"{least} s for {_CALLS_IN_A_ROW} calls in a row, of {report['usage']['model_calls']}",
                f"{seconds - least:+.2f} s",
                "within 1 s",
                seconds < least + 1,
            )


def start_up(bench):
    case, times = bench.cases[0], bench.pick(7, 2)
    commands = [
        ("`repovet --help`", ["--help"], 0.3),
        (f"Embedded assessment of {case['repo']}, new home", ["assess", "--offline", bench.clone(case)], 1.5),
    ]
    for title, arguments, limit in commands:
        homes = (bench.folder / f"{arguments[0]}-{number}" for number in range(times))
        readings = [usage_of([COMMAND, *arguments], Product(home)) for home in homes]
        seconds, cpu_seconds, _ = map(median, zip(*readings, strict=True))
        ours = f"{seconds:.2f} s ({cpu_seconds:.2f} s of CPU)"
        yield Figure(f"{title}, median of {times}", ours, target=f"{limit} s", is_met=seconds <= limit)
