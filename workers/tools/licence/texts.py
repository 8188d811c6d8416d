"""Recognises licence texts, several to a file if need be."""

import re
import tomllib
from bisect import bisect_right
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from workers.tools.licence.spdx import current_id

MIN_SIMILARITY = 0.85
_NOT_A_WORD = re.compile(r"[^a-z0-9\n]+")


@dataclass(frozen=True)
class Found:
    licence: str  # an SPDX expression
    line: int


class Words:
    """A text without case, punctuation or wrapping, whose positions still lead back to lines."""

    def __init__(self, text: str) -> None:
        cleaned = _NOT_A_WORD.sub(" ", text.lower().replace("licence", "license"))
        lines = [f"{words} " if (words := line.strip()) else "" for line in cleaned.split("\n")]
        self.text = "".join(lines)
        self._line_ends = list(accumulate(map(len, lines)))

    def line_at(self, position: int) -> int:
        return bisect_right(self._line_ends, position) + 1

    def start_of(self, line: int) -> int:
        return self._line_ends[line - 2] if line > 1 else 0


@cache
def _signatures() -> list[dict[str, Any]]:
    return list(tomllib.loads(Path(__file__).with_name("signatures.toml").read_text("utf-8"))["text"])


def licence_texts(words: Words) -> list[Found]:
    """Every common licence whose text or standard notice is there, once, in the order of the file."""
    openings = []
    for signature in _signatures():
        for phrase in signature["opening"]:
            position = words.text.find(phrase)
            while position >= 0:
                openings.append((position, signature))
                position = words.text.find(phrase, position + 1)
    openings.sort(key=lambda opening: opening[0])
    first_lines = {}
    next_start: dict[int, int] = {}  # a text ends where the next of its kind begins
    for position, signature in reversed(openings):
        end = min(position + signature.get("span", 0), next_start.get(id(signature), len(words.text)))
        next_start[id(signature)] = position
        body = words.text[position:end]
        licence = next(
            (name for phrase, name in signature.get("variants", ()) if phrase in body), signature["id"]
        )
        if licence:
            first_lines[licence] = words.line_at(position)
    return sorted((Found(*each) for each in first_lines.items()), key=lambda found: found.line)


def closest_licence(text: str) -> str | None:
    """The SPDX licence that the whole text resembles. Slow: askalono loads its store on each call."""
    import askalono

    match = askalono.identify(text)
    return current_id(match.name) if match.score >= MIN_SIMILARITY else None
