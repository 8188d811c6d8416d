"""setup.py, by the values that its text gives away. The file is parsed, never run."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterator

from workers.collectors.dependencies.adapters.pypi.manifests import publish
from workers.collectors.dependencies.adapters.pypi.requirements import add_requirement, include_requirements
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.places import names_development
from workers.collectors.dependencies.sources import beside

_LIST_SUFFIXES = (".txt", ".in", ".pip")


class SetupScript:
    """Every value that each name is given, whatever the branch: some platform takes each of them."""

    def __init__(self, text: str) -> None:
        with warnings.catch_warnings(action="ignore"):
            self._nodes = list(ast.walk(ast.parse(text)))
        self._values: defaultdict[str, list[ast.AST]] = defaultdict(list)
        self._items: defaultdict[str, list[tuple[ast.AST, ast.AST]]] = defaultdict(list)
        for node in self._nodes:
            self._record(node)

    def _record(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets=[ast.Subscript(value=ast.Name(id=name), slice=key)], value=value):
                self._items[name].append((key, value))
            case (
                ast.Assign(targets=[ast.Name(id=name), *_], value=value)
                | ast.AugAssign(target=ast.Name(id=name), value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                | ast.withitem(optional_vars=ast.Name(id=name), context_expr=value)
                | ast.For(target=ast.Name(id=name), iter=value)
                | ast.Call(
                    func=ast.Attribute(ast.Name(id=name), "append" | "extend" | "insert"), args=[*_, value]
                )
            ):
                self._values[name].append(value)
            case ast.Call(func=ast.Attribute(ast.Name(id=name), "update")):
                self._values[name].append(node)
            case ast.FunctionDef(name=name, body=body):
                self._values[name] += body

    def arguments(self) -> dict[str, list[ast.AST]]:
        """The values of each keyword of `setup(...)`."""
        found = defaultdict(list)
        for node in self._nodes:
            if isinstance(node, ast.Call) and "setup" in (
                getattr(node.func, "id", ""),
                getattr(node.func, "attr", ""),
            ):
                for key, value in self.items(node, set()):
                    found[key].append(value)
        return found

    def items(self, node: ast.AST, seen: set[str]) -> Iterator[tuple[str, ast.AST]]:
        """The entries of a dictionary, or the keywords of a call."""
        pairs: list[tuple[ast.AST | str | None, ast.AST]] = []
        match node:
            case ast.Dict(keys=keys, values=values):
                pairs += zip(keys, values, strict=True)
            case ast.Call(keywords=keywords, args=args):
                pairs += [(None, each) for each in args] + [(each.arg, each.value) for each in keywords]
            case ast.Name(id=name) if name not in seen:
                seen.add(name)
                pairs += [(None, value) for value in self._values[name]]
                pairs += self._items[name]
        for key, value in pairs:
            if key is None:
                yield from self.items(value, seen)
            elif text := key if isinstance(key, str) else self.string(key):
                yield text, value

    def string(self, node: ast.AST) -> str | None:
        """A literal, the constant that a name stands for, or a sum of these."""
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            left, right = self.string(node.left), self.string(node.right)
            return (left + right)[:1000] if left and right else None
        values = self._values[node.id][:1] if isinstance(node, ast.Name) else [node]
        return next(
            (each.value for each in values if isinstance(each, ast.Constant) and isinstance(each.value, str)),
            None,
        )

    def elements(self, node: ast.AST, seen: set[str]) -> Iterator[ast.AST]:
        """The parts of a list: constants, and the expressions that only running would resolve."""
        parts: list[ast.AST]
        match node:
            case ast.BinOp() if text := self.string(node):
                parts = [ast.copy_location(ast.Constant(text), node)]
            case ast.List(elts=elts) | ast.Tuple(elts=elts) | ast.Set(elts=elts):
                parts = [*elts]
            case ast.BinOp(left=left, op=ast.Add(), right=right) | ast.IfExp(body=left, orelse=right):
                parts = [left, right]
            case ast.BoolOp(values=values):
                parts = [*values]
            case (
                ast.Starred(value=value)
                | ast.Call(func=ast.Name(id="list" | "tuple" | "sorted" | "set"), args=[value])
                | ast.Call(func=ast.Attribute(ast.Constant() as value, "split" | "splitlines"))
            ):
                parts = [value]
            case ast.Name(id=name) if self._values[name]:
                parts = [] if name in seen else self._values[name]
                seen.add(name)
            case _:
                yield node
                return
        for part in parts:
            yield from self.elements(part, seen)

    def strings_behind(self, node: ast.AST, seen: set[str]) -> list[str]:
        """The literals in an expression, and in the names and functions that it uses."""
        strings = []
        for inner in ast.walk(node):
            if isinstance(inner, ast.Constant) and isinstance(inner.value, str):
                strings.append(inner.value)
        if any(text.endswith(_LIST_SUFFIXES) for text in strings):
            return strings
        for inner in ast.walk(node):
            if isinstance(inner, ast.Name) and inner.id not in seen:
                seen.add(inner.id)
                # Scripts reuse names such as `f`, so the latest value before this line is meant.
                values = sorted(self._values[inner.id], key=_line)
                earlier = [
                    each for each in values if isinstance(each, ast.expr) and _line(each) <= inner.lineno
                ]
                for value in earlier[-1:] or values:
                    strings += self.strings_behind(value, seen)
        return strings


def _line(node: ast.AST) -> int:
    return getattr(node, "lineno", 0)


def read_setup_py(file: Manifest) -> None:
    script = SetupScript(file.text)
    arguments = script.arguments()
    for value in arguments.get("install_requires", []):
        for unknown in _add(file, script, value, development=False):
            file.skip_computed("install_requires", _line(unknown))
    if "install_requires" not in arguments and "install_requires" in file.text:
        file.skip_computed("install_requires", file.seek("install_requires"))
    if "pbr" in arguments:
        include_requirements(file, beside(file.path, "requirements.txt"), development=False)
    for table in arguments.get("extras_require", []):
        for extra, value in script.items(table, set()):
            name = extra.partition(":")[0]
            with file.extra(name):
                _add(file, script, value, development=names_development(name))
    publish(file, {key: script.string(values[0]) for key, values in arguments.items()})


def _add(file: Manifest, script: SetupScript, value: ast.AST, *, development: bool) -> list[ast.AST]:
    """Add a list of requirements, and return the parts of it that could not be told."""
    unknown = []
    seen: set[str] = set()
    for element in script.elements(value, seen):
        file.sources.spend(1)
        if isinstance(element, ast.Constant):
            for row in str(element.value or "").splitlines():
                if entry := row.partition(" #")[0].strip():
                    add_requirement(file, entry, element.lineno, development=development, direct=True)
        elif not _include(file, script, element, development):
            unknown.append(element)
    return unknown


def _include(file: Manifest, script: SetupScript, value: ast.AST, development: bool) -> bool:
    """Read the one list that an expression names, alone or under a folder that it names too."""
    file.sources.spend(len(file.text) // 10)  # it may lead through the whole script
    strings = script.strings_behind(value, set())
    names = {text for text in strings if text.endswith(_LIST_SUFFIXES)}
    if len(names) != 1:
        return False
    paths = (
        beside(file.path, f"{folder}/{name}") for name in names for folder in [*strings, ".", "requirements"]
    )
    return any(include_requirements(file, path, development=development) for path in paths)
