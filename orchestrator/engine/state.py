"""A run as the ledger has it."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from orchestrator.engine.values import RunValues
from orchestrator.engine.work import Work, steps_of
from orchestrator.ledger.payloads import Payload
from orchestrator.ledger.records import RunToPlan
from orchestrator.ledger.runs import StepToPlan
from schemas.step import Outcome, PlannedStep
from schemas.usage import RunRecord, StepProblem


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _problem(step: StepToPlan) -> StepProblem:
    stored_at = _moment(step.stored_at) if step.stored_at else None
    return StepProblem(step=step.key, error=step.error or "", stored_at=stored_at)


class LoadedRun:
    def __init__(self, run: RunToPlan, steps: Iterable[StepToPlan], now: float, values: RunValues) -> None:
        self.run = run
        self.steps = {step.key: step for step in steps}
        self.now = now
        self.values = values
        self.ready: dict[str, PlannedStep] = {}  # planned, with their inputs
        self._replaced: dict[str, Any] = {}

    def copy(self) -> "LoadedRun":
        """To plan on, while other threads end their steps."""
        return LoadedRun(self.run, list(self.steps.values()), self.now, self.values)

    def note_ready(self, work: Work | None) -> None:
        self.ready = {step.key: step for step in steps_of(work) if step.input is not None}

    def note_sent(self, work: Work) -> None:
        """As the ledger has stored it."""
        self.run = self.run._replace(generation=self.run.generation + 1)
        planned = list(steps_of(work))
        for step in planned:
            self.steps[step.key] = StepToPlan(step.key, step.action.name, "pending", step is planned[-1])
        self.note_ready(work)

    def note_ended(
        self, key: str, outcome: Outcome, output: Payload | None, started_at: float, finished_at: float
    ) -> None:
        """As the ledger has stored it. Of a step that is to go on, only the ledger knows."""
        if key not in self.steps or outcome.state not in ("done", "failed"):
            return
        if output:
            self.values.add_output(key, output)
        self.steps[key] = self.steps[key]._replace(
            state=outcome.state,
            error=outcome.error,
            stored_at=outcome.stored_at,
            started_at=started_at,
            finished_at=finished_at,
            output_id=output.id if output else None,
            output_json=None,
        )

    def output(self, key: str) -> Any:
        """What later steps may see of a step's output."""
        if key in self._replaced:
            return self._replaced[key]
        return self.values.output(self.steps[key], self.steps.values())

    @property
    def latest_output(self) -> Payload | None:
        """The one that this worker stored last, unless a redo has replaced it."""
        latest = self.values.latest
        return latest if latest and any(step.output_id == latest.id for step in self.steps.values()) else None

    def replace_output(self, key: str, output: Any) -> None:
        self._replaced[key] = output

    def record(self) -> Any:
        ended = [step for _, step in sorted(self.steps.items()) if step.finished_at]
        moments = [moment for step in ended for moment in (step.started_at, step.finished_at) if moment]
        started_at, finished_at = min(moments, default=self.now), max(moments, default=self.now)
        return RunRecord(
            id=self.run.id,
            usage=self.values.usage(),
            started_at=_moment(started_at),
            seconds=round(finished_at - started_at, 2),
            problems=[_problem(step) for step in ended if step.state == "failed" or step.stored_at],
        ).model_dump(mode="json")
