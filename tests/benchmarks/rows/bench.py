"""What every row gets, and what it gives back."""

import argparse
import csv
import os
import platform
import re
import resource
import shutil
import subprocess
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import psutil

from orchestrator.intake.cases import find_clone

ROOT = Path(__file__).resolve().parents[3]


@dataclass(frozen=True)
class Figure:
    measure: str
    ours: str
    reference: str = ""
    result: str = ""
    target: str = ""
    is_met: bool | None = None

    def cells(self):
        met = {True: "yes", False: "**no**", None: ""}[self.is_met]
        return self.measure, self.ours, self.reference, self.result, self.target, met


@dataclass(frozen=True)
class Bench:
    options: argparse.Namespace
    folder: Path  # scratch, for this row alone
    versions: dict

    def pick(self, full, quick):
        return quick if self.options.quick else full

    def size(self, full, quick):
        return self.options.size or self.pick(full, quick)

    @property
    def cases(self):
        cases = list(csv.DictReader(self.options.cases.read_text("utf-8-sig").splitlines()))
        return self.pick(cases, cases[:3])

    def clone(self, case):
        """A work tree at the case's commit, as if cloned from GitHub. It borrows the objects."""
        folder = self.folder / "clones" / case["repo"]
        if not folder.exists():
            source = find_clone(self.options.clones.resolve(), case["repo"])
            git(
                self.folder, "clone", "--shared", "--no-checkout", "-c", "core.symlinks=false", source, folder
            )
            git(folder, "update-ref", "HEAD", case["commit"])
            git(folder, "remote", "set-url", "origin", f"https://github.com/{case['repo']}.git")
            git(folder, "read-tree", "HEAD")
            git(folder, "checkout-index", "--all", check=False)  # a partial clone lacks its largest files
        return folder

    def program(self, name, *version_arguments):
        """Where a program of the PATH is. Its version joins the table's."""
        if not (path := shutil.which(name)):
            raise LookupError(f"{name} is not on the PATH")
        done = subprocess.run([path, *version_arguments], capture_output=True, text=True)
        # conda-forge's scorecard calls itself "devel", so its package is asked too. "go1.25" is not it.
        packages = Path(path).resolve().parents[1].glob(f"conda-meta/{name}-[0-9]*")
        said = " ".join([done.stdout, done.stderr, *(package.name for package in packages)])
        found = re.search(r"(?<![\w.])v?(\d+(?:\.\d+)+)", said)
        self.versions[name] = found[1] if found else "of unknown version"
        return path


def git(folder, *arguments, check=True):
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", *arguments], cwd=folder, env=environment, capture_output=True, check=check)


def children_cpu_seconds():
    """Of all child processes that have ended, with theirs."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def machine():
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (
        f"{cores} cores of {named[1] if named else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"load {os.getloadavg()[0]:.1f} at the start. Python {platform.python_version()}, "
        f"repovet {version('repovet')}, Celery {version('celery')}."
    )
