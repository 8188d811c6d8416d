"""Times the pull-request gate, and replays real changes of lock files through it beside osv-scanner.

    python -m tests.benchmarks.gate speed RECORDS
    python -m tests.benchmarks.gate history RECORDS CLONES OWNER/NAME:PATH...

RECORDS holds osv-scanner/ECOSYSTEM/all.zip, and CLONES bare clones as OWNER+NAME/repo.
`history` needs osv-scanner on PATH.
"""

import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.support.gate import package_lock
from tests.support.product import Product

REPEATS = 5
CHANGES_A_FILE = 5


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def gate(product, new, base):
    options = ("--fail-on", "caution", "--offline", "--summary", "sarif", "--summary", "md")
    return product.run("assess", "--from", new, "--base", base, *options, status=None)


def speed(product):
    print("| Packages | CPU s | Wall s |\n|---|---|---|")
    for size in (2_000, 20_000):
        packages = {f"p{number}": {"dependencies": {f"p{number // 2}": "*"}} for number in range(1, size + 1)}
        (product.folder / "base.json").write_text(package_lock(packages))
        (product.folder / "package-lock.json").write_text(package_lock(packages | {"lodash": "4.17.15"}))
        times = []
        for _ in range(1 + REPEATS):  # the first makes the ledger and indexes the records
            started = cpu_seconds(), time.monotonic()
            done = gate(product, "package-lock.json", "base.json")
            assert f"1 added, 0 changed, 0 removed, {size:,} unchanged" in done.stdout, done.stdout
            times.append((cpu_seconds() - started[0], time.monotonic() - started[1]))
        cpu, wall = map(statistics.median, zip(*times[1:], strict=True))
        print(f"| {size:,} | {cpu:.2f} (first run {times[0][0]:.2f}) | {wall:.2f} |")


def write_changes(folder, clones, files):
    """The file after and before each change, evenly over its history."""
    for name, path in (each.split(":") for each in files):

        def git(*arguments, name=name):
            clone = clones / name.replace("/", "+") / "repo"
            return subprocess.run(["git", "-C", clone, *arguments], capture_output=True).stdout

        commits = (
            git("log", "--first-parent", "-s", "--diff-filter=d", "--format=%h", "--", path).decode().split()
        )
        for commit in commits[:: len(commits) // CHANGES_A_FILE or 1][:CHANGES_A_FILE]:
            pair = [folder / name / commit / side / Path(path).name for side in ("new", "base")]
            for file, revision in zip(pair, (commit, f"{commit}^"), strict=True):
                file.parent.mkdir(parents=True)
                file.write_bytes(git("show", f"{revision}:{path}"))
            yield f"{name} {commit}", *pair


def peer_flaws(folder, records):
    """By file: each package's name with all the ids of one of its flaws."""
    command = ["osv-scanner", "scan", "source", "--offline", "--no-resolve", "--no-ignore", "--format=json"]
    environment = os.environ | {"OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY": str(records)}
    done = subprocess.run([*command, "--recursive", folder], capture_output=True, env=environment)
    return {
        result["source"]["path"]: {
            (plain(each["package"]["name"]), frozenset(group["ids"] + (group.get("aliases") or [])))
            for each in result["packages"]
            for group in each.get("groups", ())
        }
        for result in json.loads(done.stdout)["results"]
    }


def plain(name):
    return re.sub(r"[-_.]+", "-", name.lower())


def is_among(name, ids, flaws):
    return any(name == other and ids & others for other, others in flaws)


def history(product, records, clones, files):
    folder = (product.folder / "changes").resolve()
    changes = list(write_changes(folder, clones, files))
    # Real changes mostly fix flaws, so their reverts bring many more.
    changes += [(f"{title} reverted", base, new) for title, new, base in changes if base.stat().st_size]
    theirs, counts = peer_flaws(folder, records), Counter()
    for title, new, base in changes:
        after, before = theirs.get(str(new), set()), theirs.get(str(base), set())
        brought = {flaw for flaw in after if not is_among(*flaw, before)}
        done = gate(product, new, base)
        if done.returncode == 2:
            sys.exit(f"{title}: {done.stderr}")
        [run] = json.loads((product.folder / "repovet-reports" / "summary.sarif").read_text())["runs"]
        ours = {
            (plain(each["message"]["text"].split()[0]), frozenset([each["ruleId"]]))
            for each in run["results"]
            if not each["ruleId"].islower()
        }
        only_theirs = sorted((name, min(ids)) for name, ids in brought if not is_among(name, ids, ours))
        only_ours = sorted((name, min(ids)) for name, ids in ours if not is_among(name, ids, brought))
        print(f"{title}: exit {done.returncode}; only osv-scanner {only_theirs}; only repovet {only_ours}")
        counts.update({"changes": 1, f"exit {done.returncode}": 1, "with a flaw in the file": bool(after)})
        counts.update(brought=len(brought), only_theirs=len(only_theirs), only_ours=len(only_ours))
    print(dict(counts))


def main(mode, records, clones=None, *files):
    records = Path(records).resolve()
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(folder, "settings.toml")
        settings.write_text("[policy]\nmax_advisory_age_days = 36500\n")  # any copy of the records will do
        environment = {"REPOVET_OSV_DIR": str(records / "osv-scanner"), "REPOVET_CONFIG": str(settings)}
        with Product(folder, **environment) as product:
            if mode == "speed":
                speed(product)
            else:
                history(product, records, Path(clones), files)


if __name__ == "__main__":
    main(*sys.argv[1:])
