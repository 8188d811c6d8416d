"""What a path alone says of a file. Fast enough to ask of every path in a history."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from workers.collectors.git.repository import Tree

_EXTENSIONS = {
    "Ada": "adb ads", "Assembly": "asm s", "C": "c h", "C#": "cs",
    "C++": "cc cpp cxx c++ hh hpp hxx h++ ipp", "Clojure": "clj cljs cljc", "COBOL": "cob cbl",
    "CoffeeScript": "coffee", "Common Lisp": "lisp", "Crystal": "cr", "CUDA": "cu cuh", "Cython": "pyx",
    "D": "d", "Dart": "dart", "Elixir": "ex exs", "Elm": "elm", "Emacs Lisp": "el", "Erlang": "erl hrl",
    "F#": "fs fsx", "Fortran": "f f77 f90 f95 f03 f08", "GDScript": "gd", "Gleam": "gleam", "Go": "go",
    "Groovy": "groovy", "Haskell": "hs", "Haxe": "hx", "HCL": "tf", "Java": "java",
    "JavaScript": "js jsx mjs cjs", "Julia": "jl", "Kotlin": "kt", "Lean": "lean", "Lua": "lua",
    "Nim": "nim", "Nix": "nix", "Objective-C": "m mm", "OCaml": "ml", "Pascal": "pas", "Perl": "pl pm",
    "PHP": "php", "PowerShell": "ps1 psm1", "PureScript": "purs", "Python": "py", "R": "r", "Racket": "rkt",
    "Ruby": "rb", "Rust": "rs", "Scala": "scala", "Scheme": "scm", "Shell": "sh bash zsh fish bats",
    "Solidity": "sol", "Svelte": "svelte", "Swift": "swift", "Tcl": "tcl", "TypeScript": "ts tsx mts cts",
    "Verilog": "v sv", "VHDL": "vhd vhdl", "Vim Script": "vim", "Visual Basic": "vb", "Vue": "vue",
    "LiveScript": "ls", "Zig": "zig",
}  # fmt: skip
_LANGUAGES = {suffix: name for name, suffixes in _EXTENSIONS.items() for suffix in suffixes.split()}

_TEST_FOLDER = re.compile(
    r"(?i:(?:.*[-_.])?(?:unit|integration)?tests?|tests?[-_].*|__(?:tests?|mocks)__"
    r"|specs?|testsuite|testutils?|e2e|cypress|step_definitions|fuzz(?:ers?|ing)?)|.*[a-z]Tests?"
)
_TEST_NAME = re.compile(
    r"(?:^|[-_.])(?:unit)?tests?\.|[_.]spec\.|^tests?[-_]|^conftest\.py$|\.(?:bats|t)$"
    r"|[a-z0-9](?:Tests?|IT)\.[a-z]+$|[a-z0-9](?:Spec|Suite)\.(?:scala|groovy|hs)$"
)
_EXAMPLE_FOLDER = re.compile(
    r"(?:.*[-_.])?(?:examples?|samples?|demos?|fixtures?|benchmarks?)_*|(?:examples?|samples?|docs)[-_].*"
    r"|bench|benches|benchsuite|_?docs?|documentation|website|tutorials?|playgrounds?|test[-_]?data",
    re.IGNORECASE,
)
_VENDORED_FOLDER = re.compile(
    r"_?vendor(?:ed|s)?|(?:third|3rd)[-_]?party|node_modules|bower_components|site-packages|\.?venv|\.yarn"
    r"|godeps|carthage|_*(?:auto[-_]?)?generated_*|gen-[a-z]+|(?-i:Pods)",
    re.IGNORECASE,
)
# Deeper down these are ordinary package names.
_VENDORED_AT_TOP = {"deps", "extern", "external", "externals", "dist", "min"}
_GENERATED_NAME = re.compile(
    r"[-.](?:min|bundle|umd)\.[cm]?js$|\.pb(?:\.gw)?\.[a-z]+$|_pb2(?:_grpc)?\.py$|_pb\.[jt]s$|^zz_generated"
    r"|[._](?:generated|gen)\.[a-z]+$|\.(?:g|freezed)\.dart$|\.(?:g|[Dd]esigner)\.cs$|\.(?:tab|yy)\.[ch]$"
    r"|^jquery(?:-[0-9.]+)?\.js$|^ltmain\.sh$|^versioneer\.py$|^\.pnp\."
)
_HOUSEKEEPING = re.compile(
    r"(?:^|/)(?:\.|(?:setup|noxfile|_*version_*|[gG]runtfile|gulpfile|[\w-]+\.conf(?:ig)?)\.\w+$)"
)
# Below these, folders spell a package name such as com/example/demo.
_PACKAGE_ROOT = re.compile(r"(?:(?<=/)|^)src/(?:main/(?:java|kotlin|scala|groovy)|com|org)/")
_README = re.compile(r"(|\.github/|docs?/)readme(|\.(?:md|markdown|mdx|rst|adoc|asciidoc|rdoc|org|txt|pod))")
_REMEMBERED = 8192  # a dozen checks ask the same of each path


class _Folder(NamedTuple):
    test: bool
    example: bool
    vendored: bool


@lru_cache(maxsize=_REMEMBERED)
def _folder(folder: str) -> _Folder:
    names = _PACKAGE_ROOT.split(folder + "/", maxsplit=1)[0].split("/")
    return _Folder(
        test=any(map(_TEST_FOLDER.fullmatch, names)),
        example=any(map(_EXAMPLE_FOLDER.fullmatch, names)),
        vendored=names[0].lower() in _VENDORED_AT_TOP or any(map(_VENDORED_FOLDER.fullmatch, names)),
    )


def entries(path: str) -> Iterator[tuple[str, str]]:
    """Each folder above a file, with its slash, and the name in it that leads to the file."""
    folder = ""
    for name in path.split("/"):
        yield folder, name
        folder += name + "/"


def language_of(path: str) -> str | None:
    """The programming language. Markup, data and build files have none."""
    _, dot, suffix = path.rpartition(".")
    return _LANGUAGES.get(suffix.lower()) if dot else None


@lru_cache(maxsize=_REMEMBERED)
def has_test_name(name: str) -> bool:
    return _TEST_NAME.search(name) is not None


def is_test(path: str, test_folders: tuple[str, ...] = ()) -> bool:
    """`test_folders` are those that only their contents give away: see `find_test_folders`."""
    folder, _, name = path.rpartition("/")
    return _folder(folder).test or has_test_name(name) or path.startswith(test_folders)


def is_example(path: str) -> bool:
    """Examples, samples, fixtures, benchmarks and documentation."""
    return _folder(path.rpartition("/")[0]).example


@lru_cache(maxsize=_REMEMBERED)
def is_vendored(path: str) -> bool:
    """Other people's code, and generated or minified files."""
    folder, _, name = path.rpartition("/")
    return _folder(folder).vendored or _GENERATED_NAME.search(name) is not None


def is_chore(path: str) -> bool:
    """Hidden folders at the top hold CI scripts, hooks and the like."""
    return path.startswith(".") and "/" in path


@lru_cache(maxsize=_REMEMBERED)
def is_housekeeping(path: str) -> bool:
    """Hidden files, build scripts, configuration and version numbers that are written as code."""
    return _HOUSEKEEPING.search(path) is not None


@lru_cache(maxsize=_REMEMBERED)
def is_source(path: str) -> bool:
    """The project's own program code."""
    return language_of(path) is not None and not (
        is_chore(path) or is_test(path) or is_example(path) or is_vendored(path)
    )


def find_readme(tree: Tree) -> str | None:
    """The README at the top, else in `.github` or `docs`. Of several the longest: others point to it."""
    found = [
        (match[1], -(file.size or 0), path)
        for path, file in tree.files.items()
        if (match := _README.fullmatch(path.lower()))
    ]
    return min(found)[2] if found else _linked_readme(tree)


def _linked_readme(tree: Tree) -> str | None:
    """A monorepo's README is often a symbolic link. Its text is looked up among the tree's own files."""
    link = next(tree.repository.blobs([f"{tree.commit}:README.md"])) or b""
    target = link.decode(errors="replace").removeprefix("./")
    return target if target in tree.files else None
