"""Turns the field lists of flow and role files into Pydantic models.

A field is `str`, `int`, `float`, `bool` or `any`, with `?` after it if it may be null; `[FIELD]` for a list;
a contract; a mapping of fields; or a mapping of `type` or `one_of` with `min`, `max`, `default` and
`description`.
"""

import importlib
import json
import math
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, create_model

from schemas.errors import UsageError

# Either `schemas.module:Class`, or a mapping from field names to fields.
Shape = str | dict[str, Any]

_SCALARS: dict[str, Any] = {"str": str, "int": int, "float": float, "bool": bool, "any": Any}
_DETAILS = {"type", "one_of", "min", "max", "default", "description"}
_TYPES = "str, int, float, bool or [str]"
_JSON_SCHEMA_TYPES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "array": "[str]",
}
_JSON_SCHEMA_WORDS = {
    **dict.fromkeys(("enum", "const"), "write `one_of`"),
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems"), "write `min`"),
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems"), "write `max`"),
    **dict.fromkeys(("required", "nullable"), "put `?` after the type of each field that may be null"),
    **dict.fromkeys(("pattern", "format"), "say it in `description`"),
    "items": "write the type as a list, such as [str]",
    "properties": "list the fields themselves",
}


def model_of(shape: Shape, name: str) -> type[BaseModel]:
    return _imported(shape) if isinstance(shape, str) else _built(json.dumps(shape), name)


def explain(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, item['loc']))}: {item['msg']}".removeprefix(": ") for item in error.errors()[:8]
    )


def _imported(reference: str) -> type[BaseModel]:
    module, _, name = reference.partition(":")
    try:
        # A flow is data, so it may not import anything but our contracts.
        found = getattr(importlib.import_module(module), name) if module.startswith("schemas.") else None
    except (ImportError, AttributeError):
        found = None
    if not (isinstance(found, type) and issubclass(found, BaseModel)):
        raise UsageError(f"{reference!r} is no contract. List the fields, or write schemas.MODULE:CLASS.")
    return found


@lru_cache(maxsize=512)
def _built(fields_json: str, name: str) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    for field, kind in json.loads(fields_json).items():
        if not field.isidentifier() or field.startswith(("_", "model_")):
            raise UsageError(f"{field!r} cannot name a field. Use letters, digits and underscores.")
        if hasattr(BaseModel, field):
            raise UsageError(f"{field!r} is taken and cannot name a field. Choose another name.")
        default: Any = None if _is_optional(kind) else ...
        annotation = _annotation(kind, field)
        if _has_details(kind) and "default" in kind:
            try:
                default = TypeAdapter(annotation).validate_python(kind["default"])
            except ValidationError as error:
                raise UsageError(f"The default of {field!r} does not fit it: {explain(error)}.") from error
        fields[field] = (annotation, default)
    return create_model(name, __config__=ConfigDict(allow_inf_nan=False), **fields)


def _has_details(kind: Any) -> bool:
    return isinstance(kind, dict) and kind.keys() <= _DETAILS and bool(kind.keys() & {"type", "one_of"})


def _is_optional(kind: Any) -> bool:
    return (
        _is_optional(kind.get("type")) if _has_details(kind) else isinstance(kind, str) and kind[-1:] == "?"
    )


def _annotation(kind: Any, field: str) -> Any:
    if isinstance(kind, str) and kind.removesuffix("?") in _SCALARS:
        return _SCALARS[kind[:-1]] | None if kind.endswith("?") else _SCALARS[kind]
    if isinstance(kind, list) and len(kind) == 1:
        return list.__class_getitem__(_annotation(kind[0], field))
    if isinstance(kind, str) and ":" in kind:
        return _imported(kind[:-1]) | None if kind.endswith("?") else _imported(kind)
    if _has_details(kind):
        return _detailed(kind, field)
    if isinstance(kind, dict) and kind:
        refuse_json_schema(kind, field)
        return model_of(kind, field)
    raise UsageError(
        f"The field {field!r} has the unknown type {kind!r}. Use {_JSON_SCHEMA_TYPES.get(str(kind), _TYPES)}."
    )


def _is_type(kind: Any) -> bool:
    try:
        _annotation(kind, "field")
    except UsageError:
        return False
    return True


def refuse_json_schema(kind: dict[str, Any], field: str) -> None:
    """`{type: str, format: str}` has two fields, but `{type: str, format: date}` is JSON Schema."""
    words = [word for word in kind if word in _JSON_SCHEMA_WORDS]
    describes_one = kind.keys() & {"type", "one_of", "enum", "const"}
    if words and describes_one and not all(_is_type(kind[word]) for word in (*words, "type") if word in kind):
        hints = [f"For `{word}`, {_JSON_SCHEMA_WORDS[word]}." for word in words]
        raise UsageError(" ".join((f"{field!r} is written as JSON Schema, which flows do not use.", *hints)))


def _detailed(kind: dict[str, Any], field: str) -> Any:
    if "one_of" in kind:
        choices = kind["one_of"]
        if not (choices and isinstance(choices, list) and all(type(one) in (str, int) for one in choices)):
            raise UsageError(
                f"`one_of` of {field!r} must list words or whole numbers. Put yes and no in quotes."
            )
        base: Any = Literal[tuple(choices)]
        base = base | None if _is_optional(kind) else base
    else:
        base = _annotation(kind["type"], field)
    if not all(isinstance(kind.get(bound, 0), int | float) for bound in ("min", "max")):
        raise UsageError(f"`min` and `max` of {field!r} must be numbers.")
    if kind.keys() & {"min", "max"} and ("one_of" in kind or not _is_measurable(kind["type"])):
        raise UsageError(f"{field!r} cannot have `min` or `max`. Only numbers, text and lists can.")
    if kind.get("min", -math.inf) > kind.get("max", math.inf):
        raise UsageError(
            f"Nothing fits {field!r}: its `min`, {kind['min']}, is above its `max`, {kind['max']}."
        )
    is_number = kind.get("type") in ("int", "int?", "float", "float?")
    lengths = () if is_number else (kind[bound] for bound in ("min", "max") if bound in kind)
    if any(type(length) is not int or length < 0 for length in lengths):
        raise UsageError(f"`min` and `max` of {field!r} are lengths, so they must be whole numbers from 0.")
    low, high = ("ge", "le") if is_number else ("min_length", "max_length")
    details = {low: kind.get("min"), high: kind.get("max"), "description": kind.get("description")}
    return Annotated[base, Field(**{key: value for key, value in details.items() if value is not None})]


def _is_measurable(kind: Any) -> bool:
    return isinstance(kind, list) or str(kind).removesuffix("?") in ("int", "float", "str")
