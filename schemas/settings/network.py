from pydantic import Field

from schemas.settings.paths import AbsolutePath
from schemas.settings.section import SettingsSection


class NetworkSettings(SettingsSection):
    """What every client trusts, git included."""

    ca_file: AbsolutePath | None = Field(
        None, description="PEM file of certificate authorities to trust beside the system's."
    )
