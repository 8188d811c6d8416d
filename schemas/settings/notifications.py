from pydantic import BaseModel


class NotificationSettings(BaseModel):
    """Where to send notifications."""
