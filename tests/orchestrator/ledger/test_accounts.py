import contextlib
import random
import time

import pytest
from sqlalchemy import select

from orchestrator.ledger.calls import ModelCall, Settlement
from orchestrator.ledger.payloads import pack
from schemas.batch import Amount, BatchOptions
from schemas.errors import BudgetError, QueueingError, TransientError
from schemas.step import AttemptHistory, Job, Outcome, PlannedStep, StepAction
from schemas.tables import runs
from tests.faults.probes import fan_out_flow, submit, texts
from workers.steps.leases import Leases

ACTION = StepAction(kind="role", name="echo")


def planned_run(product, keys, **requested):
    ledger = product.ledger
    batch_id = submit(product, fan_out_flow(), texts(1, 1), **requested)
    [(run_id, _)] = ledger.runs.admit(1, None, 60)
    run, _ = ledger.runs.load(run_id)
    assert ledger.runs.begin_generation(run, [PlannedStep(key, "agents", ACTION, (), {}) for key in keys])
    assert not ledger.runs.begin_generation(run, [PlannedStep("late", "agents", ACTION, (), {})])
    return batch_id, run_id


def claim(ledger, run_id, key, owner, lease_seconds, generation=1):
    run = ledger.runs.load(run_id)[0]._replace(generation=generation)
    return ledger.steps.claim(run, key, owner, lease_seconds)


def job(batch_id, run_id, key, owner):
    return Job(batch_id, run_id, key, owner, ACTION, None, BatchOptions(), {}, AttemptHistory(), 1, 1)


def test_a_step_has_one_owner_and_only_that_owner_ends_it(either_mode):
    ledger, steps = either_mode.ledger, either_mode.ledger.steps
    batch_id, run_id = planned_run(either_mode, ["a"])
    assert not claim(ledger, run_id, "a", "stale", 60, generation=0)
    assert claim(ledger, run_id, "a", "frozen", -1)
    assert not claim(ledger, run_id, "a", "double", 60)

    assert steps.release_expired() == {run_id}
    assert claim(ledger, run_id, "a", "heir", 60).deaths == 1
    assert steps.renew(["frozen", "heir"], 60) == {"heir"}
    done = Outcome("done", AttemptHistory(), error="c\0")
    assert not steps.end(job(batch_id, run_id, "a", "frozen"), done, pack("old"), ledger.now())
    assert steps.end(job(batch_id, run_id, "a", "heir"), done, pack("a\0b"), ledger.now())
    assert either_mode.ledger.views.steps(run_id)[0].output == "a\0b"


@pytest.mark.parametrize("seed", range(3))
def test_the_accounts_equal_the_exchanges_in_any_order_of_events(either_mode, seed):
    chance, ledger = random.Random(seed), either_mode.ledger
    batch_id, run_id = planned_run(either_mode, ["a"], budget_usd=0.002)
    in_flight, billed = [], 0
    for number in range(120):
        event = chance.choice(["reserve", "reserve", "settle", "settle twice", "write off"])
        if event == "reserve":
            call = ModelCall(
                job(batch_id, run_id, "a", "gone"), "model", str(number), {}, Amount(100, 10), True, False
            )
            with contextlib.suppress(BudgetError, QueueingError):
                in_flight.append((call, ledger.calls.reserve(call)))
        elif event == "write off":
            ledger.calls.write_off_lost()
        elif in_flight:
            call, exchange_id = in_flight.pop(chance.randrange(len(in_flight)))
            billed += (cost := chance.randint(0, 100))
            for _ in range(2 if event == "settle twice" else 1):
                ledger.calls.settle(call, exchange_id, Settlement("valid", 1, 1, cost, "{}"), 1)

        batch, exchanges = ledger.views.batch(batch_id), ledger.views.exchanges(run_id)
        assert batch.used_micros == billed + 100 * len(in_flight) <= 2000
        [of_run] = ledger.database.scalars(select(runs.c.used_micros).where(runs.c.id == run_id))
        assert batch.used_micros == sum(one.cost_micros for one in exchanges) == of_run
        assert batch.reserved_micros == 100 * sum(one.state == "sent" for one in exchanges)


def test_the_window_admits_by_priority_and_urgent_runs_have_their_own(either_mode):
    def admitted():
        return sorted(run_id.split("-")[0] for run_id, _ in either_mode.ledger.runs.admit(3, None, 60))

    def batch(size, **requested):
        return submit(either_mode, fan_out_flow(), texts(size, 1), **requested)

    ordinary, high = batch(5), batch(2, priority="high")
    batch(1, priority="high", start_at=either_mode.ledger.now() + 3600)
    assert admitted() == sorted([high, high, ordinary])
    assert admitted() == []
    urgent = batch(1, priority="urgent")
    assert admitted() == [urgent]


def test_no_lease_is_taken_away_just_after_the_database_was_away(embedded):
    ledger = embedded.ledger
    _, run_id = planned_run(embedded, ["a"])
    claim(ledger, run_id, "a", "healthy", -1)
    ledger.database.last_away_at = time.monotonic()

    assert ledger.steps.release_expired(grace_seconds=60) == set()
    assert ledger.steps.release_expired(grace_seconds=0) == {run_id}


def test_a_thread_past_its_time_limit_loses_its_lease(embedded):
    ledger, leases = embedded.ledger, Leases("worker", 60)
    _, run_id = planned_run(embedded, ["stuck", "busy"])
    for key in ("stuck", "busy"):
        claim(ledger, run_id, key, key, -1)
    with (
        leases.holding("stuck"),
        leases.at_most("stuck", -1),
        leases.holding("busy"),
        leases.at_most("busy", 60),
    ):
        leases.renew(ledger)
    ledger.steps.release_expired()

    assert {step.key: step.state for step in ledger.views.steps(run_id)} == {
        "stuck": "pending",
        "busy": "running",
    }


def test_five_failures_in_a_row_pause_a_service_until_an_answer_or_a_new_batch(either_mode):
    services = either_mode.ledger.services
    services.read("model")

    def fail(times):
        return [services.record_failure("model", TransientError("down"), 60, "batch") for _ in range(times)]

    assert not any(fail(4))
    services.record_answer("model")
    assert fail(6) == [False, False, False, False, True, False]
    assert [service.name for service in services.troubled()] == ["model"]
    assert not services.take_probe("model", 60)
    submit(either_mode, fan_out_flow(), texts(1, 1))
    assert not services.troubled()


def test_a_thread_that_the_database_held_up_keeps_its_lease(embedded):
    ledger, leases = embedded.ledger, Leases("worker", 60)
    _, run_id = planned_run(embedded, ["late"])
    claim(ledger, run_id, "late", "late", -1)
    ledger.database.last_stall_at = time.monotonic()
    with leases.holding("late"), leases.at_most("late", -1):
        leases.renew(ledger)
    assert ledger.steps.release_expired() == set()
