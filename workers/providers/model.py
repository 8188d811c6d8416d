"""One model behind one interface, whatever its provider."""

import re
from functools import cached_property

import httpx
from pydantic_core import from_json

from schemas.chat import ChatRequest, Completion, LostCallError, Price, ServiceLimit
from schemas.errors import OperatorError, PermanentError, UsageError
from schemas.settings import Settings
from schemas.settings.models import ModelOptions
from workers import http
from workers.providers import anthropic, deepseek, ollama, openai
from workers.providers.prices import Listing, listing
from workers.providers.provider import Json, Provider, Served
from workers.providers.refusals import refusal

PROVIDERS = {each.PROVIDER.name: each.PROVIDER for each in (anthropic, deepseek, ollama, openai)}
_THINKING_TOKENS = 2000
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


def split_name(name: str) -> tuple[Provider, str]:
    """The provider of `PROVIDER[:NAME]`, and the name or an empty string."""
    provider, _, model = name.partition(":")
    if found := PROVIDERS.get(provider.strip().lower()):
        return found, model.strip()
    raise UsageError(
        f"Unknown model provider {provider!r}. Write PROVIDER or PROVIDER:NAME with one of "
        f"{', '.join(PROVIDERS)}; for a compatible server, openai:NAME with OPENAI_BASE_URL."
    )


class Model:
    """`name`, `url`, `service` and encoded bodies hold no secret, so they may be stored and shown."""

    def __init__(self, name: str, settings: Settings) -> None:
        self._provider, self._model = split_name(name)
        if not self._model:
            raise UsageError(f"{name!r} names no model. Write PROVIDER:NAME.")
        self.name = f"{self._provider.name}:{self._model}"
        self._settings = settings
        self._options = settings.models.get(self.name) or ModelOptions()
        self._address = _address(self._provider, settings)
        self._is_official = self._address.host == httpx.URL(self._provider.official_url).host
        self.url = str(self._address.copy_with(userinfo=b"", query=None))
        server = self.url.partition("://")[2].removesuffix(self._provider.path)
        self.service = self.name if self._is_official else f"{self.name} at {server}"
        self.limit = ServiceLimit(
            requests_per_minute=self._options.requests_per_minute,
            tokens_per_minute=self._options.tokens_per_minute,
            concurrency=self._options.concurrency or self._provider.concurrency(self._model),
            may_queue=not (self._is_official or self._options.concurrency),
        )
        # Add these to a request's output limit, or the model's thoughts may leave no room for its answer.
        self.thinking_tokens = _THINKING_TOKENS if self._provider.always_thinks(self._model) else 0

    @cached_property
    def price(self) -> Price | None:
        """None when unknown. Another server's model may share a public model's name but not its price."""
        if self._provider is ollama.PROVIDER and not (self._is_official or self._model.endswith("cloud")):
            return self._options.price or Price(input=0, output=0)
        return self._options.price or self._listing().price

    @cached_property
    def context_tokens(self) -> int | None:
        return self._options.context_tokens or self._provider.context_tokens or self._listing().context_tokens

    def key(self) -> str:
        """Empty for a server of the user's own that was given none. Raises OperatorError if one is needed."""
        secret, variable = self._provider.key(self._settings), self._provider.key_variable
        key = secret.get_secret_value().strip().strip("\"'") if secret else ""
        if not key and self._is_official:
            raise OperatorError(f"{self.name} needs a key. Set {variable} wherever its steps run.")
        if not (key.isascii() and key.isprintable()):
            raise OperatorError(f"{variable} has characters that no key has. Copy the key again.")
        return key

    def encode(self, request: ChatRequest) -> Json:
        """The wire body, always the same for the same request. Its output limit is the request's."""
        served = Served(
            self._model, self._is_official, self._options.context_tokens or self._provider.context_tokens
        )
        body = self._provider.encode(served, request)
        for name, value in self._options.parameters.items():
            is_nested = isinstance(value, dict) and isinstance(body.get(name), dict)
            body[name] = body[name] | value if is_nested else value
        return body

    def send(self, body: Json, deadline: float) -> str:
        """The raw reply, which `decode` accepts. Of the errors, only LostCallError may have been billed."""
        key = self.key()
        headers = self._provider.headers | ({"authorization": f"Bearer {key}"} if key else {})
        try:
            reply = http.request("POST", str(self._address), deadline=deadline, headers=headers, json=body)
        except PermanentError as error:
            raise LostCallError(str(error)) from error
        if reply.status == 200 and self._read(reply.text):
            return reply.text
        raise refusal(reply, self._provider, self.service, key)

    def decode(self, raw: str) -> Completion:
        completion = self._read(raw)
        if completion is None:
            raise LostCallError(f"The reply of {self.service} is not a completion.")
        text = _answer(completion.text)
        problem = completion.problem or (None if text else "The reply was empty.")
        # No prompt has zero tokens: such a server does not count, and its calls must not look free.
        counts = {} if completion.input_tokens else {"input_tokens": None, "output_tokens": None}
        return completion.model_copy(update={"text": text, "problem": problem, **counts})

    def _read(self, raw: str) -> Completion | None:
        try:
            return self._provider.decode(from_json(raw))
        except (ValueError, LookupError, TypeError, AttributeError):
            return None

    def _listing(self) -> Listing:
        # Another address for DeepSeek or Anthropic is a proxy for them. Anyone speaks OpenAI's protocol.
        is_listed = self._is_official or self._provider in (deepseek.PROVIDER, anthropic.PROVIDER)
        return listing(self._provider.name, self._model) if is_listed else Listing()


def _address(provider: Provider, settings: Settings) -> httpx.URL:
    wrong = f"{provider.url_variable} is not an address. Write it like {provider.official_url}."
    try:
        base = httpx.URL((provider.address(settings) or provider.official_url).strip())
    except (httpx.InvalidURL, ValueError):
        raise UsageError(wrong) from None
    if base.scheme not in ("http", "https") or not base.host:
        raise UsageError(wrong)
    # People paste the whole endpoint, or the part of it that another tool asks for.
    path = base.path.rstrip("/").removesuffix(provider.path)
    path = path.removesuffix(provider.path.rpartition("/")[0]) if provider.path.startswith("/v1/") else path
    return base.copy_with(path=path + provider.path, fragment=None)


def _answer(text: str) -> str:
    """Without the thoughts and the code fence that servers which enforce no schema leave around it."""
    text = text.strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].strip()
    return fenced[1].strip() if (fenced := _FENCED.fullmatch(text)) else text
