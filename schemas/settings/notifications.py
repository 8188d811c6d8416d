import json
import re
from typing import Annotated, Literal, get_args

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import NoDecode

from schemas.settings.section import SettingsSection

Topic = Literal["finished", "alarm", "budget", "paused"]

# A comma may also stand inside a URL, between the recipients of a mail.
_BETWEEN_URLS = re.compile(r"[\s,](?=[a-z][a-z0-9]{0,30}://)", re.IGNORECASE)


class NotificationSettings(SettingsSection):
    notify_urls: Annotated[list[SecretStr], NoDecode] = Field(
        [], description="Apprise URLs of the webhooks, chats and mailboxes to notify, separated by spaces."
    )
    notify_on: Annotated[list[Topic], NoDecode] = Field(
        list(get_args(Topic)), description="What to notify of: `finished`, `alarm`, `budget`, `paused`."
    )

    @field_validator("notify_urls", mode="before")
    @classmethod
    def _split_urls(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        if value.lstrip().startswith("["):
            return json.loads(value)
        return [url for part in _BETWEEN_URLS.split(value) if (url := part.strip(", \t\r\n"))]

    @field_validator("notify_urls")
    @classmethod
    def _need_schemes(cls, urls: list[SecretStr]) -> list[SecretStr]:
        if not all("://" in url.get_secret_value() for url in urls):
            raise ValueError("write each as a URL, such as jsons://HOST/PATH or slack://A/B/C")
        return urls

    @field_validator("notify_on", mode="before")
    @classmethod
    def _split_topics(cls, value: object) -> object:
        return re.findall(r"\w+", value.lower()) if isinstance(value, str) else value
