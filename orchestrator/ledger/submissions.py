"""Batches that a client may send more than once."""

from sqlalchemy import func, select, update

from orchestrator.ledger.batches import insert_batch
from orchestrator.ledger.database import Store, patient
from schemas.batch import NewBatch
from schemas.tables import batches, rows


class Submissions(Store):
    @patient
    def batch_with(self, idempotency_key: str) -> str | None:
        found = self.database.first(select(batches.c.id).where(batches.c.idempotency_key == idempotency_key))
        return str(found.id) if found else None

    @patient
    def create(self, batch_id: str, new: NewBatch, owner: str | None, is_due: bool) -> None:
        """Does nothing if the id or the idempotency key is taken. If `is_due`, its look-ups start now."""
        this = update(batches).where(batches.c.id == batch_id)
        due = this.values(unresolved=len(new.lookups), failed_lookups=0, state="running", finished_at=None)
        with self.database.transaction() as connection:
            if insert_batch(self.database, connection, batch_id, new, owner) and is_due:
                connection.execute(due)

    @patient
    def merged_rows(self, batch_id: str) -> int:
        """How many rows share the run of an earlier row."""
        surplus = func.count(rows.c.run_id) - func.count(rows.c.run_id.distinct())
        [count] = self.database.scalars(select(surplus).where(rows.c.batch_id == batch_id))
        return int(count)
