"""What the API takes and returns. Times are seconds since the epoch."""

from datetime import date
from typing import Annotated, Any, Generic, Literal, Self, TypeVar

from fastapi import Path, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from orchestrator.intake.options import MAX_ROWS, MAX_TARGET_CHARACTERS
from orchestrator.ledger.listings import Slice
from orchestrator.ledger.records import RunState, StoredRun
from schemas.batch import Priority
from schemas.diligence.report import Digest
from schemas.diligence.request import Depth
from schemas.language import Language
from schemas.people import Decision, Question
from schemas.usage import Usage

Item = TypeVar("Item")
ID_PATTERN = r"^[A-Za-z0-9_.-]{1,200}$"
Id = Annotated[str, Path(pattern=ID_PATTERN)]
Budget = Annotated[
    float | None, Field(ge=0, allow_inf_nan=False, description="At most the server's REPOVET_BUDGET_USD.")
]


class RequestBody(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Paging(BaseModel):
    page: int = Field(1, ge=1, le=1_000_000)
    per_page: int = Field(50, ge=1, le=200)

    @property
    def part(self) -> Slice:
        return Slice((self.page - 1) * self.per_page, self.per_page)


class BatchPaging(Paging):
    per_page: int = Field(20, ge=1, le=50)


class RunPaging(Paging):
    state: RunState | Literal["degraded"] | None = Field(None, description="`degraded` runs are `done` too.")


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    total: int = Field(description="Of all pages.")
    page: int
    per_page: int

    @classmethod
    def of(cls, items: list[Item], total: int, paging: Paging) -> Self:
        return cls(items=items, total=total, page=paging.page, per_page=paging.per_page)


class Problem(BaseModel):
    detail: str


class Order(RequestBody):
    """The model, its keys and the caps are the server's. A request can only ask for less."""

    name: str | None = Field(None, max_length=200)
    need: str | None = Field(
        None,
        max_length=2000,
        description="Requirements to check in the code, one a line or with ; between them.",
    )
    depth: Depth = Field("standard", description="How much code a model reads.")
    as_of: date | None = None
    language: Language = "en"
    priority: Priority = "normal"
    budget_usd: Budget = None
    offline: bool = Field(False, description="Make no forge, registry or advisory look-up.")
    rules_only: bool = Field(False, description="Call no model, even if the server has one.")


class TargetOrder(Order):
    targets: list[Annotated[str, Field(max_length=MAX_TARGET_CHARACTERS)]] = Field(
        min_length=1, max_length=MAX_ROWS, examples=[["pallets/flask", "https://github.com/psf/requests"]]
    )


class FileOrder(Order):
    file: UploadFile = Field(description="A list, spreadsheet, SBOM or lock file.")
    column: str | None = Field(None, max_length=200, description="The spreadsheet's column of repositories.")


class Resumption(RequestBody):
    budget_usd: Budget = None
    redo_failed: bool = Field(False, description="Also retry the runs and look-ups that failed.")
    redo_degraded: bool = Field(
        False, description="Also redo the finished runs in which a step failed or fell back."
    )


class Batch(BaseModel):
    id: str
    name: str
    flow: str
    state: str = Field(description="running, paused, cancelled or done.")
    size: int
    ended: int
    unresolved_rows: int = Field(description="They wait for a look-up, and `size` does not count them yet.")
    failed_lookups: int = Field(description="Rows for which a service gave no answer.")
    refused_rows: int = Field(description="They led to no run. 0 while any row is unresolved.")
    is_degraded: bool = Field(description="A run has a result although a step failed or fell back.")
    created_at: float
    start_at: float
    finished_at: float | None
    run_states: dict[str, int]
    step_states: dict[str, int] = Field(description="Of the runs in progress.")
    budget_usd: float
    spent_usd: float
    spent_tokens: int
    seconds_left: float | None
    warnings: list[str]


class Run(BaseModel):
    id: str
    batch_id: str
    label: str
    subject: str = Field(description="The same in every run about the same thing.")
    state: RunState
    error: str | None
    duplicate_of: str | None
    replay_of: str | None
    is_baseline: bool = Field(description="A gate assessed this earlier version only to compare with.")
    created_at: float
    finished_at: float | None
    usage: Usage | None
    digest: Digest | None = Field(description="Null unless the run wrote a report.")

    @classmethod
    def of(cls, run: StoredRun) -> Self:
        return cls.model_validate(
            run._asdict() | {"digest": run.digest if is_assessment(run.digest) else None}
        )


def is_assessment(digest: Any) -> bool:
    """Other flows have digests of their own shape."""
    return isinstance(digest, dict) and "best_allowed_verdict" in digest and "policy_hash" in digest


class Exchange(BaseModel):
    kind: str
    name: str
    state: str
    is_rejected: bool = Field(description="The reply, or a part of it, failed a check. `error` says why.")
    started_at: float
    seconds: float | None
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    error: str | None
    request: Any
    reply: str | None


class Step(BaseModel):
    key: str
    name: str
    queue: str
    state: str
    needs: list[str]
    attempts: int
    degraded: bool
    error: str | None
    started_at: float | None
    seconds: float | None
    tokens: int
    cost_usd: float | None
    reused_from: str | None = Field(description="The run that carried it out, if that is an earlier one.")
    setbacks: list[str] = Field(description="What its earlier attempts met.")


class StepDetail(Step):
    input: Any
    output: Any
    exchanges: list[Exchange]


class Comparison(BaseModel):
    preferred: str | None = Field(description="The id of the run to prefer, if one stands out.")
    why: str
    table: list[list[str]] = Field(description="A header, then a row for each point of comparison.")
    changes: dict[str, list[str]] = Field(
        description="By run: what changed since the earlier one of the same project among those compared."
    )


class Approval(BaseModel):
    run_id: str
    batch_id: str
    label: str
    step_key: str
    question: Question


class Reply(RequestBody):
    decision: Decision
    question_id: str | None = Field(None, description="Refuse the answer if the step asks another by now.")
    edited: Any = Field(None, description="For an edit: the whole value that replaces the one shown.")
    comment: str | None = Field(None, max_length=10_000)
