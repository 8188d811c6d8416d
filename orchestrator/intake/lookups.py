"""The slow part of intake: registries, forges and git, asked side by side and each question once."""

import time
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from orchestrator.intake.listed import RowError
from schemas.errors import RepovetError
from schemas.settings import Settings
from workers.collectors.retrying import PASSING_FAULTS, with_retries
from workers.context import Cache, ToolContext

THREADS = 32
# So many questions in a row that fail every attempt mean that the service is down. The rest then fail at
# once, or a lock file of thousands would take many minutes to say so.
OUTAGE_AFTER = THREADS

Question = TypeVar("Question", bound=Hashable)
Answer = TypeVar("Answer")


class FailedLookUpError(RowError):
    """The service gave no answer, though it may next time."""


def ask_all(
    questions: Iterable[Question],
    ask: Callable[[Question, ToolContext], Answer],
    settings: Settings,
    *,
    seconds_each: float,
    cache: Cache,
    service: Callable[[Question], str] = lambda question: "",
) -> dict[Question, Answer | RowError]:
    """Each distinct question's answer, or why it has none. Faults that may pass are retried."""
    faults: dict[str, list[RowError]] = {}

    def answer(question: Question) -> Answer | RowError:
        in_a_row = faults.setdefault(service(question), [])
        if latest := in_a_row[OUTAGE_AFTER - 1 :]:
            return latest[-1]
        try:
            found = with_retries(
                lambda: ask(question, ToolContext(settings, time.monotonic() + seconds_each, cache=cache)),
                settings.backoff_seconds,
            )
        except PASSING_FAULTS as error:
            in_a_row.append(fault := FailedLookUpError(str(error)))
            return fault
        except (RepovetError, RowError) as error:
            return RowError(str(error))
        in_a_row.clear()
        return found

    pool = ThreadPoolExecutor(THREADS)
    try:
        # Each thread needs its own copy of the context to speak the caller's language.
        pending = {one: pool.submit(copy_context().run, answer, one) for one in dict.fromkeys(questions)}
        return {question: future.result() for question, future in pending.items()}
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
