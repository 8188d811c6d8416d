"""pnpm-lock.yaml, versions 5 to 9."""

import re
from collections.abc import Iterator
from typing import Any

from schemas.yaml_text import YamlReader, without_line
from workers.collectors.dependencies.adapters.npm.package_json import (
    RUNTIME_SECTIONS,
    add_package,
    git_address,
    integrity,
    split_descriptor,
)
from workers.collectors.dependencies.adapters.npm.settings import mark_private
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.sources import beside
from workers.collectors.dependencies.stated import stated_text

_YAML = YamlReader(key=without_line, value=without_line)
_DEVELOPMENT_SECTIONS = ("devDependencies", "configDependencies", "packageManagerDependencies")
_OLD_KEY = re.compile(
    r"(?:[\w.+-]+\.[\w+-]+)?/((?:@[^/]+/)?[^/@]+)/(\d+\.[^_]*)"
)  # a registry's host may lead
_VERSION = re.compile(r"\d+\.\d+\.\d+[^_(]*")


def read_pnpm_lock(file: Manifest) -> None:
    file.has_graph = True
    runtime: list[str] = []
    development: list[str] = []
    for data in _YAML.documents(file.text):
        for key, entry in (data.get("packages") or {}).items():
            name, version = _identify(key)
            entry = entry or {}
            resolution = entry.get("resolution", {})
            tarball = resolution.get("tarball", "")
            if "directory" in resolution:
                file.use_folder(name, file.seek(key), resolution["directory"])
                continue
            if "repo" in resolution or git_address(tarball):
                version = tarball or f"git+{resolution['repo'].removeprefix('git+')}"
            else:
                version = entry.get("version", version)
            line = file.seek(key)
            if not version:
                file.skip_unreadable(key, line)
                continue
            details = {
                "development": entry.get("dev") == "true",
                "origin": tarball,
                "checksums": integrity(resolution.get("integrity")),
            }
            notice = stated_text(entry.get("deprecated"))
            add_package(file, entry.get("name", name), version, line, deprecated=notice, **details)
        for key, entry in (data.get("snapshots") or data.get("packages") or {}).items():
            file.edges[file.key(*_identify(key))].extend(_targets(entry, RUNTIME_SECTIONS[:2]))
        for folder, member in (data.get("importers") or {".": data}).items():
            roots = list(_targets(member, RUNTIME_SECTIONS[:2]))
            file.member_roots[beside(file.path, folder)] = roots
            runtime += roots
            development += _targets(member, _DEVELOPMENT_SECTIONS)
    file.classify(runtime, development)
    mark_private(file)


def _identify(key: str) -> tuple[str, str]:
    if old := _OLD_KEY.match(key):
        return old[1], old[2]
    return split_descriptor(key.removeprefix("/").partition("(")[0])


def _targets(entry: dict[str, Any], sections: tuple[str, ...]) -> Iterator[str]:
    for section in sections:
        for name, link in ((entry or {}).get(section) or {}).items():
            target = link if isinstance(link, str) else link["version"]
            version = _VERSION.match(target)
            yield f"{name}@{version[0]}" if version else "@".join(_identify(target))
