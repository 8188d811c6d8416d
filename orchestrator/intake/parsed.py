"""JSON and YAML as plain data in which every scalar stays as typed, so that version 1.10 is not 1.1."""

import json
import re
from typing import Any

import yaml

from orchestrator.intake.options import MAX_FILE_BYTES
from schemas.errors import UsageError

MAX_DEPTH = 50
_ITEM_SIZE = 20
_MISSES = 20
_SPACE = re.compile(r"\s*")


class Scalar(str):
    """A YAML value that knows its line."""

    line: int


def load_yaml(source: str, text: str) -> list[Any]:
    """Every document of the file.

    Built from the parser's events, which is quicker than PyYAML's own constructor, and
    cannot overflow the stack on deep nesting as its C composer does.
    """
    open_lists: list[list[Any]] = [[]]  # a mapping's keys and values alternate until it ends
    open_anchors: list[tuple[str | None, int]] = []
    anchors: dict[str | None, tuple[Any, int]] = {}
    size = 0  # with aliases spelt out, since they can multiply a small file many times over
    try:
        for event in yaml.parse(text, yaml.CBaseLoader):
            if isinstance(event, yaml.ScalarEvent):
                value = Scalar("" if not event.style and event.value in ("~", "null") else event.value)
                value.line = event.start_mark.line + 1  # type: ignore[union-attr]
                anchors[event.anchor] = value, len(value) + _ITEM_SIZE
                size += len(value) + _ITEM_SIZE
                open_lists[-1].append(value)
            elif isinstance(event, yaml.CollectionStartEvent):
                if len(open_lists) > MAX_DEPTH:
                    raise _too_deep(source)
                open_lists.append([])
                open_anchors.append((event.anchor, size))
                size += _ITEM_SIZE
            elif isinstance(event, yaml.CollectionEndEvent):
                items = open_lists.pop()
                is_mapping = isinstance(event, yaml.MappingEndEvent)
                open_lists[-1].append(_mapping(source, items) if is_mapping else items)
                anchor, size_before = open_anchors.pop()
                anchors[anchor] = open_lists[-1][-1], size - size_before
            elif isinstance(event, yaml.AliasEvent):
                repeated, its_size = anchors.get(event.anchor, (f"*{event.anchor}", 0))
                open_lists[-1].append(repeated)
                if (size := size + its_size) > MAX_FILE_BYTES:
                    raise UsageError(f"{source} is too large once its aliases are spelt out.")
        return open_lists[0]
    except yaml.YAMLError as error:
        # The error's own text quotes the line, which may hold a credential.
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "a control character")
        place = f"{source}, line {mark.line + 1}" if mark else source
        raise UsageError(f"{place}: not valid YAML: {problem}.") from None


def _mapping(source: str, items: list[Any]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key, str) or key in mapping:  # keeping one of two would make rows vanish
            place = f"{source}, line {key.line}" if isinstance(key, Scalar) else source
            raise UsageError(f"{place}: a key is repeated or is no text. Is a `- ` missing before an item?")
        mapping[key] = value
    return mapping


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
    # JSON and command lines can hold half of a surrogate pair, which no encoding can store.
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
