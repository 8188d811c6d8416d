"""Replaying a run: its output again from the ledger alone, or part of it as a new run."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import RootModel, ValidationError

from orchestrator.engine.planner import plan
from orchestrator.engine.state import LoadedRun
from orchestrator.engine.values import RunValues
from orchestrator.ledger import Ledger
from orchestrator.ledger.records import StoredRun, StoredStep
from schemas.authorship import Authorship
from schemas.errors import UsageError
from schemas.flow import Flow
from schemas.language import speaking
from schemas.settings import Settings
from schemas.shapes import explain, model_of
from workers.context import ToolContext
from workers.tools.registry import BUILT_IN, find_tool


def rebuild(ledger: Ledger, run: StoredRun, settings: Settings) -> Any:
    """Compute the last step again from its stored input, if it is a pure tool, and then the run's output."""
    if run.state != "done":
        raise UsageError(f"Run {run.id} is {run.state}, so it has no output to rebuild. Pass --from STEP.")
    flow, options, _ = ledger.batches.terms(run.batch_id)
    loaded = ledger.runs.load(run.id)
    assert loaded is not None
    state = LoadedRun(*loaded, ledger.now(), RunValues(ledger, run.id))
    stored = ledger.views.steps(run.id)
    if not stored:  # it was finished when it was submitted
        return ledger.views.outputs([run.id])[run.id]
    needed = {key for step in stored for key in step.needs}
    for step in stored:
        tool = BUILT_IN.get(step.name) if step.action.kind == "tool" else None
        if tool and tool.is_pure and (step.attempts or step.origin_run) and step.key not in needed:
            with speaking(options.language):
                state.replace_output(step.key, tool.call(step.input, ToolContext(settings, deadline=0)))
    return plan(flow, state, bool(options.models)).output(flow)


def matching(name: str, steps: Sequence[StoredStep]) -> list[StoredStep]:
    """`file_review` names every file_review.N."""
    if found := [step for step in steps if name == step.key or step.key.startswith(f"{name}.")]:
        return found
    if not steps:
        raise UsageError(f"The run has no steps, so none is named {name!r}.")
    raise UsageError(f"The run has no step {name!r}. It has: {', '.join(step.key for step in steps)}.")


def checked_outputs(
    given: Mapping[str, bytes], steps: Sequence[StoredStep], flow: Flow, settings: Settings
) -> dict[str, Any]:
    """Each step's corrected output, which must have the shape that the step returns."""
    outputs = {}
    for key, content in given.items():
        step, *others = matching(key, steps)
        if others:
            raise UsageError(f"{key} names several steps. Pick one, such as {step.key}.")
        role = flow.roles[step.name] if step.action.kind == "role" else None
        tool = find_tool(step.name, settings) if step.action.kind == "tool" else None
        shape = model_of(role.output, step.name) if role else getattr(tool, "output", RootModel[Any])
        try:
            output = shape.model_validate_json(content.decode("utf-8-sig", "replace")).model_dump(mode="json")
        except ValidationError as error:
            raise UsageError(f"The file for {key} is not an output of that step: {explain(error)}") from error
        signature = {"written_by": Authorship(by="person").model_dump(mode="json")} if role else {}
        outputs[step.key] = output | signature if signature else output
    return outputs
