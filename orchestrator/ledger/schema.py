"""Brings the ledger's tables to the version that this code expects."""

from importlib.resources import files

from sqlalchemy import inspect, text

from orchestrator.ledger.database import Store, patient
from schemas.errors import UsageError

_MIGRATION_LOCK = 0x7265706F


def expected_version() -> str:
    """Read from the file names, because importing Alembic would slow every command."""
    names = (file.name for file in files("migrations").joinpath("versions").iterdir())
    return max(name[:4] for name in names if name[:4].isdigit())


class Schema(Store):
    @patient
    def version(self) -> str | None:
        with self.database.engine.connect() as connection:
            if not inspect(connection).has_table("alembic_version"):
                return None
            return connection.execute(text("SELECT version_num FROM alembic_version")).scalar()

    def migrate(self) -> None:
        found = self.version() or ""
        if found > expected_version():
            raise UsageError(
                f"The ledger has schema {found}, newer than this repovet knows. Upgrade repovet."
            )
        if found < expected_version():
            self._upgrade()

    @patient
    def _upgrade(self) -> None:
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
        with self.database.transaction() as connection:
            if self.database.is_postgres:
                connection.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
                # Workers of the previous release may still run; waiting for a table would block them too.
                connection.execute(text("SET LOCAL lock_timeout = '5s'"))
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
