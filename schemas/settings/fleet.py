import os
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, model_validator

from schemas.settings.paths import AbsolutePath
from schemas.settings.section import SettingsSection


def _default_home() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "repovet"


class FleetSettings(SettingsSection):
    home: AbsolutePath = Field(
        default_factory=_default_home, description="Folder of the embedded ledger and the clone cache."
    )
    database_url: SecretStr | None = Field(None, description="Postgres URL of the fleet's ledger.")
    broker_url: SecretStr | None = Field(None, description="Redis URL of the fleet's broker.")
    slots: PositiveInt = Field(128, description="Steps that one worker runs at a time.")
    processes: PositiveInt = Field(
        default_factory=lambda: max(4, os.cpu_count() or 1),
        description="Child processes of one worker for git and parsing. Default: one a core, at least 4. "
        "For an `assess` or `compare` of local clones alone, one a core.",
    )
    window: PositiveInt | None = Field(
        None, description="Runs in progress at a time. Default: half of the fleet's slots, at least 16."
    )
    lease_seconds: PositiveFloat = Field(15, description="How long a silent worker keeps its steps.")
    max_wait_seconds: PositiveFloat = Field(
        7200, description="How long a step waits for a service's rate limit before it falls back."
    )
    max_outage_seconds: PositiveFloat = Field(
        600, description="How long work waits for a failing service before it falls back."
    )
    breaker_seconds: PositiveFloat = Field(15, description="Pause before a failing service is probed again.")
    backoff_seconds: PositiveFloat = Field(1, description="First retry delay. It doubles each time.")
    budget_usd: PositiveFloat = Field(10, description="Cap for a batch without `--budget`.")
    budget_tokens: PositiveInt = Field(500_000_000, description="Token cap for a batch.")
    run_budget_usd: PositiveFloat = Field(
        0.25, description="Cap for one repository or other run. Unless set, it grows with the work asked for."
    )
    run_budget_tokens: PositiveInt = Field(500_000, description="Token cap for one run.")
    events: bool = Field(True, description="Whether workers send the task events that Flower shows.")
    log_format: Literal["text", "json"] = Field("text", description="Format of log lines.")

    @model_validator(mode="after")
    def _needs_both_urls(self) -> Self:
        if bool(self.database_url) != bool(self.broker_url):
            raise ValueError("set both REPOVET_DATABASE_URL and REPOVET_BROKER_URL for a fleet, or neither")
        return self

    @property
    def is_fleet(self) -> bool:
        return self.database_url is not None
