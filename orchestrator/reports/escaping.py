"""Others' text stays text: in Markdown, in a terminal and in a link."""

import re
from urllib.parse import quote, urlsplit

from schemas.prose import truncate

# Controls, surrogates, and the characters that reorder or hide text. Joiners stay: scripts need them.
_UNSEEN = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufff9-\ufffb"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)
# An underscore inside a word is inert, and so is most punctuation. Escaping less keeps the source readable.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|[#!]$")
_LIST_NUMBER = re.compile(r"^(\d{1,9})([.)])(?= |$)")
# Renderers link bare addresses after they undo escapes; only a code span stops them.
_ADDRESS = re.compile(
    r"((?:(?:(?:https?|ftp)://|www\.)[!#-&*-;=?-Z^_a-z~]{0,2000}[\w/]"
    r"|[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]{0,190}[a-z])+)",
    re.IGNORECASE | re.ASCII,
)


def terminal_text(text: object) -> str:
    """One line without control, escape or bidirectional characters. Rich markup is left to the caller."""
    line = str(text)
    return " ".join((line if line.isprintable() else _UNSEEN.sub("", line)).split())


def markdown_text(text: object) -> str:
    """One line that renders as the text itself, in a paragraph, heading, list item or table cell."""
    line = terminal_text(text)
    # Looking for an address is most of the work, and few texts can hold one.
    parts = _ADDRESS.split(line) if "@" in line or "://" in line or "www." in line.lower() else [line]
    parts[::2] = (_MARKDOWN.sub(lambda sign: f"\\{sign[0]}", part) for part in parts[::2])
    parts[1::2] = (f"`{part}`" for part in parts[1::2])
    return _LIST_NUMBER.sub(lambda number: f"{number[1]}\\{number[2]}", "".join(parts))


def markdown_code(text: object) -> str:
    """A code span, for use outside tables."""
    line = terminal_text(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    padding = " " if len(fence) > 1 else ""
    return line and f"{fence}{padding}{line}{padding}{fence}"


def safe_url(url: str | None) -> str | None:
    """A web address that cannot break out of a link, or None for any other scheme or one with credentials."""
    if not url or not url.lower().startswith(("http://", "https://")):
        return None
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if not parts.hostname or "@" in parts.netloc:
        return None
    return quote(url, safe="%/:?#=&@+,;~", errors="replace")


def shorten(text: str, limit: int) -> str:
    return truncate(terminal_text(text), limit)
