"""OpenVEX documents, as one statement for each flaw, product and subcomponent."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from schemas.base import Contract
from schemas.errors import UsageError
from schemas.language import say

MAX_STATEMENTS = 100_000

VexStatus = Literal["not_affected", "affected", "fixed", "under_investigation"]
_Moment = Annotated[
    datetime, AfterValidator(lambda moment: moment if moment.tzinfo else moment.replace(tzinfo=UTC))
]


class VexStatement(Contract):
    vulnerability: str
    aliases: list[str] = []
    product: str = ""  # its package URL, or else its IRI
    subcomponent: str | None = None
    status: VexStatus
    justification: str | None = None
    impact_statement: str | None = None
    timestamp: datetime
    author: str | None = None
    source: str  # the file's name

    @property
    def suppresses(self) -> bool:
        return self.status in ("not_affected", "fixed")

    @property
    def subject(self) -> str:
        if self.subcomponent:
            return say("{part} in {product}", part=self.subcomponent, product=self.product)
        return self.product or say("No product")

    @property
    def reason(self) -> str:
        status = say("Fixed") if self.status == "fixed" else say("Not affected")
        why = self.impact_statement or (self.justification or "").replace("_", " ")
        return say("{name}: {value}", name=status, value=why) if why else status


def _under(key: str) -> BeforeValidator:
    """Before version 0.2, a vulnerability or a product was a plain string."""
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str) else value)


class _Vulnerability(Contract):
    name: str = Field(min_length=1)
    aliases: list[str] | None = None


class _Component(Contract):
    id: str = Field("", alias="@id")
    identifiers: dict[str, str] | None = None
    subcomponents: list[Annotated["_Component", _under("@id")]] | None = None

    @property
    def name(self) -> str:
        identifiers = self.identifiers or {}
        return (identifiers.get("purl") or self.id or next(iter(identifiers.values()), "")).strip()


_Components = list[Annotated[_Component, _under("@id")]] | None


class _Given(Contract):
    vulnerability: Annotated[_Vulnerability, _under("name")]
    products: _Components = None
    subcomponents: _Components = None  # before version 0.2
    status: VexStatus
    justification: str | None = None
    impact_statement: str | None = None
    timestamp: _Moment | None = None


class _Document(Contract):
    author: str | None = None
    timestamp: _Moment | None = None
    statements: list[_Given] | None


def openvex_in(data: object) -> dict[str, Any] | None:
    """The document, alone or in an attestation. None for any other data."""
    if not isinstance(data, dict):
        return None
    return data if "statements" in data else openvex_in(data.get("predicate"))


def read_statements(source: str, data: dict[str, Any]) -> list[VexStatement]:
    """Raises UsageError for a document that the specification does not allow in a way that matters here."""
    try:
        document = _Document.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(str(part + 1) if isinstance(part, int) else part for part in fault["loc"])
        raise UsageError(f"{source} is not valid OpenVEX: {place}: {fault['msg']}.") from None
    found = []
    for number, given in enumerate(document.statements or (), 1):
        if given.status == "not_affected" and not (given.justification or given.impact_statement):
            raise UsageError(
                f"{source}, statement {number}: `not_affected` needs a `justification` "
                "or an `impact_statement`."
            )
        if (timestamp := given.timestamp or document.timestamp) is None:
            raise UsageError(f"{source}, statement {number}: neither it nor its document has a `timestamp`.")
        for product, subcomponent in _subjects(given):
            found.append(
                VexStatement(
                    vulnerability=given.vulnerability.name.strip(),
                    aliases=given.vulnerability.aliases or [],
                    product=product,
                    subcomponent=subcomponent,
                    status=given.status,
                    justification=given.justification,
                    impact_statement=given.impact_statement,
                    timestamp=timestamp,
                    author=document.author,
                    source=source,
                )
            )
            if len(found) > MAX_STATEMENTS:
                raise UsageError(f"{source} makes more than {MAX_STATEMENTS:,} statements. Split it.")
    return found


def _subjects(given: _Given) -> Iterator[tuple[str, str | None]]:
    for product in given.products or [_Component.model_validate({})]:
        parts = product.subcomponents or given.subcomponents
        if not parts:
            yield product.name, None
        # A part without a name must not come to stand for the whole product.
        yield from ((product.name, part.name or "?") for part in parts or ())


def latest(statements: Sequence[VexStatement]) -> VexStatement:
    """The one in force among those on one flaw and product, which come in the order of their files.

    At the same moment, a document's last word counts, and between documents the one that does not excuse.
    """
    newest = max(each.timestamp for each in statements)
    last_words = {each.source: each for each in statements if each.timestamp == newest}
    return min(last_words.values(), key=lambda each: each.suppresses)
