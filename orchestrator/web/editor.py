"""A value as the fields of a form, and the value that was typed into them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json, to_json

from orchestrator.engine.checks.kinds import FLAG, SCALARS, TEXT, ValueKind
from orchestrator.intake.answers import blank
from schemas.errors import UsageError
from schemas.step import NOTES

_FLAGS = {"yes": True, "no": False}


@dataclass
class EditorEntry:
    """Text, a number or a flag."""

    name: str  # in the form. It is made of positions, since a key may hold any character
    place: str  # for people
    kind: str
    original: Any
    typed: str | None

    @property
    def text(self) -> str:
        return _text_of(self.original) if self.typed is None else _plain(self.typed)

    @property
    def is_changed(self) -> bool:
        return self.text != _text_of(self.original)

    def value(self) -> Any:
        if not self.is_changed:
            return self.original
        if self.kind == TEXT:
            return self.text
        try:
            found = _FLAGS[self.text] if self.kind == FLAG else from_json(self.text, allow_inf_nan=False)
        except (KeyError, ValueError):
            found = None
        if self.text.strip() and SCALARS.get(type(found)) != self.kind:
            raise UsageError(f"“{self.place}” must be {self.kind}.")
        if found is None and self.original is not None:
            raise UsageError(f"“{self.place}” is empty, and must be {self.kind}.")
        return found


@dataclass
class Group:
    fields: dict[str, "Control"]
    unseen: dict[str, Any]  # fields that a person neither reads nor writes
    is_absent: bool  # it is null until something is typed into it
    kind = "group"

    @property
    def is_changed(self) -> bool:
        return any(field.is_changed for field in self.fields.values())

    def value(self) -> dict[str, Any] | None:
        if self.is_absent and not self.is_changed:
            return None
        return self.unseen | {key: field.value() for key, field in self.fields.items()}


@dataclass
class Item:
    name: str
    place: str
    control: "Control"
    is_new: bool
    is_removed: bool


@dataclass
class Series:
    place: str
    items: list[Item]
    is_absent: bool
    kind = "series"

    @property
    def is_changed(self) -> bool:
        return any(item.is_removed or item.control.is_changed for item in self.items)

    def value(self) -> list[Any] | None:
        if self.is_absent and not self.is_changed:
            return None
        kept = (item for item in self.items if not item.is_removed)
        return [item.control.value() for item in kept if item.control.is_changed or not item.is_new]


Control = EditorEntry | Group | Series


class Editor:
    def __init__(self, typed: Mapping[str, str]) -> None:
        """`typed` is the form as it was sent, or empty for a fresh one."""
        self._typed = typed
        self._parents = {name[:end] for name in typed for end, mark in enumerate(f"{name}.") if mark == "."}

    def control(self, value: Any, kind: ValueKind, name: str = "edited", place: str = "") -> Control:
        """`kind` is what the value is declared as. Without one, it must stay what it is."""
        kind = _kind_like(value) if kind is None else kind
        if isinstance(kind, dict | list) and not isinstance(value, type(kind)):
            value = None  # what was shown need not fit the shape of an edit
        if isinstance(kind, dict):
            return self._group(value, kind, name, place)
        if isinstance(kind, list):
            return self._series(value, kind[0], name, place)
        return EditorEntry(name, place or "The value", kind or TEXT, value, self._typed.get(name))

    def _group(self, value: Any, kind: dict[str, ValueKind], name: str, place: str) -> Group:
        given = value or {}
        unseen = {key: given[key] for key in (NOTES, "written_by") if key in given}
        if NOTES in kind:
            unseen.setdefault(NOTES, "")
        keys = [key for key in kind if key not in (NOTES, "written_by")]
        fields = {
            key: self.control(given.get(key), kind[key], f"{name}.{number}", _within(place, key))
            for number, key in enumerate(keys)
        }
        return Group(fields, unseen, is_absent=value is None)

    def _series(self, value: Any, declared: ValueKind, name: str, place: str) -> Series:
        given = value or []
        of_new = _kind_like(given[0], is_deep=True) if declared is None and given else declared
        count = len(given)
        while f"{name}.{count}" in self._parents:
            count += 1
        # One to fill in, if it is known what an item is.
        count = len(given) if of_new is None else max(count, len(given) + 1)
        items = []
        for index in range(count):
            own, is_new = f"{name}.{index}", index >= len(given)
            item, kind = (blank(of_new), of_new) if is_new else (given[index], declared)
            own_place = _within(place, str(index + 1))
            control = self.control(item, kind, own, own_place)
            items.append(Item(own, own_place, control, is_new, is_removed=f"{own}.remove" in self._typed))
        return Series(place, items, is_absent=value is None)


def _kind_like(value: Any, is_deep: bool = False) -> ValueKind:
    """Unless `is_deep`, its parts are left open, as the items of a list may differ."""
    if isinstance(value, dict):
        return {key: _kind_like(part, is_deep) if is_deep else None for key, part in value.items()}
    if isinstance(value, list):
        return [_kind_like(value[0], is_deep) if is_deep and value else None]
    return SCALARS.get(type(value))


def _within(place: str, part: str) -> str:
    return f"{place} › {part}" if place else part


def _text_of(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None:
        return ""
    return _plain(value) if isinstance(value, str) else to_json(value).decode()


def _plain(text: str) -> str:
    """As it comes back from a browser."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
