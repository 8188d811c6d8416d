"""A forge's advisories in the terms of OSV's. Maintainers type their ranges by hand."""

import re

from schemas.diligence.forge import AffectedRange, ForgeAdvisory
from schemas.diligence.request import Package
from workers.tools.advisories.records import Advisory, Span, shorten
from workers.tools.advisories.versions import ascending, order
from workers.tools.dependencies.names import canonical_name

_MAX_CHARACTERS = 500
_CLAUSE = re.compile(r"(<=|>=|=<|=>|<|>|)[= ]{0,3}(?<![\w.])v?(\d+(?:[.-][\w*]+)*)")
_HYPHEN_RANGE = re.compile(r"(?<![\w.])(v?\d[\w.]*)(?: - | to | through |-(?=v?\d+\.))(v?\d[\w.]*)")
_UP_TO = re.compile(r"(?<![\w.])(v?\d[\w.-]*) (?:and|or) (?:earlier|below|older|prior|lower|before)")
_BEFORE = re.compile(r"before|prior to|below")


def from_forge(advisory: ForgeAdvisory, packages: list[Package]) -> list[Advisory]:
    """One advisory for each range, tied to the published package that it names."""
    converted = []
    for affected in advisory.affected or [AffectedRange()]:
        named = (
            package
            for package in packages
            if canonical_name(package.ecosystem, affected.package or "").lower()
            == canonical_name(package.ecosystem, package.name).lower()
        )
        package = next(named, packages[0] if len(packages) == 1 else None)
        ecosystem = package.ecosystem if package else ""
        converted.append(
            Advisory(
                **advisory.model_dump(include={"id", "aliases", "url", "published_on"}),
                summary=shorten(advisory.summary),
                rating=advisory.severity,
                ecosystem=ecosystem,
                package=canonical_name(ecosystem, package.name) if package else "",
                spans=_spans(ecosystem, affected),
            )
        )
    return converted


def _spans(ecosystem: str, affected: AffectedRange) -> list[Span]:
    patched = _CLAUSE.findall((affected.patched or "")[:_MAX_CHARACTERS])
    fixes = ascending(ecosystem, (version for _, version in patched))
    text = (affected.vulnerable or "")[:_MAX_CHARACTERS].lower().replace("≤", "<=").replace("≥", ">=")
    spans = _stated_spans(_BEFORE.sub("<", _UP_TO.sub(r"<=\1", _HYPHEN_RANGE.sub(r">=\1 <=\2", text))))
    if not spans and (fixes or text.strip() in ("*", "all", "all versions")):
        spans = [Span()]
    # A range is often left open, or spans several branches that each have their own patch.
    return [part for span in spans for part in _cut_at_fixes(ecosystem, span, fixes)]


def _stated_spans(text: str) -> list[Span]:
    spans: list[Span] = []
    is_open = False
    for operator, version in _CLAUSE.findall(text):
        if "<" in operator:
            first = spans.pop().first if is_open else None
            spans.append(
                Span(first=first, last=version) if "=" in operator else Span(first=first, fixed=version)
            )
        elif ">" in operator:
            # The version that follows is unknown, and one more part sorts between the two.
            spans.append(Span(first=version if "=" in operator or "-" in version else f"{version}.0.0.1"))
        elif version.endswith((".x", ".*")):
            stem = version.rstrip(".x*")
            spans.append(Span(first=stem, last=f"{stem}.999999"))
        else:
            spans.append(Span(first=version, last=version))
        is_open = ">" in operator
    return spans


def _cut_at_fixes(ecosystem: str, span: Span, fixes: list[str]) -> list[Span]:
    inside = [fix for fix in fixes if span.holds(ecosystem, fix) and fix != span.first]
    if not inside:
        last = span.last and order(ecosystem, span.last)
        later = (fix for fix in fixes if last and order(ecosystem, fix) > last)
        return [span.model_copy(update={"fixed": span.fixed or next(later, None)})]
    starts = [span.first, *(".".join(fix.split(".")[:2]) for fix in inside[1:])]
    parts = [Span(first=first, fixed=fix) for first, fix in zip(starts, inside, strict=True)]
    if span.fixed:
        parts.append(Span(first=".".join(span.fixed.split(".")[:2]), fixed=span.fixed))
    return parts
