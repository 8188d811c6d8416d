"""Package registries, through deps.dev."""

import re
from typing import Any
from urllib.parse import quote

from schemas.chat import ServiceLimit
from schemas.diligence.request import Package
from schemas.errors import PermanentError
from workers.context import ToolContext
from workers.tools.dependencies.names import canonical_name, repository_url
from workers.tools.public_api import call_json

_SYSTEMS = {
    "PyPI": "pypi",
    "npm": "npm",
    "Go": "go",
    "crates.io": "cargo",
    "Maven": "maven",
    "RubyGems": "rubygems",
    "NuGet": "nuget",
}
COUNTS_DEPENDENTS = ("PyPI", "npm", "crates.io", "Maven")
_FORGE_PATH = re.compile(r"(?:github\.com|bitbucket\.org|codeberg\.org|gitea\.com)/[\w.-]+/[\w.-]+")
# GitLab nests groups, so a longer module path does not show where the repository's name ends.
_GITLAB_MODULE = re.compile(r"(gitlab\.com/[\w.-]+/[\w.-]+)(?:/v\d+)?$")


def source_repository(package: Package, context: ToolContext) -> str:
    """The https URL of the package's repository. PermanentError says why there is none.

    Unless a release is attested, this is its publisher's claim: check the host before cloning.
    """
    if package.ecosystem == "Go" and (url := module_repository(package.name)):
        return url
    if package.version and (url := _linked_repository(_get(_path(package, package.version), context))):
        return url
    if url := _linked_repository(_get(_path(package, _default_version(package, context)), context)):
        return url
    raise PermanentError(f"The {package.ecosystem} package {package.name} names no source repository")


def module_repository(module: str) -> str | None:
    """The repository of a Go module whose path is on a well-known forge."""
    if match := _FORGE_PATH.match(module):
        return f"https://{match[0]}"
    return f"https://{match[1]}" if (match := _GITLAB_MODULE.match(module)) else None


def count_dependents(package: Package, context: ToolContext) -> tuple[int, str]:
    """How many packages depend on the current version, directly or not, and that version."""
    version = _default_version(package, context)
    reply = _get(_path(package, version, api="v3alpha") + ":dependents", context)
    if reply is None:
        raise PermanentError(f"deps.dev has no count of dependents for {package.name} {version}")
    return int(reply.get("dependentCount", 0)), version


def _default_version(package: Package, context: ToolContext) -> str:
    versions = (_get(_path(package), context) or {}).get("versions")
    if not versions:
        raise PermanentError(f"deps.dev knows no {package.ecosystem} package named {package.name}")
    default = next((entry for entry in versions if entry.get("isDefault")), versions[-1])
    return str(default["versionKey"]["version"])


def _linked_repository(version: dict[str, Any] | None) -> str | None:
    related = (version or {}).get("relatedProjects", [])
    projects = [entry for entry in related if entry.get("relationType") == "SOURCE_REPO"]
    if projects:
        best = min(projects, key=lambda entry: entry.get("relationProvenance") == "UNVERIFIED_METADATA")
        return f"https://{best['projectKey']['id']}"
    # Only the largest forges have projects; the others appear as links.
    links = {
        link.get("label"): repository_url(link.get("url", "")) for link in (version or {}).get("links", [])
    }
    on_forge = (
        _FORGE_PATH.match(links.get(label) or "", len("https://")) for label in ("HOMEPAGE", "ISSUE_TRACKER")
    )
    return links.get("SOURCE_REPO") or next((f"https://{match[0]}" for match in on_forge if match), None)


def _path(package: Package, version: str | None = None, api: str = "v3") -> str:
    if package.ecosystem not in _SYSTEMS:
        raise PermanentError(
            f"deps.dev does not cover {package.ecosystem}. Give the repository's URL instead"
        )
    name = quote(canonical_name(package.ecosystem, package.name), safe="")
    path = f"/{api}/systems/{_SYSTEMS[package.ecosystem]}/packages/{name}"
    return f"{path}/versions/{quote(version, safe='')}" if version else path


def _get(path: str, context: ToolContext) -> dict[str, Any] | None:
    with context.gate("deps.dev", ServiceLimit()):
        return call_json("deps.dev", context.settings.deps_dev_url.rstrip("/") + path, context.deadline)
