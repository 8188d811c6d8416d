from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, SecretStr, field_validator
from pydantic_core import from_json
from pydantic_settings import NoDecode

from schemas.chat import Price
from schemas.settings.section import SettingsSection


class ModelOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    price: Price | None = Field(
        None, description="Dollars for a million input, output and cached tokens, or `0` if it is free."
    )
    context_tokens: PositiveInt | None = Field(None, description="Tokens of prompt and reply that fit.")
    requests_per_minute: PositiveFloat | None = Field(None, description="Limit for the whole fleet.")
    tokens_per_minute: PositiveFloat | None = Field(None, description="Limit for the whole fleet.")
    concurrency: PositiveInt | None = Field(None, description="Calls in flight, for the whole fleet.")
    parameters: dict[str, Any] = Field({}, description="Further fields for the body of each request.")
    omit: list[str] = Field(
        [], description="Fields to leave out of each request, for a server that refuses them."
    )

    @field_validator("price", mode="before")
    @classmethod
    def _accept_free(cls, value: Any) -> Any:
        return Price(input=0, output=0) if value == 0 else value


class ModelSettings(SettingsSection):
    model: str | None = Field(
        None, description="`PROVIDER` or `PROVIDER:NAME`, as for `--model`. Unset, rules write the report."
    )
    fast_model: str | None = Field(None, description="`PROVIDER:NAME` for the roles of the fast tier.")
    strong_model: str | None = Field(None, description="`PROVIDER:NAME` for the roles of the strong tier.")
    fallback_models: Annotated[list[str], NoDecode] = Field(
        [], description="`PROVIDER:NAME` of the models to try, in order, when a role's own model fails."
    )
    models: dict[str, ModelOptions] = Field(
        {}, description="Price, context size, limits and request fields, by `PROVIDER:NAME`."
    )
    openai_api_key: SecretStr | None = Field(
        None, validation_alias="OPENAI_API_KEY", description="Key for OpenAI or a compatible server."
    )
    openai_base_url: str | None = Field(
        None, validation_alias="OPENAI_BASE_URL", description="Address of a compatible server, with `/v1`."
    )
    deepseek_api_key: SecretStr | None = Field(
        None, validation_alias="DEEPSEEK_API_KEY", description="Key for DeepSeek."
    )
    deepseek_base_url: str | None = Field(
        None, validation_alias="DEEPSEEK_BASE_URL", description="Another address for DeepSeek's protocol."
    )
    anthropic_api_key: SecretStr | None = Field(
        None, validation_alias="ANTHROPIC_API_KEY", description="Key for Anthropic."
    )
    anthropic_base_url: str | None = Field(
        None, validation_alias="ANTHROPIC_BASE_URL", description="Another address for Anthropic's protocol."
    )
    anthropic_workspace_id: str | None = Field(
        None,
        validation_alias="ANTHROPIC_WORKSPACE_ID",
        description="Workspace to act in, for a key that belongs to none.",
    )
    ollama_api_key: SecretStr | None = Field(
        None, validation_alias="OLLAMA_API_KEY", description="Key for an Ollama server that asks for one."
    )
    ollama_host: str | None = Field(
        None, validation_alias="OLLAMA_HOST", description="Ollama's address. Default: `127.0.0.1:11434`."
    )

    @field_validator("anthropic_workspace_id")
    @classmethod
    def _fit_for_a_header(cls, value: str | None) -> str | None:
        workspace = (value or "").strip().strip("\"'")
        if not (workspace.isascii() and workspace.isprintable()):
            raise ValueError("it has characters that no workspace id has")
        return workspace or None

    @field_validator("fallback_models", mode="before")
    @classmethod
    def _accept_commas(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return from_json(value) if value.lstrip().startswith("[") else value.replace(",", " ").split()

    @field_validator("fallback_models")
    @classmethod
    def _name_each_fallback(cls, names: list[str]) -> list[str]:
        if any(":" not in name for name in names):
            raise ValueError("write each as PROVIDER:NAME, such as deepseek:deepseek-flash")
        return names
