"""Scores the licence and the maintenance state against labels, and licensee where it is installed.

    python -m tests.benchmarks.licence_and_maintenance CASES.csv CLONES

The cases have the columns repo, commit, as_of, license and maintenance; "|" separates acceptable
answers. A clone is at CLONES/OWNER+NAME/repo.
"""

import csv
import json
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from datetime import date
from pathlib import Path

from orchestrator.diligence.policy.maintenance import maintenance_state
from schemas.diligence.licences.spdx import MODIFIED, RESTRICTED, base_ids
from schemas.settings import Settings
from workers.collectors.git.repository import Repository, Tree
from workers.collectors.history.collect import collect_history
from workers.collectors.history.dates import Day, last_second
from workers.collectors.history.releases import read_tags, release_line
from workers.collectors.history.revisions import Revisions
from workers.collectors.licence.collect import collect_licence
from workers.collectors.maintenance.deprecation import collect_deprecation
from workers.collectors.maintenance.later_work import LaterWork


def cpu_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def as_labelled(expression):
    """The labels leave out -only and -or-later, and do not tell restricted or edited terms apart."""
    expression = expression and expression.replace(MODIFIED, RESTRICTED)
    return re.sub(r"-only|-or-later|(?<=LicenseRef-Restricted)[\w.-]+", "", expression or "unknown")


def assess(tree, case):
    now = last_second(date.fromisoformat(case["as_of"]))
    line = release_line(read_tags(tree.repository, now))
    revisions = Revisions(tree.commit, tree.commit, None)
    history = collect_history(tree, revisions, line, now, True, Settings().max_commits)
    facts = (
        history.facts + collect_deprecation(tree, case["repo"], LaterWork(history.work_times, Day(now))).facts
    )
    state = maintenance_state({fact.id: fact for fact in facts}, date_is_confirmed=True)
    started = cpu_seconds()
    licence = collect_licence(tree, [tag.as_release() for tag in line]).facts[0]
    return licence.value, state, cpu_seconds() - started


def ask_licensee(tree):
    """It reads the top folder only, and lists licences without saying how they combine."""
    with tempfile.TemporaryDirectory() as folder:
        for path, content in tree.contents(path for path in tree.files if "/" not in path):
            Path(folder, path).write_bytes(content)
        started = cpu_seconds()
        output = subprocess.run(["licensee", "detect", "--json", folder], capture_output=True).stdout
        seconds = cpu_seconds() - started
    names = {each["spdx_id"] for each in json.loads(output or "{}").get("licenses", [])}
    return names - {"NOASSERTION"} or {"unknown" if names else "NONE"}, seconds


def main(cases_file, clones):
    cases = list(csv.DictReader(Path(cases_file).read_text().splitlines()))
    right, our_seconds, peer_seconds = Counter(), [], []
    for case in cases:
        clone = Path(clones, case["repo"].replace("/", "+"), "repo").absolute()
        git_dir = clone / ".git" if (clone / ".git").is_dir() else clone
        tree = Tree(Repository(git_dir, time.monotonic() + 600), case["commit"])
        licence, state, seconds = assess(tree, case)
        our_seconds.append(seconds)
        licences, states = as_labelled(case["license"]).split("|"), case["maintenance"].split("|")
        right["licence"] += as_labelled(licence) in licences
        right["maintenance"] += state.value in states
        right["active called dead"] += "active" in states and state.value in {"abandoned", "deprecated"}
        if as_labelled(licence) not in licences:
            print(f"{case['repo']}: {licence}, labelled {case['license']}")
        if state.value not in states:
            print(f"{case['repo']}: {state.value}, labelled {case['maintenance']}. {state.note}")
        if shutil.which("licensee"):
            names, seconds = ask_licensee(tree)
            right["licensee"] += any(names == base_ids(each) for each in licences)
            peer_seconds.append(seconds)
    print(f"Of {len(cases)}: {dict(right)}")
    for name, seconds in (("repovet", our_seconds), ("licensee", peer_seconds)):
        if seconds:
            print(f"{name}: median {statistics.median(seconds):.3f} s of CPU, at most {max(seconds):.3f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
