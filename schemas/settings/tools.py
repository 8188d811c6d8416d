from pydantic import BaseModel


class ToolSettings(BaseModel):
    """What the tools that flows name run."""
