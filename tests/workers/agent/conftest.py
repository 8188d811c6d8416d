import pytest

from tests.support.flows import PLUGIN, Driver, write_flow
from tests.support.model_server import ModelServer


@pytest.fixture
def model(monkeypatch):
    with ModelServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def driver(model, monkeypatch):
    monkeypatch.syspath_prepend(PLUGIN)
    monkeypatch.setenv("PYTHONPATH", str(PLUGIN))
    with Driver() as driver:
        yield driver


@pytest.fixture
def one_role(tmp_path):
    """A flow of one step, whose role has these further lines."""

    def write(*lines):
        role = ["goal: Help.", "input: {text: str, file: str?}", "output: {said: str}", *lines]
        step = "{id: help, role: helper, with: {text: input.text, file: input.file}}"
        flow = f"input: {{text: str, file: str?}}\nsteps: [{step}]"
        return write_flow(tmp_path / "flow", flow, helper="\n".join(role))

    return write
