"""package.json, and what the lock files of its ecosystem share."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

from schemas.yaml_text import mapping
from workers.collectors.dependencies.adapters.npm.settings import (
    catalog_version,
    forced_versions,
    mark_private,
    overridden_versions,
)
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.registries import private_host
from workers.collectors.dependencies.supply import by_algorithm

RUNTIME_SECTIONS = ("dependencies", "optionalDependencies", "peerDependencies")
_SECTIONS = (*RUNTIME_SECTIONS, "devDependencies")
# `npm init` gives applications a name and a `main` too. These fields serve only a published package.
_LIBRARY_FIELDS = {"exports", "files", "types", "typings", "module", "publishConfig", "peerDependencies"}
_EXACT = re.compile(r"=?v?(\d+\.\d+\.\d+(?:[-+][\w.+-]*)?)")
_LOCAL = ("file:", "link:", "workspace:", "portal:", "root:", ".", "/", "~/")
_GIT = re.compile(r"git[+:@]|ssh:|github:|gitlab:|bitbucket:|https?://(?:github\.com/|.*\.git(?:#|$))")
_GITHUB_SHORTHAND = re.compile(r"[\w-]+/[\w.-]+(?:#|$)")
_CODELOAD = re.compile(r"https://codeload\.github\.com/([^/]+/[^/]+)")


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


def integrity(stated: object) -> Iterator[tuple[str, str]]:
    yield from by_algorithm(str(stated or "").split(), "-")


def add_package(file: Manifest, name: str, wanted: str, line: int | None, **details: Any) -> str:
    """Record `name` at a version, range, alias, path or git address, and return its node."""
    if wanted.startswith("npm:"):
        wanted = wanted.removeprefix("npm:")
        if "@" in wanted[1:] or wanted[:1].isalpha() or wanted.startswith("@"):
            name, wanted = split_descriptor(wanted)
    if wanted.startswith(_LOCAL) and not (file.is_lock and ".tgz" in wanted):
        if not file.is_lock:
            _skip_local(file, name, wanted, line, details["development"])
        return name
    if (origin := details.get("origin") or "").startswith("file:"):
        file.use_archive(name, line, origin)
    exact = _EXACT.fullmatch(wanted.strip())
    if exact:
        return file.add(name, exact[1], line, **details)
    if wanted.startswith(("jsr:", "http:", "https:")) and not git_address(wanted):
        details["registry"] = "jsr.io" if wanted.startswith("jsr:") else private_host(wanted)
    requirement = None if ":" in wanted else wanted
    return file.add(name, None, line, git=git_address(wanted), requirement=requirement, **details)


def _skip_local(file: Manifest, name: str, wanted: str, line: int | None, development: bool) -> None:
    protocol, _, target = wanted.rpartition(":")
    if protocol == "workspace" and not development:
        file.linked_names.add(name)
        if target == "*" or _EXACT.fullmatch(target):
            file.exact_links.add(name)
    file.skip_local(
        f"{name}@{wanted}", line, "." if protocol == "workspace" else target, development=development
    )


def read_package_json(file: Manifest) -> None:
    data = json.loads(file.text)
    forced = forced_versions(file, data)
    for section in filter(_SECTIONS.__contains__, data):
        file.seek(f'"{section}"')
        development = section == "devDependencies"
        for name, wanted in dict(data[section] or {}).items():
            line = file.seek(f'"{name}"')
            if not isinstance(wanted, str) or not name or name.startswith("//"):
                file.skip_unreadable(name, line, development=development or name.startswith("//"))
                continue
            if wanted.startswith("catalog:"):
                wanted = catalog_version(file, data, name, wanted.removeprefix("catalog:")) or wanted
            if wanted.startswith("catalog:") and not development:
                file.skip_version(name, line)
            add_package(file, name, forced.get(name, wanted), line, development=development, direct=True)
    for name, wanted in overridden_versions(file, data) if file.supply else ():
        if exact := _EXACT.fullmatch(wanted):
            file.pin(name, exact[1], file.seek(f'{name}": "{wanted}"', f'"{wanted}"'), development=False)
    mark_private(file)
    for section in ("peerDependencies", "optionalDependencies"):
        file.conditional_names.update(data.get(section) or ())
    file.has_members = bool(data.get("workspaces"))
    for entry in file.dependencies if "unity" in data else ():  # Unity's packages share only the format
        entry.registry = "packages.unity.com"
    file.publish(data.get("name"), data.get("version"), is_public=not data.get("private"))
    # A root that is marked private but has a version and an entry point is published from a build folder.
    has_release = data.get("version", "0.0.0") != "0.0.0" and bool(data.keys() & {"main", "exports"})
    file.may_be_published |= has_release and "/" not in file.path
    file.is_library = not data.get("private") and bool(data.keys() & _LIBRARY_FIELDS)
    # These reach their users with the dependencies inside.
    is_extension = isinstance(data.get("engines"), dict) and "vscode" in data["engines"]
    file.is_program = is_extension or bool(data.get("bundleDependencies") or data.get("bundledDependencies"))


def install_hooks(text: str) -> list[str]:
    manifest = mapping(from_json(text))
    # A private package is never published, so its hooks run only for its own developers.
    scripts = {} if manifest.get("private") else mapping(manifest.get("scripts"))
    return [f'"{hook}"' for hook in ("preinstall", "install", "postinstall") if scripts.get(hook)]
