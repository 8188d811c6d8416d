"""The one pure function of a flow and a run's state that says what remains, up to the next decision.

Starting, continuing, waking, recovering, resuming and replaying all call `plan`.
"""

from collections import ChainMap
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from orchestrator.engine.census import names_given
from orchestrator.engine.constructs import asking, condensing, fanning, looping, managing, routing
from orchestrator.engine.expressions import evaluate, fingerprint
from orchestrator.engine.progress import CUT, Names, Position, Progress, constant
from orchestrator.engine.state import LoadedRun
from orchestrator.engine.work import InRow, Work, combine
from schemas import flow as f
from schemas.errors import PermanentError
from schemas.flow import Flow, FlowStep, Node
from schemas.step import PlannedStep, StepAction

# A step that an older canvas still runs tells nobody when it ends, so its run looks again after this long.
LOOK_AGAIN_SECONDS = 1


@dataclass
class Planner:
    flow: Flow
    state: LoadedRun
    wake_times: list[float] = field(default_factory=list)

    def walk(self, node: Node, place: Position) -> Progress:
        if node.when is not None and not place.can_decide(node.when):
            return CUT
        if node.when is not None and not evaluate(node.when, place.names):
            if not place.is_ready:
                return Progress(place.needs)
            place.names.update(dict.fromkeys(names_given(node), constant(None)))
            return Progress(place.needs, constant(None))
        progress = _CONSTRUCTS[type(node)](self, node, place)
        if node.id and progress.value:
            place.names[node.id] = progress.value
        return progress

    def in_row(self, nodes: Iterable[Node], place: Position) -> Progress:
        work: list[Work | None] = []
        for node in nodes:
            progress = self.walk(node, place)
            work.append(progress.work)
            if progress.is_cut:
                break
            place = place.after(progress)
        return replace(progress, work=combine(InRow, work))

    def step(self, node: FlowStep, place: Position) -> Progress:
        key = node.id + place.suffix
        stored = self.stored(key, place, may_fail=node.on_failure == "continue")
        return stored or Progress((key,), work=self._planned(node, key, place))

    def stored(self, key: str, place: Position, may_fail: bool = False) -> Progress | None:
        """What the ledger says of a step. None when it is to be sent."""
        step = self.state.steps.get(key) if place.is_ready else None
        if step is None:
            return None
        if step.state == "failed" and not may_fail:
            raise PermanentError(step.error)
        if step.state in ("done", "failed"):
            return Progress((key,), lambda: self.state.output(key))
        if step.state == "pending":
            return None
        wake_at = self.state.now + LOOK_AGAIN_SECONDS if step.state == "running" else step.wake_at
        if step.state == "asking" and self.state.output(key)["timeout_seconds"] is None:
            return CUT
        if wake_at is None or wake_at <= self.state.now:
            return None
        self.wake_times.append(wake_at)
        return CUT

    def _planned(self, node: FlowStep, key: str, place: Position) -> PlannedStep:
        limits = self.flow.roles[node.role] if node.role else node
        action = StepAction(
            kind="role" if node.role else "tool",
            name=node.role or node.tool or "",
            retries=limits.retries,
            time_limit_seconds=limits.time_limit_seconds,
            sample=place.sample,
        )
        planned = PlannedStep(key, limits.queue, action, place.needs)
        if not place.is_ready:
            return planned
        stand_in_key = node.stand_in and fingerprint([action.name, evaluate(node.stand_in, place.names)])
        return planned._replace(input=evaluate(node.inputs, place.names), stand_in_key=stand_in_key)


def _value(planner: Planner, node: f.Value, place: Position) -> Progress:
    return Progress(place.needs, constant(evaluate(node.value, place.names)) if place.is_ready else None)


_CONSTRUCTS: dict[type, Callable[[Planner, Any, Position], Progress]] = {
    FlowStep: Planner.step,
    f.Sequence: lambda planner, node, place: planner.in_row(node.steps, place),
    f.Value: _value,
    f.Parallel: fanning.parallel,
    f.Map: fanning.map_over,
    f.Condense: condensing.condense,
    f.FlowApproval: asking.approval,
    f.Route: routing.route,
    f.Loop: looping.loop,
    f.Manager: managing.manage,
}


@dataclass(frozen=True)
class RunPlan:
    work: Work | None  # what can be sent now
    wake_at: float | None  # when more can be, if that depends on time
    value: Callable[[], Any] | None  # of the last construct, once the flow has ended
    names: Names

    def output(self, flow: Flow) -> Any:
        return self.value() if flow.output is None and self.value else evaluate(flow.output, self.names)


def plan(flow: Flow, state: LoadedRun, has_model: bool) -> RunPlan:
    """Raises PermanentError when the run has failed."""
    planner = Planner(flow, state)
    given = {"input": constant(state.values.input), "has_model": constant(has_model)}
    names: Names = ChainMap({**given, "run": state.record})
    progress = planner.in_row(flow.steps, Position(names))
    return RunPlan(progress.work, min(planner.wake_times, default=None), progress.value, names)
