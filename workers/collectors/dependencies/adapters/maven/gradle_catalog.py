"""Gradle's version catalogs."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import rtoml

from schemas.messages import message
from workers.collectors.dependencies.adapters.maven.model import TEST_LIBRARIES
from workers.collectors.dependencies.manifest import Manifest

BUILD_FILES = ("build.gradle", "build.gradle.kts")
SETTINGS_FILES = ("settings.gradle", "settings.gradle.kts")
UNKNOWN = "$"  # stands for a part that only running the build would tell

_EXACT = re.compile(r"(?!latest\.)[\w.-]*\d[\w.-]*(?:\+[\w.-]+)?")
_KEY = re.compile(r"""\s*["']?(\[?[\w.-]+)""")
_BUILD_PLUGIN = re.compile(r"gradle[.-]?plugin|^com\.android\.tools\.build:|-gradle$")


class GradleModule(NamedTuple):
    name: str
    version: str  # as written: a range, empty where a platform supplies it, or with UNKNOWN in it
    path: str
    line: int | None

    @property
    def exact_version(self) -> str | None:
        version = self.version.removesuffix("!!").removeprefix("[").removesuffix("]")
        return version if _EXACT.fullmatch(version) else None


def parse_notation(text: str) -> tuple[str, str] | None:
    """The name and version in `group:name:version:classifier@extension`."""
    group, artifact, version, *_ = [*text.strip().partition("@")[0].split(":"), "", ""]
    is_name = all(re.fullmatch(r"[\w.-]+", part) for part in (group, artifact))
    return (f"{group}:{artifact}", version) if is_name else None


def accessor(alias: str) -> str:
    return alias.replace("-", ".").replace("_", ".")


@dataclass
class Catalog:
    """By accessor. The modules' paths are left empty."""

    versions: dict[str, str] = field(default_factory=dict)
    libraries: dict[str, GradleModule] = field(default_factory=dict)
    bundles: dict[str, list[str]] = field(default_factory=dict)
    plugins: dict[str, str] = field(default_factory=dict)  # as `id:version`
    unreadable: dict[str, int | None] = field(default_factory=dict)


def parse_catalog(text: str) -> Catalog:
    data = rtoml.loads(text)
    catalog = Catalog()
    try:
        catalog.versions = {
            accessor(alias): _version(value, {}) for alias, value in data.get("versions", {}).items()
        }
        lines = _library_lines(text)
        for alias, entry in data.get("libraries", {}).items():
            if found := _library(entry, catalog.versions):
                catalog.libraries[accessor(alias)] = GradleModule(*found, "", lines.get(alias))
            else:
                catalog.unreadable[alias] = lines.get(alias)
        for alias, members in data.get("bundles", {}).items():
            catalog.bundles[accessor(alias)] = list(map(accessor, members))
        for alias, entry in data.get("plugins", {}).items():
            catalog.plugins[accessor(alias)] = _plugin(entry, catalog.versions)
    except (AttributeError, TypeError) as error:
        raise ValueError(message("an entry lacks a field or has one of the wrong type")) from error
    return catalog


def _library_lines(text: str) -> dict[str, int]:
    lines: dict[str, int] = {}
    table = ""
    for number, row in enumerate(text.split("\n"), 1):
        key = match[1] if (match := _KEY.match(row)) else ""
        if key.startswith("["):
            table, _, key = key.partition(".")
        if table == "[libraries":
            lines.setdefault(key, number)
            lines.setdefault(key.partition(".")[0], number)
    return lines


def _library(entry: Any, versions: dict[str, str]) -> tuple[str, str] | None:
    if isinstance(entry, str):
        return parse_notation(entry)
    found = parse_notation(entry.get("module") or f"{entry.get('group', '')}:{entry.get('name', '')}")
    return found and (found[0], _version(entry.get("version", ""), versions))


def _plugin(entry: Any, versions: dict[str, str]) -> str:
    if isinstance(entry, str):
        return entry
    return f"{entry.get('id')}:{_version(entry.get('version', ''), versions)}"


def _version(value: Any, versions: dict[str, str]) -> str:
    if isinstance(value, str):
        return value
    if "ref" in value:
        return versions.get(accessor(value["ref"]), UNKNOWN)
    return rich_version(value)


def rich_version(bounds: dict[str, str]) -> str:
    """Within a range, Gradle takes the preferred version."""
    demanded = bounds.get("strictly") or bounds.get("require") or ""
    return demanded if _EXACT.fullmatch(demanded) else bounds.get("prefer") or demanded


def add_module(file: Manifest, module: GradleModule, *, development: bool, may_ship: bool = False) -> None:
    is_lost = not module.version or UNKNOWN in module.version
    # Kotlin's own libraries take the version of the compiler.
    if is_lost and not development and not module.name.startswith("org.jetbrains.kotlin:"):
        file.skip_version(module.name, module.line, path=module.path)
    file.add(
        module.name,
        module.exact_version,
        module.line,
        development=development,
        requirement=None if module.exact_version or is_lost else module.version,
        direct=True,
        may_ship=may_ship,
        path=module.path,
    )


def read_catalog(file: Manifest) -> None:
    """By itself a catalog does not say what a library is for. Beside a build, the scripts do."""
    catalog = parse_catalog(file.text)
    file.only_shares_versions = any(file.sources.above(file.path, *SETTINGS_FILES, *BUILD_FILES))
    for alias, line in catalog.unreadable.items():
        file.skip_unreadable(alias, line)
    for module in catalog.libraries.values():
        development = module.name.startswith(TEST_LIBRARIES) or bool(_BUILD_PLUGIN.search(module.name))
        add_module(file, module._replace(path=file.path), development=development)
