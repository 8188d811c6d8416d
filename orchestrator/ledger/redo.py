"""Doing part of a run again: in place for what failed, or as a new run for a replay."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sqlalchemy import delete, insert, select, update

from orchestrator.ledger.batches import insert_batch, run_id_of
from orchestrator.ledger.database import Row, Store, patient
from schemas.batch import NewBatch
from schemas.tables import batches, exchanges, results, runs, steps


def with_all_after(keys: Iterable[str], run_steps: Collection[Row]) -> set[str]:
    found = set(keys)
    while more := {step.key for step in run_steps if step.key not in found and found & set(step.needs)}:
        found |= more
    return found


class Redo(Store):
    @patient
    def reopen_failed(self, batch_id: str) -> int:
        """Forget each failed or degraded step and all after it. Returns how many runs go on."""
        is_flawed = (steps.c.state == "failed") | steps.c.degraded
        flawed = select(steps.c.run_id).where(steps.c.run_id == runs.c.id, is_flawed).exists()
        ended = select(runs.c.id).where(runs.c.batch_id == batch_id, runs.c.state.in_(("done", "failed")))
        run_ids = [
            run_id for (run_id,) in self.database.fetch(ended.where(flawed | (runs.c.state == "failed")))
        ]
        for run_id in run_ids:
            columns = select(steps.c.key, steps.c.needs, is_flawed.label("is_flawed"))
            run_steps = self.database.fetch(columns.where(steps.c.run_id == run_id))
            self._reopen(
                batch_id, run_id, with_all_after((s.key for s in run_steps if s.is_flawed), run_steps)
            )
        return len(run_ids)

    def _reopen(self, batch_id: str, run_id: str, keys: set[str]) -> None:
        ended = update(runs).where(runs.c.id == run_id, runs.c.state.in_(("done", "failed")))
        queued = ended.values(state="queued", error=None, digest=None, finished_at=None)
        bad_replies = update(exchanges).where(exchanges.c.run_id == run_id, exchanges.c.state == "invalid")
        reopened = update(batches).where(batches.c.id == batch_id)
        with self.database.transaction() as connection:
            connection.execute(bad_replies.values(key=None))
            if connection.execute(queued).rowcount:
                connection.execute(delete(steps).where(steps.c.run_id == run_id, steps.c.key.in_(keys)))
                connection.execute(delete(results).where(results.c.run_id == run_id))
                connection.execute(
                    reopened.values(unfinished=batches.c.unfinished + 1, state="running", finished_at=None)
                )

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
        old_steps = self.database.fetch(ended)
        dropped = with_all_after([*redo, *outputs], old_steps) - outputs.keys()
        now = self.database.now()
        moved = {
            "run_id": run_id_of(batch_id, 0),
            "batch_id": batch_id,
            "generation": 0,
            "stand_in_key": None,
        }
        moved |= {"started_at": now, "finished_at": now}
        corrected = {"state": "done", "error": None, "degraded": False, "stored_at": None}
        copies = [
            step._asdict()
            | moved
            | (corrected | {"output": outputs[step.key]} if step.key in outputs else {})
            for step in old_steps
            if step.key not in dropped
        ]
        with self.database.transaction() as connection:
            if insert_batch(self.database, connection, batch_id, new, owner) and copies:
                connection.execute(insert(steps), copies)
