"""One answer from one model: reused if the ledger has it, else asked for with the room that it needs."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace

from pydantic import BaseModel

from orchestrator.engine.expressions import fingerprint
from orchestrator.ledger import Ledger
from orchestrator.ledger.calls import ModelCall
from schemas.chat import ChatRequest, RequestRefusedError
from schemas.errors import BudgetError, PermanentError
from schemas.language import say
from schemas.role import Role
from schemas.step import Job
from workers.agent.exchange import ModelAnswer, ModelExchange, Reply, validated
from workers.agent.thinking import FIRST_ROOM_TOKENS, output_limits
from workers.providers.model import Model
from workers.providers.trial import trial_request
from workers.steps.gate import FleetGate
from workers.steps.retries import remember


class _AnyObject(BaseModel):
    pass


@dataclass
class Caller:
    job: Job
    role: Role
    model: Model
    ledger: Ledger
    gate: FleetGate
    is_held: Callable[[], bool]
    deadline: float

    def ask(self, request: ChatRequest, shape: type[Reply]) -> ModelAnswer[Reply]:
        body = self.model.encode(request)
        # Room that is given later is no part of the key, so learning of it makes no stored reply stale.
        key = fingerprint([self.model.url, body, self.job.action.sample])
        if (stored := self.ledger.calls.reuse(self.job, self.model.name, key)) is not None:
            return validated(self.model.decode(stored), shape)._replace(key=key)

        limits = self._output_limits(request)
        while True:
            exchange = ModelExchange(self.job, self.model, request, limits.pop(0), key, self.role.reserve)
            try:
                answer = self._through_gate(exchange, shape)
            except PermanentError:
                if not limits:
                    raise
                continue
            if answer:
                if self._cut_off_at:
                    self.ledger.services.learn_output_limit(self.model.service, exchange.room_tokens)
                return answer._replace(key=key)
            self._note_cut_off(exchange.output_limit)
            limits = self._output_limits(request)

    @property
    def _cut_off_at(self) -> int:
        return self.job.history.cut_off_at.get(self.model.name, 0)

    def _output_limits(self, request: ChatRequest) -> list[int]:
        learned = self.ledger.services.read(self.model.service).output_limit
        return output_limits(
            request.max_output_tokens + self.model.thinking_tokens, learned, self._cut_off_at
        )

    def _note_cut_off(self, limit: int) -> None:
        self.job.history.cut_off_at[self.model.name] = limit
        remember(self.job.history, self.model.name, f"thoughts used up its {limit:,} output tokens")
        # More than this is learned only from an answer, or one endless thought would make every call dear.
        self.ledger.services.learn_output_limit(self.model.service, FIRST_ROOM_TOKENS)

    def _through_gate(self, exchange: ModelExchange, shape: type[Reply]) -> ModelAnswer[Reply] | None:
        if exchange.output_limit <= self._cut_off_at:
            raise PermanentError(
                say("it spent all {count:,} output tokens on thinking", count=self._cut_off_at)
            )
        self._keep_to_step_budget(exchange.call)
        limit = self.model.limit
        if limit.requests_per_minute or limit.tokens_per_minute:
            self.ledger.calls.check_room(exchange.call)  # rather than wait for a turn only to be refused
        with self.gate(self.model.service, limit, exchange.likely_tokens):
            try:
                return self._make(exchange, shape)
            except RequestRefusedError:
                # In the same turn at the gate: a step that parked here would only be refused again.
                self._make(self._trial(exchange), _AnyObject)
            try:
                return self._make(exchange, shape)
            except RequestRefusedError as error:
                raise PermanentError(error.cause) from error

    def _trial(self, refused: ModelExchange) -> ModelExchange:
        """Servers word their refusals in any way. If this is refused too, the prompt was not the cause."""
        request = trial_request(refused.request.max_output_tokens, refused.request.temperature)
        room_tokens = request.max_output_tokens + self.model.thinking_tokens
        return replace(refused, request=request, room_tokens=room_tokens, key=secrets.token_hex(16))

    def _make(self, exchange: ModelExchange, shape: type[Reply]) -> ModelAnswer[Reply] | None:
        return exchange.make(shape, self.ledger, self.is_held, self.deadline)

    def _keep_to_step_budget(self, call: ModelCall) -> None:
        if self.role.budget_usd or self.role.budget_tokens:
            after = self.ledger.calls.spent_by_step(self.job).plus(call.most)
            if after.micros / 1e6 > (self.role.budget_usd or float("inf")) or (
                after.tokens > (self.role.budget_tokens or float("inf"))
            ):
                raise BudgetError(say("this step's budget has no room for the call"))
