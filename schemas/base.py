from pydantic import BaseModel, ConfigDict


class Contract(BaseModel):
    """Data that passes between steps. Unknown fields are dropped, so a step sees only what it declares."""

    # Deferred, because a command pays only for the contracts that it uses.
    model_config = ConfigDict(defer_build=True)
