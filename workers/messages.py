"""Which tasks wait in the broker. The window keeps them few enough to read."""

import re
from collections.abc import Collection

from celery import Celery
from celery.worker import state as worker_state
from kombu.transport import memory

_TASK_ID = re.compile(rb'"correlation_id": ?"([^"]+)"')


def waiting_in_redis(app: Celery, queues: Collection[str]) -> set[str]:
    from kombu.transport.redis import PRIORITY_STEPS, Channel

    with app.backend.client.pipeline() as pipeline:
        for queue in queues:
            for priority in PRIORITY_STEPS:
                pipeline.lrange(f"{queue}{Channel.sep}{priority}" if priority else queue, 0, -1)
        found = (_TASK_ID.search(message) for messages in pipeline.execute() for message in messages)
        return {match[1].decode() for match in found if match}


def waiting_in_memory(queues: Collection[str]) -> set[str]:
    """An embedded worker takes every message at once, so most wait in its own backlog."""
    unread = (message for queue in memory.Channel.queues.copy().values() for message in queue.queue.copy())
    return {message["properties"]["correlation_id"] for message in unread} | set(worker_state.requests.copy())
