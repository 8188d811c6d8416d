"""What an expression reads, and what kind of value it gives."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, NamedTuple

from jinja2 import TemplateAssertionError, TemplateSyntaxError, nodes

from orchestrator.engine.checks.kinds import ValueKind, kind_of_constant, named
from orchestrator.engine.expressions import EXPRESSIONS
from schemas.step import NOTES

# Keys and indexes from the top of `flow.yaml`. Those of a role's file start with "roles" and its name.
Where = tuple[str | int, ...]
KindScope = Mapping[str, ValueKind]

_KEEPING_ITEMS = {"list", "rejectattr", "reverse", "selectattr", "sort", "unique"}  # filters


class FlowProblem(NamedTuple):
    where: Where
    message: str


class Read(NamedTuple):
    reader: str | None  # the id of the construct
    name: str
    where: Where
    visible: tuple[str, ...]  # what could have been read there

    @property
    def is_known(self) -> bool:
        return self.name in self.visible


def choices(wrong: str, right: Iterable[str]) -> str:
    right = list(right)
    close = get_close_matches(wrong, right, 1)
    return f"Did you mean `{close[0]}`?" if close else f"Choose from: {', '.join(right) or '(none)'}."


@dataclass
class Reader:
    problems: list[FlowProblem] = field(default_factory=list)
    reads: list[Read] = field(default_factory=list)
    current: str | None = None

    def report(self, where: Where, message: str) -> None:
        self.problems.append(FlowProblem(where, message))

    def kind(self, expression: Any, scope: KindScope, where: Where) -> ValueKind:
        if isinstance(expression, dict):
            return {name: self.kind(item, scope, (*where, name)) for name, item in expression.items()}
        if isinstance(expression, list):
            return [alike(self.kind(item, scope, (*where, index)) for index, item in enumerate(expression))]
        if not isinstance(expression, str):
            return kind_of_constant(expression)
        try:
            EXPRESSIONS.compile_expression(expression)
            [tree] = next(EXPRESSIONS.parse(f"{{{{ {expression} }}}}").find_all(nodes.Output)).nodes
        except TemplateAssertionError as error:  # an unknown filter or test
            self.report(where, f"`{expression}` is no expression: {error.message}")
            return None
        except TemplateSyntaxError as error:
            hint = "Write it without {{ }}, and plain text in two pairs of quotes: \"'like this'\"."
            self.report(where, f"`{expression}` is no expression: {str(error.message).rstrip('.')}. {hint}")
            return None
        return self._of(tree, scope, where)

    def _of(self, tree: nodes.Node, scope: KindScope, where: Where) -> ValueKind:
        match tree:
            case nodes.Const():
                return kind_of_constant(tree.value)
            case nodes.Name() if tree.name in scope or tree.name not in EXPRESSIONS.globals:
                self.reads.append(Read(self.current, tree.name, where, tuple(scope)))
                return scope.get(tree.name)
            case nodes.Call(node=nodes.Getattr() as method):
                for part in (method.node, *tree.iter_child_nodes(exclude=("node",))):
                    self._of(part, scope, where)
                return None
            case nodes.Call(node=nodes.Name(name=name)) if name not in {*scope, *EXPRESSIONS.globals}:
                self.report(where, f"There is no function `{name}`. Use a filter, as in `items | length`.")
                return None
            case nodes.Filter(node=nodes.Node() as source):
                for part in tree.iter_child_nodes(exclude=("node",)):
                    self._of(part, scope, where)
                return self._filtered(self._of(source, scope, where), tree, where)
            case nodes.Getitem(arg=nodes.Const(value=str() as name)):
                return self._field(self._of(tree.node, scope, where), name, where)
            case nodes.Getattr():
                return self._field(self._of(tree.node, scope, where), tree.attr, where)
            case nodes.Getitem(arg=nodes.Const(value=int())):
                items = self._of(tree.node, scope, where)
                return items[0] if isinstance(items, list) else None
        for child in tree.iter_child_nodes():
            self._of(child, scope, where)
        return None

    def _filtered(self, items: ValueKind, call: nodes.Filter, where: Where) -> ValueKind:
        options = {str(keyword.key): keyword.value for keyword in call.kwargs}
        if not isinstance(items, list) or "default" in options:
            return None
        is_test = call.name in ("selectattr", "rejectattr") and call.args
        path, picked = call.args[0] if is_test else options.get("attribute"), None
        if isinstance(path, nodes.Const) and all(map(str.isidentifier, str(path.value).split("."))):
            picked = items[0]
            for name in path.value.split("."):
                picked = self._field(picked, name, where)
        return [picked] if call.name == "map" else items if call.name in _KEEPING_ITEMS else None

    def _field(self, owner: ValueKind, name: str, where: Where) -> ValueKind:
        if name == NOTES:
            self.report(where, f"`{NOTES}` are stored and never passed on.")
        elif isinstance(owner, dict):
            if name in owner:
                return owner[name]
            self.report(where, f"There is no field `{name}`. {choices(name, owner)}")
        elif owner is not None:
            self.report(where, f"`.{name}` is read from {named(owner)}, which has no fields.")
        return None


def alike(kinds: Iterable[ValueKind]) -> ValueKind:
    """The kind that all of these have, if they have one."""
    first, *rest = [*kinds] or [None]
    return first if all(kind == first for kind in rest) else None
