from typing import Literal

from pydantic import BaseModel, ConfigDict


class Policy(BaseModel):
    """A team's thresholds and licence rules. A run keeps the policy that it was submitted with."""

    model_config = ConfigDict(extra="forbid")

    shipping: Literal["internal", "saas", "distributed"] | None = None
    allowed_licenses: list[str] = []
    denied_licenses: list[str] = []
