"""Which tests touch a file. Nothing is run, so this is no coverage: a test of the whole program is missed."""

import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from schemas.diligence.code import Function
from workers.collectors.cache.results import per_file
from workers.collectors.code.inventory import Inventory, within
from workers.collectors.code.references import (
    Imports,
    Names,
    defined_types,
    file_imports,
    module_of,
    names_in,
)
from workers.collectors.code.source_texts import per_text
from workers.collectors.git.repository import Tree

_MAX_TEST_FILES = 600
_MAX_TEST_BYTES = 2 * 2**20
_TEST_AFFIX = re.compile(r"^(?:tests?|spec)[-_]|[-_.]?(?:tests?|spec)$")
_COMPOUND = re.compile(rb"[a-z0-9][_A-Z][A-Za-z]")
_NAMESPACE = re.compile(r"module (\w+)")
_UNTELLING = {b"toString", b"hashCode", b"to_string", b"method_missing", b"respond_to", b"initialize"}
_ENOUGH_NAMES = 6
_OWN, _NAMESAKE, _IMPORTS, _MENTIONS = range(4)


class _Types(NamedTuple):
    names: set[bytes]
    namespaces: set[bytes]  # many files share one


def find_tests(tree: Tree, found: Inventory, core: Mapping[str, list[Function]]) -> dict[str, list[str]]:
    """For each core file, closest first: itself if it holds tests, tests named after it, tests that import
    it, and tests that use several of its names.
    """
    links: dict[str, dict[str, int]] = {path: {path: _OWN} if path in found.tests else {} for path in core}
    subjects = {path: _subject(path) for path in core}
    separate = [test for test in found.tests if test not in found.sources]
    for test in separate:
        subject = _TEST_AFFIX.sub("", _subject(test))
        short, dot, _ = subject.partition(".")  # req.accepts.js is named after request.js
        for path in core:
            if subjects[path] == subject or (dot and len(short) >= 3 and subjects[path].startswith(short)):
                links[path][test] = _NAMESAKE

    folders = {folder for path in core for folder in path.split("/")[:-1]}
    separate.sort(key=lambda test: (-len(folders.intersection(test.split("/"))), found.tests[test], test))
    imports = Imports(found.texts)
    defined = dict(per_text(_types_of, found.texts, core))
    names = {path: _telling_names(defined[path], core[path], subjects[path]) for path in core}
    wanted = Names(name for each in names.values() for name in each)
    import_names = Names(_import_name(path).encode() for path in core)
    readable = list(within(separate, found.tests, _MAX_TEST_FILES, _MAX_TEST_BYTES))
    # Only a test that spells a core file's name can import it, so the others need no parser.
    spelling = [
        test for test, spells in per_file(_spells, tree, readable, tree.texts, import_names) if spells
    ]
    statements = dict(per_file(file_imports, tree, spelling, tree.texts))
    for test, used in per_file(names_in, tree, readable, tree.texts, wanted):
        imported = imports.of(test, statements.get(test, set()))
        for path in core:
            if path in imported:
                links[path].setdefault(test, _IMPORTS)
            elif sum(names[path].get(name, 0) for name in used) >= _ENOUGH_NAMES:
                links[path].setdefault(test, _MENTIONS)
    return {path: sorted(tests, key=lambda test: (tests[test], test)) for path, tests in links.items()}


def _spells(path: str, text: str, names: Names) -> bool:
    return any(name.decode() in text for name in names)


def _types_of(path: str, text: str) -> _Types:
    return _Types(defined_types(text), {name.encode() for name in _NAMESPACE.findall(text)})


def _subject(path: str) -> str:
    return posixpath.basename(module_of(path).removesuffix("/mod")).lower()


def _import_name(path: str) -> str:
    """Empty for a folder's own module, which an import may reach by dots alone."""
    stem = posixpath.splitext(path)[0]
    return posixpath.basename(stem) if module_of(path) == stem else ""


def _telling_names(types: _Types, functions: list[Function], subject: str) -> dict[bytes, int]:
    """The file's own name says most, then a compound name. Any test might use a plain word."""
    names = {function.name.encode() for function in functions if not function.name.startswith("__")}
    names |= types.names - types.namespaces
    weights = {name: 4 if _COMPOUND.search(name) else 1 for name in names - _UNTELLING if len(name) > 3}
    own = subject.replace("_", "").encode()
    return weights | {name: 8 if _COMPOUND.search(name) else 4 for name in types.names if name.lower() == own}
