"""A step that the subject's previous run had with the same input is filled in, and pruning loses nothing."""

import os
import random
import shutil
import threading

import pytest
from sqlalchemy import func, select

from orchestrator.intake.submission import SubmitOptions
from orchestrator.ledger.retention import PruneRule, Retention
from orchestrator.reports.traces import trace_of
from schemas.tables import exchanges, payloads
from tests.support.flows import Driver, write_flow
from tests.support.model_server import Fault, ModelServer
from tests.support.product import new_database
from tests.support.repos import RepoBuilder

FLOW = """
input: {fixed: str, daily: str}
steps:
  - {id: steady, role: writer, on_failure: continue, with: {text: input.fixed}}
  - {id: changing, role: writer, with: {text: '(steady.said if steady else "") ~ input.daily'}}
output: changing.said
"""
WRITER = "goal: Write.\ninput: {text: str}\noutput: {said: str}\nretries: 0"
LONG = " ".join(map(str, range(300)))


@pytest.fixture(params=["sqlite", "postgres"])
def driver(request, monkeypatch, tmp_path):
    fleet = {}
    if request.param == "postgres":
        url = new_database(request.getfixturevalue("postgres"))
        fleet = {"database_url": url, "broker_url": "redis://127.0.0.1/unused"}
    with ModelServer(lambda call: {"said": call.messages[0]["content"][-900:]}) as model:
        for name, value in model.environment.items():
            monkeypatch.setenv(name, value)
        with Driver(**fleet) as driver:
            driver.model, driver.flow = model, write_flow(tmp_path / "flow", FLOW, writer=WRITER)
            yield driver


def night(driver, daily, fixed=LONG, **how):
    """Which run each step was reused from."""
    driver.start(driver.flow, {"fixed": fixed, "daily": daily}, **how)
    return {step.key: step.origin_run for step in driver.ledger.views.steps(driver.run_id)}


def prune(driver, *run_ids):
    retention = Retention(driver.ledger.database)
    for run_id in run_ids:
        assert retention.delete([run_id.rpartition("-")[0]], PruneRule(driver.ledger.now() + 1))
    retention.free_unneeded()


def count(driver, table):
    return driver.ledger.database.first(select(func.count()).select_from(table))[0]


def test_a_filled_step_gets_no_message_and_shows_its_input_output_and_calls(driver):
    assert night(driver, "one") == {"steady": None, "changing": None}
    first = driver.run_id
    assert night(driver, "two") == night(driver, "three") == {"steady": first, "changing": None}

    assert driver.delivered == ["steady", "changing", "changing", "changing"]
    then, now = (trace_of(driver.ledger, run_id)[0] for run_id in (first, driver.run_id))
    assert (now["input"], now["output"], now["cost_usd"]) == ({"text": LONG}, then["output"], 0)
    [paid], [reused] = then["exchanges"], now["exchanges"]
    assert (reused["state"], reused["request"], reused["reply"]) == ("reused", paid["request"], paid["reply"])
    assert (driver.run.usage.model_calls, driver.run.usage.cached_calls) == (1, 1)


def test_a_night_adds_little_more_than_what_changed(driver):
    def stored_bytes():
        return driver.ledger.database.first(select(func.sum(func.length(payloads.c.body))))[0]

    noise = random.Random(0).randbytes(5000).hex()
    night(driver, f"{noise} one")
    before = stored_bytes()
    night(driver, f"{noise} two")

    assert stored_bytes() - before < 500
    assert f"{noise} two" in str(driver.exchanges("model")[-1].request)


def test_whatever_shapes_a_step_has_it_done_again(driver, monkeypatch):
    def is_redone(**how):
        night(driver, "")
        assert night(driver, "")["steady"]
        return not night(driver, "", **how)["steady"]

    assert is_redone(fixed="other")
    assert is_redone(model="deepseek:deepseek-v4-pro")
    assert is_redone(language="zh")
    assert is_redone(subject="another")
    night(driver, "")
    write_flow(driver.flow, FLOW, writer=WRITER.replace("Write.", "Write well."))
    assert not night(driver, "")["steady"]
    monkeypatch.setattr("workers.steps.reuse.build", lambda: "a later release")
    assert not night(driver, "")["steady"]


def test_a_step_that_failed_is_done_again(driver):
    driver.model.script = [Fault.SERVER_ERROR]
    night(driver, "")
    assert night(driver, "") == {"steady": None, "changing": None}
    assert LONG[-50:] in driver.output


@pytest.mark.parametrize(("redo", "corrected"), [(["steady"], []), ([], ["steady"])])
def test_a_corrected_step_keeps_its_input_when_its_source_is_replayed(driver, redo, corrected):
    flow = FLOW.replace("""'(steady.said if steady else "") ~ input.daily'""", "steady.said")
    write_flow(driver.flow, flow)
    night(driver, "")
    given = trace_of(driver.ledger, driver.run_id)[1]["input"]
    new = driver.proposed(driver.flow, {"fixed": LONG, "daily": ""}, SubmitOptions(model="deepseek"))
    outputs = {key: {"said": "corrected"} for key in (*corrected, "changing")}

    driver.ledger.redo.fork("again", driver.run_id, new, redo, outputs, None)

    assert {step.key: step.input for step in driver.ledger.views.steps("again-1")}["changing"] == given


def test_a_branch_is_read_again_since_only_a_commit_stays_the_same(driver, tmp_path):
    repo = RepoBuilder(tmp_path / "project")
    flow = """
    input: {path: str}
    steps:
      - id: read
        tool: read_file
        with: {repository: '{"location": {"path": input.path}, "commit": "HEAD"}', path: '"a.txt"'}
    """
    for text in ("first", "second"):
        repo.commit({"a.txt": text})
        assert text in str(driver.start(write_flow(tmp_path / "read", flow), {"path": str(repo.path)}).output)


def test_a_step_that_went_on_after_its_git_was_killed_is_done_again(driver, tmp_path, monkeypatch):
    repo, dying = RepoBuilder(tmp_path / "project"), tmp_path / "bin" / "git"
    repo.commit({"app.py": "def run():\n    return 1\n"})
    given = {"path": str(repo.path), "commit": repo.git("rev-parse", "HEAD").strip()}
    flow = """
    input: {path: str, commit: str}
    steps:
      - id: reading
        tool: plan_reading
        with:
          repository: '{"location": {"path": input.path}, "commit": input.commit}'
          core_files: []
          depth: '"standard"'
    """
    dying.parent.mkdir()
    real = f'#!/bin/sh\nexec {shutil.which("git")} "$@"'
    dying.write_text(real.replace("exec", 'case "$*" in *--name-status*) kill -9 $$;; esac\nexec'))
    dying.chmod(0o755)
    monkeypatch.setenv("PATH", str(dying.parent), prepend=os.pathsep)
    for _ in range(3):
        driver.start(write_flow(tmp_path / "read", flow), given)
        assert driver.run.state == "done"
        dying.write_text(real)

    assert driver.delivered == ["reading", "reading"]


def test_a_prune_keeps_what_later_runs_refer_to_and_frees_the_rest(driver):
    run_ids = []
    for daily, subject in (("one", "a"), ("two", "a"), ("three", "a"), ("one", "b")):
        night(driver, daily, subject=subject)
        run_ids.append(driver.run_id)
    traces = {run_id: trace_of(driver.ledger, run_id) for run_id in run_ids}
    outputs = driver.ledger.views.outputs(run_ids)
    assert driver.model.stats.calls == 4  # the other subject's replies are the first run's

    while run_ids:
        before = count(driver, payloads)
        prune(driver, run_ids.pop(0))
        assert count(driver, payloads) < before
        for run_id in run_ids:
            assert trace_of(driver.ledger, run_id) == traces[run_id]
            assert driver.ledger.views.outputs([run_id]) == {run_id: outputs[run_id]}
    assert (count(driver, payloads), count(driver, exchanges)) == (0, 0)


@pytest.mark.parametrize("steps_before", [0, 1])
def test_a_run_in_progress_outlives_the_pruning_of_its_predecessor(driver, steps_before):
    night(driver, "one")
    first, expected = driver.run_id, trace_of(driver.ledger, driver.run_id)[0]["output"]
    driver.submit(driver.flow, {"fixed": f"more {LONG}", "daily": "one"}, SubmitOptions(model="deepseek"))
    driver.dispatcher.admit()
    for _ in range(steps_before):
        driver.runner.run(*driver.messages.pop(0))

    prune(driver, first)
    driver.go_on()
    prune(driver)

    steady, changing = trace_of(driver.ledger, driver.run_id)
    assert (steady["input"], steady["output"]) == ({"text": f"more {LONG}"}, expected)
    assert changing["output"]["said"] == driver.output
    assert changing["exchanges"][0]["request"]


AFTER_A_FLAW = """
input: {fixed: str, daily: str}
steps:
  - {id: flawed, role: writer, on_failure: continue, with: {text: input.daily}}
  - {id: steady, role: writer, stand_in: '"any"', on_failure: continue, with: {text: input.fixed}}
"""


def test_a_redo_that_is_given_up_loses_no_call_to_a_prune(driver):
    write_flow(driver.flow, AFTER_A_FLAW)
    night(driver, "one")
    first, driver.model.script = driver.run_id, [Fault.SERVER_ERROR]
    assert night(driver, "two") == {"flawed": None, "steady": first}
    before = trace_of(driver.ledger, driver.run_id)

    driver.ledger.redo.reopen_degraded(driver.run.batch_id)
    prune(driver, first)
    driver.ledger.batches.cancel(driver.run.batch_id)

    assert trace_of(driver.ledger, driver.run_id) == before


def test_a_filled_step_can_stand_in_once_its_origin_is_pruned(driver):
    write_flow(driver.flow, AFTER_A_FLAW)
    night(driver, "one")
    first, expected = driver.run_id, driver.output
    night(driver, "one")
    prune(driver, first)
    driver.model.script = [Fault.SERVER_ERROR]
    night(driver, "one", fixed="other")
    assert driver.output == expected


@pytest.mark.parametrize("is_pruned", [False, True])
def test_a_late_message_fills_in_no_step_of_a_cancelled_run(driver, is_pruned):
    write_flow(driver.flow, AFTER_A_FLAW)
    night(driver, "one")
    driver.submit(driver.flow, {"fixed": LONG, "daily": "two"}, SubmitOptions(model="deepseek"))
    driver.dispatcher.admit()
    driver.runner.run(*driver.messages.pop(0))
    batch_id = driver.run.batch_id
    driver.ledger.batches.cancel(batch_id)
    if is_pruned:
        rule = PruneRule(driver.ledger.now() + 1, takes_cancelled=True)
        assert Retention(driver.ledger.database).delete([batch_id], rule)

    assert driver.runner.run(*driver.messages.pop(0)).state == "stale"
    assert not any(step.origin_run for step in driver.ledger.views.steps(driver.run_id))


def test_runs_stay_whole_while_every_ended_batch_is_pruned_as_fast_as_can_be(driver):
    retention, stopping, doomed = Retention(driver.ledger.database), threading.Event(), []

    def keep_pruning():
        while not stopping.is_set():
            prune(driver, *([doomed.pop()] if doomed else []))
            stopping.wait(0.002)

    pruner = threading.Thread(target=keep_pruning)
    pruner.start()
    try:
        for number in range(12):
            threading.Timer(number * 0.004, doomed.extend, [[driver.run_id] if number else []]).start()
            night(driver, str(number // 2))
            retention.free_unneeded()
            steady, changing = trace_of(driver.ledger, driver.run_id)
            assert (steady["input"], changing["output"]["said"]) == ({"text": LONG}, driver.output)
            assert all(step["exchanges"][0]["request"] for step in (steady, changing))
        assert pruner.is_alive()
    finally:
        stopping.set()
        pruner.join()
