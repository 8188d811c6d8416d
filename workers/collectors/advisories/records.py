"""OSV records, cut down to what a report needs."""

import re
from datetime import date
from typing import Any, NamedTuple

from pydantic_core import to_json

from schemas.base import Contract
from schemas.diligence.ecosystems import canonical_name, wraps_a_library
from schemas.diligence.version_order import order
from schemas.prose import truncate
from workers.collectors.advisories.ratings import Rating, read_rating
from workers.collectors.advisories.spans import VersionSpan
from workers.collectors.truth import Truth, any_of

_MAX_SUMMARY_CHARACTERS = 200
_EMBEDDED_MALICIOUS_CODE = "CWE-506"
_FAULTS = (LookupError, TypeError, AttributeError)
_HOLDS_A_COPY = re.compile(
    r"\b(?:bundle[sd]|bundling|vendor(?:s|ed)|wrap(?:s|ped) (?:the )?lib)", re.IGNORECASE
)
_UPPER_BOUND = re.compile(r"(<=?) *(\S+) *$")


class Advisory(Contract):
    """What one record says of one package."""

    id: str
    aliases: list[str] = []
    upstream: list[str] = []  # flaws of other projects that the package takes in with their code
    summary: str = ""
    url: str
    published_on: date | None = None
    rating: Rating = Rating()
    is_malware: bool = False
    is_notice: bool = False  # reports no flaw, only that a package is unmaintained or the like
    references: list[str] = []
    ecosystem: str
    package: str
    spans: list[VersionSpan] = []
    versions: list[str] = []
    is_narrowed: bool = False  # by a field that OSV's own matching ignores

    def affects(self, version: str) -> Truth:
        if version in self.versions or version.removeprefix("v") in self.versions:
            return Truth.YES
        if self.spans:
            return any_of(span.holds(self.ecosystem, version) for span in self.spans)
        key = order(self.ecosystem, version)
        if key is None or not self.versions:
            return Truth.MAYBE
        listed = (order(self.ecosystem, other) for other in self.versions)
        return Truth.of(any(other is not None and other == key for other in listed))

    @property
    def fixes(self) -> list[str]:
        return [span.fixed for span in self.spans if span.fixed]


class OsvRecord(NamedTuple):
    ratings: list[Rating]  # which also serve its aliases, even if it names no package
    advisories: list[Advisory]


class RecordHeading(NamedTuple):
    """Enough to find a record again. Few of a database's records are ever read in full."""

    names: list[str]  # its id, then its aliases
    packages: set[tuple[str, str]]  # each as its ecosystem and canonical name
    is_malware: bool
    updated_on: date | None
    body: bytes  # JSON for `read_record`

    @property
    def year(self) -> int | None:
        return _year_in(self.names[0])


def read_record(record: Any) -> OsvRecord:
    """A withdrawn record says nothing. ValueError if it is no OSV record."""
    try:
        if record.get("withdrawn"):
            return OsvRecord([], [])
        advisories = [_advisory(record, entry) for entry in _entries(record)]
        ratings = [read_rating(record), *(item.rating for item in advisories)]
        return OsvRecord([rating for rating in ratings if rating.is_stated], advisories)
    except _FAULTS as error:
        raise ValueError("it does not follow the OSV schema") from error


def read_heading(record: dict[str, Any]) -> RecordHeading:
    """ValueError if it does not even say what it is about."""
    try:
        entries = [] if record.get("withdrawn") else _entries(record)
        text = record.get("summary") or (record.get("details") or "")[: 4 * _MAX_SUMMARY_CHARACTERS]
        return RecordHeading(
            names=[str(name) for name in (record["id"], *(record.get("aliases") or []))],
            packages={_package(entry) for entry in entries},
            is_malware=any(_is_malware(record, entry) for entry in entries),
            updated_on=max(filter(None, (_day(record, "published"), _day(record, "modified"))), default=None),
            body=to_json(record | {"summary": text, "details": None, "upstream": _upstream(record)}),
        )
    except _FAULTS as error:
        raise ValueError("it does not follow the OSV schema") from error


def _entries(record: dict[str, Any]) -> list[dict[str, Any]]:
    return [entry for entry in record.get("affected") or [] if entry.get("package")]


def _package(entry: dict[str, Any]) -> tuple[str, str]:
    ecosystem = entry["package"]["ecosystem"].partition(":")[0]
    return ecosystem, canonical_name(ecosystem, entry["package"]["name"])


def _extras(record: dict[str, Any], entry: dict[str, Any]) -> dict[str, Any]:
    return {**(record.get("database_specific") or {}), **(entry.get("database_specific") or {})}


def _is_malware(record: dict[str, Any], entry: dict[str, Any]) -> bool:
    is_listed = any(name.startswith("MAL-") for name in (record["id"], *(record.get("aliases") or [])))
    return is_listed or _EMBEDDED_MALICIOUS_CODE in (_extras(record, entry).get("cwe_ids") or [])


def _upstream(record: dict[str, Any]) -> list[str]:
    """Older records have these under `related`, which otherwise lists flaws that are merely alike."""
    stated, related = record.get("upstream") or [], record.get("related") or []
    if stated or not related or any(str(name).startswith("CVE-") for name in record.get("aliases") or []):
        return stated
    is_binding = any(wraps_a_library(*_package(entry)) for entry in _entries(record))
    holds_a_copy = _HOLDS_A_COPY.search(f"{record.get('summary')} {record.get('details')}")
    return related if is_binding or holds_a_copy else []


def _day(record: dict[str, Any], field: str) -> date | None:
    """A clone of Go's database has the year 1 for every date, until a record is published."""
    day = date.fromisoformat(record[field][:10]) if record.get(field) else date.min
    return None if day == date.min else day


def _year_in(name: str) -> int | None:
    found = re.match(r"[A-Z]+-(20\d\d)-", name)
    return int(found[1]) if found else None


def _published_on(record: dict[str, Any]) -> date | None:
    year = _year_in(record["id"])
    return _day(record, "published") or (date(year, 1, 1) if year else None)


def _advisory(record: dict[str, Any], entry: dict[str, Any]) -> Advisory:
    ecosystem, package = _package(entry)
    extras = _extras(record, entry)
    advisory = Advisory(
        id=record["id"],
        aliases=record.get("aliases") or [],
        upstream=_upstream(record),
        summary=shorten(record.get("summary") or record.get("details") or ""),
        url=f"https://osv.dev/vulnerability/{record['id']}",
        published_on=_published_on(record),
        rating=read_rating(record, entry),
        is_malware=_is_malware(record, entry),
        is_notice=extras.get("informational") in ("unmaintained", "notice"),
        references=[link["url"] for link in record.get("references") or [] if "url" in link],
        ecosystem=ecosystem,
        package=package,
        spans=_spans(ecosystem, entry.get("ranges") or []),
        versions=entry.get("versions") or [],
    )
    # Go's database calls every version affected when a project's tags are no module versions.
    if custom_ranges := (entry.get("ecosystem_specific") or {}).get("custom_ranges"):
        _narrow(advisory, _spans(ecosystem, custom_ranges))
    # GitHub's leaves a range open where it knows of no fix, and gives the range's end apart.
    bound = _UPPER_BOUND.search(extras.get("last_known_affected_version_range") or "")
    if bound and order(ecosystem, bound[2]) is not None and not all(span.has_end for span in advisory.spans):
        end = {"last" if bound[1] == "<=" else "below": bound[2]}
        _narrow(advisory, [span if span.has_end else span.model_copy(update=end) for span in advisory.spans])
    return advisory


def _narrow(advisory: Advisory, spans: list[VersionSpan]) -> None:
    """OSV fills `versions` from the wider ranges, so that list is cut too."""
    listed, advisory.versions = advisory.versions, []
    advisory.spans = spans
    advisory.versions = [version for version in listed if advisory.affects(version) is not Truth.NO]
    advisory.is_narrowed = True


def shorten(summary: str) -> str:
    return truncate(" ".join(summary.split()), _MAX_SUMMARY_CHARACTERS)


def _spans(ecosystem: str, ranges: list[dict[str, Any]]) -> list[VersionSpan]:
    by_version = (item for item in ranges if item["type"] != "GIT")
    return [span for item in by_version for span in _between_events(ecosystem, item["events"])]


def _between_events(ecosystem: str, events: list[dict[str, str]]) -> list[VersionSpan]:
    steps = [(kind, version) for event in events for kind, version in event.items() if version != "*"]
    # The schema lets events come in any order.
    if len(steps) > 1 and all(order(ecosystem, version) is not None for _, version in steps):
        ties = {"fixed": 0, "limit": 0, "introduced": 1, "last_affected": 2}
        steps.sort(key=lambda step: (step[1] != "0", order(ecosystem, step[1]), ties[step[0]]))
    ends = {"fixed": "fixed", "limit": "below", "last_affected": "last"}
    spans: list[VersionSpan] = []
    is_open = False
    for kind, version in steps:
        if kind == "introduced" and not is_open:
            spans.append(VersionSpan(first=None if version == "0" else version))
        elif kind != "introduced" and is_open:
            setattr(spans[-1], ends[kind], version)
        is_open = kind == "introduced"
    return spans
