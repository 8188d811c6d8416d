"""Claims and ends that threads ask for together become one statement, with the effect that each has alone."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event, select

from orchestrator.intake.submission import SubmitOptions
from orchestrator.ledger.payloads import pack
from schemas.step import AttemptHistory, Job, Outcome, StepAction
from schemas.tables import steps
from tests.support.flows import Driver, write_flow
from tests.support.product import new_database, wait_for

FLOW = """
input: {text: str}
steps:
  - {map: range(12), as: number, do: {id: part, tool: split_text, with: {text: input.text}}}
"""
KEYS = [f"part.{number}" for number in range(12)]


@pytest.fixture
def driver(postgres, tmp_path):
    with Driver(database_url=new_database(postgres), broker_url="redis://127.0.0.1/unused") as driver:
        driver.submit(write_flow(tmp_path / "flow", FLOW), {"text": "a"}, SubmitOptions())
        driver.dispatcher.admit()
        yield driver


def claim(driver, key, owner):
    run, _ = driver.ledger.runs.load(driver.run_id)
    return lambda: driver.ledger.steps.claim(run, key, owner, 60, pack({"data": owner, "references": []}))


def end(driver, key, owner, outcome):
    action = StepAction(kind="tool", name="split_text")
    job = Job("", driver.run_id, key, owner, action, None, None, {}, AttemptHistory(), 1, 1)
    return lambda: driver.ledger.steps.end(job, outcome, pack(outcome.output), 5.0)


def locking(driver, key):
    return select(steps.c.key).where(steps.c.run_id == driver.run_id, steps.c.key == key).with_for_update()


def together(driver, update, first, *others):
    """The first waits for a lock on step 0 until all the others have queued behind it."""
    with ThreadPoolExecutor(len(others) + 1) as threads, driver.ledger.database.transaction() as holder:
        holder.execute(locking(driver, KEYS[0]))
        answers = []
        for call in (first, *others):
            answers.append(threads.submit(call))
            wait_for(lambda: len(update._group._waiting) == len(answers), pause_seconds=0.001)
    return answers[1:]


def test_a_group_of_claims_takes_two_statements_and_a_step_goes_to_one_owner(driver):
    claims = [claim(driver, key, f"owner of {key}") for key in KEYS]
    rivals = [claim(driver, key, f"rival for {key}") for key in KEYS[1:3]]
    statements = []
    event.listen(driver.ledger.database.engine, "checkout", lambda *_: statements.append(1))

    answers = together(driver, driver.ledger.steps._claim, *claims, *rivals)

    assert [one.result().attempts for one in answers if one.result()] == [1] * (len(KEYS) - 1)
    assert len(statements) == 3 + len(rivals)  # the lock's, the first claim's, the group's, and each loser's
    owners = dict(driver.ledger.database.fetch(select(steps.c.key, steps.c.owner)))
    assert all(step.input == owners[step.key] for step in driver.ledger.views.steps(driver.run_id))


@pytest.mark.parametrize("seed", range(3))
def test_ends_in_a_group_store_each_its_own(driver, seed):
    chance = random.Random(seed)
    outcomes = {}
    for key in KEYS:
        claim(driver, key, key)()
        text = "".join(chance.choices("a\"\\'%é\n\U0001f600", k=8))
        state = chance.choice(["done", "failed"])
        outcomes[key] = Outcome(state, AttemptHistory(), {key: f"{text}\0"}, chance.choice([None, text]))
    lost = set(chance.sample(KEYS[1:], 3))
    ends = [end(driver, key, "another" if key in lost else key, outcomes[key]) for key in KEYS]

    answers = together(driver, driver.ledger.steps._end, *ends)

    assert [one.result() for one in answers] == [key not in lost for key in KEYS[1:]]
    stored = {one.key: (one.state, one.output, one.error) for one in driver.ledger.views.steps(driver.run_id)}
    for key, outcome in outcomes.items():
        wanted = ("running", None, None) if key in lost else (outcome.state, outcome.output, outcome.error)
        assert stored[key] == wanted


def test_a_locked_step_and_a_bad_value_hold_up_no_other(driver):
    for key in KEYS[:4]:
        claim(driver, key, key)()
    good, bad = (Outcome("failed", AttemptHistory(), error=text) for text in ("good", "\udc80"))
    first, second, third, fourth = (end(driver, key, key, good) for key in KEYS[:4])

    sound, spoiled = together(
        driver, driver.ledger.steps._end, first, second, end(driver, KEYS[2], KEYS[2], bad)
    )
    assert (sound.result(), spoiled.exception() is None) == (True, False)

    def has_ended(key):
        return driver.ledger.database.first(select(steps.c.state).where(steps.c.key == key))[0] == "failed"

    with ThreadPoolExecutor(1) as thread, driver.ledger.database.transaction() as holder:
        holder.execute(locking(driver, KEYS[2]))
        group = thread.submit(together, driver, driver.ledger.steps._end, first, third, fourth)
        wait_for(lambda: has_ended(KEYS[3]), seconds=5)
        assert not has_ended(KEYS[2])
    assert [one.result() for one in group.result()] == [True, True]
