"""Celery's worker, on threads, with the one task that it runs."""

import logging
import socket
import threading
from collections.abc import Callable, Collection, Sequence
from typing import Any

from celery import Celery, Task, signals, signature
from celery.exceptions import Ignore

from workers.celery_app.messages import STEP_TASK
from workers.steps.runner import Result

# Celery explains a setting that we chose on purpose, and warns root of pickles, which we do not accept.
_NEEDLESS_WARNINGS = ("In Celery 5.1", "running the worker with superuser")

RunStep = Callable[[str, str, int], Result]


class Consumer:
    def __init__(self, app: Celery, queues: Sequence[str], slots: int, run_step: RunStep) -> None:
        self._app = app
        self._options = {
            "pool": "threads",
            "concurrency": slots,
            "queues": list(queues),
            "without_gossip": True,
            "without_mingle": True,
        }
        self._queues = list(queues)
        self._worker: Any = None
        _register_step_task(app, run_step)

    def serve(self, name: str, on_ready: Callable[[], None], on_signal: Callable[[], None]) -> bool:
        """Work until SIGTERM or Ctrl-C, then finish the tasks in hand. False if Celery broke down instead."""
        was_signalled = threading.Event()

        def shut_down(**_: object) -> None:
            was_signalled.set()
            on_signal()

        logging.getLogger("py.warnings").addFilter(_is_worth_telling)
        # With a receiver here, Celery leaves the logging as it is.
        signals.setup_logging.connect(lambda **_: None, weak=False)
        signals.worker_shutting_down.connect(shut_down, weak=False)
        signals.worker_ready.connect(lambda **_: on_ready(), weak=False)
        worker = self._app.Worker(hostname=f"{name}@{socket.gethostname()}", quiet=True, **self._options)
        self._worker = worker
        worker.start()
        return not worker.exitcode or was_signalled.is_set()

    def serve_in_background(self) -> None:
        controller = self._app.WorkController(hostname="embedded", without_heartbeat=True, **self._options)
        threading.Thread(target=controller.start, name="celery", daemon=True).start()

    def avoid(self, queues: Collection[str]) -> None:
        """Take no messages from these queues, and again from all others. Call it regularly."""
        consumer = self._worker and self._worker.consumer
        if not (consumer and consumer.task_consumer):  # it is not connected
            return
        for queue in self._queues:
            is_wanted = queue not in queues
            if consumer.task_consumer.consuming_from(queue) != is_wanted:
                change = consumer.add_task_queue if is_wanted else consumer.cancel_task_queue
                consumer.call_soon(change, queue)  # only Celery's event loop may touch the connection


def _is_worth_telling(record: logging.LogRecord) -> bool:
    return not any(warning in record.getMessage() for warning in _NEEDLESS_WARNINGS)


def _register_step_task(app: Celery, run_step: RunStep) -> None:
    def step(task: Task, run_id: str, key: str, generation: int) -> str:
        result = run_step(run_id, key, generation)
        if result.state == "stale":
            _tell_flower(task, "task-revoked", terminated=False, signum=None, expired=True)
            raise Ignore
        if result.state == "failed":
            # Raising the error would stop the chord. The ledger has it, and the flow decides what follows.
            _tell_flower(task, "task-failed", exception=result.error, traceback="")
            _go_on(task)
            raise Ignore
        return result.state

    app.task(name=STEP_TASK, bind=True, shared=False, lazy=False, typing=False, trail=False)(step)


def _tell_flower(task: Task, event: str, **fields: Any) -> None:
    if task.app.conf.worker_send_task_events:
        task.send_event(event, retry=False, **fields)


def _go_on(task: Task) -> None:
    """Do for an ignored task what Celery does after one that succeeds."""
    request = task.request
    if request.chain:
        following = signature(request.chain.pop(), app=task.app)
        following.apply_async(chain=request.chain, parent_id=request.id, root_id=request.root_id)
    task.backend.mark_as_done(request.id, None, request)
