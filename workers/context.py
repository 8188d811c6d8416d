"""What a tool gets besides its input. A tool is `def name(given: SomeContract, context: ToolContext)`."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Protocol

from schemas.chat import ServiceLimit
from schemas.messages import Text
from schemas.settings import Settings

Gate = Callable[[str, ServiceLimit], AbstractContextManager[object]]


def _open_gate(service: str, limit: ServiceLimit) -> AbstractContextManager[object]:
    return nullcontext()


class Cache(Protocol):
    """Outside services' answers, as JSON. Never put a failure in it."""

    def get(self, service: str, keys: Sequence[str]) -> dict[str, Any]:
        """Those that are there and have not expired, by key."""

    def put(self, service: str, bodies: Mapping[str, Any], seconds: float) -> None: ...


class NoCache:
    def get(self, service: str, keys: Sequence[str]) -> dict[str, Any]:
        return {}

    def put(self, service: str, bodies: Mapping[str, Any], seconds: float) -> None:
        pass


@dataclass(frozen=True)
class ToolContext:
    settings: Settings
    deadline: float  # on the `time.monotonic` clock
    # Wrap each call to an outside service in `with context.gate(name, limit):`. It applies the fleet's
    # limits and breaker, may raise WaitError, and learns from the errors that pass through it.
    # The name is shown to operators, so it holds no secret. Outside a step, the gate is always open.
    gate: Gate = _open_gate
    # A tool that returns despite a service's failure adds the cause, so that `resume --degraded` tries again.
    shortfalls: list[Text] = field(default_factory=list)
    cache: Cache = field(default_factory=NoCache)  # in a step, the ledger's, which the whole fleet shares
    is_last_attempt: bool = False  # a passing fault now fails the step
    # For a tool that builds on it: this step's output, as JSON, in the previous run about the same subject.
    # Another release may have made it, from another input, so the tool checks what still holds.
    earlier: Any = None

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()
