"""Waiting for a batch: live progress on a terminal, plain lines in a log."""

import math
import sys
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager

import typer

from orchestrator.cli.exits import INTERRUPTED
from orchestrator.cli.output import warn
from orchestrator.cli.session import session
from orchestrator.ledger.approvals import Approvals
from orchestrator.ledger.batches import UNFINISHED
from orchestrator.ledger.records import StoredRun
from orchestrator.reports.status import Status, status_of

_LOG_SECONDS = 30
_EMBEDDED_LOOK_SECONDS = 0.5  # its own worker wakes it at the end
_TIME_OUT_WORTH_WAITING_SECONDS = 10
# Runs end a moment before their transaction commits, so each look reaches back a little.
_OVERLAP_SECONDS = 5


@contextmanager
def _display() -> Iterator[Callable[[Status], None]]:
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

        columns = (SpinnerColumn(), BarColumn(bar_width=16), TextColumn("{task.description}", markup=False))
        with Progress(
            *columns, console=Console(stderr=True), transient=True, refresh_per_second=4
        ) as progress:
            task = progress.add_task("")
            yield lambda now: progress.update(
                task, description=now.line(), completed=now.ended, total=now.batch.size
            )
        return
    logged_at = time.monotonic()

    def log(now: Status) -> None:
        nonlocal logged_at
        if time.monotonic() - logged_at > _LOG_SECONDS:
            logged_at = time.monotonic()
            warn(now.line())

    yield log


def waits_for_people(status: Status) -> bool:
    """Whether an embedded command has nothing left to do until somebody answers."""
    if session.settings.is_fleet or status.runs.get("waiting") != status.batch.unfinished:
        return False
    ledger = session.ledger
    # In this order, so that a run which is answered meanwhile does not look parked.
    runs = ledger.views.runs(status.batch.id, UNFINISHED)
    deadlines: dict[str, float] = {}
    for one in Approvals(ledger.database).waiting(batch_id=status.batch.id):
        deadlines[one.run_id] = min(deadlines.get(one.run_id, math.inf), one.question.expires_at or math.inf)
    soon = ledger.now() + _TIME_OUT_WORTH_WAITING_SECONDS
    return bool(runs) and all(
        run.state == "waiting"
        and deadlines.get(run.id, 0) > soon
        and (run.wake_at or math.inf) >= deadlines[run.id] - 1
        for run in runs
    )


def watch(
    batch_id: str,
    on_ended: Callable[[Sequence[StoredRun]], None],
    should_stop: Callable[[Status], bool] = lambda status: False,
    without: Collection[str] = (),
) -> Status:
    """Return once the batch is done, cancelled or paused. `on_ended` gets each other run once."""
    try:
        with _display() as show:
            for status in _looks(batch_id, on_ended, set(without)):
                show(status)
                if status.batch.state != "running" or should_stop(status):
                    break
    except KeyboardInterrupt:
        if session.settings.is_fleet:
            warn(f"The fleet goes on. `repovet resume {batch_id}` waits again; `repovet cancel` stops it.")
        else:
            warn(f"Stopped. Nothing is lost: `repovet resume {batch_id}` goes on.")
        raise typer.Exit(INTERRUPTED) from None
    return status


def _looks(
    batch_id: str, on_ended: Callable[[Sequence[StoredRun]], None], seen: set[str]
) -> Iterator[Status]:
    ledger = session.ledger
    told: set[str] = set()
    ended_after, pause_seconds = 0.0, 0.05
    while True:
        session.require_sound_ledger()
        ended_here = session.ended_runs.count
        looked_at = ledger.now()
        status = status_of(ledger, batch_id)
        since = ended_after if status.batch.state == "running" else None
        if status.ended > len(seen):
            ended = [
                run for run in ledger.views.runs(batch_id, ("done", "failed"), since) if run.id not in seen
            ]
            seen.update(run.id for run in ended)
            on_ended(ended)
        ended_after = looked_at - _OVERLAP_SECONDS
        for warning in set(status.warnings) - told:
            warn(warning)
        told.update(status.warnings)
        yield status
        unfinished = status.batch.unfinished
        pause_seconds = min(0.1 + unfinished / 200, 1, pause_seconds * 1.2)
        if session.settings.is_fleet or not unfinished:
            time.sleep(pause_seconds)
        else:
            session.ended_runs.wait_for(ended_here + unfinished, max(pause_seconds, _EMBEDDED_LOOK_SECONDS))
