"""Sums over the ledger for monitoring. None of them reads a step's input or output."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, case, func, select

from orchestrator.ledger.database import Row, Store, patient
from schemas.tables import exchanges, runs, steps


def _ended_steps(after: float, until: float) -> list[ColumnElement[bool]]:
    # Generation 0 marks a step that a replay copied from another run.
    return [steps.c.finished_at > after, steps.c.finished_at <= until, steps.c.generation > 0]


class Activity(Store):
    """A period runs from `after`, which it leaves out, to `until`."""

    @patient
    def _all(self, query: Select[*tuple[Any, ...]]) -> Sequence[Row]:
        return self.database.fetch(query)

    def ended_steps(self, after: float, until: float, bounds: Sequence[float]) -> Sequence[Row]:
        """By name, outcome, setbacks, and the index of the first of the `bounds` that their seconds meet."""
        seconds = steps.c.finished_at - steps.c.started_at
        bucket = case(*((seconds <= bound, index) for index, bound in enumerate(bounds)), else_=len(bounds))
        outcome = case((steps.c.degraded, "degraded"), else_=steps.c.state)
        sums = select(
            steps.c.name,
            outcome.label("outcome"),
            bucket.label("bucket"),
            steps.c.setbacks,
            func.count().label("steps"),
            func.sum(seconds).label("seconds"),
            func.sum(steps.c.deaths).label("deaths"),
        )
        groups = (steps.c.name, "outcome", "bucket", steps.c.setbacks)
        return self._all(sums.where(*_ended_steps(after, until)).group_by(*groups))

    def model_calls(self, after: float, until: float) -> Sequence[Row]:
        """Those of the steps that ended, by step name, model and state."""
        own = (steps.c.run_id == exchanges.c.run_id) & (steps.c.key == exchanges.c.step)
        groups = (steps.c.name, exchanges.c.name.label("model"), exchanges.c.state)
        sums = [
            func.coalesce(func.sum(column), 0).label(column.name)
            for column in exchanges.c["input_tokens", "output_tokens", "cost_micros"]
        ]
        calls = select(*groups, func.count().label("calls"), *sums).join_from(exchanges, steps, own)
        return self._all(
            calls.where(exchanges.c.kind == "model", *_ended_steps(after, until)).group_by(*groups)
        )

    def ended_runs(self, after: float, until: float) -> dict[str, int]:
        ended = select(runs.c.state, func.count().label("runs")).where(
            runs.c.finished_at > after, runs.c.finished_at <= until
        )
        return {row.state: row.runs for row in self._all(ended.group_by(runs.c.state))}

    def open_runs(self, batch_ids: Sequence[str]) -> Sequence[Row]:
        counts = select(runs.c.batch_id, runs.c.state, func.count())
        unfinished = counts.where(
            runs.c.batch_id.in_(batch_ids), runs.c.state.in_(("queued", "active", "waiting"))
        )
        return self._all(unfinished.group_by(runs.c.batch_id, runs.c.state))

    def open_steps(self, batch_ids: Sequence[str]) -> Sequence[Row]:
        started = select(runs.c.id).where(
            runs.c.batch_id.in_(batch_ids), runs.c.state.in_(("active", "waiting"))
        )
        counts = select(steps.c.queue, steps.c.state, func.count()).where(
            steps.c.run_id.in_(started), steps.c.state.not_in(("done", "failed")), steps.c.name != "join"
        )
        return self._all(counts.group_by(steps.c.queue, steps.c.state))
