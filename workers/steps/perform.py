"""One attempt at a claimed step, on a worker's thread or in a child process."""

import logging
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError
from pydantic_core import from_json

from schemas.errors import (
    DiskFullError,
    LedgerUnavailableError,
    OperatorError,
    RepovetError,
    UsageError,
    WaitError,
)
from schemas.language import speaking
from schemas.messages import Text, joined, message, text_of
from schemas.settings import Settings
from schemas.shapes import explain
from schemas.step import Job, Outcome
from workers.collectors.cache.failures import failure_count
from workers.context import Cache, Gate, ToolContext
from workers.steps.disk import making_room
from workers.steps.people import Asking, approve
from workers.steps.retries import retrying
from workers.tools.registry import BUILT_IN_SUPPORT, find_support, find_tool

if TYPE_CHECKING:
    from orchestrator.ledger import Ledger

log = logging.getLogger("repovet.step")


def perform(
    job: Job,
    settings: Settings,
    ledger: Callable[[], "Ledger"],
    gate: Gate,
    cache: Cache,
    is_held: Callable[[], bool],
    isolate: Callable[[Job], Outcome] | None = None,
) -> Outcome:
    """Never raises. `ledger` is called only when needed, so most child processes never load SQLAlchemy.

    `isolate` performs a job in a child process. There is none when this is one already.
    """
    try:
        with speaking(job.options.language):
            if job.action.kind == "approval":
                return Outcome("done", job.history, approve(job, ledger().now()))
            failures = failure_count()
            if job.role is None:
                shortfalls: list[Text] = []
                deadline = time.monotonic() + job.action.time_limit_seconds
                is_last = job.history.failures.get(job.action.name, 0) >= job.action.retries
                earlier = from_json(job.earlier) if job.earlier else None
                context = ToolContext(settings, deadline, gate, shortfalls, cache, is_last, earlier)
                output = _use_tool(job, context, ledger, is_held)
                degraded = str(joined(message("; "), shortfalls)) or None
                return Outcome("done", job.history, output, degraded, is_reusable=failure_count() == failures)
            from workers.agent.loop import Agent
            from workers.steps.toolbox import RoleTools

            role = job.role
            support = find_support(role.support) if role.support else None
            if support and role.support not in BUILT_IN_SUPPORT:
                job = replace(job, input=deepcopy(job.input))  # the run's other steps share it
            call = isolate or partial(
                perform, settings=settings, ledger=ledger, gate=gate, cache=cache, is_held=is_held
            )
            toolbox = RoleTools(job, role, settings, ledger(), is_held, call) if role.tools else None
            output, degraded = Agent(job, role, support, settings, ledger(), is_held, toolbox).run()
            return Outcome("done", job.history, output, degraded, is_reusable=failure_count() == failures)
    except Asking as asking:
        question = asking.question
        wait_seconds = question.expires_at - ledger().now() if question.expires_at else 0
        return Outcome("asking", job.history, question.model_dump(mode="json"), wait_seconds=wait_seconds)
    except WaitError as error:
        return Outcome("waiting", job.history, error=str(error), wait_seconds=error.wait_seconds)
    except LedgerUnavailableError as error:
        return Outcome("waiting", job.history, error=str(error), wait_seconds=1)
    except (OperatorError, UsageError) as error:  # a key, or one of this worker's settings
        return Outcome("unable", job.history, error=str(error), needs_person=True)
    except DiskFullError as error:
        return Outcome("unable", job.history, error=str(error))
    except RepovetError as error:
        return _failed(job, text_of(error))
    except ValidationError as error:
        cause = message(
            "{step} got a wrong {shape}: {fault}", step=job.key, shape=error.title, fault=explain(error)
        )
        return _failed(job, cause)
    except Exception as error:
        log.exception("step.crashed", extra={"run": job.run_id, "step": job.key})
        return _failed(
            job, message("{step} hit a fault in repovet: {fault}", step=job.key, fault=repr(error))
        )


def _failed(job: Job, cause: Text) -> Outcome:
    """A failure reaches the report, so it is in the batch's language. Waits are told to operators alone."""
    with speaking(job.options.language):
        return Outcome("failed", job.history, error=str(cause))


def _use_tool(
    job: Job, context: ToolContext, ledger: Callable[[], "Ledger"], is_held: Callable[[], bool]
) -> Any:
    name, tool = job.action.name, find_tool(job.action.name, context.settings)
    if not tool.has_side_effects:
        with retrying(name, job.action.retries, job.history, context.settings):
            return making_room(lambda: tool.call(job.input, context), context)
    if job.action.kind == "call":  # its role has the approval
        return tool.call(job.input, context)
    from workers.steps.tool_calls import once_approved

    return once_approved(job, ledger(), name, job.input, lambda: tool.call(job.input, context), is_held)
