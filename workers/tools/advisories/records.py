"""Advisories cut down to what a report needs, and the versions that they affect."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from schemas.base import Contract
from workers.tools.advisories.versions import order
from workers.tools.dependencies.names import canonical_name

_MAX_SUMMARY_CHARACTERS = 200


class Span(Contract):
    """Consecutive affected versions. An end that is None is open."""

    first: str | None = None
    fixed: str | None = None
    last: str | None = None

    def holds(self, ecosystem: str, version: str) -> bool | None:
        """None where a version cannot be ordered."""
        key = order(ecosystem, version)
        first, fixed, last = (end and order(ecosystem, end) for end in (self.first, self.fixed, self.last))
        if key is None:
            return None
        if (first and key < first) or (fixed and key >= fixed) or (last and key > last):
            return False
        ends = ((self.first, first), (self.fixed, fixed), (self.last, last))
        return None if any(text and parsed is None for text, parsed in ends) else True


class Advisory(Contract):
    """What one record says of one package."""

    id: str
    aliases: list[str] = []
    summary: str = ""
    url: str
    published_on: date | None = None
    rating: str | None = None  # the database's own word for the severity
    vectors: list[str] = []  # CVSS
    is_notice: bool = False  # reports no flaw, only that a package is unmaintained or the like
    references: list[str] = []
    ecosystem: str
    package: str
    spans: list[Span] = []
    versions: list[str] = []

    def affects(self, version: str) -> bool | None:
        if version in self.versions or version.removeprefix("v") in self.versions:
            return True
        if not self.spans and self.versions:
            key = order(self.ecosystem, version)
            listed = (order(self.ecosystem, other) for other in self.versions)
            return None if key is None else any(other is not None and other == key for other in listed)
        return any_of(span.holds(self.ecosystem, version) for span in self.spans) if self.spans else None

    @property
    def fixes(self) -> list[str]:
        return [span.fixed for span in self.spans if span.fixed]


def any_of(answers: Iterable[bool | None]) -> bool | None:
    """Like `any`, but None if only an unknown answer could make it true."""
    seen = set(answers)
    return True if True in seen else None if None in seen else False


def read_record(record: Any) -> list[Advisory]:
    """An OSV record's advisories, none if it was withdrawn. ValueError if it is no OSV record."""
    try:
        if record.get("withdrawn"):
            return []
        return [_advisory(record, entry) for entry in record.get("affected") or [] if entry.get("package")]
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError("it does not follow the OSV schema") from error


def _advisory(record: dict[str, Any], entry: dict[str, Any]) -> Advisory:
    ecosystem = entry["package"]["ecosystem"].partition(":")[0]
    ranges = [item for item in entry.get("ranges") or [] if item["type"] != "GIT"]
    # Go's database calls every version affected when a project's tags are no module versions.
    ranges = (entry.get("ecosystem_specific") or {}).get("custom_ranges") or ranges
    extras = (record.get("database_specific") or {}) | (entry.get("database_specific") or {})
    rating = "critical" if record["id"].startswith("MAL-") else extras.get("severity")
    scores = entry.get("severity") or record.get("severity") or []
    summary = record.get("summary") or record.get("details") or ""
    return Advisory(
        id=record["id"],
        aliases=record.get("aliases") or [],
        summary=shorten(summary),
        url=f"https://osv.dev/vulnerability/{record['id']}",
        published_on=(record.get("published") or "")[:10] or None,
        rating=rating if isinstance(rating, str) else None,
        vectors=[score["score"] for score in scores if score["type"].startswith("CVSS")],
        is_notice=extras.get("informational") in ("unmaintained", "notice"),
        references=[link["url"] for link in record.get("references") or [] if "url" in link],
        ecosystem=ecosystem,
        package=canonical_name(ecosystem, entry["package"]["name"]),
        spans=[span for item in ranges for span in _spans(ecosystem, item["events"])],
        versions=entry.get("versions") or [],
    )


def shorten(summary: str) -> str:
    text = " ".join(summary.split())
    return text if len(text) <= _MAX_SUMMARY_CHARACTERS else text[: _MAX_SUMMARY_CHARACTERS - 1] + "…"


def _spans(ecosystem: str, events: list[dict[str, str]]) -> list[Span]:
    steps = [(kind, version) for event in events for kind, version in event.items() if version != "*"]
    # The schema lets events come in any order.
    if len(steps) > 1 and all(order(ecosystem, version) is not None for _, version in steps):
        ties = {"fixed": 0, "limit": 0, "introduced": 1, "last_affected": 2}
        steps.sort(key=lambda step: (step[1] != "0", order(ecosystem, step[1]), ties[step[0]]))
    spans: list[Span] = []
    is_open = False
    for kind, version in steps:
        if kind == "introduced" and not is_open:
            spans.append(Span(first=None if version == "0" else version))
        elif kind != "introduced" and is_open:
            setattr(spans[-1], "last" if kind == "last_affected" else "fixed", version)
        is_open = kind == "introduced"
    return spans
