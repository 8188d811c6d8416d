"""Claiming, renewing and ending steps under leases."""

import time
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import Boolean, Double, bindparam, case, exists, func, literal_column, select, update

from orchestrator.ledger.columns import columns_for
from orchestrator.ledger.database import Database, Store, patient
from orchestrator.ledger.payloads import Payload, Payloads
from orchestrator.ledger.records import STEP_HISTORY, RunToPlan, StepState
from orchestrator.ledger.step_updates import StepUpdate
from schemas.step import AttemptHistory, Job, Outcome, PlannedStep
from schemas.tables import batches, runs, steps

IS_RUNNING = steps.c.state == literal_column("'running'")
_STAND_INS = 5  # enough to get past those in another language

_THIS = update(steps).where(steps.c.run_id == bindparam("run"), steps.c.key == bindparam("step"))
_RUN_GOES_ON = exists().where(
    runs.c.id == steps.c.run_id,
    runs.c.state == "active",
    runs.c.generation == steps.c.generation,
    runs.c.created_at == bindparam("created"),
    batches.c.id == runs.c.batch_id,
    batches.c.state == "running",
)
_CLAIM = (
    _THIS.where(steps.c.state == "pending", steps.c.generation == bindparam("seen"), _RUN_GOES_ON)
    .values(
        state="running",
        error=None,
        attempts=steps.c.attempts + 1,
        started_at=func.coalesce(steps.c.started_at, bindparam("now", type_=Double)),
    )
    .returning(*steps.c["attempts", "deaths", "is_last", "started_at"])
    .returning(STEP_HISTORY.label("history"))
)
_END = (
    _THIS.where(steps.c.owner == bindparam("holder"))
    .values(reuse_key=case((bindparam("is_reusable", type_=Boolean), steps.c.reuse_key)))
    .returning(steps.c.key)
)


def row_of(step: PlannedStep, run_id: str, batch_id: str) -> dict[str, Any]:
    own = {"key": step.key, "name": step.action.name, "queue": step.queue, "needs": step.needs}
    return own | {"action": {"kind": step.action.kind}, "run_id": run_id, "batch_id": batch_id}


class ClaimedStep(NamedTuple):
    """A step that one owner has taken."""

    attempts: int
    deaths: int
    is_last: bool
    started_at: float
    history: AttemptHistory


class ActiveStep(NamedTuple):
    """A step of an active run. A run without steps has one whose own fields are all None."""

    run_id: str
    run_generation: int
    key: str
    name: str
    queue: str
    state: StepState
    generation: int
    needs: list[str]


class StandIn(NamedTuple):
    output: Any
    batch_id: str
    finished_at: float


class Steps(Store):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._payloads = Payloads(database)
        self._claim = StepUpdate(database, _CLAIM)
        self._end = StepUpdate(database, _END)

    @patient
    def claim(
        self,
        run: RunToPlan,
        key: str,
        owner: str,
        lease_seconds: float,
        given: Payload | None = None,
        stand_in_key: str | None = None,
        reuse_key: str | None = None,
    ) -> ClaimedStep | None:
        """Take a pending step of its run's current canvas, and store what it is given."""
        now = self.database.now()
        values = {"run": run.id, "created": run.created_at, "seen": run.generation, "step": key, "now": now}
        values |= {"owner": owner, "lease_until": now + lease_seconds}
        values |= {"input_id": given and given.id, "stand_in_key": stand_in_key, "reuse_key": reuse_key}
        if not (taken := self._claim(values, given)):
            return None
        claimed = ClaimedStep._make(taken)
        return claimed._replace(history=claimed.history or AttemptHistory())

    @patient
    def renew(self, owners: Collection[str], lease_seconds: float) -> set[str]:
        """Extend the leases of these claims, and return those that still stand."""
        held = update(steps).where(IS_RUNNING, steps.c.owner.in_(owners))
        renewal = held.values(lease_until=self.database.now() + lease_seconds).returning(steps.c.owner)
        return set(self.database.scalars(renewal))

    @patient
    def end(self, job: Job, outcome: Outcome, output: Payload | None, now: float) -> bool:
        """Store how an attempt ended. False if the step has meanwhile gone to another worker."""
        is_final = outcome.state in ("done", "failed")
        is_handed_back = outcome.state == "unable"
        values = {
            "run": job.run_id,
            "step": job.key,
            "holder": job.owner,
            "state": "waiting" if is_handed_back else outcome.state,
            "attempts": job.attempt - 1 if is_handed_back else job.attempt,
            "output_id": output and output.id,
            "output": outcome.output if outcome.state == "asking" else None,
            "error": outcome.error,
            "degraded": outcome.state == "done" and outcome.error is not None,
            "stored_at": outcome.stored_at,
            "setbacks": outcome.history if outcome.history.log else None,
            "wake_at": None if is_final else now + outcome.wait_seconds,
            "finished_at": now if is_final else None,
            "is_reusable": outcome.is_reusable,
        }
        return self._end(values, output) is not None

    @patient
    def stand_ins(self, stand_in_key: str) -> list[StandIn]:
        """The latest sound outputs stored under this key."""
        sound = (steps.c.stand_in_key == stand_in_key, steps.c.state == "done", ~steps.c.degraded)
        stored = select(*steps.c["output_id", "output", "batch_id", "finished_at"]).where(*sound)
        found = self.database.fetch(stored.order_by(steps.c.finished_at.desc()).limit(_STAND_INS))
        outputs = self._payloads.values([(row.output_id, row.output) for row in found])
        return [StandIn(out, row.batch_id, row.finished_at) for out, row in zip(outputs, found, strict=True)]

    @patient
    def of_active_runs(self, owner: str | None) -> list[ActiveStep]:
        columns = select(*columns_for(ActiveStep, steps, run_id=runs.c.id, run_generation=runs.c.generation))
        active = columns.select_from(runs.join(batches).outerjoin(steps))
        active = active.where(runs.c.state == literal_column("'active'"))
        ours = active.where(batches.c.owner.is_not_distinct_from(owner))
        return self.database.records(ActiveStep, ours)

    @patient
    def release_expired(self, grace_seconds: float = 0) -> set[str]:
        """Free the steps whose workers went silent, and return their runs.

        Nobody can renew while the database is away or stalled, and a step of its clock ages every lease at
        once. So for `grace_seconds` after those nothing is freed.
        """
        database, now = self.database, self.database.now()
        upset_at = max(database.last_away_at, database.last_stall_at, database.clock.stepped_at)
        if time.monotonic() - upset_at < grace_seconds:
            return set()
        expired = update(steps).where(IS_RUNNING, steps.c.lease_until < now)
        freed = expired.values(state="pending", owner=None, deaths=steps.c.deaths + 1)
        return set(self.database.scalars(freed.returning(steps.c.run_id)))
