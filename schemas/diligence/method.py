"""Names this repovet's way of reading and judging, so that a comparison can tell an upgrade from an event."""

import hashlib
import os
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path

_ROOT = Path(__file__).parents[2]
_FOLDERS = ("workers/collectors", "orchestrator/diligence/policy", "schemas/diligence")


def _once(compute: Callable[[], str]) -> Callable[[], str]:
    """`cache` alone would let each of a batch's first steps read all the files."""
    cached, lock = cache(compute), threading.Lock()

    @wraps(compute)
    def waiting() -> str:
        with lock:
            return cached()

    return waiting


@_once
def method() -> str:
    """A hash of the collectors, the policy and its defaults. Nobody has to remember to raise it."""
    return _hashed(file for file in _files(_FOLDERS) if file.endswith((".py", ".toml")))[:8]


@_once
def build() -> str:
    """A hash of all our code and data, our libraries and Python. What another build made is not reused."""
    return _hashed(_files(("orchestrator", "schemas", "workers")), sys.version, *_libraries())[:16]


def _files(folders: Iterable[str]) -> list[str]:
    found: list[str] = []
    for top in folders:
        for folder, below, names in os.walk(_ROOT / top):
            below[:] = (name for name in below if name != "__pycache__")
            found += (f"{folder}/{name}" for name in names)
    return found


def _libraries() -> list[str]:
    """Their folders' names hold their versions."""
    found: set[str] = set()
    for folder in sys.path:
        with suppress(OSError):
            found.update(name for name in os.listdir(folder) if name.endswith(".dist-info"))  # noqa: PTH208
    return sorted(found)


def _hashed(files: Iterable[str], *words: str) -> str:
    hashed = hashlib.sha256(" ".join(words).encode())
    for file in sorted(files):
        with open(file, "rb", buffering=0) as opened:  # noqa: PTH123 (a Path for each would double the time)
            hashed.update(opened.readall())
    return hashed.hexdigest()
