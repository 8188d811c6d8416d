"""The tools that a role may call. They run as tool steps do: behind the gates, and in a child process."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from orchestrator.ledger import Ledger
from schemas.errors import DiskFullError, OperatorError, PermanentError, QueueingError, TransientError
from schemas.role import Role
from schemas.settings import Settings
from schemas.shapes import model_of
from schemas.step import Job, Outcome, StepAction
from workers.agent.turns import Offer
from workers.collectors.cache.failures import do_not_keep
from workers.context import ToolContext
from workers.steps.tool_calls import once_approved, remembered
from workers.tools.registry import BUILT_IN, find_tool


@dataclass
class RoleTools:
    job: Job
    role: Role
    settings: Settings
    ledger: Ledger
    is_held: Callable[[], bool]
    perform: Callable[[Job], Outcome]

    def __post_init__(self) -> None:
        shape = model_of(self.role.input, f"input of {self.job.action.name}")
        self._given = shape.model_validate(self.job.input).model_dump(mode="json")
        self._tools = {name: find_tool(name, self.settings) for name in self.role.tools}
        self._supplied: dict[str, set[str]] = {}  # the parameters that the flow fills in

    def offers(self, deadline: float) -> list[Offer]:
        offers = []
        for name, tool in self._tools.items():
            description, schema = tool.describe(ToolContext(self.settings, deadline))
            parameters = schema.get("properties", {})
            supplied = self._supplied[name] = (parameters.keys() & set(self.role.fixed)) | set(tool.fixed)
            left = {
                "properties": {field: kind for field, kind in parameters.items() if field not in supplied},
                "required": [field for field in schema.get("required", ()) if field not in supplied],
            }
            offers.append(Offer(name, description, schema | left))
        return offers

    def call(self, name: str, arguments: dict[str, Any], number: int, deadline: float) -> Any:
        chosen = {field: value for field, value in arguments.items() if field not in self._supplied[name]}
        given = chosen | {field: self._given.get(field) for field in sorted(self._supplied[name])}
        run = partial(self._run, name, given, deadline)
        if self._tools[name].has_side_effects:
            return once_approved(self.job, self.ledger, name, given, run, self.is_held)
        return remembered(self.job, self.ledger, name, given, number, run)

    def call_for_code(self, name: str, arguments: dict[str, Any], deadline: float) -> Any:
        given = arguments | {field: self._given.get(field) for field in BUILT_IN[name].fixed}
        return remembered(self.job, self.ledger, name, given, 0, partial(self._run, name, given, deadline))

    def _run(self, name: str, given: dict[str, Any], deadline: float) -> Any:
        seconds_left = max(1, round(deadline - time.monotonic()))
        action = StepAction(
            kind="call", name=name, retries=self.role.retries, time_limit_seconds=seconds_left
        )
        try:
            outcome = self.perform(replace(self.job, action=action, role=None, input=given))
        except TransientError as death:  # no fault of the model's, so it must not use up its retries
            raise PermanentError(str(death)) from death
        # A child process has worked on a copy.
        for field, value in outcome.history:
            setattr(self.job.history, field, value)
        if not outcome.is_reusable:
            do_not_keep()
        match outcome.state:
            case "waiting":
                raise QueueingError(outcome.error or "", outcome.wait_seconds)
            case "unable":
                raise (OperatorError if outcome.needs_person else DiskFullError)(outcome.error)
            case "failed":
                raise PermanentError(outcome.error)
        return outcome.output
