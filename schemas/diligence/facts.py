"""Facts: measured values with their origin. `catalogue/` defines every id."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal

from schemas.base import Contract


class Citation(Contract):
    """A place that a reader can check: a file's line, a commit or a page."""

    path: str | None = None
    line: int | None = None
    quote: str | None = None
    commit: str | None = None
    url: str | None = None


class Fact(Contract):
    id: str
    value: Any = None  # JSON; null unless `status` is "known"
    status: Literal["known", "unknown", "not_applicable"] = "known"
    unit: str | None = None
    sample_size: int | None = None
    step: str
    source: str
    note: str | None = None  # why it has this value, or why it has none
    citations: list[Citation] = []


class Gap(Contract):
    """Something that the report lacks, and why."""

    what: str
    why: str


class Definition(Contract):
    label: str
    unit: str | None = None
    step: str
    source: str
    definition: str


class Collected(Contract):
    facts: list[Fact] = []
    gaps: list[Gap] = []


@cache
def catalogue() -> dict[str, Definition]:
    """Every fact's definition. Keys at the top of a catalogue file apply to all of its facts."""
    definitions = {}
    for file in sorted((Path(__file__).parent / "catalogue").glob("*.toml")):
        shared = tomllib.loads(file.read_text("utf-8"))
        for fact_id, fields in shared.pop("facts").items():
            definitions[fact_id] = Definition(**shared | fields)
    return definitions


def known(fact_id: str, value: Any, **details: Any) -> Fact:
    defined = catalogue()[fact_id]
    origin = {"unit": defined.unit, "step": defined.step, "source": defined.source}
    return Fact(id=fact_id, value=value, **origin | details)


def unknown(fact_id: str, why: str) -> Fact:
    return known(fact_id, None, status="unknown", note=why)


def not_applicable(fact_id: str, why: str) -> Fact:
    return known(fact_id, None, status="not_applicable", note=why)
