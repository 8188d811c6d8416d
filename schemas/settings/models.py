from pydantic import BaseModel


class ModelSettings(BaseModel):
    """Models, their keys, prices and limits."""
