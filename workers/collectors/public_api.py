"""Calls to JSON services that need no key, with their statuses turned into our errors."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from schemas.errors import BreakerOpenError, PermanentError, RateLimitedError, TransientError
from schemas.messages import message, text_of
from workers.collectors.retrying import ATTEMPTS, with_retries
from workers.context import ToolContext

# For a caller that can do without the answer.
FAILURES = (PermanentError, TransientError, BreakerOpenError)
REGISTRY_FAULTS = (*FAILURES, RateLimitedError)  # and will not wait for it
_DEFAULT_WAIT_SECONDS = 30
_CALL_SECONDS = 30
_MAX_PAUSE_SECONDS = 0.1
_SHARE_OF_TIME = 0.7

Result = TypeVar("Result")


class RejectedError(PermanentError):
    """The service found the request itself invalid."""


def call_json(service: str, url: str, deadline: float, body: object = None) -> dict[str, Any] | None:
    """GET, or POST `body`. None means that the service has no such thing."""
    from workers import http  # slow to import, and an offline command never comes here

    reply = http.request("GET" if body is None else "POST", url, deadline=deadline, json=body)
    if reply.status == 404:
        return None
    if reply.status == 429 or (reply.status == 503 and "retry-after" in reply.headers):
        cause = message("{service} asked us to slow down", service=service)
        raise RateLimitedError(cause, reply.retry_after_seconds() or _DEFAULT_WAIT_SECONDS)
    if reply.status != 200:
        raise _error_class(reply.status)(
            message("{service} answered {status}", service=service, status=reply.status)
        )
    data = reply.json()
    if not isinstance(data, dict):
        raise TransientError(message("{service} answered with JSON that is not an object", service=service))
    return data


@dataclass(frozen=True)
class Patience:
    """How long a caller that can do without the answer tries for it."""

    deadline: float
    attempts: int = 1
    pause_seconds: float = 0
    can_park: bool = True  # else a rate limit is slept through, if it ends before the deadline

    @classmethod
    def within(cls, context: ToolContext, *, can_park: bool) -> Self:
        """Leaves the tool time to return what it has."""
        deadline = time.monotonic() + context.seconds_left * _SHARE_OF_TIME
        return cls(deadline, ATTEMPTS, min(context.settings.backoff_seconds, _MAX_PAUSE_SECONDS), can_park)

    def call(self, service: str, url: str, body: object = None) -> dict[str, Any] | None:
        """A rate limit is raised at once, for `wait_out`."""
        return with_retries(
            lambda: self._call_once(service, url, body),
            self.pause_seconds,
            attempts=self.attempts,
            faults=(TransientError,),
            deadline=self.deadline,
        )

    def _call_once(self, service: str, url: str, body: object) -> dict[str, Any] | None:
        return call_json(service, url, min(self.deadline, time.monotonic() + _CALL_SECONDS), body)

    def wait_out(self, work: Callable[[], Result]) -> Result:
        """A step parks through a rate limit. For other callers, one that lasts is a failure."""
        waited_seconds = 0.0
        while True:
            try:
                return work()
            except RateLimitedError as error:
                if self.can_park:
                    raise
                waited_seconds += error.wait_seconds
                if waited_seconds > _CALL_SECONDS or time.monotonic() + error.wait_seconds > self.deadline:
                    raise PermanentError(text_of(error)) from error
                time.sleep(error.wait_seconds)


def _error_class(status: int) -> type[Exception]:
    if status >= 500 or status == 408:
        return TransientError
    return RejectedError if status == 400 else PermanentError
