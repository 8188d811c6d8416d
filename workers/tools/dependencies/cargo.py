"""Cargo.toml and Cargo.lock."""

import re
from typing import Any

import rtoml

from workers.tools.dependencies.manifest import Manifest

_EXACT = re.compile(r"=\s*(\d+\.\d+\.\d+[\w.+-]*)")
_SECTIONS = ("dependencies", "build-dependencies", "dev-dependencies", "dev_dependencies")


def read_cargo_toml(file: Manifest) -> None:
    data = rtoml.loads(file.text)
    workspace, package = data.get("workspace", {}), data.get("package", {})
    for name, value in workspace.get("dependencies", {}).items():
        file.variables.update({f"{name} {key}": str(item) for key, item in _details(value).items()})
    if version := workspace.get("package", {}).get("version"):
        file.variables["version"] = version
    file.only_shares_versions = not package
    tables = [data, *data.get("target", {}).values(), *([] if package else [workspace])]
    for table in tables:
        for section in filter(_SECTIONS.__contains__, table):
            file.seek(f"[{section}]", f".{section}]", f"{section}.")
            for name, value in table[section].items():
                _add(file, name, _details(value), development=section.startswith("dev"))
    if package.get("publish", True):
        version = package.get("version")
        file.publish(
            package.get("name"), file.variables.get("version") if isinstance(version, dict) else version
        )
        file.is_library, file.is_program = bool(package), "bin" in data


def _details(value: Any) -> dict[str, Any]:
    return {"version": value} if isinstance(value, str) else dict(value)


def _add(file: Manifest, name: str, details: dict[str, Any], *, development: bool) -> None:
    line = file.seek(f"\n{name} ", f"\n{name}.", f"{name}]", name)
    if details.get("workspace"):
        details = {key: file.variables.get(f"{name} {key}") for key in ("package", "version", "git", "path")}
    if details.get("path"):
        file.skip_local(name, line)
        return
    wanted = details.get("version")
    exact = _EXACT.fullmatch(wanted or "")
    origin: dict[str, Any] = {"git": details.get("git"), "requirement": wanted, "direct": True}
    file.add(
        details.get("package") or name, exact[1] if exact else None, line, development=development, **origin
    )


def read_cargo_lock(file: Manifest) -> None:
    file.has_graph = True
    entries = rtoml.loads(file.text).get("package", [])
    from_git = {entry["name"] for entry in entries if entry.get("source", "").startswith("git+")}
    # The version is left out of a link where the file holds only one.
    only_version = {entry["name"]: entry["version"] for entry in entries}
    used_by_members: dict[str, set[str]] = {}
    for entry in entries:
        line = file.seek(f'name = "{entry["name"]}"')
        requires = {}
        for name, *rest in map(str.split, entry.get("dependencies", [])):
            version = rest[0] if rest else only_version.get(name)
            requires[file.key(name, None if name in from_git else version)] = name
        if source := entry.get("source"):
            git = source if source.startswith("git+") else None
            file.add(entry["name"], entry["version"], line, git=git, requires=requires)
        else:
            for node, name in requires.items():
                used_by_members.setdefault(name, set()).add(node)
    # A name in a member's manifest means the version that members link to, not each one in the file.
    for name in used_by_members.keys() - from_git:
        file.edges[name] = list(used_by_members[name])
    file.classify((node for nodes in used_by_members.values() for node in nodes), ())
