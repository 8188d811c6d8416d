"""Webhooks, chat and mail, through Apprise."""

import logging

from apprise import Apprise, NotifyBase, NotifyFormat, OverflowMode
from pydantic import SecretStr

from orchestrator.reports.notifications import Message
from schemas.errors import TransientError, UsageError

SEND_SECONDS = 45

# Its log lines quote URLs and servers' replies.
logging.getLogger("apprise").disabled = True


def channel(url: SecretStr) -> NotifyBase:
    if (service := Apprise.instantiate(url.get_secret_value())) is None:
        raise UsageError(
            "Apprise does not understand a URL in REPOVET_NOTIFY_URLS. "
            "Write a plain webhook as jsons://HOST/PATH, or json://HOST/PATH without TLS."
        )
    if service.overflow_mode == OverflowMode.UPSTREAM:  # a chat would refuse a long message every time
        service.overflow_mode = OverflowMode.SPLIT
    return service


def send(url: SecretStr, message: Message) -> None:
    service = channel(url)
    kind = "warning" if message.is_warning else "info"
    # Declared as text, the body is escaped for the services that take HTML or Markdown.
    if not Apprise(service).notify(
        message.body, message.title, kind, body_format=NotifyFormat.TEXT, timeout=SEND_SECONDS
    ):
        raise TransientError(
            f"{service.service_name} did not take the message. It will be tried again; "
            "`apprise -vv -b test URL` shows the cause."
        )
