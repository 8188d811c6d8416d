"""Which files use which: by import where a language imports files, else by the names that they define."""

import posixpath
import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from workers.collectors.code.paths import language_of
from workers.collectors.code.source_texts import per_text
from workers.collectors.syntax.imports import Import
from workers.collectors.syntax.outline import find_imports

_SCRIPT = {"JavaScript", "TypeScript", "Vue", "Svelte"}
_NATIVE = {"C", "C++", "Objective-C", "CUDA"}
_IMPORTING = _SCRIPT | _NATIVE | {"Python"}
HEADERS = (".h", ".hh", ".hpp", ".hxx")

_DEFINITION = re.compile(
    r"\n[ \t]*+(?:[a-z()]++ ){0,4}?"
    r"(?:class|struct|interface|enum|trait|type|module|object|protocol|record|func)"
    r" ([A-Z]\w{2,80})"
)
_WORD_BYTES = (string.ascii_letters + string.digits + "_").encode()
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))
_MAX_NAMESAKES = 50


class Names(frozenset[bytes]):
    def __repr__(self) -> str:
        """In a fixed order, as it is part of a result's key."""
        return repr(sorted(self))


def names_in(path: str, text: str, wanted: Names) -> frozenset[bytes]:
    return wanted.intersection(words(text))


def words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_ONLY_WORDS).split()


def defined_types(text: str) -> set[bytes]:
    """Capitalised names that the file defines: types, modules and Go's exported functions."""
    return {name.encode() for name in _DEFINITION.findall("\n" + text)}


def module_of(path: str) -> str:
    """The path as an import spells it."""
    return re.sub(r"(?:^|/)(?:__init__|index)$", "", posixpath.splitext(path)[0])


def file_imports(path: str, text: str) -> set[Import]:
    """Empty where a language imports names rather than files."""
    return find_imports(path, text) if language_of(path) in _IMPORTING else set()


class Imports:
    """Resolves import statements to the given source files."""

    def __init__(self, sources: Mapping[str, object]) -> None:
        self._sources = sources
        self._by_name: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for path in sources:
            if language_of(path) in _IMPORTING:
                module = "/" + module_of(path)
                namesakes = self._by_name[module.rpartition("/")[2]]
                if len(namesakes) < _MAX_NAMESAKES:
                    namesakes.append((module, path))

    def of(self, path: str, imports: set[Import]) -> set[str]:
        language, folder = language_of(path), posixpath.dirname(path)
        if language == "Python":
            modules = {Import(each.module) for each in imports}
            return {found for each in imports | modules for found in self._python(folder, each)}
        if language in _SCRIPT:
            return {found for each in imports for found in self._script(folder, each.module)}
        # A header stands for its implementation too.
        names = {posixpath.splitext(each.module)[0].lstrip("./") for each in imports if "." in each.module}
        return {found for name in names for found in self._ending(name, folder)}

    def _python(self, folder: str, imported: Import) -> list[str]:
        dotted = imported.module.lstrip(".")
        name = posixpath.join(dotted.replace(".", "/"), imported.member).rstrip("/")
        if dots := len(imported.module) - len(dotted):
            return self._exact(posixpath.join(folder, *[".."] * (dots - 1), name))
        # `import json` does not mean the json module inside one of the project's packages.
        return [
            path
            for path in self._ending(name, folder)
            if f"{module_of(path).removesuffix(name)}__init__.py" not in self._sources
        ]

    def _script(self, folder: str, name: str) -> list[str]:
        name = re.sub(r"(?:/index)?(?:\.[cm]?[jt]sx?|\.vue|\.svelte)?$", "", name, count=1)
        if name.startswith("."):
            return self._exact(posixpath.join(folder, name))
        return self._ending(name[2:], folder) if name.startswith(("@/", "~/")) else []

    def _exact(self, name: str) -> list[str]:
        wanted = posixpath.normpath("/" + name)
        return [path for module, path in self._by_name.get(wanted.rpartition("/")[2], ()) if module == wanted]

    def _ending(self, name: str, folder: str) -> list[str]:
        """The files of the nearest module whose path ends in `name`."""
        found = [
            each for each in self._by_name.get(name.rpartition("/")[2], ()) if each[0].endswith("/" + name)
        ]
        nearest = max(
            found, key=lambda each: len(posixpath.commonprefix([each[1], folder])), default=("", "")
        )
        return [path for module, path in found if module == nearest[0]]


def count_users(texts: Mapping[str, str]) -> dict[str, int]:
    """For each file, how many of the others import it or name something that only it defines."""
    counts = Counter(other for _, used in uses(texts) for other in used)
    return {path: counts[path] for path in texts}


def uses(texts: Mapping[str, str]) -> Iterator[tuple[str, set[str]]]:
    """Each file, with the others that it uses."""
    importing = [path for path in texts if language_of(path) in _IMPORTING]
    naming = [path for path in texts if language_of(path) not in _IMPORTING]
    imports = Imports(texts)
    used = {path: imports.of(path, found) for path, found in per_text(file_imports, texts, importing)}
    definers: dict[bytes, list[str]] = defaultdict(list)
    for path, names in per_text(_types_in, texts, naming):
        for name in names:
            definers[name].append(path)
    owners = {name: paths[0] for name, paths in definers.items() if len(paths) == 1}
    for path, named in per_text(names_in, texts, naming, Names(owners)):
        used[path] = {owners[name] for name in named}
    return ((path, used[path] - {path}) for path in texts)


def _types_in(path: str, text: str) -> set[bytes]:
    return defined_types(text)
