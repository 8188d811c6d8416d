from pydantic import BaseModel


class AdvisorySettings(BaseModel):
    """Advisory and registry look-ups."""
