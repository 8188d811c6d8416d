"""Fills in the steps that the run's predecessor had with the same input, so that nobody carries them out."""

from collections.abc import Callable

from pydantic_core import to_json

from orchestrator.engine.planner import RunPlan, plan
from orchestrator.engine.state import LoadedRun
from orchestrator.engine.work import steps_of
from orchestrator.ledger import Ledger
from orchestrator.ledger.batches import BatchTerms
from orchestrator.ledger.payloads import Payload, holds, pack
from orchestrator.ledger.predecessors import EarlierStep, FilledStep
from orchestrator.ledger.runs import StepToPlan
from schemas.step import PlannedStep

# The hash of all that shapes a ready step's output. None if the step must be carried out every time.
ReuseKey = Callable[[BatchTerms, PlannedStep], str | None]


def plan_and_fill(ledger: Ledger, terms: BatchTerms, state: LoadedRun, reuse_key: ReuseKey) -> RunPlan:
    """What remains once the ready steps are filled in. Those get no message."""
    while True:
        remaining = plan(terms.flow, state, bool(terms.options.models))
        planned = steps_of(remaining.work) if state.values.reusable else ()
        ready = (step for step in planned if step.input is not None and step.key not in state.steps)
        filled = [found for step in ready if (found := _seen_before(state, step, reuse_key(terms, step)))]
        if not filled:
            return remaining
        now = ledger.now()
        if not ledger.predecessors.fill(state.run, filled, now):
            return remaining
        for step, _, earlier in filled:
            done = StepToPlan(step.key, step.action.name, "done", output_id=earlier.output_id)
            state.steps[step.key] = done._replace(started_at=now, finished_at=now)


def fill_sent(ledger: Ledger, state: LoadedRun, step: PlannedStep, reuse_key: str | None) -> bool:
    """For a step whose input was not yet known when its canvas was sent."""
    found = _seen_before(state, step, reuse_key)
    return found is not None and ledger.predecessors.fill(state.run, [found], ledger.now(), is_sent=True)


def _seen_before(state: LoadedRun, step: PlannedStep, reuse_key: str | None) -> FilledStep | None:
    twin = state.values.earlier.get(step.key)
    if twin is None or twin.reuse_key != reuse_key:
        # A file may have another place among the core files today.
        twin = state.values.reusable.get(reuse_key)
    return FilledStep(step, _input_of(step, twin, state), twin) if reuse_key and twin else None


def _input_of(step: PlannedStep, twin: EarlierStep, state: LoadedRun) -> Payload:
    given = state.values.sources.refer(step.input or {})
    text = to_json(given)
    return Payload(twin.input_id, text, 0) if twin.input_id and holds(twin.input_id, text) else pack(given)
