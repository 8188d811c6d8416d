"""Every option takes effect or is refused."""

import json
import shlex

import pytest
from typer.testing import CliRunner

from orchestrator.cli.main import create_cli
from orchestrator.cli.session import session
from schemas.errors import UsageError
from tests.support.past_work import add_batch
from tests.support.projects import build_project


@pytest.fixture
def command(embedded, monkeypatch):
    """Runs a command in this process."""
    for name in ("settings", "ledger"):
        monkeypatch.setitem(vars(session), name, getattr(embedded, name))
    monkeypatch.setitem(vars(session), "base_dir", embedded.folder)
    cli = create_cli()
    return lambda line: CliRunner().invoke(cli, shlex.split(line), catch_exceptions=False)


@pytest.mark.parametrize(
    "line",
    [
        "report a/b --summary md",
        "report a/b --exceptions none.yaml",
        "report night --summary md",
        "replay a/b --budget 0",
        "replay a/b --from recon --format json",
        "submit a/b --summary md",
        "assess a/b --offline --dry-run --column url",
        "doctor --worker --model ollama",
        "flow run triage --as-of 2026-01-01",
        "flow run triage --dry-run --offline",
        "flow approve --out here",
        "flow approve a/b --show --comment why",
    ],
)
def test_an_option_without_effect_is_refused(embedded, command, monkeypatch, line):
    monkeypatch.setattr(session, "warm_up", lambda *_: None)
    (embedded.folder / "none.yaml").write_text("[]")
    add_batch(embedded.ledger, "a/b")
    option = [word for word in line.split() if word.startswith("--")][-1]
    with pytest.raises(UsageError, match=f"{option} has no effect"):
        command(line)


def test_a_flow_without_verdicts_refuses_gates_and_summaries(embedded, command):
    flow = embedded.folder / "echo"
    flow.mkdir()
    (flow / "flow.yaml").write_text("name: echo\ninput: {text: str}\nsteps:\n  - value: 1\n")
    embedded.run("flow", "run", flow, "hello", "--name", "echoes")
    for line in (
        "report echoes --fail-on caution",
        "report hello --fail-on caution",
        "resume echoes --summary md",
        "resume --out here",
    ):
        with pytest.raises(UsageError, match="has no effect"):
            command(line)
    for format in ("xlsx", "md"):
        with pytest.raises(UsageError, match=f"no format '{format}'"):
            command(f"report echoes --format {format}")
    assert json.loads(command("report echoes --format json").stdout) == 1


def test_the_gate_judges_one_run_by_its_name(embedded, command):
    for name in ("one", "two"):
        build_project(embedded.folder / name, salt=name)
    embedded.run("assess", "./one", "./two", "--offline")
    batch = embedded.ledger.views.batches()[0].id
    run = embedded.ledger.views.runs(batch)[0]
    gate = f"--fail-on {run.digest['verdict']}"
    assert command(f"report {run.label}").exit_code == 0
    assert command(f"report {run.label} {gate}").exit_code == 1
    exception = {"repository": run.label, "reason": "Leaving", "expires": "2999-01-01"}
    (embedded.folder / "ok.yaml").write_text(json.dumps([exception | {"rules": run.digest["rules"]}]))
    assert command(f"report {run.label} {gate} --exceptions ok.yaml").exit_code == 0
    assert command(f"report {batch} {gate} --exceptions ok.yaml").exit_code == 1
    assert command(f"report {run.id} --out here --format html").stdout.endswith(".html\n")
    with pytest.raises(UsageError, match="no format 'xlsx'"):
        command(f"report {run.id} --out here --format xlsx")


@pytest.mark.parametrize("line", ["submit a/b", "flow run due-diligence a/b --no-wait"])
def test_a_dry_run_needs_no_fleet(embedded, command, line):
    assert command(f"{line} --offline --dry-run").stdout.startswith("Runs: 1\n")
    assert not embedded.ledger.views.batches()
    with pytest.raises(UsageError, match="needs a fleet"):
        command(f"{line} --offline")
