"""What is submitted to the fleet."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from schemas.chat import Price
from schemas.flow import Flow
from schemas.language import Language
from schemas.settings.models import ModelOptions
from schemas.stale_input import StaleInput

Priority = Literal["urgent", "high", "normal", "low"]
PRIORITIES: tuple[Priority, ...] = ("urgent", "high", "normal", "low")
URGENT = PRIORITIES.index("urgent")


class Amount(NamedTuple):
    micros: int = 0  # millionths of a dollar
    tokens: int = 0

    @classmethod
    def of(cls, usd: float, tokens: int) -> "Amount":
        return cls(round(usd * 1e6), tokens)

    def plus(self, other: "Amount", times: int = 1) -> "Amount":
        return Amount(self.micros + other.micros * times, self.tokens + other.tokens * times)


class ModelTerms(BaseModel):
    """What the submitter knew of a model, and the workers may not. It holds no key and no address."""

    stated: ModelOptions = ModelOptions()
    list_price: Price | None = None
    has_address: bool = False  # its provider's address was set

    @property
    def price(self) -> Price | None:
        return self.stated.price or self.list_price


class BatchOptions(BaseModel):
    """Fixed at submission, so that every worker treats the batch alike."""

    models: dict[str, str] = {}  # tier to PROVIDER:NAME
    fallback_models: list[str] = []
    model_terms: dict[str, ModelTerms] = {}  # by PROVIDER:NAME
    language: Language = "en"
    # The share of the roles marked `reserve` in one run: as expected, and at its most.
    share: Amount = Amount()
    max_share: Amount = Amount()
    # For the commands that wait for a batch or tell of it.
    out: str | None = None
    fail_on: str | None = None
    exceptions: list[dict[str, Any]] = []
    stale_inputs: list[StaleInput] = []
    base: dict[str, Any] | None = None  # where the rows are only what a change brings: what was left out
    paths: dict[str, str] = {}  # of the user's files, from the root of their checkout
    # Of a batch that came through the server.
    lookup_terms: dict[str, Any] | None = None  # on which a worker resolves its rows
    notes: list[str] = []  # what its submitter was warned of


class NewRun(NamedTuple):
    label: str
    subject: str
    input: Any
    replay_of: str | None = None
    is_baseline: bool = False  # it serves only to compare another run of its batch with


class FinishedRun(NamedTuple):
    """The result of a run that needs no step."""

    alike: BaseModel  # an output that many runs may share, and that is stored once
    # From the run's id: the fields that differ. Of a field that is a mapping, only the keys that differ.
    differences: Callable[[str], dict[str, Any]]
    digest: Any
    as_of: str


class NewBatch(BaseModel):
    name: str
    flow: Flow
    has_shipped_flow: bool = False  # a schedule then follows upgrades of that flow
    options: BatchOptions
    runs: list[NewRun]
    rows: list[tuple[Any, int | None]] = []  # each line of the user's list, with the index of its run
    # By the index of their run. They hold for today only, so a schedule does not keep them.
    finished: dict[int, FinishedRun] = Field({}, exclude=True)
    lookups: dict[int, Any] = Field({}, exclude=True)  # by a row's position, what a retry asks
    budget: Amount
    run_budget: Amount
    priority: Priority = "normal"
    start_at: float | None = None
    idempotency_key: str | None = None
    schedule: str | None = None
    inputs: dict[str, Any] | None = None  # what a schedule makes its runs and exceptions from at each firing
    series: str | None = None  # its name, if the user gave it

    @property
    def unfinished(self) -> int:
        return len(self.runs) - len(self.finished)
