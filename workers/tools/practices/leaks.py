"""Credentials committed to the project's own files. A finding lowers the verdict, so doubt means none."""

import re
from collections.abc import Iterator

from schemas.diligence.facts import Citation, Collected, Gap, known
from schemas.language import say
from workers.tools.code.paths import language_of
from workers.tools.git.repository import Tree
from workers.tools.practices.reading import MAX_CITATIONS, MAX_FILE_BYTES, is_own, select
from workers.tools.secrets import PRIVATE_KEY, find_secrets

BUDGET_BYTES = 32 * 2**20
_CONTEXT_LINES = 8

_PROSE_AND_ASSETS = (
    *(".md", ".mdx", ".markdown", ".rst", ".adoc", ".rdoc", ".pod", ".po", ".pot", ".xlf"),
    *(".lock", ".sum", ".map", ".snap", ".css", ".scss", ".jar", ".dll", ".so", ".wasm"),
)
# These are made to be shipped to browsers and apps.
_PUBLIC_BY_DESIGN = ("Google API key", "JSON web token")
_STAND_IN = re.compile(
    r"(?<![a-z])(?:test|mock|fake|dummy|demo|example|sample|fixture|stub|insecure|snakeoil|placeholder|redact"
    r"|localhost|self.?signed|revoked|invalid)"
)
_DEVELOPMENT = re.compile(r"(?<![a-z])(?:dev|development|local|debug|ci|default|docker|vagrant)(?![a-z])")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


def committed_secrets(tree: Tree) -> Collected:
    sizes = {
        path: file.size
        for path, file in tree.files.items()
        if file.size and file.size <= MAX_FILE_BYTES and not path.lower().endswith(_PROSE_AND_ASSETS)
    }
    # Where not all fit, keys are likelier in configuration than in code, and in small files than in large.
    ranked = sorted(filter(is_own, sizes), key=lambda path: (language_of(path) is not None, sizes[path]))
    paths, left_out = select(tree, ranked, BUDGET_BYTES)
    found = [leak for path, text in tree.texts(paths) for leak in _leaks(path, text)]
    found = _without_published_keys(tree, found)
    partly = say(
        "Only {count:,} of {total:,} files were searched for secrets.", count=len(paths), total=len(ranked)
    )
    notes = [say("They were not tried, so they may have been revoked.")] if found else []
    fact = known(
        "committed_secrets",
        len(found),
        sample_size=len(paths),
        note=" ".join([*notes, partly] if left_out else notes) or None,
        citations=[citation for _, citation in found[:MAX_CITATIONS]],
    )
    return Collected(facts=[fact], gaps=[Gap(what=say("Committed secrets"), why=partly)] if left_out else [])


def _leaks(path: str, text: str) -> Iterator[tuple[str, Citation]]:
    # Rust keeps its tests at the end of the file that they test.
    text = text.partition("#[cfg(test)]")[0]
    secrets = [each for each in find_secrets(text, certain=True) if each.kind not in _PUBLIC_BY_DESIGN]
    lines = text.split("\n") if secrets else []
    for kind, line in secrets:
        before = [each[:200] for each in lines[max(0, line - _CONTEXT_LINES) : line]]
        context = _WORD_START.sub(" ", " ".join([path, *before])).lower()
        # A private key written into a program is nearly always a probe or part of its documentation.
        is_harmless_key = kind == PRIVATE_KEY and (language_of(path) or _DEVELOPMENT.search(context))
        if not (is_harmless_key or _STAND_IN.search(context)):
            yield kind, Citation(path=path, line=line)


def _without_published_keys(tree: Tree, found: list[tuple[str, Citation]]) -> list[tuple[str, Citation]]:
    """Leave out private keys that the README of their own folder calls insecure or meant for tests."""
    folders = {_folder(citation) for kind, citation in found if kind == PRIVATE_KEY} - {""}
    if not folders:
        return found
    readmes = [
        path
        for path in tree.files
        if (parts := path.rpartition("/"))[0] in folders and parts[2].lower().startswith("readme")
    ]
    texts = tree.texts(select(tree, readmes).paths)
    excused = {path.rpartition("/")[0] for path, text in texts if _STAND_IN.search(text.lower())}
    return [(kind, each) for kind, each in found if kind != PRIVATE_KEY or _folder(each) not in excused]


def _folder(citation: Citation) -> str:
    return (citation.path or "").rpartition("/")[0]
