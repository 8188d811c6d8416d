"""A run's life: admitted, given one canvas after another, parked, and finished."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    Connection,
    Text,
    bindparam,
    case,
    func,
    literal_column,
    select,
    type_coerce,
    update,
)
from sqlalchemy.exc import IntegrityError

from orchestrator.ledger.batches import WORK_LEFT, end_batch
from orchestrator.ledger.calls import usage_of
from orchestrator.ledger.columns import columns_for
from orchestrator.ledger.database import Database, Store, patient
from orchestrator.ledger.inserts import GuardedInsert
from orchestrator.ledger.payloads import Payload
from orchestrator.ledger.records import RunToPlan, StepState
from orchestrator.ledger.results import ResultWriter, put_back
from orchestrator.ledger.steps import row_of
from orchestrator.ledger.window import OpenBatch, share_window
from schemas.step import PlannedStep
from schemas.tables import batches, rows, runs, steps


class StepToPlan(NamedTuple):
    key: str
    name: str
    state: StepState
    is_last: bool = False  # of its canvas, so it continues the run
    wake_at: float | None = None
    error: str | None = None
    stored_at: float | None = None  # when the output that stands in was produced
    started_at: float | None = None
    finished_at: float | None = None
    output_id: str | None = None
    output_json: str | None = None  # where the row itself holds it


class AdmittedRun(NamedTuple):
    id: str
    generation: int


_LOAD = (
    select(*columns_for(RunToPlan, runs, batch_state=batches.c.state))
    .add_columns(*columns_for(StepToPlan, steps, output_json=type_coerce(steps.c.output, Text)))
    .select_from(runs.join(batches).outerjoin(steps))
    .where(runs.c.id == bindparam("run"))
)
_CURRENT = update(runs).where(
    runs.c.id == bindparam("run"), runs.c.generation == bindparam("seen"), runs.c.state == "active"
)
_NEXT_GENERATION = _CURRENT.values(generation=runs.c.generation + 1).returning(runs.c.id)
_COUNT_DOWN = (
    update(batches)
    .where(batches.c.id == bindparam("batch"))
    .values(unfinished=batches.c.unfinished - 1)
    .returning(WORK_LEFT)
)
# Partial indexes serve a query only if the state is written out in it.
_IS_ACTIVE = runs.c.state == literal_column("'active'")
_ACTIVE_COUNT = select(func.count()).where(_IS_ACTIVE, runs.c.batch_id == batches.c.id).scalar_subquery()
_OPEN_BATCHES = (
    select(batches.c.id, batches.c.priority, _ACTIVE_COUNT)
    .where(batches.c.state == literal_column("'running'"), batches.c.start_at <= bindparam("now"))
    .where(batches.c.owner.is_not_distinct_from(bindparam("leased_to", type_=Text)))
    .order_by(batches.c.priority, batches.c.size - batches.c.unfinished, batches.c.created_at)
)


def _admission(*conditions: Any) -> Any:
    chosen = select(runs.c.id).where(runs.c.batch_id == bindparam("batch"), *conditions)
    chosen = chosen.order_by(runs.c.position).limit(bindparam("room")).with_for_update(skip_locked=True)
    # Materialised, because Postgres may otherwise run the subquery again and pass the limit.
    ids = select(chosen.cte("chosen").prefix_with("MATERIALIZED").c.id)
    admitted = update(runs).where(runs.c.id.in_(ids)).values(state="active", wake_at=None)
    return admitted.returning(*columns_for(AdmittedRun, runs))


_sleeping = runs.alias()
_SLEEPING_COUNT = select(func.count()).where(
    _sleeping.c.batch_id == bindparam("batch"),
    _sleeping.c.state == "waiting",
    _sleeping.c.wake_at < bindparam("soon"),
    ~select(steps.c.key)
    .where(steps.c.run_id == _sleeping.c.id, steps.c.state == literal_column("'asking'"))
    .exists(),
)
_WAKE = _admission(runs.c.state == "waiting", runs.c.wake_at <= bindparam("now"))
_START = _admission(runs.c.state == "queued", _SLEEPING_COUNT.scalar_subquery() < bindparam("window"))


def _storing_steps(upsert: Any) -> Any:
    renewed = ("generation", "is_last", "needs")
    # Other states stand, since an old message may have claimed a step since it was planned.
    is_parked = (steps.c.state == "waiting") | (steps.c.state == "asking")
    state = case((is_parked, "pending"), else_=steps.c.state)
    return upsert.on_conflict_do_update(
        index_elements=["run_id", "key"],
        set_={"state": state, **{name: upsert.excluded[name] for name in renewed}},
    )


def _inheriting_use(original: str, duplicate: str) -> Any:
    """A baseline that comes to stand for a row of the list itself is one no longer."""
    other = runs.alias()
    is_in_use = select(other.c.id).where(other.c.id == duplicate, ~other.c.is_baseline).exists()
    return update(runs).where(runs.c.id == original, runs.c.is_baseline, is_in_use).values(is_baseline=False)


class Runs(Store):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._store_steps = GuardedInsert(database, _NEXT_GENERATION, _storing_steps(database.insert(steps)))
        self._results = ResultWriter(database)

    @patient
    def load(self, run_id: str) -> tuple[RunToPlan, list[StepToPlan]] | None:
        found, width = self.database.fetch(_LOAD, {"run": run_id}), len(RunToPlan._fields)
        its_steps = [StepToPlan._make(row[width:]) for row in found if row[width] is not None]
        return (RunToPlan._make(found[0][:width]), its_steps) if found else None

    @patient
    def open_batches(self, owner: str | None) -> list[OpenBatch]:
        """Those that are due, with their active runs: by priority, then those with the fewest ended runs."""
        values = {"now": self.database.now(), "leased_to": owner}
        return self.database.records(OpenBatch, _OPEN_BATCHES, values)

    def admit(self, window: int, owner: str | None, horizon_seconds: float) -> list[AdmittedRun]:
        """Fill the window, with each batch's woken runs first.

        A batch with a window's worth of runs due to wake within `horizon_seconds` starts no more, so that
        a rate limit delays reports one by one and does not leave every run half done.
        """
        admitted: list[AdmittedRun] = []

        def take(batch_id: str, places: int) -> int:
            taken = self._admit(batch_id, places, window, horizon_seconds)
            admitted.extend(taken)
            return len(taken)

        share_window(window, self.open_batches(owner), take)
        return admitted

    @patient
    def _admit(self, batch_id: str, places: int, window: int, horizon_seconds: float) -> list[AdmittedRun]:
        now = self.database.now()
        values = {"batch": batch_id, "now": now, "soon": now + horizon_seconds, "window": window}
        taken: list[AdmittedRun] = []
        with self.database.engine.connect() as connection:
            for statement in (_WAKE, _START):
                if len(taken) < places:
                    found = connection.execute(statement, values | {"room": places - len(taken)})
                    taken += map(AdmittedRun._make, found)
        return taken

    @patient
    def begin_generation(self, run: RunToPlan, planned: Sequence[PlannedStep]) -> bool:
        """Store the steps of the run's next canvas. False if another worker got there first."""
        shared = {"generation": run.generation + 1, "state": "pending"}
        new = [
            row_of(step, run.id, run.batch_id) | shared | {"is_last": step is planned[-1]} for step in planned
        ]
        return self._store_steps({"run": run.id, "seen": run.generation}, new)

    @patient
    def park(self, run: RunToPlan, wake_at: float | None) -> None:
        """Leave the window until `wake_at`, or until a person answers."""
        # An answer that came while the run was active has set an earlier time, which must stand.
        earliest = func.coalesce(runs.c.wake_at, wake_at)
        parked = _CURRENT.values(state="waiting", wake_at=earliest, generation=run.generation + 1)
        self.database.change(parked, {"run": run.id, "seen": run.generation})

    @patient
    def finish(
        self, run: RunToPlan, output: Payload | None = None, digest: Any = None, error: str | None = None
    ) -> bool:
        """False if another worker got there first."""
        ending = {"state": "failed" if error else "done", "error": error, "digest": digest}
        ending["as_of"] = str(digest.get("as_of", "")) if isinstance(digest, dict) else None
        with self.database.transaction() as connection:
            if not self._end(connection, run, **ending):
                return False
            if error:
                put_back(connection, run.id, error)
            elif output:
                self._results.store(connection, run.id, output)
            self._count_down(connection, run.batch_id)
        return True

    @patient
    def merge_if_duplicate(self, run: RunToPlan, identity: str) -> bool:
        """End the run if another in its batch has this identity. Its rows then lead to that one."""
        try:
            self.database.change(update(runs).where(runs.c.id == run.id).values(identity=identity))
        except IntegrityError:
            with self.database.transaction() as connection:
                same = select(runs.c.id).where(runs.c.batch_id == run.batch_id, runs.c.identity == identity)
                original = connection.execute(same).scalar_one()
                if self._end(connection, run, state="duplicate", duplicate_of=original):
                    its_rows = update(rows).where(rows.c.batch_id == run.batch_id, rows.c.run_id == run.id)
                    connection.execute(its_rows.values(run_id=original))
                    connection.execute(_inheriting_use(original, run.id))
                    self._count_down(connection, run.batch_id)
            return True
        return False

    def _change(self, connection: Connection, run: RunToPlan, **values: Any) -> bool:
        return bool(connection.execute(_CURRENT, {"run": run.id, "seen": run.generation, **values}).rowcount)

    def _end(self, connection: Connection, run: RunToPlan, **values: Any) -> bool:
        usage = usage_of(connection, run.id)
        return self._change(connection, run, finished_at=self.database.now(), usage=usage, **values)

    def _count_down(self, connection: Connection, batch_id: str) -> None:
        if connection.execute(_COUNT_DOWN, {"batch": batch_id}).scalar_one() == 0:
            end_batch(self.database, connection, batch_id)
