"""CPU of whole assessments of real repositories, against four tools that together do part of that."""

import os
import subprocess
import sys
import time
from collections import Counter
from statistics import fmean, median

from tests.benchmarks.peers.packages import ANALYSERS, installed
from tests.benchmarks.practices import run_scorecard
from tests.benchmarks.rows.bench import Figure, children_cpu_seconds
from tests.benchmarks.rows.whole_command import usage_of
from tests.support.product import COMMAND, Product
from tests.support.snapshots import parser_cpu_seconds, take_snapshot
from workers.collectors.git.repository import Repository, Tree


def measure(bench):
    packages = installed(bench, ANALYSERS)
    commands = {
        "truckfactor": [sys.executable, packages / "bin" / "truckfactor"],
        "lizard": [sys.executable, "-m", "lizard", "--ignore_warnings=-1"],
        "licensee": [bench.program("licensee", "version"), "detect", "--json"],
    }
    scorecard = bench.program("scorecard", "version")
    clones = [bench.clone(case) for case in bench.cases]

    batch = usage_of([COMMAND, "assess", "--offline", *clones], Product(bench.folder / "product"))
    # One batch cannot be split by repository. The snapshot is the part that differs, so it is timed again
    # alone, and all the rest (start-ups, agents, ledger, reports) is shared out evenly.
    _snapshot_seconds(bench, clones[0])  # imports belong to the rest
    snapshots = [_snapshot_seconds(bench, clone) for clone in clones]
    rest = (batch.cpu_seconds - sum(snapshots)) / len(clones)
    ours = [snapshot + rest for snapshot in snapshots]

    totals, by_tool, failures = [], Counter(), Counter()
    environment = os.environ | {"PYTHONPATH": str(packages), "TMPDIR": str(bench.folder)}
    for case, clone in zip(bench.cases, clones, strict=True):
        tree = Tree(Repository(clone / ".git", time.monotonic() + 600), case["commit"])
        seconds = Counter(scorecard=run_scorecard(scorecard, tree)[1])
        for name, command in commands.items():
            before = children_cpu_seconds()
            done = subprocess.run([*command, clone], cwd=bench.folder, env=environment, capture_output=True)
            seconds[name] = children_cpu_seconds() - before
            # licensee exits with 1 where it finds no licence.
            failures[name] += bool(done.returncode and not done.stdout)
        totals.append(seconds.total())
        by_tool += seconds

    parts = ", ".join(f"{name} {seconds / len(clones):.2f}" for name, seconds in by_tool.items())
    failed = "".join(f"; {name} failed on {count}" for name, count in failures.items() if count)
    title = f"CPU a repository, {len(clones)} in one batch, no model, cold cache"
    for name, average, our_detail, their_detail in (
        ("mean", fmean, "", f" ({parts}{failed})"),
        ("median", median, f" (its snapshot, and {rest:.2f} s as an even share of the rest)", ""),
    ):
        ratio = average(totals) / average(ours)
        figures = f"{average(ours):.2f} s{our_detail}", f"Four tools: {average(totals):.2f} s{their_detail}"
        yield Figure(f"{title}, {name}", *figures, f"{ratio:.1f}× less", "10× less", ratio >= 10)


def _snapshot_seconds(bench, clone):
    before = time.process_time() + children_cpu_seconds() + parser_cpu_seconds()
    take_snapshot(path=str(clone), given=False, settings={"home": bench.folder / "alone"})
    return time.process_time() + children_cpu_seconds() + parser_cpu_seconds() - before
