"""The licence that a package manifest declares or points to."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import rtoml

from schemas.diligence.licences.spdx import PROPRIETARY, choices, current_id, render
from workers.collectors.cache.results import cached
from workers.collectors.dependencies.adapters import adapters
from workers.collectors.dependencies.manifest_fields import (
    ASSIGNED_FILE_CONTENT,
    ASSIGNED_FILES,
    ASSIGNED_LICENCE,
    FILE_LINE,
    FILES_LINES,
    LICENCE_LINE,
    LicenceFields,
    json_licence_fields,
)
from workers.collectors.licence.names import expression_of
from workers.collectors.licence.texts import Found

_POD_LICENCE = r"""\.license\s*=\s*\{[^{}]{0,200}?\b%s(?::|\s*=>)\s*(["'][^"'\n]+["'])"""
# The adapters' manifests, and those of tools that have none.
_MANIFESTS = [
    *(fields for adapter in adapters().values() for fields in adapter.licence_fields),
    json_licence_fields("elm.json", "META.json", "dub.json", "vcpkg.json", ".podspec.json"),
    LicenceFields(
        (".podspec",),
        (ASSIGNED_LICENCE, _POD_LICENCE % "type"),
        (_POD_LICENCE % "file", ASSIGNED_FILE_CONTENT),
    ),
    LicenceFields((".rockspec", ".nimble", ".app.src", "conanfile.py"), (ASSIGNED_LICENCE,)),
    LicenceFields(("meson.build",), (ASSIGNED_LICENCE,), lists=(ASSIGNED_FILES,)),
    LicenceFields((".cabal",), (LICENCE_LINE,), (FILE_LINE,), (FILES_LINES,)),
    LicenceFields(("package.yaml",), (LICENCE_LINE,), (FILE_LINE,)),
    LicenceFields(("DESCRIPTION", "shard.yml", "dist.ini"), (LICENCE_LINE,)),
]
_ENDINGS = tuple(ending for fields in _MANIFESTS for ending in fields.endings)
_MAX_ENTRIES = 8
_LONGEST_NAME_WORDS = 10
_LICENCE_SITE = re.compile(
    r"https?://(?:[\w-]+\.)?(?:(?:opensource|spdx|apache|gnu|mozilla|eclipse|mit-license|unlicense)\.org"
    r"|licenses\.nuget\.org|choosealicense\.com)(?:/|$)"
)
_QUOTED = re.compile(r"""["']([^"'\n]{2,300})["']""")
_POINTING_NAME = re.compile(
    r"(?:see (?:the )?(?:licen[sc]e (?:in|at) |file )?|file:? )<?([^\s<>]+(?: [^\s<>]+\.\w+$)?).*"
    r"|(https?://\S+|[\w./-]*(?:\.(?:txt|md|rst|pdf|html)|(?-i:LICEN[SC]E|COPYING)))",
    re.IGNORECASE,
)


class Pointers(NamedTuple):
    targets: list[str]  # paths from the manifest's folder, patterns or URLs
    is_sole: bool  # the manifest tells its licence in no other way


def is_manifest(path: str) -> bool:
    return path.endswith(_ENDINGS)


@cached
def declared_licence(path: str, text: str) -> Found | None:
    """None where the manifest is broken, silent or too vague ("BSD"). Several entries are a choice."""
    names = declared_names(path, text)
    expressions = [
        PROPRIETARY if name.lower() in {"unlicensed", "proprietary"} else expression_of(name)
        for name in names
    ]
    if not names or not all(expressions):
        return None
    line = text.count("\n", 0, max(text.find(names[0], max(text.lower().find("licen"), 0)), 0)) + 1
    return Found(render([choice for each in expressions for choice in choices(str(each))]), line)


def declared_names(path: str, text: str) -> list[str]:
    names, label = _names(path, text), _fields_of(path).label
    if not names and label and not pointed_to(path, text).is_sole:
        names = re.findall(label, text)
    return names[:_MAX_ENTRIES]


def pointed_to(path: str, text: str) -> Pointers:
    names: list[str] = []
    targets: list[str] = []
    for name in _fields(path, text):
        target = _target_in(name)
        (targets if target else names).append(target or name)
    targets += _values(path, text, _fields_of(path).pointers)
    if names:  # then an address only illustrates the name
        targets = [target for target in targets if "://" not in target]
    targets = [target.rstrip(".") for target in targets if not (_LICENCE_SITE.match(target) or "$" in target)]
    if targets and not any(map(expression_of, names)):
        return Pointers(targets[:_MAX_ENTRIES], is_sole=True)
    listed = _values(path, text, _fields_of(path).lists)
    targets += [target for each in listed for target in each.replace(",", " ").split()]
    return Pointers(targets[:_MAX_ENTRIES], is_sole=False)


def _target_in(name: str) -> str | None:
    """Where a field for a licence's name sends its reader instead. A remark may name others in passing."""
    if pointing := _POINTING_NAME.fullmatch(name):
        return pointing[1] or pointing[2]
    address = re.search(r"https?://[^\s<>()]+", name)
    is_remark = len(name.split()) > _LONGEST_NAME_WORDS
    return address[0] if address and is_remark and not _LICENCE_SITE.match(address[0]) else None


def _names(path: str, text: str) -> list[str]:
    fields = _fields(path, text)
    addresses = [*fields, *_values(path, text, _fields_of(path).pointers)]
    names = [name for name in fields if not _target_in(name)]
    return names or [_named_by(address) for address in addresses if _LICENCE_SITE.match(address)]


def _named_by(address: str) -> str:
    """A licence's steward, or a register of licences, has its name in the address."""
    name = re.sub(r"\.(?:txt|html?|php|en|org)\b|/licenses\b", "", address.rstrip("/"))
    return current_id(name.rpartition("/")[2]) or " ".join(re.findall(r"[^\W_]+", name)[1:])


def _fields(path: str, text: str) -> list[str]:
    return _values(path, text, _fields_of(path).names)


def _fields_of(path: str) -> LicenceFields:
    return next((fields for fields in _MANIFESTS if path.endswith(fields.endings)), LicenceFields((), ()))


def _values(path: str, text: str, fields: tuple[str, ...]) -> list[str]:
    if path.endswith((".json", ".toml")):
        values = list(_strings([_at(_parsed(path, text), key) for key in fields]))
    else:
        found = (value for pattern in fields for value in re.findall(pattern, text))
        values = [each for value in found for each in _QUOTED.findall(value) or [value]]
    return [value.strip() for value in values if value.strip()]


@lru_cache(maxsize=8)
def _parsed(path: str, text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text) if path.endswith(".json") else rtoml.loads(text)
    return None


def _at(table: Any, dotted_key: str) -> Any:
    for key in dotted_key.split("."):
        table = table[0] if isinstance(table, list) and table else table
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str) and len(value) <= 300:
        yield value
    elif isinstance(value, dict):
        yield from _strings(value.get("type") or value.get("text"))
    elif isinstance(value, list):
        for entry in value:
            yield from _strings(entry)
