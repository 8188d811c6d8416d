"""The text of a file that a person saved."""

import math
from contextlib import suppress

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gb18030"]


def decoded_text(content: bytes) -> str | None:
    """None for what is no text."""
    # Valid UTF-8 is no accident, but a guess goes by how a text looks, and short files look like little.
    if b"\0" not in content:
        with suppress(UnicodeDecodeError):
            return content.decode("utf-8-sig")
    from charset_normalizer import from_bytes

    guess = from_bytes(content, threshold=math.inf, cp_isolation=_ENCODINGS).best()
    return None if guess is None else str(guess)
