"""Which files use which: by import where a language imports files, else by the names that they define."""

import posixpath
import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from workers.tools.code.paths import language_of

_SCRIPT = {"JavaScript", "TypeScript", "Vue", "Svelte", "CoffeeScript"}
_NATIVE = {"C", "C++", "Objective-C", "CUDA"}
_IMPORTING = _SCRIPT | _NATIVE | {"Python"}
HEADERS = (".h", ".hh", ".hpp", ".hxx")

_PYTHON_IMPORT = re.compile(r"\n[ \t]*(?:from ([\w.]+) import \(?\s{0,20}([\w, ]*)|import ([\w.]+))")
_SCRIPT_IMPORT = re.compile(r"""(?:from |import |import\(|require\()['"]([.@~][^'"\n]{0,200})['"]""")
_INCLUDE = re.compile(r'#[ \t]*(?:include|import)[ \t]*["<]([^">\n]{1,200})')
_DEFINITION = re.compile(
    r"\n[ \t]*+(?:[a-z()]++ ){0,4}?"
    r"(?:class|struct|interface|enum|trait|type|module|object|protocol|record|func)"
    r" ([A-Z]\w{2,80})"
)
_WORD_BYTES = (string.ascii_letters + string.digits + "_").encode()
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))
_MAX_NAMESAKES = 50


def words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_ONLY_WORDS).split()


def defined_types(text: str) -> set[bytes]:
    """Capitalised names that the file defines: types, modules and Go's exported functions."""
    return {name.encode() for name in _DEFINITION.findall("\n" + text)}


def module_of(path: str) -> str:
    """The path as an import spells it."""
    return re.sub(r"(?:^|/)(?:__init__|index)$", "", posixpath.splitext(path)[0])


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

    def of(self, path: str, text: str) -> set[str]:
        language, folder = language_of(path), posixpath.dirname(path)
        if language == "Python":
            return set(self._python(folder, text))
        if language in _SCRIPT:
            return {each for name in set(_SCRIPT_IMPORT.findall(text)) for each in self._script(folder, name)}
        if language in _NATIVE:
            # A header stands for its implementation too.
            names = {
                posixpath.splitext(name)[0].lstrip("./") for name in _INCLUDE.findall(text) if "." in name
            }
            return {each for name in names for each in self._ending(name, folder)}
        return set()

    def _python(self, folder: str, text: str) -> Iterator[str]:
        for package, members, plain in set(_PYTHON_IMPORT.findall("\n" + text)):
            dotted = package or plain
            base = dotted.lstrip(".").replace(".", "/")
            dots = len(dotted) - len(dotted.lstrip("."))
            for member in ("", *members.replace(",", " ").split()):
                name = posixpath.join(base, member).rstrip("/")
                if dots:
                    yield from self._exact(posixpath.join(folder, *[".."] * (dots - 1), name))
                else:
                    # `import json` does not mean the json module inside one of the project's packages.
                    for path in self._ending(name, folder):
                        if f"{module_of(path).removesuffix(name)}__init__.py" not in self._sources:
                            yield path

    def _script(self, folder: str, name: str) -> list[str]:
        name = re.sub(r"(?:/index)?(?:\.[cm]?[jt]sx?|\.vue|\.svelte)?$", "", name, count=1)
        if name.startswith("."):
            return self._exact(posixpath.join(folder, name))
        return self._ending(name[2:], folder) if name[1:2] == "/" else []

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
    imports = Imports(texts)
    definers: dict[bytes, list[str]] = defaultdict(list)
    for path, text in texts.items():
        if language_of(path) not in _IMPORTING:
            for name in defined_types(text):
                definers[name].append(path)
    owners = {name: paths[0] for name, paths in definers.items() if len(paths) == 1}
    for path, text in texts.items():
        if language_of(path) in _IMPORTING:
            used = imports.of(path, text)
        else:
            used = {owners[name] for name in owners.keys() & words(text)}
        yield path, used - {path}
