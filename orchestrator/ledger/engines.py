"""How to connect: to Postgres, directly or through a pooler such as PgBouncer, and to SQLite."""

from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from orchestrator.ledger.clock import Clock
from orchestrator.ledger.pool import SparingPool
from schemas.errors import UsageError
from schemas.settings import Settings

# Prompts and outputs are most of what is written, and the default compression is a third of Postgres's CPU.
_PREFER_LZ4 = (
    "SELECT set_config(name, 'lz4', false) FROM pg_settings "
    "WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)"
)
# Postgres overrates queries that look up each run's predecessor, and compiles them for longer than they run.
_NO_JIT = "SET jit = off"


def _searchable_json(value: Any) -> str:
    # Postgres cannot look into JSON that holds a NUL.
    return to_json(value).decode().replace("\\u0000", "\\ufffd")


_OPTIONS = {
    # Most operations are one statement, and so one round trip.
    "isolation_level": "AUTOCOMMIT",
    "poolclass": SparingPool,
    "pool_reset_on_return": None,
    "hide_parameters": True,
    "json_serializer": _searchable_json,
    "json_deserializer": from_json,
}


def postgres_engine(address: str, connections: int, clock: Clock) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise UsageError("REPOVET_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:5432/DATABASE.")
    arguments = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 3}
    url = url.set(drivername="postgresql+psycopg")
    engine = create_engine(url, connect_args=arguments, pool_size=connections, **_OPTIONS)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # A pooler gives its clients a process id of its own making. It may lend each statement another
        # session, so nothing may be left in one.
        if connection.info.backend_pid == connection.execute("SELECT pg_backend_pid()").fetchone()[0]:
            connection.execute(_PREFER_LZ4)
            connection.execute(_NO_JIT)
        else:
            connection.prepare_threshold = None

    @event.listens_for(engine, "checkout")
    def refresh_clock(connection: Any, *_: object) -> None:
        query = "SELECT extract(epoch FROM clock_timestamp())::float8"
        clock.refresh(lambda: connection.execute(query).fetchone()[0])

    return engine


def sqlite_engine(settings: Settings) -> Engine:
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot create {settings.home}: {error.strerror}. Set REPOVET_HOME.") from error
    url = URL.create("sqlite", database=str(settings.home / "ledger.db"))
    # SQLite has one writer, and threads queue better in the pool than in its busy handler.
    engine = create_engine(url, connect_args={"timeout": 30}, pool_size=1, **_OPTIONS)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # A run fills most of a page of the usual size. Only a new file takes another.
        connection.execute("PRAGMA page_size=16384")
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON")

    return engine
