"""The expressions and templates of flow files: sandboxed Jinja over plain JSON values."""

import hashlib
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template, Undefined, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic_core import to_json

from schemas.errors import PermanentError

# Values are looked up only when an expression names them, since most outputs are large and not needed.
Scope = Mapping[str, Callable[[], Any]]


class _Environment(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        # A field called `items` or `values` must win over the dictionary's method.
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


def _numbered(text: str, first_line: int = 1) -> str:
    lines = text.removesuffix("\n").split("\n")
    return "\n".join(f"{number}| {line}" for number, line in enumerate(lines, first_line))


def _without(value: Any, *fields: str) -> Any:
    return value and {field: content for field, content in value.items() if field not in fields}


def _environment(undefined: type[Undefined]) -> _Environment:
    environment = _Environment(undefined=undefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(numbered=_numbered, without=_without)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    return environment


EXPRESSIONS = _environment(Undefined)
TEMPLATES = _environment(StrictUndefined)


@lru_cache(maxsize=2048)
def _compiled(source: str) -> tuple[Callable[..., Any], set[str]]:
    names = meta.find_undeclared_variables(EXPRESSIONS.parse(f"{{{{ {source} }}}}"))
    return EXPRESSIONS.compile_expression(source), names


def evaluate(expression: Any, scope: Scope) -> Any:
    """Evaluate text as an expression, and lists and mappings item by item. Other values stand as they are."""
    if isinstance(expression, dict):
        return {name: evaluate(item, scope) for name, item in expression.items()}
    if isinstance(expression, list):
        return [evaluate(item, scope) for item in expression]
    if not isinstance(expression, str):
        return expression
    if expression in scope:
        return scope[expression]()
    function, names = _compiled(expression)
    values = {name: scope[name]() for name in names if name in scope}
    try:
        value = function(**values)
        # Filters such as `map` and `select` are lazy.
        return list(value) if hasattr(value, "__next__") or isinstance(value, range) else value
    except Exception as error:
        raise PermanentError(f"The expression `{expression}` failed: {error}") from error


def can_evaluate(expression: str, scope: Scope) -> bool:
    return all(name in scope for name in _compiled(expression)[1])


@lru_cache(maxsize=256)
def _template(source: str) -> Template:
    return TEMPLATES.from_string(source)


def render(template: str, values: Mapping[str, Any]) -> str:
    try:
        return _template(template).render(values)
    except Exception as error:
        raise PermanentError(f"A template failed: {error}") from error


def fingerprint(value: Any) -> str:
    return hashlib.sha256(to_json(value)).hexdigest()
