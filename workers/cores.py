"""Keeps a worker's threads together on one core.

Only one of them runs Python at a time, and handing that turn from core to core costs a fifth of the CPU.
"""

import ctypes
import os
import sys
import threading
from contextlib import suppress

_ALLOWED = os.sched_getaffinity(0) if sys.platform == "linux" else set()


def gather_threads() -> None:
    """Move all other threads to the caller's core. Call it again and again, always from the same thread.

    That thread stays free, so the kernel wakes it on an idle core: two workers do not stay on a busy one.
    """
    if len(_ALLOWED) > 1:
        core = ctypes.CDLL(None).sched_getcpu()
        for thread in threading.enumerate():
            if thread.native_id and thread is not threading.current_thread():
                _confine(thread.native_id, {core})


def set_free(process_id: int) -> None:
    """A new process has only the core of the thread that started it."""
    _confine(process_id, _ALLOWED)


def _confine(thread_id: int, cores: set[int]) -> None:
    if sys.platform == "linux":
        with suppress(OSError):  # it has ended, or the container has lost those cores
            os.sched_setaffinity(thread_id, cores)
