"""Canvases of any shape, taken through Celery's tracer in any order."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count
from random import Random

import pytest
from celery.app.trace import trace_task_ret
from kombu import Queue

from orchestrator.engine.work import InRow, SideBySide, combine, steps_of, with_joins
from schemas.settings import Settings
from schemas.step import PlannedStep, StepAction
from workers.celery_app.consumer import Consumer
from workers.celery_app.memory_broker import MemoryBroker
from workers.celery_app.messages import STEP_TASK, step_message
from workers.celery_app.redis_broker import RedisBroker
from workers.steps.runner import Result


def some_work(chance, numbers, depth):
    if not depth or chance.random() < 0.25:
        return PlannedStep(f"step.{next(numbers)}", "tools", StepAction(kind="tool", name="tool"), ())
    parts = [some_work(chance, numbers, depth - 1) for _ in range(chance.randint(2, 3))]
    return combine(chance.choice([InRow, SideBySide]), parts)


def pairs_in_order(work):
    if isinstance(work, PlannedStep):
        return
    for index, part in enumerate(work.parts):
        yield from pairs_in_order(part)
        if index and isinstance(work, InRow):
            earlier = steps_of(work.parts[index - 1])
            yield from ((before.key, after.key) for before in earlier for after in steps_of(part))


def redis_broker(redis):
    return RedisBroker(Settings(broker_url=redis.url(), database_url="postgresql:///unused", events=False))


@pytest.fixture(params=["memory", "redis"])
def broker(request):
    if request.param == "memory":
        return MemoryBroker(Settings())
    return redis_broker(request.getfixturevalue("redis"))


def test_every_step_runs_once_and_after_those_before_it(broker):
    chance, waiting, taken = Random(1), [], []
    broker.send = waiting.extend

    def run_step(run_id, key, generation):
        taken.append(key)
        return Result(chance.choice(["done", "failed", "skipped"]))

    Consumer(broker.app, [], 1, run_step)
    for number in range(25):
        work = with_joins(some_work(chance, count(), depth=4))
        taken.clear()
        broker.publish(work, f"run-{number}", 1, "label", 9)
        while waiting:
            envelope = waiting.pop(chance.randrange(len(waiting))).envelope
            headers, body = envelope["headers"], envelope["body"]
            trace_task_ret(
                STEP_TASK, headers["id"], headers, body, "application/json", "utf-8", app=broker.app
            )

        assert sorted(taken) == sorted(step.key for step in steps_of(work))
        assert all(taken.index(before) < taken.index(after) for before, after in pairs_in_order(work))


def test_a_member_that_returns_twice_counts_once(broker):
    completed = [broker.completes("group", member, 3) for member in (0, 0, 2, 2, 1, 1)]
    assert completed == [False, False, False, False, True, False]


@pytest.mark.parametrize(("queue", "at_once"), [("review", 4), ("collect", 1)])
def test_waiting_steps_are_taken_at_once_in_order_and_only_for_free_slots(redis, queue, at_once):
    broker, taken = redis_broker(redis), []
    broker.send(
        [
            step_message(queue, priority, ("run", key, 1), {"id": key}, {})
            for key, priority in zip("zabcdef", [9, *[6] * 6], strict=True)
        ]
    )
    with broker.app.connection_for_read() as connection:
        consumer = connection.Consumer([Queue(queue)], on_message=taken.append, prefetch_count=4)
        with consumer:
            connection.drain_events(timeout=30)

    assert [message.headers["id"] for message in taken] == list("abcd"[:at_once])
    assert broker.waiting([queue]) == set("abcdefz"[at_once:])


def test_each_chord_is_completed_once_by_members_that_return_together(broker):
    members = [(f"group-{group}", member, 10) for group in range(20) for member in range(10)]
    with ThreadPoolExecutor(50) as threads:
        completed = list(threads.map(lambda member: broker.completes(*member), members))
    assert [sum(completed[start : start + 10]) for start in range(0, 200, 10)] == [1] * 20
