"""What a workspace's files say about a member's packages: catalogs, forced versions and registries."""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from schemas.diligence.ecosystems import NPM
from schemas.diligence.private_names import PrivateNames
from schemas.yaml_text import mapping, read_yaml, scalar
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.registries import host_of, private_host, says_private, serves_public
from workers.collectors.dependencies.user_settings import users_settings

_REGISTRY_SETTING = re.compile(r"""^[ \t]*+"?(?:(@[\w.-]++):)?registry"?[ \t=]++"?([^\s"]++)""", re.MULTILINE)
# The last name in `parent>name@range` or `parent/**/name`.
_SELECTED = re.compile(r"(?:^|[/>])((?:@[\w.-]+/)?[\w.-]+)(?:@(?:[^/>]|(?<=[@ ])>)*)?$")
# These never pass on the packages of npm's registry.
_NO_MIRRORS = ("npm.pkg.github.com", "npm.jsr.io", "npm.fontawesome.com")


def _workspace_settings(file: Manifest, own: dict[str, Any]) -> Iterator[dict[str, Any]]:
    sources = file.sources
    for path in sources.above(file.path, "pnpm-workspace.yaml", ".yarnrc.yml"):
        yield mapping(sources.parsed(path, read_yaml))
    above = (path for path in sources.above(file.path, "package.json") if path != file.path)
    for data in (own, *(mapping(sources.parsed(path, json.loads)) for path in above)):
        if data is own or "workspaces" in data or "pnpm" in data:
            yield from (data, mapping(data.get("workspaces")), mapping(data.get("pnpm")))


def catalog_version(file: Manifest, own: dict[str, Any], name: str, catalog: str) -> str | None:
    for settings in _workspace_settings(file, own):
        catalogs = {"default": settings.get("catalog")} | mapping(settings.get("catalogs"))
        if isinstance(wanted := mapping(catalogs.get(catalog or "default")).get(name), str):
            return str(wanted)
    return None


def forced_versions(file: Manifest, own: dict[str, Any]) -> dict[str, str]:
    """The overrides and resolutions that hold for a package wherever it is used."""
    return {
        name.removeprefix("**/"): str(wanted)
        for settings in _workspace_settings(file, own)
        for key in ("overrides", "resolutions")
        for name, wanted in mapping(settings.get(key)).items()
        if isinstance(wanted, str)
        and wanted[:1] not in "$-"
        and not wanted.startswith(("catalog:", "patch:"))
    }


def overridden_versions(file: Manifest, own: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each name and version, also where it holds only below another package or for some versions."""
    sections = ("overrides", "resolutions")
    tables = [("", mapping(each.get(key))) for each in _workspace_settings(file, own) for key in sections]
    for parent, table in tables:  # which grows
        for selector, wanted in table.items():
            selected = _SELECTED.search(str(selector)[:500])
            name = selected[1] if selected and selector != "." else parent
            if isinstance(wanted, dict):
                tables.append((name, wanted))
            elif name and isinstance(wanted, str):
                yield name, wanted


def _registries_by_scope(file: Manifest) -> dict[str, str]:
    """The default registry is under the empty name."""
    found: dict[str, str] = {}
    for names, parse in (((".npmrc", ".yarnrc"), _npmrc), ((".yarnrc.yml",), _yarnrc)):
        for path in file.sources.above(file.path, *names):
            stated = file.sources.parsed(path, parse) or {}
            for scope, url in stated.items():
                if not scope or serves_public(url):  # any other makes its scope private
                    file.use_registry(url, path=path)
            found = stated | found
    return found


def _yarnrc(text: str) -> dict[str, str]:
    settings = mapping(read_yaml(text))
    scopes = {f"@{name}": table for name, table in mapping(settings.get("npmScopes")).items()}
    tables = {"": settings} | scopes
    urls = {scope: scalar(mapping(table).get("npmRegistryServer")) for scope, table in tables.items()}
    return {scope: str(url) for scope, url in urls.items() if url}


def private_scopes() -> Iterator[PrivateNames]:
    """Those of the user's own settings, where a login to a registry is usually kept."""
    chosen = os.environ.get("NPM_CONFIG_USERCONFIG") or os.environ.get("npm_config_userconfig")  # noqa: SIM112
    for path, parse in ((chosen or "~/.npmrc", _npmrc), ("~/.yarnrc", _npmrc), ("~/.yarnrc.yml", _yarnrc)):
        stated = users_settings(path, parse) or {}
        for scope, url in stated.items():
            if scope and (host := private_host(url, stated.get(""))):
                yield PrivateNames(ecosystem=NPM.name, pattern=f"{scope}/*", registry=host)


def _npmrc(text: str) -> dict[str, str]:
    return dict(_REGISTRY_SETTING.findall(text))


def _scope(name: str) -> str:
    return name.partition("/")[0] if name.startswith("@") else ""


def mark_private(file: Manifest) -> None:
    """npm sends only whole scopes to another registry. One that serves unscoped names too is a mirror."""
    settings = _registries_by_scope(file)
    private = {scope: private_host(url, settings.get("")) for scope, url in settings.items() if scope}
    for entry in file.dependencies:
        entry.registry = entry.registry or private.get(_scope(entry.name))
    by_registry = defaultdict(list)
    for entry, url in file.origins:
        if url.startswith(("http:", "https:")):
            by_registry[url.partition(f"/{_scope(entry.name) or entry.name}/")[0].partition("/@")[0]].append(
                entry
            )
    scopes = {
        registry: {_scope(entry.name) for entry in entries} for registry, entries in by_registry.items()
    }
    registry_counts = Counter(scope for served in scopes.values() for scope in served)
    has_default = any("" in served or serves_public(registry) for registry, served in scopes.items())
    for registry, entries in by_registry.items():
        if serves_public(registry):
            for entry in entries:
                entry.registry = None
            continue
        has_own_scopes = all(scope and registry_counts[scope] == 1 for scope in scopes[registry])
        is_singled_out = has_default and len(scopes) > 1 and (has_own_scopes or says_private(registry))
        if is_singled_out or host_of(registry) in _NO_MIRRORS:
            for entry in entries:
                entry.registry = host_of(registry)
