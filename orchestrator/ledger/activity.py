"""Sums over the ledger for monitoring. None of them reads a step's input or output."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, case, cast, func, select

from orchestrator.ledger.batches import UNFINISHED
from orchestrator.ledger.columns import columns_for
from orchestrator.ledger.database import Store, patient
from orchestrator.ledger.records import STEP_HISTORY, ExchangeState, RunState, StepState
from schemas.step import AttemptHistory
from schemas.tables import exchanges, runs, steps


class EndedSteps(NamedTuple):
    name: str
    outcome: Literal["done", "degraded", "failed"]
    bucket: int  # the index of the first bound that their seconds meet
    history: AttemptHistory | None
    steps: int
    seconds: float
    deaths: int


class ModelCallSums(NamedTuple):
    step_name: str
    model: str
    state: ExchangeState
    calls: int
    input_tokens: int
    output_tokens: int
    cost_micros: int


class OpenRuns(NamedTuple):
    batch_id: str
    state: RunState
    runs: int


class OpenSteps(NamedTuple):
    queue: str
    state: StepState
    steps: int


def _sum(counter: ColumnElement[int]) -> ColumnElement[int]:
    # Postgres sums big integers to a decimal.
    return cast(func.coalesce(func.sum(counter), 0), BigInteger)


def _ended_steps(after: float, until: float) -> list[ColumnElement[bool]]:
    # Generation 0 marks a step that was filled in, or that a replay copied.
    return [steps.c.finished_at > after, steps.c.finished_at <= until, steps.c.generation > 0]


class Activity(Store):
    """A period runs from `after`, which it leaves out, to `until`."""

    @patient
    def ended_steps(self, after: float, until: float, bounds: Sequence[float]) -> list[EndedSteps]:
        """By name, outcome, bucket and history."""
        seconds = steps.c.finished_at - steps.c.started_at
        columns = columns_for(
            EndedSteps,
            steps,
            outcome=case((steps.c.degraded, "degraded"), else_=steps.c.state),
            bucket=case(
                *((seconds <= bound, index) for index, bound in enumerate(bounds)), else_=len(bounds)
            ),
            history=STEP_HISTORY,
            steps=func.count(),
            seconds=func.sum(seconds),
            deaths=_sum(steps.c.deaths),
        )
        groups = (steps.c.name, "outcome", "bucket", steps.c.setbacks)
        ended = select(*columns).where(*_ended_steps(after, until))
        return self.database.records(EndedSteps, ended.group_by(*groups))

    @patient
    def model_calls(self, after: float, until: float) -> list[ModelCallSums]:
        """Those of the steps that ended, by step name, model and state."""
        own = (steps.c.run_id == exchanges.c.run_id) & (steps.c.key == exchanges.c.step)
        sums = {name: _sum(exchanges.c[name]) for name in ("input_tokens", "output_tokens", "cost_micros")}
        columns = columns_for(
            ModelCallSums,
            exchanges,
            step_name=steps.c.name,
            model=exchanges.c.name,
            calls=func.count(),
            **sums,
        )
        calls = select(*columns).join_from(exchanges, steps, own)
        calls = calls.where(exchanges.c.kind == "model", *_ended_steps(after, until))
        groups = (steps.c.name, exchanges.c.name, exchanges.c.state)
        return self.database.records(ModelCallSums, calls.group_by(*groups))

    @patient
    def ended_runs(self, after: float, until: float) -> dict[RunState, int]:
        ended = select(runs.c.state, func.count()).where(
            runs.c.finished_at > after, runs.c.finished_at <= until
        )
        return {row[0]: row[1] for row in self.database.fetch(ended.group_by(runs.c.state))}

    @patient
    def open_runs(self, batch_ids: Sequence[str]) -> list[OpenRuns]:
        counts = select(*columns_for(OpenRuns, runs, runs=func.count()))
        unfinished = counts.where(runs.c.batch_id.in_(batch_ids), runs.c.state.in_(UNFINISHED))
        return self.database.records(OpenRuns, unfinished.group_by(runs.c.batch_id, runs.c.state))

    @patient
    def open_steps(self, batch_ids: Sequence[str]) -> list[OpenSteps]:
        """Those of the runs in progress, by queue and state."""
        started = select(runs.c.id).where(
            runs.c.batch_id.in_(batch_ids), runs.c.state.in_(("active", "waiting"))
        )
        counts = select(*columns_for(OpenSteps, steps, steps=func.count())).where(
            steps.c.run_id.in_(started), steps.c.state.not_in(("done", "failed")), steps.c.name != "join"
        )
        return self.database.records(OpenSteps, counts.group_by(steps.c.queue, steps.c.state))
