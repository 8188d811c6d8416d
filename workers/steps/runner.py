"""What a worker does with one message: claim the step, perform it, store it, and continue the run."""

import logging
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from orchestrator.engine.dispatcher import Dispatcher
from orchestrator.engine.filling import fill_sent
from orchestrator.engine.planner import plan
from orchestrator.engine.state import LoadedRun
from orchestrator.ledger.batches import BatchTerms
from orchestrator.ledger.payloads import Payload, pack
from orchestrator.ledger.predecessors import EarlierStep
from orchestrator.ledger.records import RunToPlan
from orchestrator.ledger.runs import StepToPlan
from orchestrator.ledger.steps import ClaimedStep
from schemas.errors import LedgerUnavailableError, PermanentError
from schemas.language import Language
from schemas.messages import holds_messages
from schemas.step import Job, Outcome, PlannedStep
from workers.steps.attempts import Attempts
from workers.steps.children import Children
from workers.steps.leases import Leases
from workers.steps.troubles import OwnTroubles
from workers.tools.registry import BUILT_IN

log = logging.getLogger("repovet.step")


class Result(NamedTuple):
    """Every state but "stale" counts towards the chord. The ledger, not the chord, says who may start."""

    state: Literal["done", "failed", "waiting", "asking", "unable", "skipped", "stale"]
    error: str | None = None


class _Taken(NamedTuple):
    """A claimed step. It holds none of the run's other outputs, so that a slow step keeps none in memory."""

    run: RunToPlan
    step: PlannedStep
    claim: ClaimedStep
    owner: str
    earlier: EarlierStep | None  # the same step in the run's predecessor
    earlier_output: Payload | None


@dataclass
class Runner:
    dispatcher: Dispatcher
    leases: Leases
    children: Children
    troubles: OwnTroubles

    def __post_init__(self) -> None:
        self.ledger = self.dispatcher.ledger
        self.settings = self.dispatcher.settings
        self._is_draining = False

    def drain(self) -> None:
        """The worker is about to stop."""
        self._is_draining = True
        self.children.drain()

    def run(self, run_id: str, key: str, generation: int) -> Result:
        found = self._take(run_id, key, generation)
        if found is None:
            return Result("stale")
        if isinstance(found, _Taken):
            return self._carry_out(found)
        # There is nothing to do for this step, but the last of a canvas must still continue the run.
        if found.is_last:
            self.dispatcher.advance(run_id, generation)
        return Result("skipped")

    def _take(self, run_id: str, key: str, generation: int) -> _Taken | StepToPlan | None:
        """Claim the step, or else return it as it stands.

        None for an old message, and for a second delivery while the first runs and answers the chord.
        """
        known = self.dispatcher.memory.recall(run_id)
        if known and known.run.generation == generation and (step := known.steps.get(key)):
            if step.name == "join":
                return step
            if taken := self._claim(known, key):
                return taken

        state = self.dispatcher.load(run_id)
        if state is None or state.run.state != "active" or state.run.generation != generation:
            return None
        step = state.steps.get(key)
        if step is None or step.state == "running":
            return None
        self.dispatcher.memory.keep(state)
        return self._claim(state, key) or step

    def _claim(self, state: LoadedRun, key: str) -> _Taken | None:
        terms = self.ledger.batches.terms(state.run.batch_id)
        if (step := _ready_step(state, key, terms)) is None or step.input is None:
            return None
        reuse_key = self.dispatcher.reuse_key(terms, step)
        if fill_sent(self.ledger, state, step, reuse_key):
            return None
        earlier = state.values.earlier.get(key)
        if earlier and earlier.name != step.action.name:
            earlier = None
        earlier_input, earlier_output = (
            self.ledger.predecessors.payloads_of(earlier) if earlier else (None, None)
        )
        given = pack(state.values.sources.refer(step.input), like=earlier_input)
        owner = self.leases.new_owner()
        claim = self.ledger.steps.claim(
            state.run, key, owner, self.settings.lease_seconds, given, step.stand_in_key, reuse_key
        )
        if claim is None:
            return None
        state.steps[key] = state.steps[key]._replace(state="running")
        return _Taken(state.run, step, claim, owner, earlier, earlier_output)

    def _carry_out(self, taken: _Taken) -> Result:
        run, job = taken.run, self._job(taken)
        with self.leases.holding(taken.owner):
            outcome = self._perform(taken, job)
            if not self._store(taken, job, outcome):
                return Result("stale")
        details = {"run": run.id, "step": job.key, "error": outcome.error}
        log.log(logging.INFO if outcome.error else logging.DEBUG, f"step.{outcome.state}", extra=details)
        if taken.claim.is_last:
            self.dispatcher.advance(run.id, run.generation)
        return Result(outcome.state, outcome.error)

    def _job(self, taken: _Taken) -> Job:
        terms, action = self.ledger.batches.terms(taken.run.batch_id), taken.step.action
        tool = BUILT_IN.get(action.name) if action.kind == "tool" else None
        earlier = taken.earlier_output if tool and tool.builds_on_earlier else None
        return Job(
            batch_id=taken.run.batch_id,
            run_id=taken.run.id,
            key=taken.step.key,
            owner=taken.owner,
            action=action,
            role=terms.flow.roles[action.name] if action.kind == "role" else None,
            options=terms.options,
            input=taken.step.input or {},
            history=taken.claim.history,
            attempt=taken.claim.attempts,
            fleet_slots=self.dispatcher.fleet_slots,
            earlier=earlier.text if earlier else None,
            earlier_origin=(taken.earlier.origin_run, taken.earlier.origin_key) if taken.earlier else None,
        )

    def _perform(self, taken: _Taken, job: Job) -> Outcome:
        priority, deaths = self.ledger.batches.terms(job.batch_id).priority, taken.claim.deaths
        attempts = Attempts(self.ledger, self.settings, self.leases, self.children, deaths, priority)
        outcome = self.troubles.guard(job, taken.step.queue, attempts.make)
        if outcome.state == "failed" and taken.step.stand_in_key:
            return self._with_stand_in(outcome, taken.step.stand_in_key, job.options.language)
        return outcome

    def _store(self, taken: _Taken, job: Job, outcome: Outcome) -> bool:
        """Outwaits any fault of the database. Letting go would count against the step as a death."""
        output = pack(outcome.output, like=taken.earlier_output) if outcome.state == "done" else None
        while True:
            try:
                now = self.ledger.now()
                is_stored = self.ledger.steps.end(job, outcome, output, now)
                break
            except LedgerUnavailableError:
                if self._is_draining:
                    raise
        known = self.dispatcher.memory.recall(job.run_id)
        if is_stored and known and known.run.created_at == taken.run.created_at:
            known.note_ended(job.key, outcome, output, taken.claim.started_at, now)
        return is_stored

    def _with_stand_in(self, failure: Outcome, stand_in_key: str, language: Language) -> Outcome:
        for stored in self.ledger.steps.stand_ins(stand_in_key):
            # Messages are worded later. Without them, an output may hold prose in its batch's language.
            stored_in = self.ledger.batches.terms(stored.batch_id).options.language
            if stored_in == language or holds_messages(stored.output):
                return replace(failure, state="done", output=stored.output, stored_at=stored.finished_at)
        return failure


def _ready_step(state: LoadedRun, key: str, terms: BatchTerms) -> PlannedStep | None:
    """With its input, if all the steps before it have ended."""
    if state.steps[key].state != "pending" or state.steps[key].name == "join":
        return None
    if key not in state.ready:
        try:
            state.note_ready(plan(terms.flow, state.copy(), bool(terms.options.models)).work)
        except PermanentError:
            return None  # the canvas's last step ends the run with this error
    return state.ready.get(key)
