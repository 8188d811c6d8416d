"""Whose turn it is for one of a worker's child processes."""

import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from schemas.batch import URGENT
from schemas.errors import QueueingError

STANDSTILL_SECONDS = 3
_COME_BACK_SECONDS = 15
# A process imports its tools for its first job. More than one pay off once a job, or the queue, is this long.
_LONG_JOB_SECONDS = 0.3
_LONG_QUEUE_SECONDS = 1


@dataclass(order=True)
class _Ticket:
    priority: int
    number: int
    is_called: threading.Event = field(default_factory=threading.Event, compare=False)


class ProcessQueue:
    """By priority. When other work has every process, urgent work gets one more."""

    def __init__(self, processes: int, slots: int, starts_with_one: bool = False) -> None:
        self._processes = processes
        self._in_use = 1 if starts_with_one else processes
        self._slots = slots
        self._running: list[_Ticket] = []
        self._waiting: list[_Ticket] = []
        self._numbers = itertools.count()
        self._moved_at = time.monotonic()
        self._lock = threading.Lock()

    @contextmanager
    def take(self, priority: int) -> Iterator[None]:
        ticket = _Ticket(priority, next(self._numbers))
        with self._lock:
            self._waiting.append(ticket)
            self._call_next()
        came_at = time.monotonic()
        while not ticket.is_called.is_set():
            self._use_all_if_slow(came_at)
            self._leave_if_in_the_way(ticket)
            ticket.is_called.wait(1 if self._in_use == self._processes else _LONG_JOB_SECONDS / 2)
        try:
            yield
        finally:
            with self._lock:
                self._running.remove(ticket)
                self._call_next()

    def _call_next(self) -> None:
        while self._waiting and self._has_process_for(ticket := min(self._waiting)):
            if ticket.priority != URGENT:
                self._moved_at = time.monotonic()
            self._waiting.remove(ticket)
            self._running.append(ticket)
            ticket.is_called.set()

    def _has_process_for(self, ticket: _Ticket) -> bool:
        if len(self._running) < self._in_use:
            return True
        return ticket.priority == URGENT and all(one.priority != URGENT for one in self._running)

    def _use_all_if_slow(self, came_at: float) -> None:
        with self._lock:
            now = time.monotonic()
            if now - self._moved_at > _LONG_JOB_SECONDS or now - came_at > _LONG_QUEUE_SECONDS:
                self._in_use = self._processes
                self._call_next()

    def _leave_if_in_the_way(self, ticket: _Ticket) -> None:
        """Steps behind stalled processes must not fill the slots, or no urgent message would get in."""
        with self._lock:
            is_standing_still = time.monotonic() - self._moved_at > STANDSTILL_SECONDS
            is_crowded = len(self._running) + len(self._waiting) > self._slots * 3 // 4
            if is_standing_still and is_crowded and ticket in self._waiting and ticket.priority != URGENT:
                self._waiting.remove(ticket)
                raise QueueingError("every child process of its worker is busy", _COME_BACK_SECONDS)
