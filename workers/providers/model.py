"""One model behind one interface, whatever its provider."""

import re
from functools import cached_property, lru_cache, partial
from typing import NamedTuple
from urllib.parse import urlsplit

from pydantic_core import from_json

from schemas.batch import ModelTerms
from schemas.chat import ChatRequest, Completion, LostCallError, Price, ServiceLimit
from schemas.errors import OperatorError, PermanentError, UsageError
from schemas.messages import message, text_of
from schemas.settings import Settings
from schemas.settings.models import ModelOptions
from workers.confirming import confirmed
from workers.providers import anthropic, deepseek, ollama, openai
from workers.providers.prices import ListedModel, listing
from workers.providers.provider import Json, Provider, Served, bare_name
from workers.providers.refusals import refusal

PROVIDERS = {each.PROVIDER.name: each.PROVIDER for each in (anthropic, deepseek, ollama, openai)}
_THINKING_TOKENS = 2000
_UNLIMITED_TOKENS = 131_072  # what a request without an output limit is taken to allow
# Far more than a true reply needs: some servers send the thoughts twice, with signatures, or pad the wait.
_REPLY_BYTES_PER_TOKEN = 64
_REPLY_ENVELOPE_BYTES = 256 * 2**10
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

    def __init__(self, name: str, settings: Settings, submitted: ModelTerms | None = None) -> None:
        """`submitted` fills in what `settings` lack. A price stated there wins, since the caps rest on it."""
        self._provider, self._model = split_name(name)
        if not self._model:
            raise UsageError(f"{name!r} names no model. Write PROVIDER:NAME.")
        self.name = f"{self._provider.name}:{self._model}"
        self._settings = settings
        self._submitted = submitted or ModelTerms()
        own = settings.models.get(self.name) or ModelOptions()
        self._options = self._submitted.stated.model_copy(
            update={field: getattr(own, field) for field in own.model_fields_set}
            | {"price": self._submitted.stated.price or own.price}
        )
        self._address, self.url, self._is_official = _endpoint(self._provider, settings)
        server = self.url.partition("://")[2].removesuffix(self._provider.path)
        self.service = self.name if self._is_official else f"{self.name} at {server}"
        self.limit = ServiceLimit(
            requests_per_minute=self._options.requests_per_minute,
            tokens_per_minute=self._options.tokens_per_minute,
            concurrency=self._options.concurrency or self._provider.concurrency(self._model),
            may_queue=not (self._is_official or self._options.concurrency),
        )
        # Added to a request's output limit, or the model's thoughts may leave no room for its answer.
        self.thinking_tokens = _THINKING_TOKENS if self._provider.always_thinks(bare_name(self._model)) else 0

    @cached_property
    def price(self) -> Price | None:
        """None when unknown."""
        return self._options.price or self._submitted.list_price or self._listing().price

    @property
    def is_price_assumed(self) -> bool:
        """Anyone speaks OpenAI's protocol, and may charge another price for a known name, or none."""
        is_elsewhere = self._provider is openai.PROVIDER and not self._is_official
        return is_elsewhere and self._options.price is None and self.price is not None

    def terms(self) -> ModelTerms:
        """What travels with a batch."""
        # An embedded batch has only this user's settings, so a field taken out of them is meant to go.
        left_out: Json = {} if self._settings.is_fleet else {"parameters": {}, "omit": []}
        return ModelTerms(
            stated=self._options.model_copy(update=left_out),
            list_price=None if self._options.price else self.price,
            has_address=self._submitted.has_address or bool(self._provider.address(self._settings)),
        )

    @cached_property
    def context_tokens(self) -> int | None:
        return self._options.context_tokens or self._provider.context_tokens or self._listing().context_tokens

    def key(self) -> str:
        """Empty for a server of the user's own that was given none. Raises OperatorError if one is needed."""
        if self._submitted.has_address and not self._provider.address(self._settings):
            # Else the code and a gateway's key would go to the provider, at the gateway's price.
            raise OperatorError(
                f"The batch was submitted for {self.name} at an address of your own. Set "
                f"{self._provider.url_variable} wherever its steps run. "
                f"To call the provider itself, set it to {self._provider.official_url}."
            )
        secret, variable = self._provider.key(self._settings), self._provider.key_variable
        key = secret.get_secret_value().strip().strip("\"'") if secret else ""
        if not key and self._is_official:
            raise OperatorError(f"{self.name} needs a key. Set {variable} wherever its steps run.")
        if not (key.isascii() and key.isprintable()):
            raise OperatorError(f"{variable} has characters that no key has. Copy the key again.")
        return key

    def encode(self, request: ChatRequest, room_tokens: int | None = None) -> Json:
        """The wire body, always the same for the same request. `room_tokens` replaces the usual limit."""
        limit = room_tokens or request.max_output_tokens + self.thinking_tokens
        served = Served(
            self._model, self._is_official, self._options.context_tokens or self._provider.context_tokens
        )
        body = self._provider.encode(served, request.model_copy(update={"max_output_tokens": limit}))
        for name in self._options.omit:
            body.pop(name, None)
        for name, value in self._options.parameters.items():
            is_nested = isinstance(value, dict) and isinstance(body.get(name), dict)
            body[name] = body[name] | value if is_nested else value
        return body

    def output_limit(self, body: Json) -> int:
        """The most tokens that this body lets the server write, whatever the settings have made of it."""
        options = body.get("options")
        predicted = options.get("num_predict") if isinstance(options, dict) else None
        limits = (body.get("max_tokens"), body.get("max_completion_tokens"), predicted)
        each = max(map(_count, limits)) or _UNLIMITED_TOKENS
        return each * (_count(body.get("n")) or 1)

    def send(self, body: Json, deadline: float) -> str:
        """The raw reply, which `decode` accepts. Of the errors, only LostCallError may have been billed."""
        from workers import http

        key = self.key()
        post = partial(
            http.request,
            "POST",
            self._address,
            deadline=deadline,
            headers=self._provider.headers(self._settings)
            | ({"authorization": f"Bearer {key}"} if key else {}),
            json=body,
            max_bytes=_REPLY_ENVELOPE_BYTES + _REPLY_BYTES_PER_TOKEN * self.output_limit(body),
        )
        try:
            reply = confirmed(post, lambda reply: bool(key) and reply.status == 401, self._settings)
        except PermanentError as error:
            raise LostCallError(text_of(error)) from error
        if reply.status == 200 and self._read(reply.text):
            return reply.text
        raise refusal(reply, self._provider, self.service, key)

    def decode(self, raw: str) -> Completion:
        completion = self._read(raw)
        if completion is None:
            raise LostCallError(message("The reply of {service} is not a completion.", service=self.service))
        text = _answer(completion.text)
        problem = completion.problem or (None if text else message("The reply was empty."))
        # No prompt has zero tokens: such a server does not count, and its calls must not look free.
        counts = {} if completion.input_tokens else {"input_tokens": None, "output_tokens": None}
        return completion.model_copy(update={"text": text, "problem": problem, **counts})

    def _read(self, raw: str) -> Completion | None:
        try:
            return self._provider.decode(from_json(raw))
        except (ValueError, LookupError, TypeError, AttributeError):
            return None

    def _listing(self) -> ListedModel:
        if self._provider is not ollama.PROVIDER:
            return listing(self._model, self.url)
        is_in_the_cloud = self._is_official or self._model.endswith("cloud")
        return ListedModel() if is_in_the_cloud else ListedModel(Price(input=0, output=0))


def _count(value: object) -> int:
    return value if isinstance(value, int) and value > 0 else 0


class _Endpoint(NamedTuple):
    address: str
    url: str  # the same without what may be secret
    is_official: bool


def _endpoint(provider: Provider, settings: Settings) -> _Endpoint:
    try:
        return _parse_endpoint(provider.name, provider.address(settings) or provider.official_url)
    except ValueError:
        wrong = f"{provider.url_variable} is not an address. Write it like {provider.official_url}."
        raise UsageError(wrong) from None


@lru_cache(maxsize=16)
def _parse_endpoint(provider_name: str, text: str) -> _Endpoint:
    import httpx  # slow to import, and a command without a model never comes here

    provider = PROVIDERS[provider_name]
    try:
        base = httpx.URL(text.strip())
    except httpx.InvalidURL as error:
        raise ValueError from error
    if base.scheme not in ("http", "https") or not base.host:
        raise ValueError
    # People paste the whole endpoint, or the part of it that another tool asks for.
    path = base.path.rstrip("/").removesuffix(provider.path)
    path = path.removesuffix(provider.path.rpartition("/")[0]) if provider.path.startswith("/v1/") else path
    address = base.copy_with(path=path + provider.path, fragment=None)
    is_official = address.host == urlsplit(provider.official_url).hostname
    return _Endpoint(str(address), str(address.copy_with(userinfo=b"", query=None)), is_official)


def _answer(text: str) -> str:
    """Without the thoughts and the code fence that servers which enforce no schema leave around it."""
    text = text.strip()
    # Some chat templates open the thoughts in the prompt, so the reply only closes them.
    if text.startswith("<think>") or ("</think>" in text and not text.startswith(("{", "`"))):
        text = text.partition("</think>")[2].strip()
    return fenced[1].strip() if (fenced := _FENCED.fullmatch(text)) else text
