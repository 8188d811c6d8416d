"""composer.json and composer.lock."""

import json
import re
from typing import Any
from urllib.parse import unquote

from schemas.diligence.forges import OPEN_SOURCE_HOSTS
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.ranges import semantic_range_allows
from workers.collectors.dependencies.registries import PUBLIC, host_of, mark_singled_out, serves_public
from workers.collectors.dependencies.stated import stated_licence, stated_text
from workers.collectors.forges.addresses import repository_url

_EXACT = re.compile(r"v?\d+(?:\.\d+){1,3}(?:-(?!dev)[\w.]+)?")
_COMMIT = re.compile(r"[0-9a-f]{40,64}")


def _exact_version(wanted: str) -> str | None:
    return wanted if _EXACT.fullmatch(wanted) else None


def allows(requirement: str, version: str) -> bool:
    """Unlike in Semantic Versioning's notation, `~1.2` goes up to 2, and one bar is enough for a choice."""
    plain = re.sub(r"@\w+", "", re.sub(r"\|+", "||", requirement)).replace(",", " ")
    plain = re.sub(
        r"~ ?v?(\d+)\.(\d+)(?![.\d])", lambda near: f">={near[1]}.{near[2]}.0 <{int(near[1]) + 1}.0.0", plain
    )
    return semantic_range_allows(plain, version.removeprefix("v"))


def read_composer_json(file: Manifest) -> None:
    data = json.loads(file.text)
    is_wrapper = "component" in dict(data.get("extra") or {})  # it only installs a JavaScript library's files
    replaced = dict(data.get("replace") or {})  # the project itself stands in for these
    for section in ("require", "require-dev"):
        file.seek(f'"{section}"')
        for name, wanted in dict(data.get(section) or {}).items():
            if "/" in name and name not in replaced:  # names without a vendor are PHP and its extensions
                line, development = file.seek(f'"{name}"'), section != "require" or is_wrapper
                file.add(
                    name,
                    _exact_version(wanted),
                    line,
                    development=development,
                    requirement=wanted,
                    direct=True,
                )
    repositories = data.get("repositories") or []
    for each in repositories.values() if isinstance(repositories, dict) else repositories:
        if isinstance(each, dict) and each.get("type") == "composer":
            file.use_registry(each.get("url"))
    file.publish(data.get("name"), data.get("version"))
    file.is_library = data.get("type", "project") != "project"


def read_composer_lock(file: Manifest) -> None:
    data = json.loads(file.text)
    for section in ("packages", "packages-dev"):
        for entry in data.get(section) or []:
            name = entry["name"]
            line = file.seek(f'"name": "{name}"', f'"{name}"')
            development, archive = section != "packages", entry.get("dist") or {}
            if archive.get("type") == "path":
                file.skip_local(name, line, archive.get("url", ""), development=development)
            else:
                source = entry.get("source") or {}
                file.add(
                    name,
                    _exact_version(entry["version"]),
                    line,
                    development=development,
                    requires=map(file.key, entry.get("require") or {}),
                    license=stated_licence(entry.get("license")),
                    deprecated=_abandonment(entry.get("abandoned")),
                    git=source.get("url") if _is_branch(entry["version"]) else None,
                    revision=source.get("reference"),
                    checksums=[
                        ("commit", _commit(source)),
                        ("archive", _commit(archive)),
                        ("sha1", archive.get("shasum")),
                    ],
                    **_origin(entry),
                )
                file.limit(entry.get("require") or {})
                if file.supply and file.dependencies[-1].registry is None:
                    _note_download(file, entry, line)
    mark_singled_out(file.origins)


def _note_download(file: Manifest, entry: dict[str, Any], line: int | None) -> None:
    """Composer installs the archive, whatever source the entry names. A forge's must be of that source."""
    archive, source = entry.get("dist") or {}, entry.get("source") or {}
    url = archive.get("url") or ""
    if not host_of(url).endswith(OPEN_SOURCE_HOSTS):
        file.use_registry(url, line)
        return
    repository = (repository_url(source.get("url") or "") or "").split("/", 3)[-1].removesuffix(".git")
    parts = (repository and f"/{repository}/", _commit(archive) or "")
    if not all(part.lower() in unquote(url).lower() for part in parts):
        file.use_archive(entry["name"], line, url)


def _is_branch(version: str) -> bool:
    return version.startswith("dev-") or version.endswith("-dev")


def _commit(place: dict[str, Any]) -> str | None:
    """A reference may also be the name of a tag, which says nothing of the code."""
    reference = str(place.get("reference"))
    return reference if _COMMIT.fullmatch(reference) else None


def _abandonment(mark: object) -> str | None:
    """The mark is true, or the name of the package to use instead."""
    if successor := stated_text(mark):
        return f"abandoned: {successor}"
    return "abandoned" if mark else None


def _origin(entry: dict[str, Any]) -> dict[str, str]:
    """A mirror keeps a package's public source. One that has no source is judged by the rest of the file."""
    registry = entry.get("notification-url") or ""
    source = repository_url((entry.get("source") or {}).get("url") or "")
    archive = (entry.get("dist") or {}).get("url") or ""
    if serves_public(registry) or host_of(source or archive).endswith(OPEN_SOURCE_HOSTS):
        return {"origin": PUBLIC}
    if source and not serves_public(source):
        return {"registry": host_of(registry or source)}
    return {"origin": f"https://{host_of(registry or archive)}"} if registry or archive else {}
