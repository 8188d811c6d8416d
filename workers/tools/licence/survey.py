"""Finds a tree's licence: in its licence files, or else its manifests, README or source headers."""

from collections import Counter
from dataclasses import dataclass, replace

from workers.tools.code.paths import find_readme, is_example, is_source, is_test, is_vendored
from workers.tools.git.repository import Tree
from workers.tools.licence.files import Reading, is_licence_file, is_side_file, read_licence_file
from workers.tools.licence.manifests import declared_licence, declared_names, is_manifest
from workers.tools.licence.resolve import Located, Resolution, resolve
from workers.tools.licence.spdx import base_ids
from workers.tools.licence.statements import read_header, read_readme

_MAX_TOP_FILES = 30
_MAX_NESTED_FILES = 100
_MAX_THOROUGH_READS = 3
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
        top += [path for path in licence_files if path.rpartition("/")[0].lower() in _LICENCE_FOLDERS]
    top = top[:_MAX_TOP_FILES]
    nested = [path for path in licence_files if path not in top and not is_test(path)][:_MAX_NESTED_FILES]
    manifests = [path for path in tree.files if "/" not in path and is_manifest(path)][:_MAX_TOP_FILES]
    readme_path = find_readme(tree) or ""
    texts = dict(tree.texts([*top, *nested, *manifests, readme_path]))

    readings = _read_top(top, texts)
    declared = [(path, found) for path in manifests if (found := declared_licence(path, texts.get(path, "")))]
    readme = read_readme(texts.get(readme_path, ""))
    below = {path: read_licence_file(texts.get(path, ""), thorough=False) for path in nested}
    resolution = resolve(readings, [found.licence for _, found in declared], readme)
    unrecognised = [path for path in top if not readings[path].own and not is_side_file(path)]
    # Terms that nobody recognised may say anything, so a manifest's word does not replace them.
    if not resolution.expression and not any(len(texts.get(path, "")) > 1500 for path in unrecognised):
        stated = [
            {path: Reading([found]) for path, found in declared[:1]},
            {readme_path: readme or Reading()},
        ]
        resolution = replace(_without_licence_file(tree, stated, below, texts), bundled=resolution.bundled)
    if readme:
        unrecognised.append(readme_path)
    unrecognised += [path for path in manifests if declared_names(path, texts.get(path, ""))]
    if resolution.expression and "GPL" in resolution.expression and not declared:
        resolution = _with_later_versions(tree, resolution, texts)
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
    return {
        path: read_licence_file(
            texts.get(path, ""), thorough=index < _MAX_THOROUGH_READS and not is_side_file(path)
        )
        for index, path in enumerate(paths)
    }


def _without_licence_file(
    tree: Tree, stated: list[dict[str, Reading]], below: dict[str, Reading], texts: dict[str, str]
) -> Resolution:
    for readings in stated:
        if (resolution := resolve(readings)).expression:
            return resolution
    packages = {path: reading for path, reading in below.items() if _is_own(path) and path.count("/") <= 2}
    if (resolution := resolve(packages)).expression:
        return resolution
    headers = _headers(tree, texts)
    votes = Counter(resolve({path: reading}).expression for path, reading in headers.items())
    for expression, count in votes.most_common(2):
        # One borrowed file does not license the rest.
        if expression and count * 2 >= len(headers):
            return next(
                each for path in headers if (each := resolve({path: headers[path]})).expression == expression
            )
    return Resolution()


def _with_later_versions(tree: Tree, resolution: Resolution, texts: dict[str, str]) -> Resolution:
    """GNU's advice is to say "or any later version" in each source file, not in the licence file."""
    expression = str(resolution.expression)
    votes = Counter(found.licence for reading in _headers(tree, texts).values() for found in reading.own[:1])
    for name in base_ids(expression):
        if votes[f"{name}-or-later"] > votes[f"{name}-only"]:
            expression = expression.replace(f"{name}-only", f"{name}-or-later")
    return replace(resolution, expression=expression)


def _headers(tree: Tree, texts: dict[str, str]) -> dict[str, Reading]:
    sources = [path for path in tree.files if is_source(path) and _is_own(path) and tree.files[path].size]
    sample = dict(tree.texts(sources[:: len(sources) // _HEADER_SAMPLE + 1]))
    texts |= sample
    return {path: read_header(text) for path, text in sample.items()}


def _is_own(path: str) -> bool:
    return not (is_vendored(path) or is_test(path) or is_example(path))
