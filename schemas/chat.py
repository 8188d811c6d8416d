"""What the agent loop asks of a model and gets back, whatever the wire protocol."""

from typing import Any, Literal

from schemas.base import Contract


class Message(Contract):
    role: Literal["user", "assistant"]
    content: str


class ChatRequest(Contract):
    system: str
    messages: list[Message]
    schema_name: str
    reply_schema: dict[str, Any]  # as Pydantic writes it; each provider adapts it to its own limits
    temperature: float
    max_output_tokens: int


class Completion(Contract):
    text: str
    problem: str | None = None  # why the text is unusable: cut off, refused, filtered or empty
    input_tokens: int | None  # cached ones included; None when the server did not count
    cached_tokens: int = 0
    output_tokens: int | None


class Price(Contract):
    """Dollars for a million tokens."""

    input: float
    output: float
    cached_input: float | None = None


class ServiceLimit(Contract):
    """What the whole fleet may ask of one service. None means no limit."""

    requests_per_minute: float | None = None
    tokens_per_minute: float | None = None
    concurrency: int | None = None
