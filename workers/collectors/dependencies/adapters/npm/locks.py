"""The lock files of npm and Bun."""

import json
import re
from collections import ChainMap
from collections.abc import Iterator
from typing import Any

from workers.collectors.dependencies.adapters.npm.package_json import (
    RUNTIME_SECTIONS,
    add_package,
    git_address,
    integrity,
    split_descriptor,
)
from workers.collectors.dependencies.adapters.npm.settings import mark_private
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.places import ancestors, scope_of
from workers.collectors.dependencies.sources import beside
from workers.collectors.dependencies.stated import stated_licence, stated_text

_MAX_PLACE_CHARACTERS = 500
_TRAILING_COMMA = re.compile(r",(?=\s*[}\]])")


def read_package_lock(file: Manifest) -> None:
    data = json.loads(file.text)
    if "packages" in data:
        _read_folders(file, data["packages"])
    else:
        _read_nested(file, data.get("dependencies") or {}, ChainMap())
    mark_private(file)


def _read_folders(file: Manifest, packages: dict[str, Any]) -> None:
    """Lock files from version 2 on, which go by the folder that each package is installed in."""

    def targets(folder: str, entry: dict[str, Any], sections: tuple[str, ...]) -> Iterator[str]:
        for name in (name for section in sections for name in entry.get(section) or {}):
            parents = (folder, *ancestors(folder[:_MAX_PLACE_CHARACTERS]))
            places = (f"{parent}/node_modules/{name}".removeprefix("/") for parent in parents)
            yield next((place for place in places if place in packages), "")

    members = {folder: entry for folder, entry in packages.items() if "node_modules/" not in folder}
    sections = (*RUNTIME_SECTIONS, "devDependencies")
    direct = {place for folder, entry in members.items() for place in targets(folder, entry, sections)}
    for folder, entry in packages.items():
        line = file.seek(f'"{folder}":')
        links = [entry.get("resolved", "")] if entry.get("link") else targets(folder, entry, RUNTIME_SECTIONS)
        requires = [f"{place} place" for place in links if place]
        if entry.get("link"):
            file.use_folder(folder.rpartition("node_modules/")[2], line, entry.get("resolved", ""))
        if folder in members or entry.get("link"):
            file.edges[f"{folder} place"] += requires
            continue
        name = entry.get("name") or folder.rpartition("node_modules/")[2]
        resolved = entry.get("resolved") or ""
        node = add_package(
            file,
            name,
            resolved if git_address(resolved) else entry.get("version", ""),
            line,
            development=bool(entry.get("dev")),
            direct=folder in direct,
            origin=resolved,
            checksums=integrity(entry.get("integrity")),
            license=stated_licence(entry.get("license")),
            deprecated=stated_text(entry.get("deprecated")),
        )
        file.limit(entry.get("dependencies") or {})
        file.edges[f"{folder} place"].append(node)
        file.edges[node] += requires
    if len(members) > 1:
        file.member_roots = {beside(file.path, folder): [f"{folder} place"] for folder in members}
    shipped = [folder for folder in members if scope_of(f"{folder}/package.json".lstrip("/")) == "runtime"]
    # npm's own marks are exact, but count every member of a workspace as shipped.
    if len(shipped) < len(members):
        file.has_graph = True
        file.classify([f"{folder} place" for folder in shipped], [f"{folder} place" for folder in members])
        file.has_graph = False  # it goes by places, which a manifest's entries do not name
    file.roots = ({f"{folder} place" for folder in shipped}, {f"{place} place" for place in direct if place})


def _read_nested(file: Manifest, entries: dict[str, Any], outer: ChainMap[str, str]) -> None:
    """Version 1. A name means the nearest package of that name, from within outwards."""
    visible = outer.new_child(_places(entries))
    for name, entry in entries.items():
        line = file.seek(f'"{name}": {{', f'"{name}"')
        details: dict[str, Any] = {
            "development": bool(entry.get("dev")),
            "origin": entry.get("resolved") or None,
        }
        details["checksums"] = integrity(entry.get("integrity"))
        nested, wanted = entry.get("dependencies", {}), entry.get("requires") or {}
        wanted = wanted if isinstance(wanted, dict) else {}
        nearest = visible.new_child(_places(nested))
        requires = [nearest[each] for each in wanted if each in nearest]
        node = add_package(file, name, entry.get("version", ""), line, requires=requires, **details)
        file.edges[visible[name]].append(node)
        file.limit(wanted)
        _read_nested(file, nested, visible)


def _places(entries: dict[str, Any]) -> dict[str, str]:
    return {name: f"{name}@{entry.get('version')} place" for name, entry in entries.items()}


def _holds(packages: dict[str, Any], place: str, name: str) -> bool:
    is_bare_scope = place.rpartition("/")[2].startswith("@")
    return not is_bare_scope and f"{place}/{name}" in packages


def read_bun_lock(file: Manifest) -> None:
    data = json.loads(_TRAILING_COMMA.sub("", file.text))
    packages = data.get("packages", {})
    file.has_graph = True

    def targets(place: str, entry: dict[str, Any], sections: tuple[str, ...]) -> Iterator[str]:
        for section in sections:
            for name in entry.get(section, {}):
                parent = place[:_MAX_PLACE_CHARACTERS]
                while parent and not _holds(packages, parent, name):
                    parent = parent.rpartition("/")[0]
                yield f"{parent}/{name} place".removeprefix("/")

    for place, (descriptor, *rest) in packages.items():
        details = next((part for part in rest if isinstance(part, dict)), {})
        requires = targets(place, details, RUNTIME_SECTIONS)
        origin = rest[0] if rest and isinstance(rest[0], str) else None
        line = file.seek(f'"{place}": [')
        node = add_package(
            file,
            *split_descriptor(descriptor),
            line,
            requires=requires,
            origin=origin,
            checksums=integrity(rest[-1] if rest else None),
        )
        file.limit(details.get("dependencies") or {})
        file.edges[f"{place} place"].append(node)
    members = data.get("workspaces", {}).values()
    runtime, development = (
        [target for member in members for target in targets(member.get("name", ""), member, sections)]
        for sections in (RUNTIME_SECTIONS, ("devDependencies",))
    )
    file.classify(runtime, development)
    mark_private(file)
