"""The rows of a batch that wait for a look-up, or whose look-up failed, and the runs that they become."""

import itertools
from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, select, update

from orchestrator.ledger.batches import end_batch, insert_runs, pause_batch, run_id_of
from orchestrator.ledger.columns import columns_for
from orchestrator.ledger.database import Store, patient
from orchestrator.ledger.inserts import insert_all
from orchestrator.ledger.results import detach_from
from schemas.batch import NewBatch
from schemas.tables import batches, exchanges, rows, runs


class OpenRow(NamedTuple):
    position: int
    run_id: str | None  # has the little that could be said without the look-up
    lookup: Any  # what to ask


class ResolvedRows(NamedTuple):
    """What the look-ups made of the open rows."""

    found: NewBatch  # of which only the runs and rows count
    origins: list[int]  # for each of its rows, the index of the open row. One may have become many
    failed: Mapping[int, Any]  # by the index of its row: what to ask again


def _open_rows(connection: Connection, batch_id: str) -> list[OpenRow]:
    of_batch = select(*columns_for(OpenRow, rows)).where(rows.c.batch_id == batch_id)
    found = connection.execute(of_batch.where(rows.c.lookup.is_not(None)).order_by(rows.c.position))
    return list(map(OpenRow._make, found))


class RowLookUps(Store):
    @patient
    def due(self, owner: str | None) -> list[str]:
        """The ids of the running batches that have unresolved rows."""
        waiting = select(batches.c.id).where(batches.c.state == "running", batches.c.unresolved > 0)
        return self.database.scalars(waiting.where(batches.c.owner.is_not_distinct_from(owner)))

    @patient
    def open_rows(self, batch_id: str) -> list[OpenRow]:
        with self.database.engine.connect() as connection:
            return _open_rows(connection, batch_id)

    @patient
    def reopen_failed(self, batch_id: str) -> int:
        """Make the rows whose look-up failed due again. Returns how many."""
        failed = update(batches).where(batches.c.id == batch_id, batches.c.failed_lookups > 0)
        due = failed.values(unresolved=batches.c.failed_lookups, failed_lookups=0)
        running = due.values(state="running", pause_reason=None, finished_at=None)
        with self.database.transaction() as connection:
            return connection.scalar(running.returning(batches.c.unresolved)) or 0

    @patient
    def settle(
        self, batch_id: str, asked: list[OpenRow], resolution: ResolvedRows, pause: str | None
    ) -> bool:
        """False if the batch was stopped meanwhile, or another worker got there first."""
        this = update(batches).where(batches.c.id == batch_id)
        waiting = this.where(batches.c.state == "running", batches.c.unresolved > 0)
        with self.database.transaction() as connection:
            # Locks the batch. It may come first, since nobody else locks the runs that are replaced.
            size = connection.scalar(waiting.values(size=batches.c.size).returning(batches.c.size))
            if size is None or _open_rows(connection, batch_id) != asked:
                return False
            positions = self._store_runs(connection, batch_id, size, asked, resolution)
            failed = self._store_rows(connection, batch_id, positions, asked, resolution)
            counted = this.values(
                size=size + sum(position >= size for position in positions),
                unfinished=batches.c.unfinished + resolution.found.unfinished,
                unresolved=0,
                failed_lookups=failed,
            )
            if not connection.scalar(counted.returning(batches.c.unfinished)):
                end_batch(self.database, connection, batch_id)
            elif pause:
                pause_batch(self.database, connection, batch_id, pause)
        return True

    def _store_runs(
        self, connection: Connection, batch_id: str, size: int, asked: list[OpenRow], resolution: ResolvedRows
    ) -> list[int]:
        """Each run takes the place of its row's earlier one, or else a new place. Returns the places."""
        of_batch = select(runs.c.id, runs.c.position).where(runs.c.batch_id == batch_id)
        earlier = {run.id: run.position for run in connection.execute(of_batch)}
        places: dict[int, int] = {}
        for (_, index), origin in zip(resolution.found.rows, resolution.origins, strict=True):
            run_id = asked[origin].run_id
            if index is not None and index not in places and run_id in earlier:
                places[index] = earlier.pop(run_id)
        if replaced := {run_id_of(batch_id, position) for position in places.values()}:
            detach_from(connection, batch_id, replaced)
            for column in (exchanges.c.run_id, runs.c.id):
                gone = delete(column.table).where(column == bindparam("run"))
                connection.execute(gone, [{"run": one} for one in replaced])
        new_places = itertools.count(size)
        indexes = range(len(resolution.found.runs))
        positions = [places[index] if index in places else next(new_places) for index in indexes]
        insert_runs(self.database, connection, batch_id, resolution.found, positions, self.database.now())
        return positions

    def _store_rows(
        self,
        connection: Connection,
        batch_id: str,
        positions: list[int],
        asked: list[OpenRow],
        resolution: ResolvedRows,
    ) -> int:
        """A row that became many keeps its place for the first of them. Returns how many stay open."""
        of_batch = rows.c.batch_id == batch_id
        new_places = itertools.count(connection.scalar(select(func.count()).where(of_batch)) or 0)
        untouched = {row.position for row in asked}
        values = []
        for number, (content, index) in enumerate(resolution.found.rows):
            before = asked[resolution.origins[number]]
            if index is None and before.run_id:  # the earlier answer is better than none
                continue
            position = before.position if before.position in untouched else next(new_places)
            untouched.discard(position)
            run_id = None if index is None else run_id_of(batch_id, positions[index])
            place = {"batch_id": batch_id, "position": position, "run_id": run_id}
            values.append(place | {"content": content, "lookup": resolution.failed.get(number)})
        if values:
            gone = delete(rows).where(of_batch, rows.c.position == bindparam("at"))
            connection.execute(gone, [{"at": row["position"]} for row in values])
            insert_all(self.database, connection, rows, values)
        return len(untouched) + sum(row["lookup"] is not None for row in values)
