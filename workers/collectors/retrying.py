"""Retries within one call, for a caller that is no step or can do without the answer."""

import math
import time
from collections.abc import Callable
from typing import TypeVar

from schemas.errors import TransientError, WaitError

ATTEMPTS = 3
MAX_WAIT_SECONDS = 30
PASSING_FAULTS = (TransientError, WaitError)

Answer = TypeVar("Answer")


def with_retries(
    ask: Callable[[], Answer],
    backoff_seconds: float,
    *,
    attempts: int = ATTEMPTS,
    faults: tuple[type[Exception], ...] = PASSING_FAULTS,
    deadline: float = math.inf,
) -> Answer:
    """Raises one of `faults` once the attempts or the time are used up, or the wait would be too long."""
    for attempt in range(1, attempts):
        try:
            return ask()
        except faults as error:
            wait = error.wait_seconds if isinstance(error, WaitError) else backoff_seconds * attempt
            if wait > MAX_WAIT_SECONDS or time.monotonic() >= deadline:
                raise
            time.sleep(wait)
    return ask()
