"""The run that another builds on: the latest that is done about the same subject."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import and_, bindparam, case, exists, func, select

from orchestrator.ledger.columns import columns_for
from orchestrator.ledger.database import Database, Store, patient
from orchestrator.ledger.inserts import GuardedInsert
from orchestrator.ledger.payloads import Payload, Payloads, unpacked, with_bases
from orchestrator.ledger.records import RunToPlan
from orchestrator.ledger.steps import row_of
from schemas.step import PlannedStep
from schemas.tables import exchanges, payloads, runs, steps


class EarlierStep(NamedTuple):
    """A step of the predecessor that is done, and did not degrade."""

    run_id: str
    key: str
    name: str
    input_id: str | None
    output_id: str
    reuse_key: str | None
    origin_run: str  # where it was carried out
    origin_key: str
    run_finished_at: float


class Outset(NamedTuple):
    input: Any
    earlier: list[EarlierStep]


class FilledStep(NamedTuple):
    planned: PlannedStep
    input: Payload
    earlier: EarlierStep


_other = runs.alias("other")
_PREDECESSOR = (
    select(_other.c.id)
    .where(_other.c.subject == runs.c.subject, _other.c.state == "done", _other.c.replay_of.is_(None))
    .where(runs.c.replay_of.is_(None))  # a replay is asked to do its steps again
    .order_by(*(column.desc() for column in _other.c["as_of", "created_at", "position"]))
    .limit(1)
)
_OUTSET = select(runs.c.input, _PREDECESSOR.scalar_subquery()).where(runs.c.id == bindparam("run"))
# A role goes on when one of its tools fails. Another time the tool may work.
_LOST_A_TOOL = exists().where(
    exchanges.c.run_id == bindparam("run"),
    exchanges.c.step == steps.c.key,
    exchanges.c.kind == "tool",
    exchanges.c.state != "valid",
)
_EARLIER = select(
    *columns_for(
        EarlierStep,
        steps,
        reuse_key=case((~_LOST_A_TOOL, steps.c.reuse_key)),
        origin_run=func.coalesce(steps.c.origin_run, steps.c.run_id),
        origin_key=func.coalesce(steps.c.origin_key, steps.c.key),
        run_finished_at=runs.c.finished_at,
    )
).where(
    runs.c.id == steps.c.run_id,
    steps.c.run_id == bindparam("run"),
    steps.c.state == "done",
    ~steps.c.degraded,
    steps.c.output_id.is_not(None),
)
# Neither pruned nor redone since its steps were read. Only then are their payloads sure to stay.
_UNCHANGED = select(runs.c.id).where(
    runs.c.id == bindparam("predecessor"), runs.c.state == "done", runs.c.finished_at == bindparam("finished")
)
# A worker may remember a run that has since been cancelled, put back or deleted.
_RUN_GOES_ON = (
    _other.c.id == bindparam("run"),
    _other.c.created_at == bindparam("created"),
    _other.c.generation == bindparam("seen"),
    _other.c.state == "active",
)
_PAYLOADS = with_bases(payloads.c.id.in_([bindparam("input"), bindparam("output")]), _UNCHANGED.exists())


def _as_it_was(step: EarlierStep) -> dict[str, Any]:
    return {"predecessor": step.run_id, "finished": step.run_finished_at}


def _filling(upsert: Any) -> Any:
    """A step that has its row is filled in only while it is pending in the canvas that the caller knows."""
    names = ["state", "error", "started_at", "finished_at", "input_id", "output_id", "reuse_key"]
    names += ["stand_in_key", "origin_run", "origin_key"]
    taken_over = {name: upsert.excluded[name] for name in names}
    return upsert.on_conflict_do_update(
        index_elements=["run_id", "key"],
        set_=taken_over | {"generation": 0},
        where=(steps.c.state == "pending") & (steps.c.generation == upsert.excluded.generation),
    )


class Predecessors(Store):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._payloads = Payloads(database)
        # Both are locked, so that a prune of the predecessor and a cancel of the run see the new steps.
        locked = _UNCHANGED.join(_other, and_(*_RUN_GOES_ON)).with_for_update(read=True)
        self._fill = GuardedInsert(database, locked, _filling(database.insert(steps)))

    @patient
    def outset(self, run_id: str) -> Outset:
        """What a run starts from."""
        [(given, predecessor)] = self.database.fetch(_OUTSET, {"run": run_id})
        if predecessor is None:
            return Outset(given, [])
        return Outset(given, self.database.records(EarlierStep, _EARLIER, {"run": predecessor}))

    @patient
    def payloads_of(self, step: EarlierStep) -> tuple[Payload | None, Payload | None]:
        """Its input and output, unless the predecessor has changed."""
        ids = {"input": step.input_id or "", "output": step.output_id}
        found = unpacked(self.database.fetch(_PAYLOADS, _as_it_was(step) | ids), ids.values())
        return found.get(ids["input"]), found.get(ids["output"])

    @patient
    def fill(self, run: RunToPlan, filled: Sequence[FilledStep], now: float, is_sent: bool = False) -> bool:
        """Store these steps as done, with their earlier outputs. False if either run has changed."""
        ended = {"state": "done", "is_last": False, "started_at": now, "finished_at": now}
        ended["generation"] = run.generation if is_sent else 0
        rows = [
            row_of(planned, run.id, run.batch_id)
            | ended
            | {"input_id": given.id, "output_id": earlier.output_id, "reuse_key": earlier.reuse_key}
            | {"origin_run": earlier.origin_run, "origin_key": earlier.origin_key}
            | {"stand_in_key": planned.stand_in_key}
            for planned, given, earlier in filled
        ]
        with self.database.engine.connect() as connection:
            self._payloads.store(connection, run.id, (step.input for step in filled))
        known = {"run": run.id, "created": run.created_at, "seen": run.generation}
        return self._fill(_as_it_was(filled[0].earlier) | known, rows)
