"""Submitting, pausing, resuming and cancelling batches."""

import secrets
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, select, update

from orchestrator.ledger.database import Database, Store, patient
from orchestrator.ledger.fleet import Fleet
from orchestrator.ledger.inserts import insert_all
from orchestrator.ledger.notices import note
from orchestrator.ledger.records import RunState
from orchestrator.ledger.results import being_redone, finished_results, put_back
from orchestrator.ledger.services import FRESH_START
from schemas.batch import PRIORITIES, Amount, BatchOptions, ModelTerms, NewBatch
from schemas.errors import OperatorError, UsageError
from schemas.flow import FLOW_FORMAT, Flow
from schemas.tables import batches, results, rows, runs, steps
from schemas.usage import Usage

UNFINISHED: tuple[RunState, ...] = ("queued", "active", "waiting")
ENDED_OTHERWISE: tuple[RunState, ...] = ("failed", "cancelled", "duplicate")  # than "done"
WORK_LEFT = batches.c.unfinished + batches.c.unresolved


class BatchTerms(NamedTuple):
    """What never changes in a batch."""

    flow: Flow
    options: BatchOptions
    priority: int


def new_batch_id() -> str:
    return f"b{secrets.token_hex(5)}"


def run_id_of(batch_id: str, position: int) -> str:
    return f"{batch_id}-{position + 1}"


def insert_batch(
    database: Database, connection: Connection, batch_id: str, new: NewBatch, owner: str | None
) -> bool:
    """False when the id or the idempotency key is taken."""
    now = database.now()
    created = connection.execute(
        database.insert(batches).on_conflict_do_nothing().returning(batches.c.id),
        {
            "id": batch_id,
            "name": new.name,
            "flow": new.flow.name,
            "state": "running" if new.unfinished else "done",
            "priority": PRIORITIES.index(new.priority),
            "size": len(new.runs),
            "unfinished": new.unfinished,
            "failed_lookups": len(new.lookups),
            "cap_micros": new.budget.micros,
            "cap_tokens": new.budget.tokens,
            "owner": owner,
            "created_at": now,
            "start_at": new.start_at or now,
            "finished_at": None if new.unfinished else now,
            "idempotency_key": new.idempotency_key,
            "schedule": new.schedule,
            "series": new.schedule or new.series,
            "options": new.options,
            "definition": new.flow,
        },
    ).first()
    if not created:
        return False
    insert_runs(database, connection, batch_id, new, range(len(new.runs)), now)
    new_rows = [
        {
            "batch_id": batch_id,
            "position": position,
            "run_id": None if index is None else run_id_of(batch_id, index),
            "content": content,
            "lookup": new.lookups.get(position),
        }
        for position, (content, index) in enumerate(new.rows)
    ]
    insert_all(database, connection, rows, new_rows)
    if new.finished and not new.unfinished:
        note(database, connection, "batch_finished", f"{batch_id}:{now}", "", batch_id)
    connection.execute(FRESH_START)
    return True


def insert_runs(
    database: Database,
    connection: Connection,
    batch_id: str,
    new: NewBatch,
    positions: Iterable[int],
    now: float,
) -> None:
    shared = {"batch_id": batch_id, "created_at": now}
    shared |= {"cap_micros": new.run_budget.micros, "cap_tokens": new.run_budget.tokens}
    new_runs = [
        {"id": run_id_of(batch_id, position), "position": position, **run._asdict(), **shared}
        for position, run in zip(positions, new.runs, strict=True)
    ]
    queued = [run | {"state": "queued"} for index, run in enumerate(new_runs) if index not in new.finished]
    ending = {"state": "done", "finished_at": now, "usage": Usage().model_dump()}
    done = [
        new_runs[index] | ending | {"digest": run.digest, "as_of": run.as_of}
        for index, run in new.finished.items()
    ]
    outputs = list(finished_results({new_runs[index]["id"]: run for index, run in new.finished.items()}))
    for table, values in ((runs, queued), (runs, done), (results, outputs)):
        insert_all(database, connection, table, values)


def pause_batch(database: Database, connection: Connection, batch_id: str, reason: str) -> None:
    running = update(batches).where(batches.c.id == batch_id, batches.c.state == "running")
    if connection.execute(running.values(state="paused", pause_reason=reason)).rowcount:
        note(database, connection, "batch_paused", f"{batch_id}:{database.now()}", reason, batch_id)


def end_batch(database: Database, connection: Connection, batch_id: str) -> None:
    now = database.now()
    ended = update(batches).where(batches.c.id == batch_id)
    connection.execute(ended.values(state="done", finished_at=now, pause_reason=None))
    note(database, connection, "batch_finished", f"{batch_id}:{now}", "", batch_id)


class Batches(Store):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.terms = lru_cache(maxsize=64)(self._terms)

    def create(self, new: NewBatch, owner: str | None = None) -> str:
        """Return the batch's id: that of the earlier batch, if one has the same idempotency key."""
        if owner is None and new.unfinished and (outdated := Fleet(self.database).outdated()):
            raise UsageError(
                f"Workers of an earlier release, such as {outdated[0]}, would fail this batch. "
                "Replace them first, or submit it with their release."
            )
        return self._create(new_batch_id(), new, owner)

    @patient
    def _create(self, batch_id: str, new: NewBatch, owner: str | None) -> str:
        with self.database.transaction() as connection:
            if insert_batch(self.database, connection, batch_id, new, owner) or not new.idempotency_key:
                return batch_id
            same_key = batches.c.idempotency_key == new.idempotency_key
            return str(connection.execute(select(batches.c.id).where(same_key)).scalar_one())

    @patient
    def _terms(self, batch_id: str) -> BatchTerms:
        columns = select(batches.c.definition, batches.c.options, batches.c.priority)
        [(definition, options, priority)] = self.database.fetch(columns.where(batches.c.id == batch_id))
        if definition["format"] > FLOW_FORMAT:
            raise OperatorError(f"Batch {batch_id} was submitted by a newer repovet. Upgrade every worker.")
        return BatchTerms(Flow.model_validate(definition), BatchOptions.model_validate(options), priority)

    def model_terms(self, batch_id: str) -> dict[str, ModelTerms]:
        """As they stand now. They change by gaining a price."""
        return self._options(batch_id).model_terms

    def set_model_terms(self, batch_id: str, terms: dict[str, ModelTerms]) -> None:
        self._set_options(batch_id, {"model_terms": terms})

    def notes(self, batch_id: str) -> list[str]:
        """As they stand now. A look-up may add to them."""
        return self._options(batch_id).notes

    def add_notes(self, batch_id: str, notes: Iterable[str]) -> None:
        known = self.notes(batch_id)
        if more := [each for each in notes if each not in known]:
            self._set_options(batch_id, {"notes": known + more})

    @patient
    def _set_options(self, batch_id: str, changes: dict[str, Any]) -> None:
        options = self._options(batch_id).model_copy(update=changes)
        self.database.change(update(batches).where(batches.c.id == batch_id).values(options=options))

    @patient
    def _options(self, batch_id: str) -> BatchOptions:
        [(options,)] = self.database.fetch(select(batches.c.options).where(batches.c.id == batch_id))
        return BatchOptions.model_validate(options)

    @patient
    def pause(self, batch_id: str, reason: str) -> None:
        with self.database.transaction() as connection:
            pause_batch(self.database, connection, batch_id, reason)

    @patient
    def cancel(self, batch_id: str) -> bool:
        """No call starts after this returns. Finished steps and reports are kept."""
        open_batch = update(batches).where(
            batches.c.id == batch_id, batches.c.state.in_(("running", "paused"))
        )
        # On its own first, so that spending stops before thousands of runs are written.
        stopped = self.database.change(open_batch.values(state="cancelled", finished_at=self.database.now()))
        its_runs = update(runs).where(runs.c.batch_id == batch_id, runs.c.state.in_(UNFINISHED))
        self.database.change(its_runs.values(state="cancelled"))
        self._release_steps(batch_id)
        for (run_id,) in self.database.fetch(being_redone(batch_id)):
            self._give_up_redo(batch_id, run_id)
        if stopped:
            with self.database.engine.connect() as connection:
                note(self.database, connection, "batch_cancelled", batch_id, "", batch_id)
        return bool(stopped)

    def _give_up_redo(self, batch_id: str, run_id: str) -> None:
        cancelled = update(runs).where(runs.c.id == run_id, runs.c.state == "cancelled")
        this = update(batches).where(batches.c.id == batch_id)
        with self.database.transaction() as connection:
            if connection.execute(cancelled.values(state="done")).rowcount:
                put_back(connection, run_id, "The batch was cancelled.")
                connection.execute(this.values(unfinished=batches.c.unfinished - 1))
                connection.execute(this.where(WORK_LEFT == 0).values(state="done"))

    @patient
    def resume(self, batch_id: str, budget: Amount | None = None, run_budget: Amount | None = None) -> None:
        """Let a paused or cancelled batch go on. `run_budget` can only raise the runs' caps."""
        this = update(batches).where(batches.c.id == batch_id)
        cancelled = update(runs).where(runs.c.batch_id == batch_id, runs.c.state == "cancelled")
        with self.database.transaction() as connection:
            connection.execute(cancelled.values(state="queued"))
            for unit, cap in run_budget._asdict().items() if run_budget else ():
                lower = update(runs).where(runs.c.batch_id == batch_id, runs.c[f"cap_{unit}"] < cap)
                connection.execute(lower.values({f"cap_{unit}": cap}))
            if budget:
                connection.execute(this.values(cap_micros=budget.micros, cap_tokens=budget.tokens))
            connection.execute(
                this.where(WORK_LEFT > 0).values(state="running", pause_reason=None, finished_at=None)
            )
        self.database.change(FRESH_START)

    @patient
    def take_over(self, batch_id: str, owner: str, living: Collection[str]) -> bool:
        """Lease a batch to an embedded command, unless one of the `living` commands has it."""
        free = batches.c.owner.is_(None) | batches.c.owner.not_in(set(living) - {owner})
        if not self.database.change(
            update(batches).where(batches.c.id == batch_id, free).values(owner=owner)
        ):
            return False
        self._release_steps(batch_id)
        active = update(runs).where(runs.c.batch_id == batch_id, runs.c.state == "active")
        self.database.change(active.values(state="waiting", wake_at=0))
        return True

    def _release_steps(self, batch_id: str) -> None:
        running = update(steps).where(steps.c.state == "running", steps.c.batch_id == batch_id)
        self.database.change(running.values(state="pending", owner=None))
