"""Events that an operator should hear of."""

from sqlalchemy import Connection

from orchestrator.ledger.database import Database
from schemas.tables import notices


def note(
    database: Database, connection: Connection, kind: str, event: str, message: str, batch_id: str | None
) -> None:
    """Record an event once, however many workers notice it."""
    connection.execute(
        database.insert(notices).on_conflict_do_nothing(),
        {
            "id": f"{kind}:{event}",
            "kind": kind,
            "batch_id": batch_id,
            "message": message,
            "created_at": database.now(),
        },
    )
