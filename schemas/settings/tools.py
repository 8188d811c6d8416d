from typing import Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    SecretStr,
    model_validator,
)

from schemas.settings.section import SettingsSection


class ToolLimit(BaseModel):
    model_config = ConfigDict(extra="forbid")

    requests_per_minute: NonNegativeFloat | None = None
    concurrency: NonNegativeInt | None = None


class McpServer(BaseModel):
    """With neither `command` nor `url`, the entry only tells `flow check` that the workers have the tool."""

    model_config = ConfigDict(extra="forbid")

    command: list[str] = Field([], description="Program and arguments of a server that speaks over stdio.")
    environment: dict[str, SecretStr] = Field({}, description="Variables for that program.")
    url: str | None = Field(None, pattern=r"^https?://", description="Address of a Streamable HTTP server.")
    token: SecretStr | None = Field(None, description="Bearer token for that address.")
    name: str | None = Field(None, description="The tool's name on the server, if it differs.")
    read_only: bool = Field(False, description="It has no side effects, so its calls need no approval.")
    limit: ToolLimit = Field(
        ToolLimit(), description="The whole fleet's `requests_per_minute` and `concurrency`."
    )

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if self.command and self.url:
            raise ValueError("give a tool either `command` or `url`")
        return self


class ToolSettings(SettingsSection):
    """What the tools that flows name run."""

    tools: dict[str, McpServer] = Field({}, description="Tools of MCP servers, by the name that flows use.")
