"""package.json, and the lock files of npm and Bun."""

import json
import re
from collections.abc import Iterator
from typing import Any

from workers.tools.dependencies.manifest import Manifest

RUNTIME_SECTIONS = ("dependencies", "optionalDependencies", "peerDependencies")
_SECTIONS = (*RUNTIME_SECTIONS, "devDependencies")
# `npm init` gives applications a name and a `main` too. These fields serve only a published package.
_LIBRARY_FIELDS = {"exports", "files", "types", "typings", "module", "publishConfig", "peerDependencies"}
_EXACT = re.compile(r"=?v?(\d+\.\d+\.\d+(?:[-+][\w.+-]*)?)")
_LOCAL = ("file:", "link:", "workspace:", "portal:", "root:", ".", "/", "~/")
_GIT = re.compile(r"git[+:@]|ssh:|github:|gitlab:|bitbucket:|https?://(?:github\.com/|.*\.git(?:#|$))")
_GITHUB_SHORTHAND = re.compile(r"[\w-]+/[\w.-]+(?:#|$)")
_CODELOAD = re.compile(r"https://codeload\.github\.com/([^/]+/[^/]+)")
_MAX_PLACE_CHARACTERS = 500
_TRAILING_COMMA = re.compile(r",(?=\s*[}\]])")


def split_descriptor(descriptor: str) -> tuple[str, str]:
    """`@scope/name@range` as its name and its range."""
    name, _, wanted = descriptor[1:].partition("@")
    return descriptor[:1] + name, wanted


def git_address(origin: str) -> str | None:
    if archive := _CODELOAD.match(origin):
        return f"github:{archive[1]}"
    if _GITHUB_SHORTHAND.match(origin):
        return f"github:{origin}"
    return origin if _GIT.match(origin) else None


def add_package(file: Manifest, name: str, wanted: str, line: int | None, **details: Any) -> str:
    """Record `name` at a version, range, alias, path or git address, and return its node."""
    if wanted.startswith("npm:"):
        wanted = wanted.removeprefix("npm:")
        if "@" in wanted[1:] or wanted[:1].isalpha() or wanted.startswith("@"):
            name, wanted = split_descriptor(wanted)
    if wanted.startswith(_LOCAL):
        if not file.is_lock:
            file.skip_local(f"{name}@{wanted}", line)
        return name
    exact = _EXACT.fullmatch(wanted.strip())
    if exact:
        return file.add(name, exact[1], line, **details)
    requirement = None if ":" in wanted else wanted
    return file.add(name, None, line, git=git_address(wanted), requirement=requirement, **details)


def read_package_json(file: Manifest) -> None:
    data = json.loads(file.text)
    for section in filter(_SECTIONS.__contains__, data):
        file.seek(f'"{section}"')
        for name, wanted in dict(data[section] or {}).items():
            line = file.seek(f'"{name}"')
            if isinstance(wanted, str) and name and not name.startswith("//"):
                add_package(file, name, wanted, line, development=section == "devDependencies", direct=True)
            else:
                file.skip_unreadable(name, line)
    if not data.get("private"):
        file.publish(data.get("name"), data.get("version"))
        file.is_library = bool(data.keys() & _LIBRARY_FIELDS)


def read_package_lock(file: Manifest) -> None:
    data = json.loads(file.text)
    if "packages" not in data:
        _read_nested(file, data.get("dependencies", {}))
        return
    packages = data["packages"]
    direct = {
        _installed_at(packages, folder, name)
        for folder, entry in packages.items()
        if "node_modules/" not in folder
        for section in _SECTIONS
        for name in entry.get(section, {})
    }
    for folder, entry in packages.items():
        line = file.seek(f'"{folder}":')
        if "node_modules/" in folder and not entry.get("link"):
            name = entry.get("name") or folder.rpartition("node_modules/")[2]
            resolved = entry.get("resolved") or ""
            wanted = resolved if git_address(resolved) else entry.get("version", "")
            add_package(file, name, wanted, line, development=bool(entry.get("dev")), direct=folder in direct)


def _installed_at(packages: dict[str, Any], folder: str, name: str) -> str:
    nested = f"{folder}/node_modules/{name}"
    return nested if nested in packages else f"node_modules/{name}"


def _read_nested(file: Manifest, entries: dict[str, Any]) -> None:
    for name, entry in entries.items():
        line = file.seek(f'"{name}": {{', f'"{name}"')
        add_package(file, name, entry.get("version", ""), line, development=bool(entry.get("dev")))
        _read_nested(file, entry.get("dependencies", {}))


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
        node = add_package(file, *split_descriptor(descriptor), file.seek(f'"{place}": ['), requires=requires)
        file.edges[f"{place} place"].append(node)
    members = data.get("workspaces", {}).values()
    runtime, development = (
        [target for member in members for target in targets(member.get("name", ""), member, sections)]
        for sections in (RUNTIME_SECTIONS, ("devDependencies",))
    )
    file.classify(runtime, development)
