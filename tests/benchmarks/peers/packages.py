"""Installs the peers from PyPI, as wheels only, into a folder that goes on their PYTHONPATH."""

import subprocess
import sys
from hashlib import sha256
from importlib.metadata import distributions
from typing import NamedTuple

from tests.benchmarks.rows.bench import ROOT


class Packages(NamedTuple):
    peers: tuple  # whose versions the table names
    installs: tuple  # pip's arguments, for one call each


# Libraries that repovet uses too stay at its versions.
_LOCK = ROOT / "requirements.lock"
_DURABLE = ("dbos", "langgraph", "langgraph-checkpoint-postgres")
ORCHESTRATORS = Packages(_DURABLE, (_DURABLE,))
# truckfactor's docopt has no wheel. docopt-ng is the same module.
ANALYSERS = Packages(
    ("truckfactor", "lizard"), (("lizard", "pandas<3", "docopt-ng"), ("--no-deps", "truckfactor>=0.3.2"))
)


def installed(bench, packages):
    """Delete the cache to get newer versions."""
    wanted = f"{packages}{sys.version}{_LOCK.read_text()}"
    folder = bench.options.cache.resolve() / sha256(wanted.encode()).hexdigest()[:12]
    if not (stamp := folder / "complete").exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:", f"--target={folder}"]
        for arguments in packages.installs:
            subprocess.run(
                [*pip, "--upgrade", f"--constraint={_LOCK}", *arguments], stdout=sys.stderr, check=True
            )
        stamp.touch()
    found = {each.name: each.version for each in distributions(path=[str(folder)])}
    bench.versions.update({name: found[name] for name in packages.peers})
    return folder
