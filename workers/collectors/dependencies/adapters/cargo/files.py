"""Cargo.toml and Cargo.lock."""

import re
from typing import Any

import rtoml

from schemas.yaml_text import mapping
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.registries import private_host
from workers.collectors.dependencies.sources import beside

_EXACT = re.compile(r"=\s*(\d+\.\d+\.\d+[\w.+-]*)")
_SECTIONS = (
    "dependencies",
    "build-dependencies",
    "build_dependencies",
    "dev-dependencies",
    "dev_dependencies",
)
_GIT_INDEX = "registry+https://github.com/rust-lang/crates.io-index"
_CRATES_IO = re.compile(r"crates[.-]io", re.IGNORECASE)
# Other languages load these as they were built, with the lock file's versions.
_COMPILED_LIBRARIES = {"cdylib", "staticlib"}


def read_cargo_toml(file: Manifest) -> None:
    data = rtoml.loads(file.text)
    package = data.get("package") or data.get("project", {})
    root_path, root = _workspace_root(file, data, package.get("workspace"))
    workspace = root.get("workspace", {})
    patches = _patches(root)
    file.only_shares_versions = not package
    _note_replacing_sources(file)
    file.has_members = any(each != "." for each in data.get("workspace", {}).get("members", ()))
    for table in [data, *data.get("target", {}).values(), *([] if package else [workspace])]:
        for section in filter(_SECTIONS.__contains__, table):
            file.seek(f"[{section}]", f".{section}]", f"{section}.")
            for name, value in table[section].items():
                line = file.seek(f"\n{name} ", f"\n{name}.", f"{name}]", name)
                # A `-src` crate hands the build the source of a C library, which is linked in.
                development = section.startswith("dev") or (
                    section.startswith("build") and not name.endswith("-src")
                )
                details = _details(value)
                if details.get("workspace"):
                    if name not in workspace.get("dependencies", {}):
                        file.skip_version(name, line, development=development)
                    details = _from_root(file, root_path, workspace.get("dependencies", {}).get(name, {}))
                name = details.get("package") or name
                if name in patches and not details.keys() & {"git", "path", "registry"}:
                    details = _from_root(file, root_path, patches[name])
                _add(file, name, details, line, development)
    about = {
        key: workspace.get("package", {}).get(key, True) if isinstance(value, dict) else value
        for key, value in package.items()
    }
    targets = about.get("publish", True)
    is_public = "crates-io" in targets if isinstance(targets, list) else bool(targets)
    file.publish(about.get("name"), about.get("version"), is_public=is_public)
    library = data.get("lib", {})
    is_compiled = not _COMPILED_LIBRARIES.isdisjoint(
        library.get("crate-type") or library.get("crate_type", [])
    )
    file.is_library = is_public and bool(package)
    file.is_program = is_compiled or (is_public and "bin" in data)


def _patches(root: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {
        details.get("package", name): details
        for source, table in root.get("patch", {}).items()
        if _CRATES_IO.search(source)
        for name, details in ((name, _details(value)) for name, value in table.items())
    }


def _note_replacing_sources(file: Manifest) -> None:
    """A lock file names crates.io even where Cargo's settings put another registry in its place."""
    for path in file.sources.above(file.path, ".cargo/config.toml", ".cargo/config") if file.supply else ():
        settings = file.sources.parsed(path, rtoml.loads) or {}
        for source in mapping(settings.get("source")).values():
            name = str(mapping(source).get("replace-with"))
            for table, key in (("source", "registry"), ("registries", "index")):
                url = str(mapping(mapping(settings.get(table)).get(name)).get(key, ""))
                if url and url != _GIT_INDEX.removeprefix("registry+"):
                    file.use_registry(url.removeprefix("sparse+"), path=path)


def _workspace_root(file: Manifest, data: dict[str, Any], stated: str | None) -> tuple[str, dict[str, Any]]:
    if "workspace" not in data:
        paths = (
            [beside(file.path, f"{stated}/Cargo.toml")]
            if stated
            else file.sources.above(file.path, "Cargo.toml")
        )
        for path in paths:
            root = file.sources.parsed(path, rtoml.loads) if path != file.path else None
            if root and "workspace" in root:
                return path, root
    return file.path, data


def _details(value: Any) -> dict[str, Any]:
    return {"version": value} if isinstance(value, str) else dict(value)


def _from_root(file: Manifest, root_path: str, value: Any) -> dict[str, Any]:
    """An entry of the workspace's root, with its path as the member would write it."""
    details = _details(value)
    if "path" in details:
        details["path"] = "../" * file.path.count("/") + beside(root_path, details["path"])
    return details


def _add(file: Manifest, name: str, details: dict[str, Any], line: int | None, development: bool) -> None:
    if "path" in details:
        file.skip_local(name, line, details["path"], development=development)
        if _EXACT.fullmatch(details.get("version", "")):
            file.exact_links.add(file.key(name))
        return
    wanted = details.get("version")
    exact = _EXACT.fullmatch(wanted or "")
    file.add(
        name,
        exact[1] if exact else None,
        line,
        development=development,
        git=details.get("git"),
        registry=_alternative(details.get("registry") or details.get("registry-index")),
        requirement=wanted,
        direct=True,
    )


def _alternative(source: str | None) -> str | None:
    """Cargo writes crates.io even where a mirror replaces it, so any other registry has other crates."""
    if not source or _CRATES_IO.search(source):
        return None
    return private_host(source.removeprefix("registry+").removeprefix("sparse+"))


def read_cargo_lock(file: Manifest) -> None:
    file.has_graph = True
    _note_replacing_sources(file)
    data = rtoml.loads(file.text)
    entries = [*data.get("package", []), *([data["root"]] if "root" in data else [])]
    from_git = {entry["name"] for entry in entries if entry.get("source", "").startswith("git+")}
    # The version is left out of a link where the file holds only one.
    only_version = {entry["name"]: entry["version"] for entry in entries}
    used_by_members: dict[str, set[str]] = {}
    root = file.sources.parsed(beside(file.path, "Cargo.toml"), rtoml.loads) if file.supply else None
    folders = {name: patch["path"] for name, patch in _patches(root or {}).items() if "path" in patch}
    for entry in entries:
        line = file.seek(f'name = "{entry["name"]}"')
        requires = {}
        for name, *rest in map(str.split, entry.get("dependencies", [])):
            version = rest[0] if rest else only_version.get(name)
            requires[file.key(name, None if name in from_git else version)] = name
        if source := entry.get("source"):
            git = source if source.startswith("git+") else None
            registry = None if git else _alternative(source)
            file.add(
                entry["name"],
                entry["version"],
                line,
                git=git,
                registry=registry,
                requires=requires,
                checksums=[("sha256", entry.get("checksum"))],
            )
            if not git and not registry and source != _GIT_INDEX:
                file.use_registry(source.partition("+")[2], line)
        else:
            file.use_folder(entry["name"], line, folders.get(entry["name"], "."))
            for node, name in requires.items():
                used_by_members.setdefault(name, set()).add(node)
    # A name in a member's manifest means the version that members link to, not each one in the file.
    for name in used_by_members.keys() - from_git:
        file.edges[name] = list(used_by_members[name])
    file.classify((node for nodes in used_by_members.values() for node in nodes), ())
