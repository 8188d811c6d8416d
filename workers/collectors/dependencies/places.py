"""What the name and place of a file or group say about whom it serves."""

import re
from collections.abc import Iterator
from posixpath import dirname

from schemas.diligence.dependencies import Scope
from workers.collectors.code.paths import is_example, is_test

_WORD = re.compile(r"[a-z]+")
_DEVELOPMENT_WORDS = {
    *(
        "dev",
        "devel",
        "develop",
        "developer",
        "development",
        "devtools",
        "local",
        "tooling",
        "maintainer",
        "ipython",
    ),
    *("test", "tests", "testing", "unittest", "pytest", "tox", "nox", "fuzz", "fuzzing", "qa", "ci"),
    *("bench", "benchmark", "benchmarks", "profiling", "coverage", "cov"),
    *("doc", "docs", "documentation", "sphinx", "mkdocs", "rtd", "readthedocs"),
    *("lint", "linter", "linters", "linting", "style", "codestyle", "precommit", "formatting", "spelling"),
    *("typing", "typecheck", "mypy", "pyright", "pylint", "flake", "ruff", "rubocop"),
    *("build", "release", "publish", "packaging"),
}
_TEST_LIBRARIES = {
    *("googletest", "gtest", "gmock", "catch", "doctest", "cmocka", "bats", "multibuild", "wiki"),
    *("clar", "cunit", "cppunit", "cpputest", "munit", "acutest", "utest"),
}
# Libraries that a program runs with bear these too, as `typing_extensions` or `local-storage` do.
_EVERYDAY_WORDS = {
    *("local", "style", "typing", "formatting", "spelling", "profiling", "ipython", "sphinx", "flake"),
    *("release", "publish", "packaging", "doc", "dev"),
}
# At the top these hold a product's code as often as tools, but a list of packages there is a tool's.
_UTILITY_FOLDERS = {"util", "utils", "misc", "contrib"}
_PRODUCTION_WORDS = {"main", "default", "prod", "production", "runtime"}
# Folders with a manifest of their own that serve the work on a project.
_TOOLING_FOLDER = re.compile(
    r"\..+|site|www|_?tools?|tooling|scripts?|hack|maint|ci|dev|devtools|xtask|templates?|vendor-bin"
    r"|buildsrc|build-logic|gemfiles|testsuite-.*|.*-e2e|snippets|binder|kotlin-js-store|(?:.*[-_.]|micro)(?:bench|docs)"
)


def words_of(label: str) -> set[str]:
    return set(_WORD.findall(label.lower().replace("pre-commit", "precommit").replace("e2e", "test")))


def names_development(label: str) -> bool:
    """Whether a file, group or extra is named for working on the project."""
    return not words_of(label).isdisjoint(_DEVELOPMENT_WORDS)


def names_tool(name: str) -> bool:
    """Whether a file is named for working on the project, or is a library for tests."""
    return names_development(name) or not words_of(name).isdisjoint(_TEST_LIBRARIES)


def names_tool_library(name: str) -> bool:
    """The same for another's library, whose name tells what it does and not whom it serves."""
    return names_tool(" ".join(words_of(name) - _EVERYDAY_WORDS))


def names_production(label: str) -> bool:
    """Whether a group, which is for development unless it says otherwise, is named for deployment."""
    return not words_of(label).isdisjoint(_PRODUCTION_WORDS) and not names_development(label)


def scope_of(path: str, test_folders: tuple[str, ...] = ()) -> Scope:
    if is_example(path):
        return "example"
    *folders, name = path.lower().split("/")
    is_tooling = any(map(_TOOLING_FOLDER.fullmatch, folders))
    top = folders[0] if folders else ""
    is_tooling = is_tooling or top.startswith(("build-", "build_"))
    is_list = name.endswith((".txt", ".in"))
    is_for_development = is_list and (
        names_development(name) or not _DEVELOPMENT_WORDS.isdisjoint(folders[-1:]) or top in _UTILITY_FOLDERS
    )
    return "development" if is_tooling or is_for_development or is_test(path, test_folders) else "runtime"


def ancestors(path: str) -> Iterator[str]:
    """The folders that hold `path`, nearest first, ending with the root as an empty string."""
    while path.strip("/"):
        path = dirname(path)
        yield path
