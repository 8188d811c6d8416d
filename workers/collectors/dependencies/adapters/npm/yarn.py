"""yarn.lock. Yarn 1's own syntax and the YAML of later versions differ only in a colon after keys."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from schemas.messages import message
from workers.collectors.dependencies.adapters.npm.package_json import (
    RUNTIME_SECTIONS,
    add_package,
    git_address,
    integrity,
    split_descriptor,
)
from workers.collectors.dependencies.adapters.npm.settings import mark_private
from workers.collectors.dependencies.manifest import Manifest

_FIELD = re.compile(r'( +)(?:"([^"]*)"|([^\s":]+)):? *(.*)')
_DEFAULT_PROTOCOL = re.compile(r"@npm:(?![@a-z])")  # before a name, it makes an alias


@dataclass
class _Entry:
    descriptors: list[str]
    line: int
    fields: dict[str, str] = field(default_factory=dict)
    requires: list[str] = field(default_factory=list)


def read_yarn_lock(file: Manifest) -> None:
    file.has_graph = True
    cache_key = ""
    for entry in _entries(file.text):
        name, wanted = split_descriptor(entry.fields.get("resolution") or entry.descriptors[0])
        if name == "__metadata":
            cache_key = entry.fields.get("cacheKey", "")
            continue
        if "version" not in entry.fields:
            raise ValueError(message("the entry at line {line} has no version", line=entry.line))
        version, resolved = entry.fields["version"], entry.fields.get("resolved", "")
        if "resolution" in entry.fields:
            _note_download(file, name, wanted, entry.line)
        if git_address(resolved):
            wanted = resolved
        elif wanted.startswith("npm:") and "resolution" not in entry.fields:
            name, wanted = split_descriptor(wanted.removeprefix("npm:"))[0], version
        elif not git_address(wanted) and not wanted.startswith(("workspace:", "file:", "link:", "portal:")):
            wanted = version
        node = add_package(
            file,
            name,
            wanted,
            entry.line,
            requires=entry.requires,
            origin=resolved,
            checksums=_checksums(entry.fields, cache_key),
        )
        file.limit(dict(map(split_descriptor, entry.requires)))
        for descriptor in entry.descriptors:
            if descriptor != node:
                file.edges[descriptor].append(node)
    mark_private(file)


def _note_download(file: Manifest, name: str, resolution: str, line: int) -> None:
    """Later versions give an address only where the registry's usual one is not used."""
    if resolution.startswith(("http:", "https:")) and not git_address(resolution):
        file.use_archive(name, line, resolution)
    elif address := resolution.partition("__archiveUrl=")[2]:
        file.use_registry(unquote(address), line)


def _checksums(fields: dict[str, str], cache_key: str) -> Iterator[tuple[str, str]]:
    """Later versions sum an archive of their own making, which depends on its format and patches."""
    yield from integrity(fields.get("integrity"))
    yield "resolved", fields.get("resolved", "").partition("#")[2]
    own_key, _, digest = fields.get("checksum", "").rpartition("/")
    yield f"{own_key or cache_key} {fields.get('resolution')}", digest


def _entries(text: str) -> list[_Entry]:
    entries: list[_Entry] = []
    section = ""
    for number, raw in enumerate(text.split("\n"), 1):
        row = raw.rstrip()
        if not row or row.lstrip().startswith("#"):
            continue
        if row[0] != " " and row.endswith(":"):
            entries.append(_Entry([_plain(part) for part in row[:-1].split(",")], number))
        elif entries and (match := _FIELD.fullmatch(row)):
            key, value = match[2] or match[3], match[4].strip('"')
            if len(match[1]) <= 2:
                section = key
                entries[-1].fields[key] = value
            elif section in RUNTIME_SECTIONS[:2]:
                entries[-1].requires.append(_plain(f"{key}@{value}"))
        else:
            raise ValueError(message("line {line} is not part of an entry", line=number))
    return entries


def _plain(descriptor: str) -> str:
    bare = descriptor.strip(' "')
    return _DEFAULT_PROTOCOL.sub("@", bare) if "@npm:" in bare else bare
