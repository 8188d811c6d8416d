"""Measures the CPU time and memory of whole snapshots of local clones, git included.

python -m tests.benchmarks.snapshot CLONE...
"""

import resource
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from schemas.diligence.request import Location, Request
from schemas.diligence.steps import CollectInput
from schemas.settings import Settings
from workers.context import ToolContext
from workers.tools.git.local import pin
from workers.tools.snapshot import snapshot


def usage():
    return [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]


def measure(path, settings):
    clone = pin(Path(path))
    location = Location(path=str(clone.path), head=clone.head)
    request = Request(target=path, name=clone.path.name, location=location, as_of=datetime.now(UTC).date())
    before = usage()
    snapshot(CollectInput(request=request), ToolContext(settings, time.monotonic() + 600))
    return [sum(end[:2]) - sum(start[:2]) for start, end in zip(before, usage(), strict=True)]


def main(paths):
    totals = []
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=home)
        measure(paths[0], settings)  # a worker pays for its imports once
        print(f"Start-up and a first snapshot of {paths[0]}: {sum(sum(each[:2]) for each in usage()):.2f} s")
        for path in paths:
            python, git = measure(path, settings)
            totals.append(python + git)
            print(f"{path}: Python {python:.2f} s, git {git:.2f} s")
    python_mb, git_mb = (each.ru_maxrss // 1024 for each in usage())
    print(f"Median {statistics.median(totals):.2f} s, mean {statistics.mean(totals):.2f} s")
    print(f"Peak memory: Python {python_mb} MB, git {git_mb} MB")


if __name__ == "__main__":
    main(sys.argv[1:])
