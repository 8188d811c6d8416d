from pydantic import BaseModel


class GitSettings(BaseModel):
    """Limits on repositories and the clone cache."""
