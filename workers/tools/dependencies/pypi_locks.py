"""Python lock files: Poetry, PDM, uv, Pipenv and pylock.toml."""

import json
from collections.abc import Iterator
from typing import Any

import rtoml

from workers.tools.dependencies.manifest import Manifest
from workers.tools.dependencies.pypi import exact_version, names_development


def _entries(file: Manifest, table: str) -> Iterator[tuple[dict[str, Any], int | None]]:
    for entry in rtoml.loads(file.text).get(table, []):
        yield entry, file.seek(f'\nname = "{entry["name"]}"', entry["name"])


def read_poetry_lock(file: Manifest) -> None:
    file.has_graph = True
    for entry, line in _entries(file, "package"):
        source = entry.get("source", {})
        if source.get("type") in ("directory", "file", "url"):
            file.skip_local(entry["name"], line)
            continue
        file.add(
            entry["name"],
            entry["version"],
            line,
            development="main" not in entry.get("groups", [entry.get("category", "main")]),
            git=source["url"] if source.get("type") == "git" else None,
            requires=map(file.key, entry.get("dependencies", {})),
        )


def read_pdm_lock(file: Manifest) -> None:
    for entry, line in _entries(file, "package"):
        if "path" in entry:
            file.skip_local(entry["name"], line)
        else:
            development = all(map(names_development, entry.get("groups") or ["default"]))
            file.add(entry["name"], entry.get("version"), line, development=development, git=entry.get("git"))


def read_pylock(file: Manifest) -> None:
    for entry, line in _entries(file, "packages"):
        if "directory" in entry:
            file.skip_local(entry["name"], line)
            continue
        marker = entry.get("marker", "")
        in_group = "dependency_groups" in marker and "default" not in marker
        development = in_group or names_development(file.path.rpartition("/")[2])
        git = entry.get("vcs", {}).get("url")
        file.add(entry["name"], entry.get("version"), line, development=development, git=git)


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
        if source.keys() & {"editable", "virtual", "directory", "path"}:
            runtime += requires
            for extra, links in extras.items():
                (development if names_development(extra) else runtime).extend(targets(links))
            for links in entry.get("dev-dependencies", {}).values():
                development += targets(links)
            continue
        node = file.add(name, entry.get("version"), line, git=source.get("git"), requires=requires)
        for extra, links in extras.items():
            # The extra's packages hang one step further, so that they do not count as direct.
            file.edges[f"{name}[{extra}]"].append(f"{node}[{extra}]")
            file.edges[f"{node}[{extra}]"].extend(targets(links))
    file.classify(runtime, development)
    file.has_graph = False  # a manifest's entries lack the extras that this graph depends on


def read_pipfile_lock(file: Manifest) -> None:
    for group, entries in json.loads(file.text).items():
        if group == "_meta":
            continue
        file.seek(f'"{group}"')
        for name, entry in entries.items():
            line = file.seek(f'"{name}"')
            if entry.keys() & {"path", "file"}:
                file.skip_local(name, line)
            else:
                version = exact_version(entry.get("version", ""))
                file.add(name, version, line, development=group != "default", git=entry.get("git"))
