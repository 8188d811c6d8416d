"""Which feed serves a package. Only a source mapping tells."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from schemas.diligence.ecosystems import NUGET
from schemas.diligence.private_names import PrivateNames
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.registries import private_host
from workers.collectors.dependencies.user_settings import users_settings
from workers.collectors.dependencies.xml_files import line_of, parse_xml

_NAMES = ("nuget.config", "NuGet.config", "NuGet.Config", "Nuget.config")
_USERS_FILES = ("~/.nuget/NuGet/NuGet.Config", "~/.config/NuGet/NuGet.Config")
# Microsoft's own feeds carry the public packages too.
_ALWAYS_PUBLIC = ("microsoft.", "system.", "runtime.")


def mark_private(file: Manifest) -> None:
    """The most specific pattern wins."""
    path = next(file.sources.above(file.path, *_NAMES), None)
    config = file.sources.parsed(path, parse_xml)
    if config is None:
        return
    for item in config.iterfind("packageSources/add"):
        file.use_registry(item.get("value"), line_of(item), path)
    hosts = _private_hosts(config)
    for entry in file.dependencies:
        name = entry.name.lower()[:200]
        choices = (name, *(f"{name[:length]}*" for length in range(len(name), 0, -1)))
        host = next((hosts[pattern] for pattern in choices if pattern in hosts), None)
        if host and not name.startswith(_ALWAYS_PUBLIC):
            entry.registry = host


def private_prefixes() -> Iterator[PrivateNames]:
    for path in _USERS_FILES:
        config = users_settings(path, parse_xml)
        for pattern, host in () if config is None else _private_hosts(config).items():
            if host and pattern != "*" and not pattern.startswith(_ALWAYS_PUBLIC):
                yield PrivateNames(ecosystem=NUGET.name, pattern=pattern, registry=host)


def _private_hosts(config: Element) -> dict[str, str | None]:
    """By pattern. None where one of its sources serves the public packages."""
    urls = {item.get("key"): item.get("value", "") for item in config.iterfind("packageSources/add")}
    patterns = defaultdict(list)
    for source in config.iterfind("packageSourceMapping/packageSource"):
        for item in source.iterfind("package"):
            url = urls.get(source.get("key")) or source.get("key", "")
            patterns[item.get("pattern", "").lower()].append(url)
    default = next(iter(patterns.get("*", ())), None)
    hosts = {pattern: [private_host(url, default) for url in each] for pattern, each in patterns.items()}
    return {pattern: each[0] if all(each) else None for pattern, each in hosts.items()}
