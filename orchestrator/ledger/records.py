"""The records that several of the ledger's stores hand out. The others stand beside their queries."""

from typing import Any, Literal, NamedTuple

from sqlalchemy import and_, case, literal, null, select

from orchestrator.ledger.columns import columns_for, validated
from schemas.step import AttemptHistory, KindOfAction
from schemas.tables import batches, exchanges, runs, steps
from schemas.usage import Usage

BatchState = Literal["running", "paused", "cancelled", "done"]
RunState = Literal["queued", "active", "waiting", "done", "failed", "cancelled", "duplicate"]
StepState = Literal["pending", "running", "waiting", "asking", "done", "failed"]
ExchangeState = Literal[
    "sent", "started", "valid", "invalid", "corrected", "failed", "lost", "unsent", "reused"
]


class StoredBatch(NamedTuple):
    id: str
    name: str
    flow: str
    state: BatchState
    pause_reason: str | None
    priority: int  # an index of PRIORITIES
    size: int
    unfinished: int
    cap_micros: int
    used_micros: int  # with `reserved_micros`, which calls in flight may still give back
    reserved_micros: int
    cap_tokens: int
    used_tokens: int
    reserved_tokens: int
    owner: str | None  # the embedded command that leases it
    created_at: float
    start_at: float
    finished_at: float | None
    schedule: str | None
    series: str | None
    unresolved: int  # rows that wait for a look-up
    failed_lookups: int

    @property
    def has_work_left(self) -> bool:
        return bool(self.unfinished or self.unresolved)


class StoredRun(NamedTuple):
    id: str
    batch_id: str
    label: str
    subject: str
    state: RunState
    wake_at: float | None
    duplicate_of: str | None
    replay_of: str | None
    is_baseline: bool
    error: str | None
    created_at: float
    finished_at: float | None
    usage: Usage | None
    digest: Any  # JSON of the flow's own shape


class RunToPlan(NamedTuple):
    id: str
    batch_id: str
    batch_state: BatchState
    label: str
    state: RunState
    generation: int
    identity: str | None
    created_at: float  # tells it from a run that had its id until its row was looked up again


class StoredStep(NamedTuple):
    key: str
    name: str
    queue: str
    state: StepState
    generation: int  # 0 for a step that was filled in, or that a replay copied
    attempts: int
    error: str | None
    degraded: bool
    started_at: float | None
    finished_at: float | None
    needs: list[str]
    action: KindOfAction
    history: AttemptHistory | None
    input: Any
    output: Any
    origin_run: str | None  # where it was carried out, if it was filled in


class StoredExchange(NamedTuple):
    step: str
    kind: Literal["model", "tool", "person"]
    name: str
    state: ExchangeState
    reserved_micros: int
    reserved_tokens: int
    input_tokens: int
    output_tokens: int
    cost_micros: int | None  # None when the price is unknown
    started_at: float
    seconds: float | None
    error: str | None
    request: Any
    reply: str | None


STEP_ACTION = validated(steps.c.action, KindOfAction)
STEP_HISTORY = validated(steps.c.setbacks, AttemptHistory)
RUN_USAGE = validated(runs.c.usage, Usage)

STORED_BATCHES = select(*columns_for(StoredBatch, batches))
STORED_RUNS = select(*columns_for(StoredRun, runs, usage=RUN_USAGE))
STORED_STEPS = select(*columns_for(StoredStep, steps, action=STEP_ACTION, history=STEP_HISTORY))
STORED_EXCHANGES = select(*columns_for(StoredExchange, exchanges))

# Joins a step that was filled in to the answers that its origin got.
IS_INHERITED = and_(
    exchanges.c.run_id == steps.c.origin_run,
    exchanges.c.step == steps.c.origin_key,
    exchanges.c.reply.is_not(None),
    exchanges.c.started_at <= steps.c.finished_at,
)
_FREE = ("reserved_micros", "reserved_tokens", "input_tokens", "output_tokens", "cost_micros")
INHERITED_EXCHANGES = select(
    *columns_for(
        StoredExchange,
        exchanges,
        step=steps.c.key,
        state=case((exchanges.c.kind == "model", "reused"), else_=exchanges.c.state),
        started_at=steps.c.started_at,
        seconds=null(),
        **dict.fromkeys(_FREE, literal(0)),
    )
).join_from(steps, exchanges, IS_INHERITED)
