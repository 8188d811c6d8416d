"""The expressions and templates of flow files: sandboxed Jinja over plain JSON values."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, reduce
from operator import getitem
from typing import Any, NamedTuple

from jinja2 import StrictUndefined, Template, Undefined, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic_core import to_json, to_jsonable_python

from schemas.errors import PermanentError
from schemas.messages import message

# Values are looked up only when an expression names them, since most outputs are large and not needed.
ValueScope = Mapping[str, Callable[[], Any]]


class Sandbox(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        # A field called `items` or `values` must win over the dictionary's method.
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


def _numbered(text: str, first_line: int = 1) -> str:
    lines = text.removesuffix("\n").split("\n")
    return "\n".join(f"{number}| {line}" for number, line in enumerate(lines, first_line))


def _without(value: Any, *fields: str) -> Any:
    """`a.b` names the field `b` inside `a`, or inside each item of `a`."""
    if fields and isinstance(value, list):
        return [_without(item, *fields) for item in value]
    if not (fields and isinstance(value, dict)):
        return value
    return {
        name: _without(content, *(f.partition(".")[2] for f in fields if f.startswith(f"{name}.")))
        for name, content in value.items()
        if name not in fields
    }


def _mentions(text: str | None, *phrases: str) -> bool:
    """Whether the text holds one of the phrases as whole words, in any case."""
    words = "|".join(re.escape(phrase) for phrase in phrases)
    return bool(phrases and re.search(rf"(?<![a-z0-9])(?:{words})(?![a-z0-9])", text or "", re.IGNORECASE))


def sandbox(undefined: type[Undefined]) -> Sandbox:
    environment = Sandbox(undefined=undefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(numbered=_numbered, without=_without, mentions=_mentions)
    # A run is planned again at every wake-up, and must come to the same decisions.
    del environment.filters["random"], environment.globals["lipsum"]
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    return environment


EXPRESSIONS = sandbox(Undefined)
TEMPLATES = sandbox(StrictUndefined)


class _Compiled(NamedTuple):
    function: Callable[..., Any]
    names: set[str]
    only_trims: bool  # it leaves fields out of one value, so that what remains is data already


@lru_cache(maxsize=2048)
def _compiled(source: str) -> _Compiled:
    tree = EXPRESSIONS.parse(f"{{{{ {source} }}}}")
    match tree.body:
        case [nodes.Output(nodes=[nodes.Filter(name="without", node=nodes.Name())])]:
            only_trims = True
        case _:
            only_trims = False
    return _Compiled(EXPRESSIONS.compile_expression(source), meta.find_undeclared_variables(tree), only_trims)


def evaluate(expression: Any, scope: ValueScope) -> Any:
    """Evaluate text as an expression, and lists and mappings item by item. Other values stand as they are."""
    if isinstance(expression, dict):
        return {name: evaluate(item, scope) for name, item in expression.items()}
    if isinstance(expression, list):
        return [evaluate(item, scope) for item in expression]
    if not isinstance(expression, str):
        return expression
    # A plain path is data already, and copying a large output would cost more than planning the run.
    with suppress(KeyError, TypeError):
        name, *fields = expression.split(".")
        if all(field.isidentifier() for field in fields):
            return reduce(getitem, fields, scope[name]())
    function, names, only_trims = _compiled(expression)
    values = {name: scope[name]() for name in names if name in scope}
    try:
        value = function(**values)
        return value if only_trims and isinstance(value, dict) else _as_data(value)
    except Exception as error:
        raise PermanentError(
            message("The expression `{expression}` failed: {cause}", expression=expression, cause=error)
        ) from error


def _as_data(value: Any) -> Any:
    """Filters such as `map` are lazy, and what a step is given must be fit to store."""
    if isinstance(value, Iterator):
        value = list(value)
    data = to_jsonable_python(value, fallback=_plain)
    # The very objects of the outputs, where they will do, so that an input can refer to them.
    return value if type(value) is type(data) and value == data else data


def _plain(value: object) -> Any:
    if isinstance(value, Undefined):
        return None
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"it gives a {type(value).__name__}, which is no data")


def names_read(expression: str) -> set[str]:
    return _compiled(expression).names - EXPRESSIONS.globals.keys()


def can_evaluate(expression: str, scope: ValueScope) -> bool:
    return all(name in scope for name in names_read(expression))


@lru_cache(maxsize=256)
def _template(source: str) -> Template:
    return TEMPLATES.from_string(source)


def render(template: str, values: Mapping[str, Any]) -> str:
    try:
        return _template(template).render(values)
    except Exception as error:
        raise PermanentError(message("A template failed: {cause}", cause=error)) from error


def fingerprint(value: Any) -> str:
    return hashlib.sha256(to_json(value)).hexdigest()
