"""DeepSeek speaks OpenAI's protocol, but takes no schema and thinks unless told not to."""

from schemas.chat import ChatRequest, Price
from workers.providers import openai
from workers.providers.provider import Json, Provider, Served, system_and_turns

CONTEXT_TOKENS = 1_000_000
# Off-peak hours cost half. A cap must hold at any hour, so spend is counted at these.
_FLASH = Price(input=0.30, cached_input=0.006, output=1.20)
PEAK_PRICES = {
    "deepseek-flash": _FLASH,
    "deepseek-v4-flash": _FLASH,
    "deepseek-v4-pro": Price(input=1.32, cached_input=0.044, output=3.96),
}


def _encode(model: Served, request: ChatRequest) -> Json:
    return {
        "model": model.name,
        "messages": system_and_turns(request),
        "response_format": {"type": "json_object"},
        "thinking": {"type": "disabled"},
        "temperature": request.temperature,
        "max_tokens": request.max_output_tokens,
    }


PROVIDER = Provider(
    name="deepseek",
    fast="deepseek-flash",
    strong="deepseek-v4-pro",
    official_url="https://api.deepseek.com",
    path="/chat/completions",
    url_variable="DEEPSEEK_BASE_URL",
    address=lambda settings: settings.deepseek_base_url,
    key=lambda settings: settings.deepseek_api_key,
    encode=_encode,
    decode=openai.decode,
    concurrency=lambda name: 2500 if name.endswith("-flash") else 500,
)
