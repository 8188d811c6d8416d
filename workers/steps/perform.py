"""One attempt at a claimed step, on a worker's thread or in a child process."""

import logging
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from schemas.chat import ServiceLimit
from schemas.errors import OperatorError, RepovetError, WaitError
from schemas.language import speaking
from schemas.settings import Settings
from schemas.shapes import explain
from schemas.step import Job, Outcome
from workers.context import ToolContext
from workers.steps.retries import retrying
from workers.tools.registry import find_support, find_tool

if TYPE_CHECKING:
    from orchestrator.ledger import Ledger

log = logging.getLogger("repovet.step")


def perform(
    job: Job, settings: Settings, ledger: Callable[[], "Ledger"], is_held: Callable[[], bool]
) -> Outcome:
    """Never raises. `ledger` is called only when needed, so most child processes never load SQLAlchemy."""
    try:
        with speaking(job.options.language):
            if job.role is None:
                return Outcome("done", job.setbacks, _call_tool(job, settings, ledger))
            from workers.agent.loop import Agent

            support = find_support(job.role.support) if job.role.support else None
            output, degraded = Agent(job, job.role, support, settings, ledger(), is_held).run()
            return Outcome("done", job.setbacks, output, error=degraded)
    except WaitError as error:
        return Outcome("waiting", job.setbacks, error=str(error), wait_seconds=error.wait_seconds)
    except OperatorError as error:
        return Outcome("paused", job.setbacks, error=str(error))
    except RepovetError as error:
        return Outcome("failed", job.setbacks, error=str(error))
    except ValidationError as error:
        return Outcome("failed", job.setbacks, error=f"{job.key} got a wrong {error.title}: {explain(error)}")
    except Exception as error:
        log.exception("step.crashed", extra={"run": job.run_id, "step": job.key})
        return Outcome("failed", job.setbacks, error=f"{job.key} hit a fault in repovet: {error!r}")


def _call_tool(job: Job, settings: Settings, ledger: Callable[[], "Ledger"]) -> Any:
    def gate(service: str, limit: ServiceLimit) -> Any:
        from workers.steps.gate import Gate

        return Gate(ledger(), settings, job)(service, limit)

    context = ToolContext(settings, time.monotonic() + job.action.time_limit_seconds, gate)
    with retrying(job.action.name, job.action.retries, job.setbacks, settings):
        return find_tool(job.action.name).call(job.input, context)
