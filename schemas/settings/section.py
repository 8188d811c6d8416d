from pydantic import BaseModel, ConfigDict


class SettingsSection(BaseModel):
    """Only ever validated as part of `Settings`, so it needs no validator of its own."""

    model_config = ConfigDict(defer_build=True)
