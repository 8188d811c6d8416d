"""An embedded command's broker."""

import threading
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from typing import Any

from celery.worker import state as worker_state
from kombu.transport import memory

from schemas.settings import Settings
from workers.celery_app.broker import CeleryBroker
from workers.celery_app.messages import StepMessage

_queues: defaultdict[str, deque[dict[str, Any]]] = defaultdict(deque)
_arrived = threading.Event()


class MemoryBroker(CeleryBroker):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._returned: defaultdict[str, set[int]] = defaultdict(set)
        self._lock = threading.Lock()

    def send(self, messages: Sequence[StepMessage]) -> None:
        for message in messages:
            _queues[message.queue].append(message.envelope)
        _arrived.set()

    def completes(self, group_id: str, member: int, size: int) -> bool:
        with self._lock:
            self._returned[group_id].add(member)
            if len(self._returned[group_id]) < size:
                return False
            del self._returned[group_id]
        return True

    def waiting(self, queues: Collection[str]) -> set[str]:
        """An embedded worker takes every message at once, so most wait in its own backlog."""
        unread = {envelope["headers"]["id"] for one in _queues.copy().values() for envelope in one.copy()}
        return unread | set(worker_state.requests.copy())


class Transport(memory.Transport):
    """Woken by each message. Polling fast enough would cost a twentieth of a core."""

    def drain_events(self, connection: Any, timeout: float | None = None, **_: Any) -> None:
        _arrived.wait(timeout)
        _arrived.clear()
        for queue, deliver in list(self._callbacks.items()):
            while _queues[queue]:
                deliver(_queues[queue].popleft())
