"""Child processes for steps that compute, or that may have to be killed."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from multiprocessing import Pipe

from schemas.errors import PermanentError, QueueingError, TransientError
from schemas.language import say
from schemas.settings import Settings
from schemas.step import MAX_SLEEP_SECONDS, Job, Outcome
from workers.steps.child import serve
from workers.steps.forks import Fork, can_fork
from workers.steps.process_queue import ProcessQueue
from workers.steps.relay import ParentsRelay, Relayed

# Starting Python and importing a tool is not the step's own time.
GRACE_SECONDS = 5


def _spawn(descriptor: int, preload: Iterable[str]) -> "subprocess.Popen[bytes]":
    # -P keeps the working directory off the import path. Its own session lets one signal end its git too.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "workers.steps.child", str(descriptor), *preload],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        pass_fds=[descriptor],
        start_new_session=True,
    )


class Child:
    def __init__(self, settings: Settings, *preload: str) -> None:
        self.connection, theirs = Pipe()

        def serve_as_fork() -> None:
            self.connection.close()
            serve(theirs, preload)

        self.process = Fork(serve_as_fork) if can_fork() else _spawn(theirs.fileno(), preload)
        theirs.close()
        self.connection.send(settings)

    def perform(self, job: Job, is_held: Callable[[], bool], relay: ParentsRelay) -> tuple[Outcome, bool]:
        """Also returns whether the child has grown too big to keep."""
        deadline = time.monotonic() + job.action.time_limit_seconds + GRACE_SECONDS
        try:
            with closing(relay):
                self.connection.send(job)
                while isinstance(message := self._receive(job, is_held, deadline), Relayed):
                    asked_at = time.monotonic()
                    self.connection.send(relay.answer(message))
                    deadline += time.monotonic() - asked_at  # a slow database is not the step's fault
                return message
        except (EOFError, OSError) as error:
            raise TransientError(
                say("{step} killed the process that ran it, and was set aside", step=job.key)
            ) from error

    def _receive(
        self, job: Job, is_held: Callable[[], bool], deadline: float
    ) -> Relayed | tuple[Outcome, bool]:
        while is_held():
            if time.monotonic() > deadline:
                limit = job.action.time_limit_seconds
                raise PermanentError(
                    say("{step} passed its time limit of {limit:g} s", step=job.key, limit=limit)
                )
            if self.connection.poll(0.5):
                message: Relayed | tuple[Outcome, bool] = self.connection.recv()
                return message
        raise QueueingError("the step was cancelled or went to another worker", 0)

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()
        self.connection.close()


def start_children(settings: Settings, count: int, preload: Iterable[str]) -> list[Child]:
    """The first imports `preload` at once. The others wait, and are started only where that is cheap."""
    spares = count - 1 if can_fork() else 0
    return [Child(settings, *preload), *(Child(settings) for _ in range(spares))]


class Children:
    """Started when first needed, and then kept. The one that worked last is the first to get more."""

    def __init__(self, settings: Settings, started: Sequence[Child] = ()) -> None:
        self._settings = settings
        self._idle = list(reversed(started))
        self._turns = ProcessQueue(settings.processes, settings.slots, starts_with_one=bool(started))
        self._is_draining = False

    def perform(self, job: Job, priority: int, is_held: Callable[[], bool], relay: ParentsRelay) -> Outcome:
        with self._turns.take(priority):
            if self._is_draining or not is_held():
                raise QueueingError("the step is left to another worker", MAX_SLEEP_SECONDS + 0.1)
            child, is_spent = self._take(), True
            try:
                outcome, is_spent = child.perform(job, is_held, relay)
                return outcome
            finally:
                if is_spent or len(self._idle) >= self._settings.processes:
                    child.kill()
                else:
                    self._idle.append(child)

    def drain(self) -> None:
        """Jobs that have no child yet are given back, so that stopping takes one job's time."""
        self._is_draining = True

    def close(self) -> None:
        while self._idle:
            self._idle.pop().kill()

    def _take(self) -> Child:
        with suppress(IndexError):
            while (child := self._idle.pop()).process.poll() is not None:
                child.kill()
            return child
        return Child(self._settings)
