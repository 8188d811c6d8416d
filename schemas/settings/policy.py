from pydantic import Field

from schemas.diligence.policy import Policy
from schemas.settings.section import SettingsSection


class PolicySettings(SettingsSection):
    policy: Policy = Field(default_factory=Policy, description="Thresholds and licence rules of the verdict.")
