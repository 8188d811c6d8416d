"""Quotations that are safe to put in a fact."""

import re

from workers.tools.secrets import mask

_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")


def quotation(text: str, max_chars: int) -> str:
    """The text on one line, without secrets or e-mail addresses. An ellipsis marks a cut."""
    safe = " ".join(_ADDRESS.sub("…", mask(text)).split())
    return safe if len(safe) <= max_chars else f"{safe[:max_chars].rsplit(' ', 1)[0]} …"
