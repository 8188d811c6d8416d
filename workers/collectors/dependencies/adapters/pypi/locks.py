"""Python lock files: Poetry, PDM, uv, Pipenv and pylock.toml."""

import json
import re
from collections.abc import Iterator
from typing import Any

import rtoml

from workers.collectors.dependencies.adapters.pypi.requirements import exact_version
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.places import names_development, names_production, scope_of
from workers.collectors.dependencies.registries import PUBLIC, mark_singled_out
from workers.collectors.dependencies.sources import beside
from workers.collectors.dependencies.supply import by_algorithm

_NAME = re.compile(r"[\w.-]*")
_GROUP_IN_MARKER = re.compile(r"""["']([\w.-]++)["'] in (dependency_groups|extras)""")


def _entries(file: Manifest, table: str) -> Iterator[tuple[dict[str, Any], int | None]]:
    for entry in rtoml.loads(file.text).get(table, []):
        yield entry, file.seek(f'\nname = "{entry["name"]}"', entry["name"])


def _archives(entry: dict[str, Any]) -> list[dict[str, Any]]:
    return [entry.get("sdist") or {}, *entry.get("wheels", ()), *entry.get("files", ())]


def _note_download_hosts(file: Manifest, entry: dict[str, Any], line: int | None, index: str | None) -> None:
    """An installer fetches each archive from its address, whichever index the entry names."""
    sites = {_site(archive.get("url")) for archive in _archives(entry)} if file.supply else set()
    for site in sorted(sites - {"", _site(index)}):
        file.use_registry(site, line)


def _site(url: str | None) -> str:
    return "/".join((url or "").split("/", 3)[:3])


def _checksums(entry: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Those of each archive, by its name, since a release may gain wheels later."""
    for archive in _archives(entry):
        place = archive.get("file") or archive.get("name") or archive.get("url") or ""
        digests = [archive.get("hash"), *map(":".join, archive.get("hashes", {}).items())]
        yield from by_algorithm(digests, ":", place.rpartition("/")[2])


def read_poetry_lock(file: Manifest) -> None:
    file.has_graph = True
    for entry, line in _entries(file, "package"):
        source = entry.get("source", {})
        development = not any(map(names_production, entry.get("groups", [entry.get("category", "main")])))
        requires = list(map(file.key, entry.get("dependencies", {})))
        if source.get("type") in ("directory", "file", "url"):
            file.skip_local(entry["name"], line, source.get("url", ""), development=development)
            continue
        file.add(
            entry["name"],
            entry["version"],
            line,
            development=development,
            git=source["url"] if source.get("type") == "git" else None,
            revision=source.get("resolved_reference") or source.get("reference"),
            origin=source.get("url", PUBLIC),
            requires=requires,
            checksums=_checksums(entry),
        )
        file.limit(entry.get("dependencies", {}))
    mark_singled_out(file.origins)


def read_pdm_lock(file: Manifest) -> None:
    file.has_graph = True
    for entry, line in _entries(file, "package"):
        development = all(map(names_development, entry.get("groups") or ["default"]))
        if "path" in entry:
            file.skip_local(entry["name"], line, entry["path"], development=development)
            continue
        requires = [file.key(_NAME.findall(text)[0]) for text in entry.get("dependencies", [])]
        version, git = entry.get("version"), entry.get("git")
        checkout = {"git": git, "revision": entry.get("revision")}
        file.add(
            entry["name"],
            version,
            line,
            development=development,
            requires=requires,
            checksums=_checksums(entry),
            **checkout,
        )
        _note_download_hosts(file, entry, line, None)
        file.use_archive(entry["name"], line, entry.get("url"))


def read_pylock(file: Manifest) -> None:
    for entry, line in _entries(file, "packages"):
        uses = [
            names_development(group) if kind == "extras" else not names_production(group)
            for group, kind in _GROUP_IN_MARKER.findall(entry.get("marker", ""))
        ]
        development = (bool(uses) and all(uses)) or names_development(file.path.rpartition("/")[2])
        if "directory" in entry:
            file.skip_local(entry["name"], line, entry["directory"].get("path", ""), development=development)
            continue
        vcs = entry.get("vcs", {})
        details = {"git": vcs.get("url"), "revision": vcs.get("commit-id"), "origin": entry.get("index")}
        file.add(
            entry["name"],
            entry.get("version"),
            line,
            development=development,
            checksums=_checksums(entry),
            **details,
        )
        _note_download_hosts(file, entry, line, entry.get("index"))
        archive = entry.get("archive", {})
        file.use_archive(entry["name"], line, archive.get("url") or archive.get("path"))
    mark_singled_out(file.origins)


def read_uv_lock(file: Manifest) -> None:
    file.has_graph = True

    def targets(links: list[dict[str, Any]]) -> Iterator[str]:
        for link in links:
            yield file.key(link["name"], link.get("version"))
            yield from (f"{link['name']}[{extra}]" for extra in link.get("extra", []))

    runtime: list[str] = []
    development: list[str] = []
    for entry, line in _entries(file, "package"):
        name, source = entry["name"], entry.get("source", {})
        requires = targets(entry.get("dependencies", []))
        extras = entry.get("optional-dependencies", {})
        folder = source.get("editable") or source.get("virtual") or source.get("directory")
        if folder:
            file.use_folder(name, line, folder)
            # A member among the examples or tools ships only if another member needs it.
            is_shipped = scope_of(beside("", f"{folder}/pyproject.toml")) == "runtime"
            roots = runtime if is_shipped else development
            node = file.key(name)
            file.edges[node] = list(requires)
            roots += file.edges[node]
            offered = (f"{name}[{extra}]" for extra in extras if not names_development(extra))
            file.member_roots[beside(file.path, folder)] = [node, *offered]
            for extra, links in extras.items():
                (development if names_development(extra) else roots).extend(targets(links))
            for group, links in entry.get("dev-dependencies", {}).items():
                (roots if names_production(group) else development).extend(targets(links))
        else:
            details = {"git": source.get("git"), "origin": source.get("registry"), "requires": requires}
            node = file.add(name, entry.get("version"), line, checksums=_checksums(entry), **details)
            _note_download_hosts(file, entry, line, source.get("registry"))
            file.use_archive(name, line, source.get("url") or source.get("path"))
        for extra, links in extras.items():
            # The extra's packages hang one step further, so that they do not count as direct.
            file.edges[f"{name}[{extra}]"].append(f"{node}[{extra}]")
            file.edges[f"{node}[{extra}]"].extend(targets(links))
    file.classify(runtime, development)
    mark_singled_out(file.origins)
    file.has_graph = False  # a manifest's entries lack the extras that this graph depends on


def read_pipfile_lock(file: Manifest) -> None:
    data = json.loads(file.text)
    indexes = {source.get("name"): source.get("url") for source in data.pop("_meta", {}).get("sources", [])}
    default = next(iter(indexes.values()), None)
    for group, entries in data.items():
        file.seek(f'"{group}"')
        development = not names_production(group)
        for name, entry in entries.items():
            line = file.seek(f'"{name}"')
            if target := entry.get("path") or entry.get("file"):
                file.skip_local(name, line, target, development=development)
            else:
                details = {
                    "git": entry.get("git"),
                    "revision": entry.get("ref"),
                    "checksums": by_algorithm(entry.get("hashes", ()), ":"),
                    "origin": indexes.get(entry.get("index"), default),
                }
                file.add(
                    name, exact_version(entry.get("version", "")), line, development=development, **details
                )
    mark_singled_out(file.origins, unused=[default] if default else [])
