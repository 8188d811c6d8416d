"""Recognises licence texts, several to a file if need be."""

import re
import tomllib
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from schemas.diligence.licences.families import family_of
from schemas.diligence.licences.spdx import are_akin, base_id, current_id
from workers.collectors.cache.results import cached
from workers.collectors.licence.alignment import best_fit

MIN_SIMILARITY = 0.85
_MIN_VARIANT_SIMILARITY = 0.99
_MAX_MATCHED_CHARS = 60_000  # a project's own licence comes first; the rest of a longer file lists others'
_SHORTEST_MATCH_CHARS = 400  # shorter matches are names and links, which may be said of anything
_LONGEST_NOTICE_CHARS = 3000
_LONGEST_HEADING_CHARS = 600
_LONGEST_TITLE_CHARS = 100
_VARIANT_TITLE = re.compile(r"\b(?:modified|amended|adapted|customi[sz]ed) (?:\w+ ){1,6}license\b")
_NOT_A_WORD = re.compile(r"[^a-z0-9\n]+")


@dataclass(frozen=True)
class Found:
    licence: str  # an SPDX expression
    line: int
    last_line: int | None = field(default=None, compare=False)  # known for a text that is unedited


class LicenceWords:
    """A text without case, punctuation or wrapping, whose positions still lead back to lines."""

    def __init__(self, text: str) -> None:
        cleaned = _NOT_A_WORD.sub(" ", text.lower().replace("licence", "license"))
        lines = [f"{words} " if (words := line.strip()) else "" for line in cleaned.split("\n")]
        self.text = "".join(lines)
        self._line_ends = list(accumulate(map(len, lines)))

    def line_at(self, position: int) -> int:
        return bisect_right(self._line_ends, position) + 1

    def start_of(self, line: int) -> int:
        return self._line_ends[min(line - 1, len(self._line_ends)) - 1] if line > 1 else 0

    def between(self, first_line: int, end_line: int) -> str:
        return self.text[self.start_of(first_line) : self.start_of(end_line)]

    def paragraph_start(self, line: int) -> int:
        while line > 1 and self.between(line - 1, line):
            line -= 1
        return line


@cache
def _signatures() -> list[dict[str, Any]]:
    return list(tomllib.loads(Path(__file__).with_name("signatures.toml").read_text("utf-8"))["text"])


def licence_texts(text: str, words: LicenceWords, *, thorough: bool) -> list[Found]:
    """Every licence whose text or standard notice is there, in the order of the file.

    Signatures find the common ones, however they were edited. If `thorough`, SPDX's templates find the
    rare ones too, and overrule a signature that one of those shares with a common one.
    """
    found = _by_signature(words)
    for exact in _by_template(text) if thorough else []:
        inside = [
            each
            for each in found
            if each.last_line is None
            and each.line <= (exact.last_line or 0)
            and words.start_of(exact.line) - words.start_of(each.line) < _LONGEST_TITLE_CHARS
        ]
        same = next(
            (each for each in inside[::-1] if are_akin(base_id(each.licence), base_id(exact.licence))), exact
        )
        # A template takes in the lines from the copyright on, and those may hold the project's own words.
        line = same.line if len(words.between(exact.line, same.line)) < _LONGEST_HEADING_CHARS else exact.line
        found = [each for each in found if each not in inside] + [Found(same.licence, line, exact.last_line)]
    return sorted(found, key=lambda each: each.line)


def _by_template(text: str) -> list[Found]:
    from licenseclassifier import identify_license

    return [
        Found(licence, text.count("\n", 0, match.start) + 1, text.count("\n", 0, match.end - 1) + 1)
        for match in identify_license(text[:_MAX_MATCHED_CHARS], coverage_threshold=0)
        if match.end - match.start >= _SHORTEST_MATCH_CHARS
        and (licence := current_id(match.id))
        # A copyleft notice is read as prose, since it may go on to allow later versions or other licences.
        and (match.end - match.start > _LONGEST_NOTICE_CHARS or not family_of(licence).endswith("copyleft"))
    ]


def _by_signature(words: LicenceWords) -> list[Found]:
    openings = []
    for signature in _signatures():
        for phrase in signature["opening"]:
            position = words.text.find(phrase)
            while position >= 0:
                openings.append((position, signature))
                position = words.text.find(phrase, position + 1)
    openings.sort(key=lambda opening: opening[0])
    found = []
    next_start: dict[int, int] = {}  # a text ends where the next of its kind begins
    following = len(words.text)
    for position, signature in reversed(openings):
        end = min(position + signature.get("span", 0), next_start.get(id(signature), len(words.text)))
        # Some relatives share clauses with other kinds, so there any next text ends this one.
        body = words.text[position : min(end, following) if "relatives" in signature else end]
        next_start[id(signature)] = following = position
        if licence := _variant(signature, body):
            found.append(Found(licence, words.line_at(position)))
    return found


def _variant(signature: dict[str, Any], body: str) -> str:
    if "relatives" in signature:
        return best_fit(tuple(body.split()), tuple(signature["relatives"])) or ""
    return str(
        next((name for phrase, name in signature.get("variants", ()) if phrase in body), signature["id"])
    )


def calls_itself_variant(text: str) -> bool:
    """Whether the title reads like "Modified Apache 2.0 License"."""
    return bool(_VARIANT_TITLE.search(LicenceWords(text[:_LONGEST_TITLE_CHARS]).text))


@cached
def closest_licence(text: str) -> str | None:
    """The SPDX licence that the whole text resembles. Slow: askalono loads its store on each call."""
    import askalono

    match = askalono.identify(text)
    # A variant resembles every other variant, and differs just where it matters.
    least = _MIN_VARIANT_SIMILARITY if calls_itself_variant(text) else MIN_SIMILARITY
    return current_id(match.name) if match.score >= least else None
