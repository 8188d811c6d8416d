"""pubspec.yaml with its overrides, and pubspec.lock."""

import operator
import re
from posixpath import dirname, relpath
from typing import Any

from schemas.diligence.ecosystems import PUB
from schemas.yaml_text import Scalar, mapping, read_yaml, scalar
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.registries import mark_singled_out, private_host
from workers.collectors.dependencies.sources import beside

_VERSION = r"\d+\.\d+\.\d+[\w.+-]*"
_BOUND = re.compile(rf"(\^|[<>]=?|) *({_VERSION})")
_COMPARISONS = {"": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NULLS = ("", "~", "null")


def allows(requirement: str, version: str) -> bool:
    key = PUB.version_key(version)
    for sign, bound in _BOUND.findall(requirement):
        if sign == "^":
            major, minor = map(int, bound.split(".")[:2])
            breaking = f"{major + 1}.0.0-0" if major else f"0.{minor + 1}.0-0"
            is_within = PUB.version_key(bound) <= key < PUB.version_key(breaking)
        else:
            is_within = _COMPARISONS[sign](key, PUB.version_key(bound))
        if not is_within:
            return False
    return True


def read_pubspec(file: Manifest) -> None:
    data = read_yaml(file.text)
    file.publish(
        _text(data.get("name")), _text(data.get("version")), is_public=not _text(data.get("publish_to"))
    )
    # Templates give applications a name and a description too.
    file.is_library = file.package is not None and any(
        _text(data.get(key)) for key in ("repository", "homepage")
    )
    # Whoever installs a library does not get its overrides.
    overrides = {} if file.is_library else _overrides(file, data)
    for section in ("dependencies", "dev_dependencies"):
        for name, wanted in _table(data.get(section)).items():
            stated_in, wanted = overrides.get(name, (file.path, wanted))
            _add_wanted(file, name, wanted, stated_in, development=section == "dev_dependencies")


def _overrides(file: Manifest, data: dict[str, Any]) -> dict[str, tuple[str, Any]]:
    """Each with the file that states it. Those of a workspace's root hold for its members."""
    pubspecs = {file.path: data}
    if data.get("resolution") == "workspace":
        pubspecs |= {
            path: mapping(file.sources.parsed(path, read_yaml))
            for path in file.sources.above(file.path, "pubspec.yaml")
            if path != file.path
        }
    overrides: dict[str, tuple[str, Any]] = {}
    for path, pubspec in pubspecs.items():
        apart = mapping(file.sources.parsed(beside(path, "pubspec_overrides.yaml"), read_yaml))
        table = _table((pubspec | apart).get("dependency_overrides"))
        overrides |= {name: (path, wanted) for name, wanted in table.items()}
    return overrides


def _add_wanted(file: Manifest, name: Scalar, wanted: Any, stated_in: str, *, development: bool) -> None:
    details = {"version": wanted} if isinstance(wanted, str) else dict(wanted)
    if "sdk" in details:  # part of the toolchain, which brings packages of its own
        file.may_inherit_more |= not development
    elif "path" in details:
        folder = relpath(f"/_/{beside(stated_in, details['path'])}", f"/_/{dirname(file.path)}")
        file.skip_local(name, name.line, folder, development=development)
    else:
        requirement = _text(details.get("version"))
        file.add(
            name,
            requirement if re.fullmatch(_VERSION, requirement) else None,
            name.line,
            development=development,
            git=_url(details.get("git")),
            registry=private_host(_url(details.get("hosted"))),
            requirement=requirement,
            direct=True,
        )


def read_pubspec_lock(file: Manifest) -> None:
    packages = _table(read_yaml(file.text)["packages"])
    # A workspace's lock file marks what its root asks for, and nothing of the members.
    is_workspace = "workspace" in mapping(file.sources.parsed(beside(file.path, "pubspec.yaml"), read_yaml))
    uses = {name: "" if is_workspace else entry.get("dependency", "") for name, entry in packages.items()}
    needs_nothing = (
        all(uses.values()) and "direct dev" in uses.values() and "direct main" not in uses.values()
    )
    for name, entry in packages.items():
        source, description = entry["source"], entry.get("description")
        development = needs_nothing or uses[name] == "direct dev"
        if source == "path":
            file.skip_local(name, name.line, description["path"], development=development)
        elif source != "sdk":
            file.add(
                name,
                entry["version"],
                name.line,
                development=development,
                git=_url(description) if source == "git" else None,
                revision=mapping(description).get("resolved-ref"),
                checksums=[("sha256", mapping(description).get("sha256"))],
                origin=mapping(description).get("url"),
                direct=uses[name] in ("direct main", "direct dev") if uses[name] else None,
            )
    # It has no graph, so a package that the product needs may need one for development too.
    file.doubt(
        entry
        for entry in file.dependencies
        if entry.scope == "development" and not needs_nothing and not file.kind.adapter.is_tool(entry.name)
    )
    # The members' manifests then stand in for the marks.
    file.has_graph = is_workspace
    mark_singled_out(file.origins)


def _text(value: Any) -> str:
    return "" if value in _NULLS else str(scalar(value))


def _table(value: Any) -> dict[Scalar, Any]:
    """A heading with nothing under it is an empty table."""
    return {} if value is None or value in _NULLS else dict(value)


def _url(value: Any) -> str:
    return _text(value.get("url") if isinstance(value, dict) else value)
