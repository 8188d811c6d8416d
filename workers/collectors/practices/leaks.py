"""Credentials in the tree. Those of tests and examples stand apart, since only the others lower a verdict."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from posixpath import basename, dirname
from typing import NamedTuple

from schemas.diligence.catalogue.practices import COMMITTED_SECRETS, TEST_SECRETS
from schemas.diligence.facts import Citation, Collected, Gap
from schemas.messages import message, sentences
from workers.collectors.cache.results import per_file
from workers.collectors.code.ci import is_ci_file
from workers.collectors.code.inline_tests import without_tests
from workers.collectors.code.inventory import TEST_SCRIPTS
from workers.collectors.code.paths import (
    entries,
    has_test_name,
    is_example,
    is_test,
    is_vendored,
    language_of,
)
from workers.collectors.code.suites import find_test_folders
from workers.collectors.git.repository import Tree
from workers.collectors.practices.reading import MAX_CITATIONS, select, unless_unread
from workers.collectors.secret_formats import PRIVATE_KEY, REGISTRY_LOGIN
from workers.collectors.secrets import find_secrets, is_binary_key

BUDGET_BYTES = 32 * 2**20
_APART_BUDGET_BYTES = 4 * 2**20
_MAX_FILE_BYTES = 8 * 2**20
_CONTEXT_LINES = 8
_MAX_KEY_NAMES = 50
_README_OPENING = 300

_PROSE = (".md", ".mdx", ".markdown", ".rst", ".adoc", ".rdoc", ".pod")
_SPECIFICATIONS = ("spec", "specs")
_ASSETS = (".po", ".pot", ".xlf", ".sum", ".map", ".css", ".scss", ".jar", ".dll", ".so", ".wasm", ".mmdb")
# These are made to be shipped to browsers and apps.
_PUBLIC_BY_DESIGN = ("Google API key", "Google OAuth client secret", "JSON web token")
_STAND_IN = re.compile(
    r"(?<![a-z])(?:test|mock|fake|dummy|demo|example(?!\.(?:com|org|net))|sample|fixture|stub|insecure|snakeoil"
    r"|placeholder|redact|localhost|self.?signed|revoked|invalid|probing)"
)
_DEVELOPMENT = re.compile(r"(?<![a-z])(?:dev|development|local|debug|ci|default|docker|vagrant)(?![a-z])")
_IN_SERVICE = re.compile(r"(?<![a-z])(?:prod|deploy)")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_COMMENT_STARTS = ("//", "#", "/*", "*", ">>>")
_UNFINISHED = ("=", "(", "+", "\\", '"""', "'''", "`")


class _Leak(NamedTuple):
    kind: str
    path: str
    line: int
    is_stand_in: bool


def committed_secrets(tree: Tree) -> Collected:
    own, apart = _ranked_files(tree)
    paths, left_out = select(tree, own, BUDGET_BYTES, _MAX_FILE_BYTES)
    apart_paths, apart_left_out = select(tree, apart, _APART_BUDGET_BYTES)
    found = list(_search(tree, paths))
    excused = _test_keys(tree, {each.path for each in found if _is_key_file(each)}, paths, apart_paths)
    leaks = [each for each in found if not (each.is_stand_in or each.path in excused)]
    stand_ins = [each for each in found if each.is_stand_in or each.path in excused]
    stand_ins += _search(tree, apart_paths)

    notes = [message("They were not tried, so they may have been revoked.")] if leaks else []
    gaps = []
    if left_out:
        partly = message(
            "Only {count:,} of {total:,} files were searched for secrets; {path} was not.",
            count=len(paths),
            total=len(own),
            path=left_out[0],
        )
        notes.append(partly)
        gaps.append(Gap(what=message("Committed secrets"), why=partly))
    leaked = COMMITTED_SECRETS.known(
        len(leaks), sample_size=len(paths), note=sentences(notes) or None, citations=_cited(leaks)
    )
    harmless = unless_unread(
        TEST_SECRETS,
        len(stand_ins),
        apart_left_out,
        sample_size=len(apart_paths),
        citations=_cited(stand_ins),
    )
    return Collected(facts=[leaked, harmless], gaps=gaps)


def _ranked_files(tree: Tree) -> tuple[list[str], list[str]]:
    """The project's own files, and those of its tests and examples."""
    sizes = {
        path: file.size or 0
        for path, file in tree.files.items()
        if file.size != 0 and not path.lower().endswith(_ASSETS) and not is_vendored(path)
    }
    test_folders = find_test_folders(tree)
    with_code = {folder + name for path in sizes if language_of(path) for folder, name in entries(path)}
    own: list[str] = []
    apart: list[str] = []
    # Where not all fit, keys are likelier in configuration than in code, and in small files than in large.
    for path in sorted(sizes, key=lambda path: (language_of(path) is not None, sizes[path])):
        is_apart = _belongs_to_tests(path, test_folders, with_code) or is_example(path)
        (apart if is_apart else own).append(path)
    return own, apart


def _belongs_to_tests(path: str, test_folders: tuple[str, ...], with_code: set[str]) -> bool:
    if path.endswith(".snap") or path.startswith(test_folders):
        return True
    if language_of(path) or path.endswith(TEST_SCRIPTS):
        return is_test(path)
    # `test.yml` configures a real service, and a `specs` without code holds specifications.
    folders = [
        name
        for folder, name in entries(dirname(path))
        if folder + name in with_code or name not in _SPECIFICATIONS
    ]
    return is_test("/".join([*folders, ""]))


def _search(tree: Tree, paths: list[str]) -> Iterator[_Leak]:
    read = partial(tree.contents, max_bytes=_MAX_FILE_BYTES)
    return (leak for _, leaks in per_file(_leaks_in, tree, paths, read) for leak in leaks)


def _leaks_in(path: str, content: bytes) -> list[_Leak]:
    # Without its NULs, the ASCII of a file in UTF-16 reads like any other.
    text = content.replace(b"\0", b"").decode(errors="replace")
    secrets = [(PRIVATE_KEY, 1)] if is_binary_key(content) else find_secrets(text)
    lines = without_tests(path, text)[0].split("\n") if secrets else []
    leaks = []
    for kind, line in secrets:
        if kind not in _PUBLIC_BY_DESIGN:
            before = [each[:200] for each in lines[max(0, line - _CONTEXT_LINES) : line]]
            leaks.append(_Leak(kind, path, line, _is_stand_in(kind, path, before)))
    return leaks


def _is_stand_in(kind: str, path: str, lines: list[str]) -> bool:
    """`lines` end with the secret's own, which is empty in an inline test."""
    is_code = language_of(path) is not None
    # A password or a key may be made for one laptop. A provider's token works anywhere.
    is_token = kind not in (PRIVATE_KEY, REGISTRY_LOGIN)
    if is_token and is_ci_file(path):
        # CI is there to run tests, so its names say nothing of the token.
        return bool(_STAND_IN.search(_words(lines[-1]).replace("test", "")))
    named_by = path if is_code or not is_token else dirname(path)
    if not lines[-1] or _STAND_IN.search(_words(named_by, *_describing(lines))):
        return True
    if is_token:
        return False
    if has_test_name(basename(path)) or path.lower().endswith(_PROSE):
        return True
    is_documentation = lines[-1].lstrip().startswith(_COMMENT_STARTS) or any("```" in each for each in lines)
    name = _words(path, lines[-1] if is_code else "")
    return (is_code and is_documentation) or bool(_DEVELOPMENT.search(name) and not _IN_SERVICE.search(name))


def _describing(lines: list[str]) -> Iterator[str]:
    """The last line, the comment or unfinished line above it, and those that it is nested in."""
    *above, own = lines
    yield own
    depth, is_adjacent = _indentation(own), True
    for line in filter(str.strip, reversed(above)):
        is_adjacent &= line.lstrip().startswith(_COMMENT_STARTS) or line.rstrip().endswith(_UNFINISHED)
        if is_adjacent or _indentation(line) < depth:
            yield line
        depth = min(depth, _indentation(line))


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _words(*texts: str) -> str:
    return _WORD_START.sub(" ", " ".join(texts)).lower()


def _is_key_file(finding: _Leak) -> bool:
    return finding.kind == PRIVATE_KEY and not finding.is_stand_in and language_of(finding.path) is None


def _test_keys(tree: Tree, keys: set[str], own: list[str], apart: list[str]) -> set[str]:
    """Key files below a README that opens by calling them stand-ins, or that only tests name."""
    if not keys:
        return set()
    folders = {folder for key in keys for folder, _ in entries(key)} - {""}
    readmes = [
        path for path in tree.files if f"{dirname(path)}/" in folders and "readme" in basename(path).lower()
    ]
    openings = (
        (path, text[:_README_OPENING].lower()) for path, text in tree.texts(select(tree, readmes).paths)
    )
    described = tuple(f"{dirname(path)}/" for path, opening in openings if _calls_stand_ins(opening))
    # Tests that have a file of the same name mean their own.
    names = set(sorted(map(basename, keys))[:_MAX_KEY_NAMES]) - set(map(basename, apart))
    test_folders = find_test_folders(tree)
    tested = _named(tree, names, (path for path in apart if is_test(path, test_folders)))
    tested -= _named(tree, tested, own)
    return {key for key in keys if key.startswith(described) or basename(key) in tested}


def _calls_stand_ins(opening: str) -> bool:
    return bool(_STAND_IN.search(opening) and not _IN_SERVICE.search(opening))


def _named(tree: Tree, names: set[str], paths: Iterable[str]) -> set[str]:
    found = per_file(_names_in, tree, paths if names else (), tree.texts, sorted(names))
    return {name for _, named in found for name in named}


def _names_in(path: str, text: str, names: list[str]) -> list[str]:
    return [name for name in names if name in text]


def _cited(findings: list[_Leak]) -> list[Citation]:
    return [Citation(path=each.path, line=each.line) for each in findings[:MAX_CITATIONS]]
