"""The one agent loop: each model in turn with its retries, then the role's rules."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from pydantic import BaseModel

from orchestrator.ledger import Ledger
from schemas.authorship import Authorship
from schemas.errors import BreakerOpenError, PermanentError, QueueingError
from schemas.role import Role
from schemas.settings import Settings
from schemas.shapes import model_of
from schemas.step import Job
from workers.agent.caller import Caller
from workers.agent.conversation import Conversation, Written
from workers.agent.costs import model_names
from workers.providers.model import Model
from workers.steps.gate import Gate
from workers.steps.retries import remember, retrying


@dataclass
class Agent:
    job: Job
    role: Role
    support: ModuleType | None
    settings: Settings
    ledger: Ledger
    is_held: Callable[[], bool]

    def run(self) -> tuple[dict[str, Any], str | None]:
        """The step's output and, if the first choice of model did not write it, why not."""
        given = model_of(self.role.input, f"input of {self.job.action.name}").model_validate(self.job.input)
        wants_model = getattr(self.support, "needs_model", lambda _: True)(given)
        options, given_up = self.job.options, self.job.setbacks.given_up
        names = model_names(self.role, options.models, options.fallback_models) if wants_model else []
        untried = [name for name in names if name not in given_up]
        for name in untried:
            try:
                output, dropped_claims = self._ask(name, given)
                return self._signed(output, Authorship(by="model", model=name, dropped_claims=dropped_claims))
            except (BreakerOpenError, PermanentError) as error:
                is_last = name == untried[-1]
                if isinstance(error, BreakerOpenError) and is_last:
                    raise
                given_up[name] = str(error)
                remember(self.job.setbacks, name, "given up")
                if not is_last:
                    # As a new attempt, so that the next model has the whole time limit.
                    raise QueueingError(f"moving on from {name}", 0) from error
        if rules := getattr(self.support, "rules", None):
            return self._signed(rules(given), Authorship(by="rules"))
        raise PermanentError(
            self._fallback_reason() or f"{self.job.action.name} needs a model. Pass --model."
        )

    def _ask(self, name: str, given: BaseModel) -> Written:
        job = self.job
        deadline = time.monotonic() + self.role.time_limit_seconds
        gate = Gate(self.ledger, self.settings, job)
        caller = Caller(job, self.role, Model(name, self.settings), self.ledger, gate, self.is_held, deadline)
        with retrying(name, self.role.retries, job.setbacks, self.settings):
            return Conversation(caller, self.support).hold(given)

    def _fallback_reason(self) -> str | None:
        return "; ".join(f"{name}: {why}" for name, why in self.job.setbacks.given_up.items()) or None

    def _signed(self, output: BaseModel, authorship: Authorship) -> tuple[dict[str, Any], str | None]:
        authorship.fallback_reason = self._fallback_reason()
        signed = output.model_dump(mode="json") | {"written_by": authorship.model_dump(mode="json")}
        return signed, authorship.fallback_reason
