"""OpenAI's chat completions, as OpenAI and compatible servers speak them."""

import re

from schemas.chat import ChatRequest, Completion
from workers.providers.provider import REFUSED, Json, Provider, Served, stop_problem, system_and_turns
from workers.providers.strict import OPENAI, strict_schema


def _version(name: str) -> tuple[int, int]:
    match = re.match(r"gpt-(\d)(?:\.(\d+))?(?:-|$)", name)
    return (int(match[1]), int(match[2] or 0)) if match else (0, 0)


def _reasoning_effort(name: str) -> str | None:
    """The least effort that the model is known to accept. None for a model that takes none."""
    version = _version(name)
    if "-chat" in name or (version < (5, 0) and not re.match(r"o\d(?:-|$)", name)):
        return None
    if version == (5, 0):
        return "minimal"
    return "none" if version[0] == 5 else "low"


def _encode(model: Served, request: ChatRequest) -> Json:
    schema = strict_schema(request.reply_schema, OPENAI)
    effort = _reasoning_effort(model.name)
    is_recent = effort is not None or _version(model.name) >= (5, 0)
    body: Json = {
        "model": model.name,
        "messages": system_and_turns(request),
        "response_format": {
            "type": "json_schema",
            "json_schema": {
                "name": re.sub(r"[^A-Za-z0-9_-]", "_", request.schema_name)[:64],
                "schema": schema or request.reply_schema,
                "strict": schema is not None,
            },
        },
        # Reasoning models refuse the old name, and some compatible servers ignore the new one.
        "max_completion_tokens"
        if model.is_official or is_recent
        else "max_tokens": request.max_output_tokens,
    }
    if effort:
        body["reasoning_effort"] = effort
    if effort == "none" or not is_recent:
        body["temperature"] = request.temperature
    if model.is_official and _version(model.name) >= (5, 6):
        # These models otherwise charge a quarter more to cache each prompt, and ours are not asked twice.
        body["prompt_cache_options"] = {"mode": "explicit"}
    return body


def decode(reply: Json) -> Completion:
    choice, usage = reply["choices"][0], reply.get("usage") or {}
    message = choice["message"]
    problem = stop_problem(choice.get("finish_reason"), finished="stop", cut_off="length")
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
    return Completion(
        text=message.get("content") or "",
        problem=REFUSED if message.get("refusal") else problem,
        input_tokens=usage.get("prompt_tokens"),
        cached_tokens=cached or usage.get("prompt_cache_hit_tokens") or 0,
        output_tokens=usage.get("completion_tokens"),
    )


PROVIDER = Provider(
    name="openai",
    fast="gpt-5.6-luna",
    strong="gpt-5.6-terra",
    official_url="https://api.openai.com/v1",
    path="/chat/completions",
    url_variable="OPENAI_BASE_URL",
    address=lambda settings: settings.openai_base_url,
    key=lambda settings: settings.openai_api_key,
    encode=_encode,
    decode=decode,
    always_thinks=lambda name: _reasoning_effort(name) == "low",
)
