import time

import pytest
from sqlalchemy import text

from orchestrator.ledger import Ledger
from orchestrator.ledger.clock import Clock
from schemas.step import PlannedStep, StepAction
from tests.support.past_work import add_batch


def running_step(ledger):
    add_batch(ledger, "a")
    [(run_id, _)] = ledger.runs.admit(1, None, 60)
    step = PlannedStep("a", "agents", StepAction(kind="role", name="echo"), (), {})
    ledger.runs.begin_generation(ledger.runs.load(run_id)[0], [step])
    assert ledger.steps.claim(ledger.runs.load(run_id)[0], "a", "healthy", 60)
    return run_id


@pytest.mark.parametrize("step_seconds", [3600, -3600])
def test_a_hosts_stepped_clock_changes_no_lease(fleet, monkeypatch, step_seconds):
    running_step(fleet.ledger)
    true_time = time.time
    monkeypatch.setattr(time, "time", lambda: true_time() + step_seconds)
    for ledger in (fleet.ledger, Ledger(fleet.settings)):
        assert ledger.now() == pytest.approx(true_time(), abs=5)
        assert ledger.steps.release_expired() == set()


def test_workers_follow_the_databases_stepped_clock_and_get_time_to_renew(fleet):
    database, name = fleet.ledger.database, fleet.ledger.database.engine.url.database
    database.change(text(f"ALTER DATABASE {name} SET search_path = public, pg_catalog"))
    ledger = Ledger(fleet.settings.model_copy(update={"lease_seconds": 1e-6}))
    run_id = running_step(ledger)
    later = "SELECT pg_catalog.clock_timestamp() + interval '1 hour'"
    database.change(
        text(f"CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql AS $${later}$$")
    )
    ledger.database.engine.dispose()
    ledger.fleet.living()

    assert ledger.now() == pytest.approx(time.time() + 3600, abs=5)
    assert ledger.steps.release_expired(grace_seconds=30) == set()
    assert ledger.steps.release_expired() == {run_id}


def test_an_embedded_worker_gets_time_to_renew_after_its_clock_was_stepped(embedded, monkeypatch):
    running_step(embedded.ledger)
    true_time = time.time
    monkeypatch.setattr(time, "time", lambda: true_time() + 3600)
    assert embedded.ledger.steps.release_expired(grace_seconds=30) == set()


def test_a_slow_answer_does_not_move_the_clock():
    def answer_slowly():
        there = time.time()
        time.sleep(0.2)
        return there

    clock = Clock(refresh_seconds=0)
    clock.refresh(answer_slowly)
    before, now, after = time.time(), clock.now(), time.time()
    assert before - 0.05 < now < after + 0.05
