"""What the engine asks of a worker, and how it ends."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from schemas.batch import BatchOptions
from schemas.people import Answer
from schemas.role import Role

# A step that must wait longer than this stores a wake time and frees its slot.
MAX_SLEEP_SECONDS = 2
NOTES = "internal_notes"  # a field of an output that no later step sees


def without_notes(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: without_notes(item) for name, item in value.items() if name != NOTES}
    return [without_notes(item) for item in value] if isinstance(value, list) else value


class KindOfAction(BaseModel):
    """All that the ledger keeps of an action besides its name. The flow has the rest."""

    # A call is a role's, and has no step of its own.
    kind: Literal["role", "tool", "approval", "join", "call"]


class StepAction(KindOfAction):
    name: str
    retries: int = 0
    time_limit_seconds: float = 0
    sample: int = 0  # tells apart model calls that are meant to be repeated


class PlannedStep(NamedTuple):
    key: str
    queue: str
    action: StepAction
    needs: tuple[str, ...]  # the steps right before it
    input: dict[str, Any] | None = None  # None until those have ended
    stand_in_key: str | None = None


class AttemptHistory(BaseModel):
    """What a step remembers from one attempt to the next."""

    failures: dict[str, int] = {}  # for each model or tool
    given_up: dict[str, str] = {}  # model to reason
    cut_off_at: dict[str, int] = {}  # model to the output limit that its thoughts used up
    limited_seconds: float = 0  # spent waiting because a service asked for it
    asked_at: dict[str, float] = {}  # by question
    answers: dict[str, Answer] = {}  # by question
    log: list[str] = []


@dataclass(frozen=True)
class Job:
    """A claimed step. It can be sent to a child process."""

    batch_id: str
    run_id: str
    key: str
    owner: str
    action: StepAction
    role: Role | None
    options: BatchOptions
    input: dict[str, Any]
    history: AttemptHistory
    attempt: int
    fleet_slots: int
    earlier: bytes | None = None  # the JSON for `ToolContext.earlier`
    earlier_origin: tuple[str, str] | None = None  # the run and step that last did the same work


@dataclass(frozen=True)
class Outcome:
    # "unable" speaks of this worker alone: the step is not at fault, and may succeed elsewhere.
    state: Literal["done", "failed", "waiting", "unable", "asking"]
    history: AttemptHistory
    output: Any = None  # of a step that is asking: its Question
    error: str | None = None  # on a step that is done: why it degraded
    wait_seconds: float = 0
    stored_at: float | None = None
    is_reusable: bool = True  # not if it went on after a failure that may pass, as that of a killed git
    needs_person: bool = False  # of a worker that is unable: waiting will not mend it
