"""Run by `orchestrator.ledger.schema`, which holds the lock and the transaction."""

from alembic import context

from schemas.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
