"""Changes after which a package's records may no longer describe its code. Each is a row with an error."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from orchestrator.intake.listed import Listed, ServingHost
from schemas.diligence.ecosystems import canonical_name
from schemas.diligence.package_urls import package_url
from schemas.diligence.request import Package
from schemas.diligence.rows import Row
from schemas.language import say

_Checksum = tuple[str, str]  # as in a `Supply`


def doubts_in(listed: Sequence[Listed]) -> list[Listed]:
    """What one state of the files leaves in doubt. It counts unless the base left the same."""
    return [*_stray_rows(listed), *(item for item in listed if item.provenance.is_doubt)]


def _stray_rows(listed: Iterable[Listed]) -> Iterator[Listed]:
    """For archives from elsewhere than the rest of their file."""
    for item in listed:
        row, host = item.row, item.provenance.stray_host
        if host is not None and row.package:
            why = say("The lock file gives it the address of another package or version.")
            if host:
                why = say("It is downloaded from {host}, unlike the file's other packages.", host=host)
            name = _name(row.package.model_copy(update={"version": None}))
            yield Listed(Row(text=name, source=row.source, line=row.line, registry=host or None, error=why))


def new_host_rows(now: Sequence[Listed], before: Sequence[Listed]) -> Iterator[Listed]:
    """For registries that start to serve a file which was there before."""
    earlier_files = {item.row.included_by or item.row.source for item in before}
    known = {each.host for each in _hosts(before)}
    changed = [item for item in now if (item.row.included_by or item.row.source) in earlier_files]
    for host, source, line in _hosts(changed):
        if host not in known:
            why = say("The change lets {host} serve packages under their public names.", host=host)
            yield Listed(Row(text=host, source=source, line=line, registry=host, error=why))


def _hosts(listed: Iterable[Listed]) -> list[ServingHost]:
    of_files = {id(item.provenance.hosts): item.provenance.hosts for item in listed}
    return list(dict.fromkeys(each for hosts in of_files.values() for each in hosts))


def new_checksum_rows(now: Sequence[Listed], before: Sequence[Listed]) -> Iterator[Listed]:
    """A digest that takes another's place counts. Archives that come or go, and a new algorithm, do not."""
    earlier: defaultdict[Hashable, set[_Checksum]] = defaultdict(set)
    for item in before:
        if item.provenance.checksums:
            earlier[_release(item)].update(item.provenance.checksums)
    # Entry by entry, as a file may install one release in several places.
    for item in now:
        row, checksums = item.row, item.provenance.checksums
        if row.package and checksums and _is_replaced(earlier[_release(item)], set(checksums)):
            why = say("Its checksum changed and its version did not, so its code may have been replaced.")
            yield Listed(Row(text=_name(row.package), source=row.source, line=row.line, error=why))


def _is_replaced(old: set[_Checksum], new: set[_Checksum]) -> bool:
    lost = {label for label, _ in old - new}
    return any(label in lost for label, _ in new - old)


def _release(item: Listed) -> Hashable:
    package = item.row.package
    assert package
    name = canonical_name(package.ecosystem, package.name)
    return package.ecosystem, name, package.version, item.row.registry


def _name(package: Package) -> str:
    return package_url(package) or package.name
