from typing import Annotated, Any

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import NoDecode

from schemas.settings.forges import TokenSetting
from schemas.settings.section import SettingsSection

MIN_TOKEN_CHARACTERS = 16


class WebSettings(SettingsSection):
    """The dashboard, the API and Flower."""

    web_token: TokenSetting | None = Field(
        None, description="Secret of the dashboard and the API. Without one, they listen on loopback only."
    )
    web_hosts: Annotated[list[str], NoDecode] = Field(
        [], description="Domain names under which a dashboard with a token is reached, separated by commas."
    )
    web_upload_mib: int = Field(16, ge=1, le=64, description="Largest request that the dashboard accepts.")

    @field_validator("web_token")
    @classmethod
    def _resist_guessing(cls, token: SecretStr | None) -> SecretStr | None:
        if token and len(token.get_secret_value()) < MIN_TOKEN_CHARACTERS:
            raise ValueError(f"use at least {MIN_TOKEN_CHARACTERS} characters: `openssl rand -hex 24`")
        return token

    @field_validator("web_hosts", mode="before")
    @classmethod
    def _split_names(cls, value: Any) -> Any:
        return (
            [name.strip("[]\"'") for name in value.replace(",", " ").split()]
            if isinstance(value, str)
            else value
        )
