"""Kombu's transport for Redis, taking a group's messages in one call where Kombu needs one for each."""

from functools import cached_property
from typing import Any

from kombu.transport import redis
from pydantic_core import from_json

from workers.celery_app.messages import STEP_TASK

# Their steps wait for a model. Others may compute, so a worker must leave some of those to the other workers.
_MANY_AT_ONCE = ("recon", "review", "health", "risk", "agents")
_MOST_AT_ONCE = 24
# RPOP takes a count only from Redis 6.2 on.
_POP = """
local messages = redis.call('LRANGE', KEYS[1], -ARGV[1], -1)
redis.call('LTRIM', KEYS[1], 0, -ARGV[1] - 1)
return messages
"""


def list_of(queue: str, priority: int) -> str:
    """As Kombu names it. Each of our priorities is one of its steps."""
    return f"{queue}{redis.Channel.sep}{priority}" if priority else queue


class _Channel(redis.Channel):
    def take_more(self, queue: str, priority: int) -> list[Any]:
        """The oldest messages of this priority, as far as there are free slots for them."""
        if not (room := min(self.qos.can_consume_max_estimate() or 0, _MOST_AT_ONCE)):
            return []
        return [from_json(text) for text in reversed(self._pop(keys=[list_of(queue, priority)], args=[room]))]

    @cached_property
    def _pop(self) -> Any:
        return self._create_client().register_script(_POP)  # type: ignore[no-untyped-call]


class Transport(redis.Transport):
    Channel = _Channel

    def _deliver(self, message: dict[str, Any], queue: str) -> None:
        super()._deliver(message, queue)  # type: ignore[no-untyped-call]
        if queue not in _MANY_AT_ONCE or message.get("headers", {}).get("task") != STEP_TASK:
            return
        # Redis has just chosen this list, so no message of a higher priority is passed over.
        for channel in self.channels:
            if queue in channel.active_queues:
                for following in channel.take_more(queue, message["properties"].get("priority", 0)):
                    super()._deliver(following, queue)  # type: ignore[no-untyped-call]
