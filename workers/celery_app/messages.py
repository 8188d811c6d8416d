"""A step's message, in version 2 of Celery's protocol and in Kombu's envelope.

Celery's own way to it (routing, a producer, three encodings) costs more than the rest of a small step.
"""

import secrets
from typing import Any, NamedTuple

from pydantic_core import to_json

STEP_TASK = "repovet.step"


class StepMessage(NamedTuple):
    queue: str
    priority: int
    envelope: dict[str, Any]


def step_message(
    queue: str,
    priority: int,
    arguments: tuple[str, str, int],
    headers: dict[str, Any],
    canvas: dict[str, Any],
) -> StepMessage:
    """`headers` holds at least the task's id. `canvas` holds what follows the task: `chain` or `chord`."""
    envelope = {
        "properties": {
            "correlation_id": headers["id"],
            "delivery_tag": secrets.token_hex(8),
            "delivery_info": {"exchange": "", "routing_key": queue},
            "priority": priority,
        },
        "headers": {"task": STEP_TASK, "argsrepr": repr(arguments), "kwargsrepr": "{}", **headers},
        "content-type": "application/json",
        "content-encoding": "utf-8",
        "body": to_json([arguments, {}, canvas]).decode(),
    }
    return StepMessage(queue, priority, envelope)
