"""Failures that a collector goes on after. What it then makes is neither kept nor built on."""

from contextvars import ContextVar

_count: ContextVar[int] = ContextVar("failures", default=0)


def do_not_keep() -> None:
    """What is being computed may come out otherwise next time, as when git or the parser was killed."""
    _count.set(_count.get() + 1)


def failure_count() -> int:
    """It only grows. Compare it before and after a computation."""
    return _count.get()
