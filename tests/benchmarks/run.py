"""Measures repovet beside its peers and targets, and prints a Markdown table.

    python -m tests.benchmarks.run [ROW ...] --clones DIR [--quick]

Needs initdb, redis-server, licensee and scorecard on the PATH. The peers from PyPI are installed,
as wheels only, into --cache. A row that cannot be measured says why, and the exit status is then 1.
"""

import argparse
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

from tests.benchmarks.rows import (
    again,
    assessment_cpu,
    batch_time,
    cost,
    latency,
    round_trips,
    second_night,
    throughput,
    wide_ledger,
    wide_repository,
)
from tests.benchmarks.rows.bench import ROOT, Bench, Figure, machine

ROWS = {
    "cpu": assessment_cpu.measure,
    "throughput": throughput.measure,
    "round-trips": round_trips.measure,
    "batch-time": batch_time.slow_calls,
    "one-repository": latency.one_repository,
    "scaling": batch_time.scaling,
    "cost": cost.model_cost,
    "again": again.measure,
    "second-night": second_night.measure,
    "github": cost.github_calls,
    "large-batch": batch_time.large_batch,
    "start-up": latency.start_up,
    "wide-repository": wide_repository.measure,
    "wide-ledger": wide_ledger.measure,
}
_USER_SETTINGS = (
    *("REPOVET_", "GITHUB_", "GH_", "GITLAB_", "GITEA_", "OPENAI_", "DEEPSEEK_", "ANTHROPIC_", "OLLAMA_"),
    *("OTEL_", "DBOS_", "LANGSMITH_", "LANGCHAIN_"),
)


def parse_arguments():
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "repovet-benchmarks"
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}. Default: all")
    add("--clones", type=Path, required=True, help="a folder with OWNER/NAME for each case")
    cases = ROOT / "tests" / "benchmarks" / "cases" / "well-known.csv"
    add("--cases", type=Path, default=cases, help="columns repo and commit; the first row stands for one")
    add("--cache", type=Path, default=cache, help="where peers are installed")
    add("--quick", action="store_true", help="small sizes, which only show that a row works")
    add("--steps", choices=("real", "light"), help="the steps' own work in the fleet's rows")
    add("--size", type=int, help="repositories in the fleet's rows")
    add("--only", nargs="+", choices=throughput.CONTENDERS, help="contenders of the throughput row")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"there is no row {unknown.pop()!r}. Choose from {', '.join(ROWS)}")
    if not arguments.cases.is_file():
        parser.error(f"there is no file {arguments.cases}. Pass --cases")
    return arguments


def print_row(*cells):
    print(f"| {' | '.join(' '.join(cell.replace('|', '/').split()) for cell in cells)} |", flush=True)


def main():
    options = parse_arguments()
    for name in [name for name in os.environ if name.startswith(_USER_SETTINGS)]:
        del os.environ[name]
    print(f"{machine()}{' Quick sizes: not for quoting.' if options.quick else ''}\n")
    print_row("Row", "Measure", "repovet", "Reference", "Result", "Target", "Met")
    print_row(*["---"] * 7)
    versions, status = {}, 0
    for row in options.rows or ROWS:
        started = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="repovet-bench-") as folder:
            os.environ["XDG_CONFIG_HOME"] = folder
            try:
                for figure in ROWS[row](Bench(options, Path(folder), versions)):
                    print_row(row, *figure.cells())
            except Exception as error:
                traceback.print_exc()
                print_row(row, *Figure(f"Not measured: {str(error)[:200]}", "").cells())
                status = 1
        print(f"{row} took {time.monotonic() - started:.0f} s", file=sys.stderr)
    if versions:
        print(f"\nVersions: {', '.join(f'{name} {version}' for name, version in versions.items())}.")
    return status


if __name__ == "__main__":
    sys.exit(main())
