"""One model call: reused if the ledger has its reply, else reserved, sent and settled."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from orchestrator.engine.expressions import fingerprint
from orchestrator.ledger import Ledger
from orchestrator.ledger.calls import Call, Settlement
from schemas.chat import ChatRequest, Completion, LostCallError
from schemas.errors import BudgetError, QueueingError, RepovetError
from schemas.language import say
from schemas.role import Role
from schemas.shapes import explain
from schemas.step import Job
from workers.agent.costs import BYTES_PER_TOKEN, amount_of, cost_micros
from workers.providers.model import Model
from workers.steps.gate import Gate

Reply = TypeVar("Reply", bound=BaseModel)


class Answer(NamedTuple, Generic[Reply]):
    text: str
    reply: Reply | None
    problem: str | None  # why there is no reply


def _validated(completion: Completion, shape: type[Reply]) -> Answer[Reply]:
    if completion.problem:
        return Answer(completion.text, None, completion.problem)
    try:
        return Answer(completion.text, shape.model_validate_json(completion.text), None)
    except ValidationError as error:
        return Answer(completion.text, None, explain(error))


@dataclass
class Caller:
    job: Job
    role: Role
    model: Model
    ledger: Ledger
    gate: Gate
    is_held: Callable[[], bool]
    deadline: float

    def ask(self, request: ChatRequest, shape: type[Reply]) -> Answer[Reply]:
        output_tokens = request.max_output_tokens + self.model.thinking_tokens
        body = self.model.encode(request.model_copy(update={"max_output_tokens": output_tokens}))
        key = fingerprint([self.model.url, body, self.job.action.sample])
        if stored := self.ledger.calls.reuse(self.job, self.model.name, key, body):
            return _validated(self.model.decode(stored.reply), shape)

        size = len(to_json(body))
        most = amount_of(self.model.price, min(size, self.model.context_tokens or size), output_tokens)
        call = Call(
            self.job, self.model.name, key, body, most, self.model.price is not None, self.role.reserve
        )
        self._keep_to_step_budget(call)
        if self.model.limit.requests_per_minute or self.model.limit.tokens_per_minute:
            self.ledger.calls.check_room(call)  # rather than wait for a turn only to be refused
        with self.gate(self.model.service, self.model.limit, size // BYTES_PER_TOKEN + output_tokens):
            exchange_id = self.ledger.calls.reserve(call)
            if not self.is_held():  # after a freeze, another worker may have made this call meanwhile
                self.ledger.calls.settle(call, exchange_id, Settlement("unsent"), 0)
                raise QueueingError("the step's lease is in doubt", 1)
            started = time.monotonic()
            try:
                raw = self.model.send(body, self.deadline)
            except RepovetError as error:
                lost = Settlement("lost", most.tokens, 0, most.micros, error=str(error))
                failed = lost if isinstance(error, LostCallError) else Settlement("failed", error=str(error))
                self.ledger.calls.settle(call, exchange_id, failed, time.monotonic() - started)
                raise
            completion = self.model.decode(raw)
            answer = _validated(completion, shape)
            # What the server does not count is charged at its most.
            used_output = output_tokens if completion.output_tokens is None else completion.output_tokens
            used_input = completion.input_tokens or most.tokens - output_tokens
            cost = cost_micros(self.model.price, used_input, used_output, completion.cached_tokens)
            state = "invalid" if answer.problem else "valid"
            settlement = Settlement(state, used_input, used_output, cost, raw, answer.problem)
            self.ledger.calls.settle(call, exchange_id, settlement, time.monotonic() - started)
        return answer

    def _keep_to_step_budget(self, call: Call) -> None:
        if self.role.budget_usd or self.role.budget_tokens:
            after = self.ledger.calls.spent_by_step(self.job).plus(call.most)
            if after.micros / 1e6 > (self.role.budget_usd or float("inf")) or (
                after.tokens > (self.role.budget_tokens or float("inf"))
            ):
                raise BudgetError(say("this step's budget has no room for the call"))
