"""The settings of the user's own package tools. They bear on lists, and on no repository's report."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from workers.collectors.dependencies.sources import decode

T = TypeVar("T")


def users_settings(path: str | Path, parse: Callable[[str], T]) -> T | None:
    """None for a file that is missing or broken, which its own tool cannot use either."""
    try:
        return parse(decode(Path(path).expanduser().read_bytes()))
    except (OSError, RuntimeError, ValueError, SyntaxError):  # the second for a user without a home
        return None
