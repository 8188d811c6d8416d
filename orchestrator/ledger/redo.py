"""Doing part of a run again: in place for what failed or degraded, or as a new run for a replay."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, case, insert, select, text, update

from orchestrator.ledger.batches import insert_batch, run_id_of
from orchestrator.ledger.calls import forget_bad_replies
from orchestrator.ledger.database import RawRow, Store, patient
from orchestrator.ledger.payloads import Payload, Payloads, pack
from orchestrator.ledger.references import Sources
from orchestrator.ledger.results import set_steps_aside
from orchestrator.ledger.tool_calls import forget_failed_reads
from orchestrator.ledger.views import Views
from schemas.batch import NewBatch
from schemas.errors import UsageError
from schemas.tables import STEP_IS_FLAWED, batches, runs, steps


def _with_all_after(keys: Iterable[str], run_steps: Collection[RawRow]) -> set[str]:
    found = set(keys)
    while more := {step.key for step in run_steps if step.key not in found and found & set(step.needs)}:
        found |= more
    return found


_IS_FLAWED = text(STEP_IS_FLAWED)  # as its index has it


def flawed_steps(batch_id: str, *columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    """Those that failed or fell back in a run that has a result all the same."""
    state_of_run = select(runs.c.state).where(runs.c.id == steps.c.run_id).scalar_subquery()
    return select(*columns).where(steps.c.batch_id == batch_id, _IS_FLAWED, state_of_run == "done")


class _Correction(NamedTuple):
    """A step that a replay is given the output of."""

    input: Payload | None
    output: Payload

    def as_columns(self) -> dict[str, Any]:
        sound = {"state": "done", "error": None, "degraded": False, "stored_at": None}
        held = {"input": None, "output": None}
        return sound | held | {"input_id": self.input and self.input.id, "output_id": self.output.id}


class Redo(Store):
    @patient
    def reopen_failed(self, batch_id: str) -> int:
        """Go on with the runs that failed, from their flawed steps. Returns how many."""
        failed = select(runs.c.id).where(runs.c.batch_id == batch_id, runs.c.state == "failed")
        return sum(self._reopen(batch_id, run.id) for run in self.database.fetch(failed))

    @patient
    def reopen_degraded(self, batch_id: str) -> int:
        """The same for the degraded runs. Each one's result stands until the next is stored."""
        degraded = self.database.scalars(flawed_steps(batch_id, steps.c.run_id).distinct())
        return sum(self._reopen(batch_id, run_id) for run_id in degraded)

    @patient
    def has_degraded(self, batch_id: str) -> bool:
        return self.database.first(flawed_steps(batch_id, steps.c.run_id).limit(1)) is not None

    def _reopen(self, batch_id: str, run_id: str) -> bool:
        ended = update(runs).where(runs.c.id == run_id, runs.c.state.in_(("done", "failed")))
        of_its_result = case((runs.c.state == "done", runs.c.finished_at))
        queued = ended.values(state="queued", error=None, finished_at=of_its_result)
        its_steps = select(*steps.c["key", "needs"]).where(steps.c.run_id == run_id)
        reopened = update(batches).where(batches.c.id == batch_id)
        with self.database.transaction() as connection:
            if not connection.execute(queued).rowcount:
                return False
            flawed = connection.scalars(its_steps.where(_IS_FLAWED)).all()
            set_steps_aside(connection, run_id, _with_all_after(flawed, connection.execute(its_steps).all()))
            forget_bad_replies(connection, run_id, flawed)
            forget_failed_reads(connection, run_id, self.database.now())
            connection.execute(
                reopened.values(unfinished=batches.c.unfinished + 1, state="running", finished_at=None)
            )
        return True

    @patient
    def fork(
        self,
        batch_id: str,
        original: str,
        new: NewBatch,
        redo: Collection[str],
        outputs: Mapping[str, Any],
        owner: str | None,
    ) -> None:
        """Start `new`, a batch of one run, from the original's steps. Does nothing if the id is taken.

        The steps in `redo` run again, those in `outputs` get that output, and all after either run again.
        """
        ended = select(steps).where(steps.c.run_id == original, steps.c.state.in_(("done", "failed")))
        # Locked, so that no prune frees its payloads before the copies refer to them.
        still_there = (
            select(runs.c.id).where(runs.c.id == original).with_for_update(read=True, key_share=True)
        )
        old_steps = self.database.fetch(ended)
        dropped = _with_all_after([*redo, *outputs], old_steps) - outputs.keys()
        now = self.database.now()
        moved = {
            "run_id": run_id_of(batch_id, 0),
            "batch_id": batch_id,
            "generation": 0,
            "stand_in_key": None,
            "origin_run": None,
            "origin_key": None,
        }
        moved |= {"started_at": now, "finished_at": now}
        corrections = self._corrections(original, outputs)
        copies = [
            step._asdict() | moved | (corrections[step.key].as_columns() if step.key in corrections else {})
            for step in old_steps
            if step.key not in dropped
        ]
        packed = [payload for correction in corrections.values() for payload in correction if payload]
        with self.database.transaction() as connection:
            if not connection.execute(still_there).first():
                raise UsageError(f"Run {original} has just been pruned.")
            if insert_batch(self.database, connection, batch_id, new, owner) and copies:
                Payloads(self.database).store(connection, run_id_of(batch_id, 0), packed)
                connection.execute(insert(steps), copies)

    def _corrections(self, run_id: str, outputs: Mapping[str, Any]) -> dict[str, _Correction]:
        """Each input is stored whole, since the steps that it was made of may get other outputs."""
        return {
            step.key: _Correction(
                None if step.input is None else pack(Sources().refer(step.input)), pack(outputs[step.key])
            )
            for step in (Views(self.database).steps(run_id) if outputs else ())
            if step.key in outputs
        }
