"""Batches that a client may send more than once."""

from sqlalchemy import select

from orchestrator.ledger.batches import insert_batch
from orchestrator.ledger.database import Store, patient
from schemas.batch import NewBatch
from schemas.tables import batches


class Submissions(Store):
    @patient
    def batch_with(self, idempotency_key: str) -> str | None:
        found = self.database.first(select(batches.c.id).where(batches.c.idempotency_key == idempotency_key))
        return str(found.id) if found else None

    @patient
    def create(self, batch_id: str, new: NewBatch, owner: str | None) -> None:
        """Does nothing if the id or the idempotency key is taken."""
        with self.database.transaction() as connection:
            insert_batch(self.database, connection, batch_id, new, owner)
