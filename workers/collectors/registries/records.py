"""The registry's record of each of many packages."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from schemas.diligence.licences.spdx import normalise
from schemas.diligence.registries import RegistryOutcome, RegistryRecord, SourceLink
from schemas.diligence.request import Package
from schemas.errors import RepovetError
from schemas.messages import Text, message
from workers.collectors.public_api import Patience
from workers.collectors.registries.choice import OpenRegistry, registry_for, unknown_package
from workers.collectors.registries.outcomes import unanswered
from workers.collectors.registries.registry import Registry, RegistryRelease, VersionDetails
from workers.collectors.registries.releases import latest_release, published_by, releases_between, spelling
from workers.collectors.registries.repositories import repository_in_name
from workers.collectors.stored_replies import Fetched, ServiceReply
from workers.context import ToolContext

_MAX_REASON_CHARACTERS = 300


def registry_records(
    packages: Sequence[Package],
    context: ToolContext,
    *,
    as_of: date,
    barrier: Text | None,
    can_park: bool = True,
) -> list[RegistryRecord]:
    """One for each package, in order. With a `barrier`, which says why, no name leaves the machine.

    A fault is a record's outcome. Only WaitError is raised, and only if the caller `can_park`.
    """
    records = []
    by_registry: dict[OpenRegistry, list[RegistryRecord]] = defaultdict(list)
    has_source = barrier is None or context.settings.data_dir is not None
    for package in packages:
        open_registry = registry_for(package.ecosystem)
        if open_registry is None:
            why = message("repovet asks no registry about {ecosystem} packages.", ecosystem=package.ecosystem)
            records.append(_blank(package, "not_covered", why))
        elif has_source:
            records.append(_blank(package, "known"))
            by_registry[open_registry].append(records[-1])
        else:
            records.append(_blank(package, "not_asked", barrier))
    patience = Patience.within(context, can_park=can_park)
    for open_registry, its_records in by_registry.items():
        registry = open_registry(context, barrier is None, patience)
        _LookUp(registry, context, as_of, barrier).fill(its_records)
    return records


def _blank(package: Package, outcome: RegistryOutcome, why: Text | None = None) -> RegistryRecord:
    url = repository_in_name(package)
    return RegistryRecord(
        ecosystem=package.ecosystem,
        name=package.name,
        version=package.version,
        outcome=outcome,
        why_unknown=why,
        links=[SourceLink(url=url, kind="module_path")] if url else [],
    )


def _unknown(record: RegistryRecord, outcome: RegistryOutcome, why: Text) -> None:
    record.outcome = outcome
    record.why_unknown = why


def _lacks_releases(record: RegistryRecord, outcome: RegistryOutcome, why: Text) -> None:
    """A version's own record is of use even without them."""
    _unknown(record, "known" if record.version else outcome, why)


def _stale(day: date) -> Text:
    return message("The registry's record is stale: it was fetched on {day}.", day=day)


@dataclass
class _LookUp:
    registry: Registry
    context: ToolContext
    as_of: date
    barrier: Text | None

    def fill(self, records: list[RegistryRecord]) -> None:
        wanted = []
        for record, found in zip(records, self.registry.releases(records), strict=True):
            releases = self._releases(record, found)
            if record.outcome == "known" and record.version:
                version = spelling(record.ecosystem, record.version, releases)
                package = Package(ecosystem=record.ecosystem, name=record.name, version=version)
                wanted.append((record, releases, package))
        details = self.registry.details([package for *_, package in wanted])
        for (record, releases, _), detail in zip(wanted, details, strict=True):
            self._add_details(record, releases, detail)

    def _releases(
        self, record: RegistryRecord, found: Fetched[list[RegistryRelease]]
    ) -> list[RegistryRelease]:
        """Fills in what holds for the whole package."""
        if not isinstance(found, ServiceReply):
            _lacks_releases(record, *unanswered(found, self.barrier, self.context))
            return []
        if found.is_stale(self.as_of):
            _lacks_releases(record, "not_asked", _stale(found.fetched_on))
            return found.body or []
        record.source = self.registry.name
        record.fetched_on = found.fetched_on
        releases = found.body or []
        latest = latest_release(record.ecosystem, published_by(releases, self.as_of))
        if latest:
            record.version = record.version or latest.version
            record.latest = latest.version
            record.latest_published = latest.published
            record.is_latest_deprecated = self._is_deprecated(latest, releases)
        elif found.body is None:
            why = unknown_package(self.registry, record.ecosystem, record.name)
            _unknown(record, "absent", message("{cause}.", cause=why))
        elif record.version is None:
            _unknown(record, "absent", message("It had no release by {day}.", day=self.as_of))
        return releases

    def _add_details(
        self, record: RegistryRecord, releases: list[RegistryRelease], found: Fetched[VersionDetails]
    ) -> None:
        if isinstance(found, RepovetError) or found is None:
            _unknown(record, *unanswered(found, self.barrier, self.context))
            return
        record.source = self.registry.name
        record.fetched_on = min(found.fetched_on, record.fetched_on or date.max)
        details, is_stale = found.body, found.is_stale(self.as_of)
        if is_stale and details is None:
            _unknown(record, "not_asked", _stale(found.fetched_on))
        elif details is None:
            why = message(
                "{service} knows no version {version} of {name}.",
                service=self.registry.name,
                version=record.version or "",
                name=record.name,
            )
            _unknown(record, "absent", why)
        elif (details.release.published or date.min) > self.as_of:
            _unknown(record, "absent", message("This version came out after {day}.", day=self.as_of))
        else:
            self._describe(record, details, releases)
            if is_stale and not record.deprecated:
                record.deprecated = None
                record.why_unknown = _stale(found.fetched_on)

    def _describe(
        self, record: RegistryRecord, details: VersionDetails, releases: list[RegistryRelease]
    ) -> None:
        release = details.release
        record.stated_licences = details.licences
        record.licence = _expression(tuple(details.licences), details.may_choose_licence)
        record.published = release.published
        record.deprecated = self._is_deprecated(release, releases)
        if record.deprecated:
            from workers.collectors.forges.values import excerpt  # it loads the formats of secrets

            record.deprecation_reason = excerpt(release.deprecation, _MAX_REASON_CHARACTERS) or None
        record.links = record.links or details.links
        self._add_distance(record, release, published_by(releases, self.as_of))

    def _is_deprecated(self, release: RegistryRelease, releases: list[RegistryRelease]) -> bool | None:
        """A deprecation bears no date. Where the package went on after `as_of`, it may have come later."""
        if release.deprecation is None:
            return False
        return True if len(published_by(releases, self.as_of)) == len(releases) else None

    def _add_distance(
        self, record: RegistryRecord, release: RegistryRelease, releases: list[RegistryRelease]
    ) -> None:
        latest = next((each for each in releases if each.version == record.latest), None)
        if latest is None:
            return
        record.releases_behind = releases_between(record.ecosystem, release.version, latest, releases)
        if record.releases_behind == 0:
            record.days_behind = 0
        elif release.published and latest.published:
            record.days_behind = max(0, (latest.published - release.published).days)


@lru_cache(maxsize=1024)
def _expression(licences: tuple[str, ...], may_choose: bool) -> str | None:
    """None unless all are SPDX. Where the service does not say how several relate, all of them apply."""
    if len(licences) < 2:
        return normalise(licences[0]) if licences else None
    return normalise((" OR " if may_choose else " AND ").join(f"({each})" for each in licences))
