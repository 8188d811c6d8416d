from datetime import datetime

from schemas.base import Contract


class Usage(Contract):
    model_calls: int = 0  # sent; replies reused from the ledger are in `cached_calls`
    cached_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0  # None when a model's price is unknown


class StepProblem(Contract):
    step: str
    error: str
    stored_at: datetime | None = None  # set when an earlier run's output stands in


class RunRecord(Contract):
    """What the ledger knows of a run so far. Any step's `with` can read it as `run`."""

    id: str
    usage: Usage
    started_at: datetime
    seconds: float  # from the first step's start to the latest finished step's end
    problems: list[StepProblem]
