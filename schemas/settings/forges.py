from pydantic import BaseModel


class ForgeSettings(BaseModel):
    """Forge hosts and their tokens."""
