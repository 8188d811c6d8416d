"""Looks for edits to the licence wherever it is stated: legal files, manifests, README and headers."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache

from schemas.diligence.licences.families import family_of
from schemas.diligence.licences.spdx import PUBLIC_DOMAIN, ids_in
from workers.collectors.cache.results import cached
from workers.collectors.licence.edits import TextEdit, find_edits
from workers.collectors.licence.files import Reading, is_credits, is_side_file, read_licence_file
from workers.collectors.licence.manifests import declared_names, is_manifest
from workers.collectors.licence.references import references
from workers.collectors.licence.resolve import Resolution
from workers.collectors.licence.sentences import (
    Setting,
    denies_a_use,
    is_about_a_service,
    is_no_term,
    speaks_of_law,
)
from workers.collectors.licence.statements import header_comment, licence_passages, subsections
from workers.collectors.licence.texts import LicenceWords
from workers.collectors.markup.blocks import BlockKind, read_blocks

LocatedEdit = tuple[str, TextEdit]

_TRANSLATION = re.compile(r"[-_.](?!md\b)[a-z]{2}(?:[-_][a-z]{2,4})?(?:\.(?:md|txt))?$", re.IGNORECASE)
_CLOSED = {"source_available", "none"}
_TITLE_CHARS = 100
_ANOTHER_PRODUCT = re.compile(r"\b(?:edition|enterprise|pro|cloud|website|of service)\b", re.IGNORECASE)
# How a README sums up what a copyleft licence asks anyway.
_SHARE_ALIKE = re.compile(
    r"(?!.*\b(?:not|cannot|only|prohibited|forbidden|commercial)\b).*\b(?:source|same licen|[al]?gpl)"
)


def edits_of_file(text: str, reading: Reading) -> list[TextEdit]:
    licences = tuple(found.licence for found in reading.own + reading.bundled)
    if not reading.own or not all(_has_fixed_wording(found.licence) for found in reading.own):
        return []
    later = [found.line - 1 for found in reading.bundled if found.line > reading.own[0].line]
    return _edits_of_text(text, licences, min(later, default=None))


def edits_of_project(
    resolution: Resolution,
    readings: Mapping[str, Reading],
    texts: Mapping[str, str],
    readme: str,
    source_files: list[str],
    riders: list[str],
) -> list[LocatedEdit]:
    """`readings` are those of the licence files, and `source_files` is a sample."""
    expression = resolution.expression
    if not expression:
        return []
    own = {
        path
        for path, _ in resolution.evidence
        if path in readings and path != readme and (readings[path].is_designated or not is_side_file(path))
    }
    found = [
        (path, edit)
        for path in readings
        if path in own
        for edit in edits_of_file(texts[path], readings[path])
    ]
    if not _has_fixed_wording(expression):
        return found
    for path, reading in readings.items():
        name = posixpath.basename(path)
        if not (reading.own or path == readme or is_side_file(name) or _TRANSLATION.search(name)):
            found += [
                (path, edit) for edit in find_edits(texts.get(path, ""), [expression], Setting.STATEMENT)
            ]
    found += [(path, edit) for path, text in texts.items() for edit in _of_manifest(text, path, expression)]
    found += [(path, edit) for path in riders for edit in _of_rider(texts[path], path, expression)]
    licensor = " ".join(texts.get(path, "") for path in [*own, *riders])
    found += [
        (readme, edit)
        for edit in _of_readme(texts.get(readme, ""), readme, expression)
        if not is_about_a_service(edit.passage, licensor)
    ]
    return found + _of_headers({path: texts[path] for path in source_files}, expression)


@cached
def _has_fixed_wording(expression: str) -> bool:
    """Each licensor fills in the Business Source License, and terms without an id have no reference."""
    names = ids_in(expression)
    return all(name == PUBLIC_DOMAIN or (references(name) and "BUSL" not in name) for name in names)


@cached
@lru_cache(maxsize=32)  # many projects have the same text
def _edits_of_text(text: str, licences: tuple[str, ...], own_lines: int | None) -> list[TextEdit]:
    return find_edits(text, licences, Setting.BESIDE_THE_TEXT, own_lines)


def _of_rider(text: str, path: str, expression: str) -> list[TextEdit]:
    """A NOTICE tells much that is no term, and from the first other licence on it is about others' code."""
    reading = read_licence_file(text, thorough=False)
    printed = [found for found in reading.own + reading.bundled if family_of(found.licence) not in _CLOSED]
    licences = [expression, *(found.licence for found in printed)]
    if is_credits(path):
        others = [found.line - 1 for found in printed if found.licence not in ids_in(expression)]
        edits = find_edits(text, licences, Setting.STATEMENT, min(others, default=None))
        return [edit for edit in edits if denies_a_use(edit.words)]
    is_for_another_product = _ANOTHER_PRODUCT.search(text.strip().partition("\n\n")[0][:_TITLE_CHARS])
    return [] if is_for_another_product else find_edits(text, licences, Setting.BESIDE_THE_TEXT)


@cached
def _of_readme(text: str, path: str, expression: str) -> list[TextEdit]:
    kept: list[TextEdit] = []
    lines = text.split("\n")
    passages = licence_passages(text, path)
    passages += [
        lines_under
        for passage in passages
        for title, lines_under in subsections(text, path, passage)
        if not is_no_term(LicenceWords(title).text.strip())
    ]
    is_copyleft = any(family_of(name).endswith("copyleft") for name in ids_in(expression))
    for passage in passages:
        section = "\n" * passage.start + "\n".join(lines[passage.start : passage.stop])
        reading = read_licence_file(section, thorough=False)
        printed = [found.licence for found in reading.own + reading.bundled]
        edits = find_edits(section, [expression, *printed], _setting_of(section, reading))
        kept += [edit for edit in edits if not (is_copyleft and _SHARE_ALIKE.match(edit.words))]
    for block in read_blocks(text, path):
        is_prose = block.kind is not BlockKind.CODE and not any(block.line - 1 in each for each in passages)
        if is_prose and speaks_of_law(block.text):
            edits = find_edits(block.text, [], Setting.ELSEWHERE)
            kept += [edit._replace(line=block.line) for edit in edits]
    return kept


def _setting_of(section: str, reading: Reading) -> Setting:
    """A README that prints a whole licence is a licence file there."""
    is_whole = reading.has_text and "warrant" in section.lower()
    return Setting.BESIDE_THE_TEXT if is_whole else Setting.STATEMENT


def _of_manifest(text: str, path: str, expression: str) -> Iterator[TextEdit]:
    for name in declared_names(path, text) if is_manifest(path) else []:
        line = text.count("\n", 0, max(text.find(name), 0)) + 1
        yield from (edit._replace(line=line) for edit in find_edits(name, [expression], Setting.STATEMENT))


def _of_headers(texts: dict[str, str], expression: str) -> list[LocatedEdit]:
    """One borrowed file does not speak for the rest, so half of the sample must say the same."""
    headers = {path: header_comment(text) for path, text in texts.items()}
    edits = {header: find_edits(header, [expression], Setting.STATEMENT) for header in set(headers.values())}
    found = [(path, edit) for path, header in headers.items() for edit in edits[header]]
    counts = Counter(edit.passage for _, edit in found)
    usual = {
        edit.passage: (path, edit) for path, edit in reversed(found) if 2 * counts[edit.passage] >= len(texts)
    }
    return sorted(usual.values())
