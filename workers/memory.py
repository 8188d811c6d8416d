import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_ARENA_MAX = -8
_OBJECTS_OF_START_UP = 300_000


def collect_less_often() -> None:
    """Imports and parsed JSON make many objects and few cycles, and Python's default scans them every 700."""
    if _end_start_up not in gc.callbacks:
        gc.set_threshold(_OBJECTS_OF_START_UP)
        gc.callbacks.append(_end_start_up)


def _end_start_up(phase: str, details: dict[str, int]) -> None:
    """A process's first objects are nearly all modules, so they are never scanned."""
    gc.callbacks.remove(_end_start_up)
    gc.freeze()
    gc.set_threshold(10_000, 5, 5)


@contextmanager
def keeping() -> Iterator[None]:
    """For imports, and other work whose objects stay to the end. None of them is garbage."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def without_collections() -> Iterator[None]:
    """For work that makes a great many objects and then drops them all, so that scanning them is futile."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def share_heaps() -> None:
    """glibc gives threads up to eight heaps a core, and each keeps its peak. Python's take turns anyway."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 2)
