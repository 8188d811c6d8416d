"""Serves clones over loopback git, measures a first and a second snapshot, and compares with the local one.

    python -m tests.benchmarks.served CASES.csv CLONES [--whole]

The cases have the columns repo and as_of. A clone is at CLONES/OWNER+NAME/repo. With --whole the server
allows no filters. Times include the server's.
"""

import csv
import os
import sys
import tempfile
import time
from pathlib import Path

from schemas.errors import RepovetError
from tests.support.git_server import GitServer
from tests.support.snapshots import take_snapshot


def measure(server, **arguments):
    server.bytes_sent = server.packs_sent = 0
    cpu, start = sum(os.times()[:4]), time.monotonic()
    result = take_snapshot(**arguments)
    cpu, seconds = sum(os.times()[:4]) - cpu, time.monotonic() - start
    return (
        result,
        f"{server.bytes_sent / 1e6:7.3f} MB in {server.packs_sent} packs, {cpu:5.2f} s CPU, {seconds:5.1f} s",
    )


def main(cases, clones, *options):
    with GitServer(Path(clones).absolute()) as server:
        if "--whole" in options:
            server.config = {}
        for case in csv.DictReader(Path(cases).read_text().splitlines()):
            name = case["repo"].replace("/", "+") + "/repo"
            with tempfile.TemporaryDirectory() as home:
                common = {"as_of": case["as_of"], "settings": {"home": home}}
                local = take_snapshot(path=str(server.root / name), **common)
                try:
                    served, first = measure(server, url=server.url_of(name), **common)
                    again, second = measure(server, url=server.url_of(name), **common)
                except RepovetError as error:
                    print(f"{case['repo']:22} {error}")
                    continue
            outcome = "same" if local == served == again else "DIFFERENT"
            print(f"{case['repo']:22} {outcome}  first {first}  again {second}")


if __name__ == "__main__":
    main(*sys.argv[1:])
