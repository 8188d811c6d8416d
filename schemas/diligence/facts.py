"""Facts: measured values with their origin. `catalogue/` declares each, with its value's type."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, Generic, Literal, NamedTuple, TypeVar, get_args

from pydantic import Field, TypeAdapter

from schemas.base import Contract
from schemas.messages import Text

Value = TypeVar("Value")
# Where a fact is shown besides the report: kept with its run for lists and nightly comparisons, as a column
# of summaries, as a row of comparisons, and to the Health agent.
ShownIn = Literal["digest", "summary", "comparison", "health"]


class Citation(Contract):
    """A place that a reader can check: a file's line, a commit or a page."""

    path: str | None = None
    line: int | None = None
    quote: str | None = None
    commit: str | None = None
    url: str | None = None


class Fact(Contract):
    """Made and read through its `FactType`, which knows the type of the value."""

    id: str
    value: object = None  # JSON; null unless `status` is "known"
    status: Literal["known", "unknown", "not_applicable"] = "known"
    unit: str | None = None
    sample_size: int | None = None
    step: str
    source: str
    note: Text | None = None  # why it has this value, or why it has none
    citations: list[Citation] = Field(default_factory=list)


Facts = Mapping[str, Fact]


class Gap(Contract):
    """Something that the report lacks, and why."""

    what: Text
    why: Text


class Collected(Contract):
    facts: list[Fact] = []
    gaps: list[Gap] = []


class Origin(NamedTuple):
    step: str
    source: str


@dataclass(eq=False)
class FactType(Generic[Value]):
    """Declared as `FactType[int](...)`."""

    id: str
    origin: Origin
    _: KW_ONLY
    label: str
    definition: str
    unit: str | None = None
    weight: int = 0  # its part in completeness, if it decides a verdict
    shown_in: tuple[ShownIn, ...] = ()
    omits_defaults: bool = False  # of its records, where there may be thousands

    @property
    def value_type(self) -> Any:
        return get_args(vars(self)["__orig_class__"])[0]

    @cached_property
    def _adapter(self) -> TypeAdapter[Value]:
        return TypeAdapter(self.value_type)

    def known(
        self,
        value: Value,
        *,
        note: Text | None = None,
        citations: Sequence[Citation] = (),
        sample_size: int | None = None,
        origin: Origin | None = None,
    ) -> Fact:
        return Fact(
            id=self.id,
            value=self._adapter.dump_python(value, mode="json", exclude_defaults=self.omits_defaults),
            unit=self.unit,
            sample_size=sample_size,
            note=note,
            citations=list(citations),
            **(origin or self.origin)._asdict(),
        )

    def unknown(self, why: Text) -> Fact:
        return Fact(id=self.id, status="unknown", unit=self.unit, note=why, **self.origin._asdict())

    def not_applicable(self, why: Text) -> Fact:
        return Fact(id=self.id, status="not_applicable", unit=self.unit, note=why, **self.origin._asdict())

    def of(self, facts: Facts) -> Value | None:
        """Its value among these facts. None unless it is known."""
        fact = facts.get(self.id)
        return self.read(fact.value) if fact else None

    def citations(self, facts: Facts) -> list[Citation]:
        return facts[self.id].citations if self.id in facts else []

    def note(self, facts: Facts) -> Text | None:
        return facts[self.id].note if self.id in facts else None

    def read(self, stored: object) -> Value | None:
        return None if stored is None else self._adapter.validator.validate_python(stored)
