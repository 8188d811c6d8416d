"""CPU of whole assessments of real repositories, against four tools that together do part of that."""

import os
import subprocess
import sys
import time
from collections import Counter
from statistics import median

from tests.benchmarks.peers.packages import ANALYSERS, installed
from tests.benchmarks.practices import run_scorecard
from tests.benchmarks.rows.bench import Figure, children_cpu_seconds
from tests.support.product import Product
from workers.tools.git.repository import Repository, Tree


def measure(bench):
    packages = installed(bench, ANALYSERS)
    commands = {
        "truckfactor": [sys.executable, packages / "bin" / "truckfactor"],
        "lizard": [sys.executable, "-m", "lizard", "--ignore_warnings=-1"],
        "licensee": [bench.program("licensee", "version"), "detect", "--json"],
    }
    scorecard = bench.program("scorecard", "version")
    clones = [bench.clone(case) for case in bench.cases]

    with Product(bench.folder / "product") as product:
        before = children_cpu_seconds()
        product.run("assess", "--offline", *clones, seconds=1800)
        ours = (children_cpu_seconds() - before) / len(clones)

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
    for name, theirs, detail in (
        ("mean", sum(totals) / len(clones), f" ({parts}{failed})"),
        ("median", median(totals), ""),
    ):
        ratio = theirs / ours
        figures = f"mean {ours:.2f} s", f"{name} {theirs:.2f} s{detail}", f"{ratio:.1f}× less"
        yield Figure(f"{title}, against the four tools' {name}", *figures, "5× less", ratio >= 5)
