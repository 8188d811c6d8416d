"""Where a file takes its packages from, as far as a change to that matters."""

from collections import Counter
from collections.abc import Callable, Container, Iterator
from typing import TYPE_CHECKING
from urllib.parse import unquote

from orchestrator.intake.listed import Listed, Provenance, ServingHost
from schemas.diligence.ecosystems import ecosystem_of
from schemas.diligence.package_urls import package_url
from schemas.diligence.request import Package
from schemas.diligence.rows import Row

if TYPE_CHECKING:
    from workers.collectors.dependencies.manifest import Manifest

_PUBLIC = ""


def provenances_of(file: "Manifest", place: Callable[[str], str]) -> dict[int, Provenance]:
    """By the `id` of an entry or a pin. `place` gives a path as rows have it."""
    if file.supply is None:
        return {}
    strays = stray_downloads(file)
    hosts = [
        ServingHost(host, place(path), line) for host, (path, line) in serving_hosts(file, strays).items()
    ]
    of_entries = {
        key: Provenance(
            strays.get(key),
            file.supply.checksums.get(key, ()),
            hosts,
            has_borrowed_scope=file.has_borrowed_scopes,
        )
        for key in map(id, file.dependencies)
    }
    return of_entries | {id(pin): Provenance(hosts=hosts, is_pin=True) for pin in file.supply.pins.values()}


def doubt_rows(file: "Manifest", place: Callable[[str], str]) -> Iterator[Listed]:
    """Each is named by its package's URL, so that an exception can accept it."""
    for name, reason, path, line in file.supply.doubts if file.supply else ():
        text = package_url(Package(ecosystem=file.ecosystem, name=name)) or name
        row = Row(text=text, source=place(path), line=line, error=str(reason))
        yield Listed(row, provenance=Provenance(is_doubt=True))


def is_public_host(host: str, ecosystem: str) -> bool:
    """Anyone may take a known package's name on a registry's instance for tests."""
    public = tuple(f".{each}" for each in ecosystem_of(ecosystem).public_hosts)
    return f".{host}".endswith(public) and not host.startswith("test.")


def serving_hosts(file: "Manifest", strays: Container[int]) -> dict[str, tuple[str, int | None]]:
    """The hosts that serve packages under their public names, each with the first place that names it."""
    from workers.collectors.dependencies.registries import host_of

    named: list[tuple[str, str, int | None]] = [*file.supply.registries] if file.supply else []
    named += [
        (url, entry.path, entry.line)
        for entry, url in file.origins
        if entry.registry is None and id(entry) not in strays
    ]
    hosts = {
        host_of(url): (path, line)
        for url, path, line in reversed(named)
        if url.startswith(("http:", "https:"))
    }
    return {host: place for host, place in hosts.items() if not is_public_host(host, file.ecosystem)}


def stray_downloads(lock: "Manifest") -> dict[int, str]:
    """By the `id` of an entry, a host that is neither public nor the file's usual one.

    Empty where the host is in order, but the address is that of another package or version.
    """
    from workers.collectors.dependencies.registries import host_of

    archives = [
        (entry, url, _PUBLIC if is_public_host(host_of(url), lock.ecosystem) else host_of(url))
        for entry, url in lock.origins
        if url.startswith(("http:", "https:")) and url.partition("#")[0].partition("?")[0].endswith(".tgz")
    ]
    counts = Counter(host for *_, host in archives)
    counts[_PUBLIC] += len(lock.dependencies) - len(archives)
    usual = (_PUBLIC, counts.most_common(1)[0][0])
    strays = {}
    for entry, url, host in archives:
        path = unquote(url.partition("#")[0].partition("?")[0])
        if entry.registry is None and host not in usual:
            strays[id(entry)] = host
        elif entry.registry is None and not _is_of(path, entry.name, entry.version):
            strays[id(entry)] = ""
    return strays


def _is_of(path: str, name: str, version: str | None) -> bool:
    release = (version or "").partition("+")[0]
    return f"/{name}/" in path and f"-{release}" in path.rpartition("/")[2] and "/../" not in path
