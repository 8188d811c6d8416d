"""Settings come from the environment, the user's config folder or `--config`, never the working directory."""

import os
import tomllib
from pathlib import Path

from pydantic import ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from schemas.errors import UsageError
from schemas.settings.advisories import AdvisorySettings
from schemas.settings.fleet import FleetSettings
from schemas.settings.forges import ForgeSettings
from schemas.settings.git import GitSettings
from schemas.settings.models import ModelSettings
from schemas.settings.network import NetworkSettings
from schemas.settings.notifications import NotificationSettings
from schemas.settings.policy import PolicySettings
from schemas.settings.tools import ToolSettings
from schemas.settings.web import WebSettings
from schemas.shapes import explain


class Settings(
    FleetSettings,
    ModelSettings,
    NetworkSettings,
    GitSettings,
    ForgeSettings,
    AdvisorySettings,
    PolicySettings,
    ToolSettings,
    NotificationSettings,
    WebSettings,
    BaseSettings,
):
    model_config = SettingsConfigDict(
        env_prefix="REPOVET_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        populate_by_name=True,
        hide_input_in_errors=True,
        defer_build=False,
    )

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # The config file arrives as init arguments, and the environment wins over it.
        return env_settings, init_settings


def default_config_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "repovet" / "config.toml"


def load_settings(config_file: Path | None = None) -> Settings:
    path = config_file or default_config_file()
    try:
        values = tomllib.loads(path.read_text("utf-8-sig")) if config_file or path.exists() else {}
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read the settings file {path}: {error}") from error
    try:
        return Settings(**values)
    except ValidationError as error:
        raise UsageError(f"Wrong setting in the environment or {path}: {explain(error)}") from error
    except ValueError as error:
        raise UsageError(f"Wrong setting in the environment: {error}. Write lists as JSON.") from error
