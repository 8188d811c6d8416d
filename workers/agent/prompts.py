"""What a model is told. The system prompt is the same for every call of a role, so providers can cache it."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from orchestrator.engine.expressions import render
from schemas.chat import ChatMessage, ChatRequest
from schemas.language import LANGUAGE_NAMES, current_language
from schemas.role import Role
from schemas.step import without_notes

_QUOTED_REPLY_CHARACTERS = 6000


def _without_titles(schema: Any) -> Any:
    """Pydantic's titles repeat the field names, and would be paid for on every call."""
    if isinstance(schema, dict):
        return {k: _without_titles(v) for k, v in schema.items() if not (k == "title" and isinstance(v, str))}
    return [_without_titles(item) for item in schema] if isinstance(schema, list) else schema


@lru_cache(maxsize=256)
def _schema_of(reply: type[BaseModel]) -> tuple[dict[str, Any], str]:
    schema = {"title": reply.__name__} | _without_titles(reply.model_json_schema())
    return schema, to_json(schema).decode()


def first_request(
    name: str, role: Role, given: BaseModel, reply: type[BaseModel], notes: Iterable[str] = ()
) -> ChatRequest:
    """`notes` join the system prompt."""
    schema, schema_text = _schema_of(reply)
    language = current_language()
    parts = [
        role.goal.strip(),
        role.instructions.strip(),
        "\n".join(["You must not:", *(f"- {rule}" for rule in role.must_not)]) if role.must_not else "",
        *notes,
        f"Write prose in {LANGUAGE_NAMES[language]}. Keep quotations as they are."
        if language != "en"
        else "",
        f"Answer with one json object and nothing else. Its JSON Schema:\n{schema_text}",
    ]
    return ChatRequest(
        system="\n\n".join(part for part in parts if part),
        messages=[ChatMessage(role="user", content=_prompt(role, given.model_dump(mode="json")))],
        schema_name=name,
        reply_schema=schema,
        temperature=role.temperature,
        max_output_tokens=role.max_output_tokens,
    )


def _prompt(role: Role, given: dict[str, Any]) -> str:
    return render(role.prompt, given) if role.prompt else to_json(given).decode()


def example(role: Role, given: dict[str, Any], output: Any) -> str:
    shown = _prompt(role, given)[:_QUOTED_REPLY_CHARACTERS]
    return f"An example. Given this:\n{shown}\na person answered:\n{to_json(without_notes(output)).decode()}"


def expecting(request: ChatRequest, reply: type[BaseModel]) -> ChatRequest:
    return request.model_copy(update={"reply_schema": _schema_of(reply)[0]})


def continued(request: ChatRequest, reply: str, answer: str) -> ChatRequest:
    turns = [
        ChatMessage(role="assistant", content=reply[:_QUOTED_REPLY_CHARACTERS] or "(empty)"),
        ChatMessage(role="user", content=answer),
    ]
    return request.model_copy(update={"messages": [*request.messages, *turns]})


def correction(problems: list[str]) -> str:
    listed = "\n".join(f"- {problem}" for problem in problems)
    return f"That answer cannot be used:\n{listed}\nSend the whole json object again, corrected."
