from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from schemas.errors import UsageError
from schemas.tables import metadata


def test_the_migrations_produce_the_declared_tables(either_mode):
    with either_mode.ledger.database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, metadata) == []


def test_commands_that_start_together_migrate_once(either_mode):
    with ThreadPoolExecutor() as pool:
        assert all("BATCH" in done.stdout for done in pool.map(either_mode.run, ["status"] * 3))


def test_a_ledger_of_a_later_release_is_left_alone(embedded):
    embedded.ledger.database.change(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UsageError, match="Upgrade repovet"):
        embedded.ledger.schema.migrate()
