"""Finds a tree's licence: in its licence files, or else its manifests, README or source headers."""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass, replace

from workers.tools.code.paths import find_readme, is_example, is_source, is_test, is_vendored
from workers.tools.git.repository import Tree
from workers.tools.licence.families import family_of
from workers.tools.licence.files import (
    Reading,
    is_licence_file,
    is_plainly_named,
    is_side_file,
    read_licence_file,
)
from workers.tools.licence.manifests import declared_licence, declared_names, is_manifest
from workers.tools.licence.pointers import LONGEST_POINTER_CHARS, file_named_in, linked_files
from workers.tools.licence.resolve import Located, Resolution, resolve
from workers.tools.licence.spdx import base_id, base_ids, choices, render
from workers.tools.licence.statements import file_pointed_to, read_header, read_readme
from workers.tools.licence.texts import Found, closest_licence

_MAX_TOP_FILES = 30
_MAX_NESTED_FILES = 100
_MAX_THOROUGH_READS = 6
_MAX_COMPARISONS = 2
_SHORTEST_TEXT_CHARS = 180
_HEADER_SAMPLE = 12
_LICENCE_FOLDERS = {"licenses", "licences", "license", "licence", "doc", "docs", ".github"}


@dataclass(frozen=True)
class Survey:
    resolution: Resolution
    declared: list[Located]  # by the manifests at the top
    unrecognised: list[str]  # files that speak of a licence; read this only where none was found
    texts: dict[str, str]


def survey(tree: Tree) -> Survey:
    licence_files = sorted(
        filter(is_licence_file, _likely(tree)), key=lambda path: (path.count("/"), len(path))
    )
    top = [path for path in licence_files if "/" not in path]
    if all(map(is_side_file, top)):
        top += linked_files(tree)
    if all(map(is_side_file, top)):
        top += [path for path in licence_files if path.rpartition("/")[0].lower() in _LICENCE_FOLDERS]
    top = top[:_MAX_TOP_FILES]
    nested = [path for path in licence_files if path not in top and not is_test(path)][:_MAX_NESTED_FILES]
    manifests = [path for path in tree.files if "/" not in path and is_manifest(path)][:_MAX_TOP_FILES]
    readme_path = find_readme(tree) or ""
    texts = dict(tree.texts([*top, *nested, *manifests, readme_path]))

    readings = _read_top(top, texts)
    if not any(reading.own for reading in readings.values()):
        named = [file_named_in(texts.get(path, ""), tree) for path in top if not is_side_file(path)]
        for path, text in tree.texts(filter(None, named[:1])):
            if (reading := read_licence_file(text, thorough=True)).has_text:
                texts[path], readings[path] = text, reading
    declared = [(path, found) for path in manifests if (found := declared_licence(path, texts.get(path, "")))]
    readme = read_readme(texts.get(readme_path, ""))
    below = {path: read_licence_file(texts.get(path, ""), thorough=False) for path in nested}
    headers = _gnu_notices(tree, readings, texts)
    usual = [base_id(licence) for licence, _ in headers.most_common(1)]
    resolution = resolve(readings, [found.licence for _, found in declared], readme, usual)
    unrecognised = [path for path in top if not readings[path].own and not is_side_file(path)]
    # Terms that nobody recognised may say anything, so a manifest's word does not replace them.
    if not resolution.expression and not any(
        len(texts.get(path, "")) > LONGEST_POINTER_CHARS for path in unrecognised
    ):
        stated = [
            {path: Reading([found]) for path, found in declared[:1]},
            {readme_path: readme or Reading()},
        ]
        resolution = replace(_without_licence_file(tree, stated, below, texts), bundled=resolution.bundled)
    if readme:
        unrecognised.append(readme_path)
    unrecognised += [path for path in manifests if declared_names(path, texts.get(path, ""))]
    if resolution.expression and not any("GPL" in found.licence for _, found in declared):
        resolution = _with_later_versions(resolution, headers)
    resolution = _with_reserved_folders(resolution, below, texts)
    names = base_ids(resolution.expression or "")
    others = [
        (path, found)
        for path, reading in below.items()
        for found in reading.own + reading.bundled
        if is_vendored(path) or not base_ids(found.licence) <= names
    ]
    return Survey(replace(resolution, bundled=resolution.bundled + others), declared, unrecognised, texts)


def _likely(tree: Tree) -> list[str]:
    """Spares a large tree the full test of each name."""
    return [
        path for path in tree.files if "/" not in path or "lice" in path.lower() or "copy" in path.lower()
    ]


def _read_top(paths: list[str], texts: dict[str, str]) -> dict[str, Reading]:
    main = [path for path in paths if not is_side_file(path)][:_MAX_THOROUGH_READS]
    readings = {path: read_licence_file(texts.get(path, ""), thorough=path in main) for path in paths}
    if not any(readings[path].has_text for path in main):
        unread = [
            path
            for path in main
            if not readings[path].own or len(texts.get(path, "")) > LONGEST_POINTER_CHARS
        ]
        for path in unread[:_MAX_COMPARISONS]:
            text = texts.get(path, "")
            if len(text) > _SHORTEST_TEXT_CHARS and (closest := closest_licence(text)):
                readings[path] = Reading([Found(closest, 1)], has_text=True)
    return readings


def _with_reserved_folders(
    resolution: Resolution, below: dict[str, Reading], texts: dict[str, str]
) -> Resolution:
    """An open-core project's main licence file names a folder of its own code that is under other terms."""
    main = " ".join(
        texts[path][:LONGEST_POINTER_CHARS]
        for path in {path for path, _ in resolution.evidence}
        if is_plainly_named(path)
    )
    reserved = [
        (path, found)
        for path, reading in below.items()
        for found in reading.own[:1]
        if family_of(found.licence) == "source_available"
        and _is_own(path)
        and re.search(rf"[\s\"'`/]{re.escape(posixpath.dirname(path))}[\"'`/]", main)
    ]
    if not reserved:
        return resolution
    added = [found.licence for _, found in reserved]
    expression = render([[*choice, *added] for choice in choices(str(resolution.expression))])
    return replace(resolution, expression=expression, evidence=resolution.evidence + reserved)


def _without_licence_file(
    tree: Tree, stated: list[dict[str, Reading]], below: dict[str, Reading], texts: dict[str, str]
) -> Resolution:
    for readings in stated:
        if (resolution := resolve(readings)).expression:
            return resolution
    packages = {path: reading for path, reading in below.items() if _is_own(path) and path.count("/") <= 2}
    if (resolution := resolve(packages)).expression:
        return resolution
    headers = [resolve({path: reading}) for path, reading in _headers(tree, texts)]
    for expression, count in Counter(each.expression for each in headers).most_common(2):
        if expression and count * 2 >= len(headers):  # one borrowed file does not license the rest
            return next(each for each in headers if each.expression == expression)
    return Resolution()


def _gnu_notices(tree: Tree, readings: dict[str, Reading], texts: dict[str, str]) -> Counter[str]:
    """A GNU text says neither which files it covers nor whether later versions apply. Their headers do."""
    if not any("GPL" in found.licence for reading in readings.values() for found in reading.own):
        return Counter()
    notices = (found.licence for _, reading in _headers(tree, texts) for found in reading.own[:1])
    return Counter(licence for licence in notices if "GPL" in licence)


def _with_later_versions(resolution: Resolution, votes: Counter[str]) -> Resolution:
    expression = str(resolution.expression)
    for name in base_ids(expression):
        if votes[f"{name}-or-later"] > votes[f"{name}-only"]:
            expression = expression.replace(f"{name}-only", f"{name}-or-later")
    return replace(resolution, expression=expression)


def _headers(tree: Tree, texts: dict[str, str]) -> list[tuple[str, Reading]]:
    sources = [path for path in tree.files if is_source(path) and _is_own(path) and tree.files[path].size]
    sample = dict(tree.texts(sources[:: len(sources) // _HEADER_SAMPLE + 1]))
    pointed = {path: file_pointed_to(text) or path for path, text in sample.items()}
    texts |= sample | dict(tree.texts(set(pointed.values()) - sample.keys()))
    paths = [target if target in texts else path for path, target in pointed.items()]
    return [(path, read_header(texts[path])) for path in paths]


def _is_own(path: str) -> bool:
    return not (is_vendored(path) or is_test(path) or is_example(path))
