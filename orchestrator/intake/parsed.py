"""JSON and YAML as plain data in which every scalar stays as typed, so that version 1.10 is not 1.1."""

import json
import re
from typing import Any

import yaml

from schemas.errors import UsageError

MAX_DEPTH = 50
_MISSES = 20
_SPACE = re.compile(r"\s*")


class Scalar(str):
    """A YAML value that knows its line."""

    line: int


class _Loader(yaml.CBaseLoader):
    def construct_scalar(self, node: Any) -> Scalar:
        scalar = Scalar("" if not node.style and node.value in ("~", "null") else node.value)
        scalar.line = node.start_mark.line + 1
        return scalar


def load_yaml(source: str, text: str) -> list[Any]:
    """Every document of the file."""
    try:
        depth = 0
        for event in yaml.parse(text, _Loader):  # the C composer would overflow its stack instead
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise _too_deep(source)
        return list(yaml.load_all(text, _Loader))
    except yaml.YAMLError as error:
        # The error's own text quotes the line, which may hold a credential.
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "a control character")
        place = f"{source}, line {mark.line + 1}" if mark else source
        raise UsageError(f"{place}: not valid YAML: {problem}.") from None


def load_json(source: str, text: str) -> list[Any]:
    """Every value of the file: one, or many as in JSON Lines."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
    values, position = [], 0
    try:
        while (space := _SPACE.match(text, position)) and space.end() < len(text):
            value, position = decoder.raw_decode(text, space.end())
            values.append(value)
    except json.JSONDecodeError as error:
        raise UsageError(f"{source}, line {error.lineno}: not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise _too_deep(source) from None
    return values


def _too_deep(source: str) -> UsageError:
    return UsageError(f"{source} is nested too deeply. Give a flat list.")


def as_text(value: object) -> str:
    """A scalar as storable text; anything else is empty."""
    if isinstance(value, bool):
        return str(value).lower()
    # JSON can spell half of a surrogate pair, which no encoding can store.
    return value.encode(errors="replace").decode().strip() if isinstance(value, str) else ""


class LineFinder:
    """Finds the lines of values that are asked for in the file's order, in linear time."""

    def __init__(self, text: str) -> None:
        self._text, self._position, self._line, self._misses = text, 0, 1, 0

    def line_of(self, value: object) -> int | None:
        if isinstance(value, Scalar):
            return value.line
        if not value or not isinstance(value, str) or self._misses >= _MISSES:
            return None
        found = self._text.find(f'"{value}"', self._position)
        if found < 0:
            self._misses += 1
            return None
        self._line += self._text.count("\n", self._position, found)
        self._position = found + 1
        return self._line
