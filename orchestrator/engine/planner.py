"""The one pure function of a flow and a run's state that says what remains, up to the next decision.

Starting, continuing, waking, recovering, resuming and replaying all call `plan`.
"""

from collections import ChainMap
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from orchestrator.engine.expressions import evaluate, fingerprint
from orchestrator.engine.state import RunState
from orchestrator.engine.work import InRow, SideBySide, Work, combine
from schemas.errors import PermanentError
from schemas.flow import Flow, Map, Node, Parallel, Sequence, Step
from schemas.step import Action, PlannedStep

Names = ChainMap[str, Callable[[], Any]]

# A step that an older canvas still runs tells nobody when it ends, so its run looks again after this long.
LOOK_AGAIN_SECONDS = 1


@dataclass(frozen=True)
class Place:
    """Where in the run a construct stands."""

    names: Names
    suffix: str = ""  # the indexes of the maps and loops around it
    needs: tuple[str, ...] = ()
    is_ready: bool = True  # all before it has ended, so its expressions can be evaluated
    sample: int = 0

    def inside(self, index: object, **values: Any) -> "Place":
        names = self.names.new_child({name: _constant(value) for name, value in values.items()})
        return replace(self, names=names, suffix=f"{self.suffix}.{index}")


def _constant(value: Any) -> Callable[[], Any]:
    return lambda: value


@dataclass(frozen=True)
class Progress:
    """How far a construct has come."""

    ends: tuple[str, ...] = ()  # the steps that whatever follows waits for
    value: Callable[[], Any] | None = None  # set once it has ended
    work: Work | None = None
    is_cut: bool = False  # more remains than `work`, so nothing after it can go on this canvas


CUT = Progress(is_cut=True)


@dataclass
class Planner:
    flow: Flow
    state: RunState
    wake_times: list[float] = field(default_factory=list)

    def walk(self, node: Node, place: Place) -> Progress:
        if node.when is not None and not place.is_ready:
            return CUT
        if node.when is not None and not evaluate(node.when, place.names):
            progress = Progress(place.needs, _constant(None))
        else:
            progress = self._construct(node, place)
        if node.id and progress.value:
            place.names[node.id] = progress.value
        return progress

    def _construct(self, node: Node, place: Place) -> Progress:
        match node:
            case Step():
                return self.step(node, place)
            case Sequence():
                return self.in_row(node.steps, place)
            case Parallel():
                return side_by_side([self.walk(branch, place) for branch in node.parallel], place)
            case Map():
                return self._map(node, place) if place.is_ready else CUT

    def in_row(self, nodes: Iterable[Node], place: Place) -> Progress:
        work: list[Work | None] = []
        for node in nodes:
            progress = self.walk(node, place)
            work.append(progress.work)
            if progress.is_cut:
                break
            place = replace(place, needs=progress.ends, is_ready=progress.value is not None)
        return replace(progress, work=combine(InRow, work))

    def _map(self, node: Map, place: Place) -> Progress:
        items = evaluate(node.map, place.names) or []
        if not isinstance(items, list):
            raise PermanentError(f"`{node.map}` is no list, so the flow cannot map over it.")
        if len(items) > node.max_items:
            raise PermanentError(
                f"`{node.map}` has {len(items)} items. Raise `max_items` ({node.max_items})."
            )
        places = (place.inside(index, **{node.item: item}) for index, item in enumerate(items))
        return side_by_side([self.walk(node.do, inner) for inner in places], place)

    def step(self, node: Step, place: Place) -> Progress:
        key = node.id + place.suffix
        stored = self.state.steps.get(key) if place.is_ready else None
        match stored and stored.state:
            case "failed" if stored and node.on_failure == "fail":
                raise PermanentError(stored.error)
            case "done" | "failed":
                return Progress((key,), lambda: self.state.output(key))
            case "running":
                self.wake_times.append(self.state.now + LOOK_AGAIN_SECONDS)
                return CUT
            case "waiting" if stored and stored.wake_at > self.state.now:
                self.wake_times.append(stored.wake_at)
                return CUT
        return Progress((key,), work=self._planned(node, key, place))

    def _planned(self, node: Step, key: str, place: Place) -> PlannedStep:
        limits = self.flow.roles[node.role] if node.role else node
        action = Action(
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


def side_by_side(branches: list[Progress], place: Place) -> Progress:
    values = [branch.value for branch in branches if branch.value]
    has_ended = place.is_ready and len(values) == len(branches)
    return Progress(
        ends=tuple(dict.fromkeys(key for branch in branches for key in branch.ends)) or place.needs,
        value=(lambda: [value() for value in values]) if has_ended else None,
        work=combine(SideBySide, (branch.work for branch in branches)),
        is_cut=any(branch.is_cut for branch in branches),
    )


@dataclass(frozen=True)
class Plan:
    work: Work | None  # what can be sent now
    wake_at: float | None  # when more can be, if that depends on time
    value: Callable[[], Any] | None  # of the last construct, once the flow has ended
    names: Names

    def output(self, flow: Flow) -> Any:
        return self.value() if flow.output is None and self.value else evaluate(flow.output, self.names)


def plan(flow: Flow, state: RunState) -> Plan:
    """Raises PermanentError when the run has failed."""
    planner = Planner(flow, state)
    names: Names = ChainMap({"input": _constant(state.run.input), "run": state.record})
    progress = planner.in_row(flow.steps, Place(names))
    return Plan(progress.work, min(planner.wake_times, default=None), progress.value, names)
