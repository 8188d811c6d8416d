"""Dependency files that are known but not read. `unread.toml` lists them, here and in the adapters."""

import re
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cache
from pathlib import Path
from posixpath import basename, dirname, join

import rtoml

from schemas.messages import Text, message
from workers.collectors.code.paths import is_housekeeping, is_vendored
from workers.collectors.code.suites import find_test_folders
from workers.collectors.dependencies.adapters import adapter_folders, adapters
from workers.collectors.dependencies.languages import OwnCode
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.parsing import kind_of
from workers.collectors.dependencies.places import (
    ancestors,
    names_tool,
    scope_of,
)
from workers.collectors.git.repository import Tree
from workers.collectors.third_party.submodules import find_submodules

_MAX_OPENED = 2000
_COMMENT = re.compile(r"^[ \t]*+(?://|#).*", re.MULTILINE)


@dataclass(frozen=True)
class UnreadFormat:
    """The fields are explained in `unread.toml`."""

    tool: str
    files: list[str]
    mark: str | None = None
    is_common_name: bool = False
    declares: str | None = None
    unless_beside: list[str] = field(default_factory=list)
    is_environment: bool = False
    is_at_top: bool = False
    is_gap: bool = True
    instead: str | None = None
    unless_read: bool = False
    unless_library: bool = False
    may_be_locked: bool = False
    ecosystem: str | None = None  # of the adapter that lists it

    def is_marked(self, text: str) -> bool:
        return self.mark is not None and re.search(self.mark, text, re.MULTILINE) is not None


@cache
def _formats() -> list[UnreadFormat]:
    """Without the files that an adapter reads, so that a new adapter need not strike them from a list."""
    lists = [(folder / "unread.toml", name) for name, folder in adapter_folders().items()]
    formats = []
    for file, ecosystem in [*lists, (Path(__file__).with_suffix(".toml"), None)]:
        for row in rtoml.loads(file.read_text("utf-8"))["format"] if file.exists() else ():
            if names := [name for name in row.pop("files") if not kind_of(name)]:
                formats.append(UnreadFormat(**row, files=names, ecosystem=ecosystem))
    return formats


@cache
def _by_name() -> tuple[dict[str, UnreadFormat], re.Pattern[str], list[UnreadFormat]]:
    """Most names are exact. The patterns share one expression, since every path of a tree is tried."""
    names = [(name, each) for each in _formats() for name in each.files]
    patterns = [(name, each) for name, each in names if "*" in name]
    expression = "|".join(f"({translate(name)})" for name, _ in patterns)
    return dict(names), re.compile(expression), [each for _, each in patterns]


def _named_format(path: str) -> UnreadFormat | None:
    exact, expression, formats = _by_name()
    name = basename(path)[-255:]
    if found := exact.get(f"{basename(dirname(path))}/{name}") or exact.get(name):
        return found
    match = expression.match(name)
    return formats[match.lastindex - 1] if match and match.lastindex else None


def format_by_name(path: str, head: str) -> UnreadFormat | None:
    """A name that other files have too counts only with its content."""
    found = _named_format(path)
    return found if found and (not found.is_common_name or found.is_marked(head)) else None


def format_by_content(head: str) -> UnreadFormat | None:
    return next((each for each in _formats() if each.is_marked(head)), None)


def unread_files(tree: Tree, shipped: list[Manifest], code: OwnCode) -> dict[str, Text]:
    """Why each was not read, for those that ship and that no file which was read stands in for."""
    read = _Read(tree, shipped, code)
    test_folders = find_test_folders(tree)
    found = {
        path: each
        for path in sorted(tree.files, key=lambda path: path.count("/"))
        if (each := _named_format(path))
        and each.is_gap
        and _ships(path, each, test_folders)
        and not read.covers(path, each)
    }
    to_open = [path for path, each in found.items() if each.is_common_name or each.declares]
    texts = dict(tree.texts(to_open[:_MAX_OPENED]))
    unread: dict[str, Text] = {}
    for path, each in found.items():
        text = texts.get(path)
        is_other_file = each.is_common_name and not each.is_marked(text or "")
        is_empty = (
            each.declares
            and text is not None
            and not re.search(each.declares, _COMMENT.sub("", text), re.MULTILINE)
        )
        if not is_other_file and not is_empty:
            unread[path] = message("repovet does not read this kind of file ({tool}).", tool=each.tool)
    return unread | _submodules(tree)


def _project_folder(path: str, found: UnreadFormat) -> str:
    """Some tools keep their file in a folder of their own, such as `gradle` or `vendor`."""
    is_nested = f"{basename(dirname(path))}/{basename(path)}" in found.files
    return dirname(dirname(path)) if is_nested else dirname(path)


def _ships(path: str, found: UnreadFormat, test_folders: tuple[str, ...]) -> bool:
    if found.is_at_top and ("/" in path or is_housekeeping(path)):
        return False
    # Only a name that a pattern leaves open can say what the file is for.
    name, place = basename(path), join(_project_folder(path, found), "_")
    is_for_development = name not in found.files and names_tool(name.rpartition(".")[0])
    return scope_of(place, test_folders) == "runtime" and not is_vendored(place) and not is_for_development


def _submodules(tree: Tree) -> dict[str, Text]:
    shipped = [each.path for each in find_submodules(tree) if each.scope == "runtime"]
    why = message("The code of git submodules is not read: {paths}.", paths=", ".join(shipped[:5])[:300])
    return {".gitmodules": why} if shipped else {}


class _Read:
    """What the files that were read already tell."""

    def __init__(self, tree: Tree, shipped: list[Manifest], code: OwnCode) -> None:
        self._tree = tree
        self._ecosystems = {file.ecosystem for file in shipped}
        self._libraries = {(file.ecosystem, dirname(file.path)) for file in shipped if file.is_library}
        self._has_main = code.main in self._ecosystems
        self._is_locked = {
            name: adapter.locked_files(tree, shipped)
            for name, adapter in adapters().items()
            if adapter.locked_files and name in self._ecosystems
        }

    def covers(self, path: str, found: UnreadFormat) -> bool:
        ecosystem = found.ecosystem
        return (
            self._stands_beside(path, found)
            or (found.unless_read and ecosystem in self._ecosystems)
            or (
                found.unless_library and any((ecosystem, each) in self._libraries for each in ancestors(path))
            )
            or (found.may_be_locked and ecosystem in self._is_locked and self._is_locked[ecosystem](path))
            or (found.is_environment and self._has_main)
        )

    def _stands_beside(self, path: str, found: UnreadFormat) -> bool:
        return any(
            join(_project_folder(path, found), name) in self._tree.files for name in found.unless_beside
        )
