"""What a worker does with one message: claim the step, perform it, store it, and continue the run."""

import logging
import time
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

from orchestrator.engine.dispatcher import Dispatcher
from orchestrator.engine.planner import plan
from orchestrator.engine.state import RunState
from orchestrator.engine.work import steps_of
from orchestrator.ledger.database import Row
from schemas.errors import PermanentError, WaitError
from schemas.language import say, speaking
from schemas.step import MAX_SLEEP_SECONDS, Action, Job, Outcome, PlannedStep, Setbacks
from workers.steps.children import Children
from workers.steps.leases import Leases
from workers.steps.perform import perform
from workers.steps.retries import retrying
from workers.tools.registry import BUILT_IN

log = logging.getLogger("repovet.step")

# A worker's death is rarely the fault of a given step. After two, the step runs alone in a child process,
# and only deaths there count. The last limit ends a step that takes its whole machine down.
DEATHS_BEFORE_ALONE = 2
MAX_DEATHS = 20


class Result(NamedTuple):
    """Every state but "stale" counts towards the chord. The ledger, not the chord, says who may start."""

    state: Literal["done", "failed", "waiting", "asking", "paused", "skipped", "stale"]
    error: str | None = None


@dataclass
class Runner:
    dispatcher: Dispatcher
    leases: Leases
    children: Children

    def __post_init__(self) -> None:
        self.ledger = self.dispatcher.ledger
        self.settings = self.dispatcher.settings

    def run(self, run_id: str, key: str, generation: int) -> Result:
        owner = self.leases.new_owner()
        claim = (run_id, key, generation, owner, self.settings.lease_seconds)
        if claimed := self.ledger.steps.claim(*claim):
            result, is_last = self._carry_out(run_id, key, owner, claimed, claimed.input), claimed.is_last
        else:
            if (found := self._look_up(run_id, key, generation)) is None:
                return Result("stale")
            result, (planned, is_last) = Result("skipped"), found
            if planned:
                claimed = self.ledger.steps.claim(*claim, planned)
                result = self._carry_out(run_id, key, owner, claimed, planned.input) if claimed else result
        if is_last and result.state != "stale":
            self.dispatcher.advance(run_id, generation)
        return result

    def _look_up(self, run_id: str, key: str, generation: int) -> tuple[PlannedStep | None, bool] | None:
        """The step if it is ready, and whether it is its canvas's last. The run's outputs are not kept.

        None for an old message, and for a second delivery while the first runs: that one answers the chord.
        """
        state = self.dispatcher.load(run_id)
        if state is None or state.run.state != "active" or state.run.generation != generation:
            return None
        step = state.steps.get(key)
        return (self._ready_step(state, key), step.is_last) if step and step.state != "running" else None

    def _ready_step(self, state: RunState, key: str) -> PlannedStep | None:
        if state.steps[key].state != "pending" or state.steps[key].name == "join":
            return None
        try:
            work = plan(self.ledger.batches.terms(state.run.batch_id).flow, state).work
        except PermanentError:
            return None  # the canvas's last step ends the run with this error
        return next((step for step in steps_of(work) if step.key == key and step.input is not None), None)

    def _carry_out(self, run_id: str, key: str, owner: str, claimed: Row, given: object) -> Result:
        assert isinstance(given, dict)
        flow, options, priority = self.ledger.batches.terms(claimed.batch_id)
        action = Action.model_validate(claimed.action)
        job = Job(
            batch_id=claimed.batch_id,
            run_id=run_id,
            key=key,
            owner=owner,
            action=action,
            role=flow.roles[action.name] if action.kind == "role" else None,
            options=options,
            input=given,
            setbacks=Setbacks.model_validate(claimed.setbacks or {}),
            attempt=claimed.attempts,
            fleet_slots=self.dispatcher.fleet_slots,
        )
        with self.leases.holding(owner):
            outcome = self._until_it_ends_or_parks(job, claimed.deaths, priority)
            if outcome.state == "failed" and claimed.stand_in_key:
                outcome = self._with_stand_in(outcome, claimed.stand_in_key)
            if outcome.state == "paused":
                self.ledger.batches.pause(job.batch_id, outcome.error or "")
            if not self.ledger.steps.end(job, outcome):
                return Result("stale")
        details = {"run": run_id, "step": key, "error": outcome.error}
        log.log(logging.INFO if outcome.error else logging.DEBUG, f"step.{outcome.state}", extra=details)
        return Result(outcome.state, outcome.error)

    def _until_it_ends_or_parks(self, job: Job, deaths: int, priority: int) -> Outcome:
        slept_seconds = 0.0
        while True:
            outcome = self._attempt(job, deaths, priority)
            slept_seconds += outcome.wait_seconds
            if (
                outcome.state != "waiting"
                or slept_seconds > MAX_SLEEP_SECONDS
                or self.leases.is_lost(job.owner)
            ):
                return outcome
            time.sleep(outcome.wait_seconds)
            job = replace(job, setbacks=outcome.setbacks)

    def _attempt(self, job: Job, deaths: int, priority: int) -> Outcome:
        tool = BUILT_IN.get(job.action.name)
        is_light = job.action.kind != "tool" or (tool and not tool.is_isolated)

        def isolate(part: Job) -> Outcome:
            return self.children.perform(part, priority, lambda: not self.leases.is_lost(job.owner))

        if deaths < DEATHS_BEFORE_ALONE and is_light:
            is_fresh = partial(self.leases.is_fresh, job.owner)
            with self.leases.at_most(job.owner, job.action.time_limit_seconds + self.settings.lease_seconds):
                return perform(job, self.settings, lambda: self.ledger, is_fresh, isolate)
        try:
            with speaking(job.options.language), retrying("process", 1, job.setbacks, self.settings):
                if deaths >= MAX_DEATHS:
                    raise PermanentError(
                        say("{step} kept losing its worker, and was set aside", step=job.key)
                    )
                return isolate(job)
        except WaitError as error:
            return Outcome("waiting", job.setbacks, error=str(error), wait_seconds=error.wait_seconds)
        except PermanentError as error:
            return Outcome("failed", job.setbacks, error=str(error))

    def _with_stand_in(self, failure: Outcome, stand_in_key: str) -> Outcome:
        stored = self.ledger.steps.stand_in(stand_in_key)
        return (
            replace(failure, state="done", output=stored.output, stored_at=stored.finished_at)
            if stored
            else failure
        )
