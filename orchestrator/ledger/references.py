"""A step's input, stored as references to the outputs that it is made of."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import reduce
from operator import getitem
from typing import Any

Path = tuple[str | int, ...]

_DEPTH = 2  # an output, its fields, and their items
_MIN_CHARACTERS = 200


def _is_worth_a_reference(value: Any) -> bool:
    if isinstance(value, str):
        return len(value) >= _MIN_CHARACTERS
    return isinstance(value, dict | list) and bool(value)


def _parts(value: Any) -> Iterable[tuple[str | int, Any]]:
    if isinstance(value, dict):
        return value.items()
    return enumerate(value) if isinstance(value, list) else ()


class Sources:
    """The parts of a run's outputs. `mark` recognises one: by default it must be the very same object."""

    def __init__(self, mark: Callable[[Any], Hashable] = id) -> None:
        self._mark = mark
        # Each part is kept alive, so that no other object gets its id.
        self._parts: dict[Hashable, tuple[Path, Any]] = {}

    def add(self, key: str, output: Any) -> None:
        self._add((key,), output)

    def _add(self, path: Path, value: Any) -> None:
        if not _is_worth_a_reference(value):
            return
        self._parts.setdefault(self._mark(value), (path, value))
        if len(path) <= _DEPTH:
            for name, part in _parts(value):
                self._add((*path, name), part)

    def refer(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """`data` is the input with holes. Each of `references` names a hole, and what fills it."""
        references: list[tuple[Path, Path]] = []

        def hollowed(value: Any, path: Path) -> Any:
            if not _is_worth_a_reference(value):
                return value
            if source := self._parts.get(self._mark(value)):
                references.append((path, source[0]))
                return None
            if isinstance(value, str):
                return value
            parts = {name: hollowed(part, (*path, name)) for name, part in _parts(value)}
            return parts if isinstance(value, dict) else list(parts.values())

        data = {name: hollowed(value, (name,)) for name, value in given.items()}
        return {"data": data, "references": references}


def resolve(stored: Mapping[str, Any], outputs: Mapping[str, Any]) -> Any:
    """The input again, from what `refer` gave and the outputs by their steps' keys. It fills `stored` in."""
    for (*within, hole), source in stored["references"]:
        reduce(getitem, within, stored["data"])[hole] = reduce(getitem, source, outputs)
    return stored["data"]
