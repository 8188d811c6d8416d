"""Kombu's in-memory transport, woken by each message. Polling it fast enough costs a twentieth of a core."""

import threading
from typing import Any

from kombu.transport import memory

_arrived = threading.Event()


class _Channel(memory.Channel):  # type: ignore[misc]
    def _put(self, queue: str, message: Any, **options: Any) -> None:
        super()._put(queue, message, **options)
        _arrived.set()


class Transport(memory.Transport):  # type: ignore[misc]
    Channel = _Channel

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:
        _arrived.clear()
        try:
            super().drain_events(connection, timeout=0)
        except TimeoutError:
            _arrived.wait(timeout)
            raise
