import json
from types import SimpleNamespace

import pytest
import yaml

from orchestrator.engine.planner import plan
from orchestrator.engine.state import LoadedRun
from orchestrator.engine.values import seen_by_later_steps
from orchestrator.engine.work import steps_of
from schemas.flow import Flow


class Run:
    """A flow whose steps are functions of their input, driven by the planner alone."""

    def __init__(self, flow, given=None, **actions):
        content = yaml.safe_load(flow) if isinstance(flow, str) else flow
        self.flow = Flow.model_validate({"name": "test", "input": {}} | content)
        self.given, self.actions, self.now = given, actions, 0
        self.rows, self.done = {}, {}

    def plan(self):
        values = SimpleNamespace(input=self.given, output=lambda step, _: seen_by_later_steps(step.text))
        state = LoadedRun(SimpleNamespace(id="run"), list(self.rows.values()), self.now, values)
        return plan(self.flow, state, has_model=True)

    def ready(self):
        return [step for step in steps_of(self.plan().work) if step.input is not None]

    def store(self, key, state, output=None, **more):
        row = {"key": key, "state": state, "text": json.dumps(output).encode(), "error": f"{key} broke"}
        self.rows[key] = SimpleNamespace(**row, **more)

    def perform(self, step):
        assert step.key not in self.done
        assert set(step.needs) <= self.done.keys()
        self.done[step.key] = step
        output = self.actions.get(step.action.name, dict)(**step.input)
        self.store(step.key, "failed" if output is None else "done", output)

    def finish(self):
        while ready := self.ready():
            for step in ready:
                self.perform(step)
        return self.plan().output(self.flow)


@pytest.fixture(scope="session")
def run_of():
    return Run
