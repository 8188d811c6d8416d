"""Statements and transactions, alike on Postgres and SQLite, and patience with a failing database."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial, wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar, cast

from sqlalchemy import (
    Connection,
    Executable,
    Insert,
    Integer,
    Row,
    Table,
    Update,
    case,
    func,
    literal_column,
    select,
)
from sqlalchemy.exc import DBAPIError

from orchestrator.ledger.clock import Clock
from orchestrator.ledger.engines import postgres_engine, sqlite_engine
from orchestrator.ledger.executor import Executor
from orchestrator.ledger.faults import NO_CONNECTIONS, READ_ONLY, Fault, fault_of
from orchestrator.ledger.pool import SparingPool
from schemas.errors import LedgerUnavailableError
from schemas.settings import Settings

log = logging.getLogger("repovet.ledger")

RawRow = Row[*tuple[Any, ...]]
R = TypeVar("R")
Record = TypeVar("Record", bound=NamedTuple)

# A frozen worker must not keep a batch's row locked.
_BEGIN_ON_POSTGRES = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '10s'"
# An operation that takes longer, with or without errors, counts as held up by the database.
STALL_SECONDS = 3
_ROLLED_BACK = "RV001"  # the SQLSTATE of our function repovet_roll_back
_CHANGED = literal_column("1", Integer).label("changed")


class _UnchangedError(Exception):
    """Rolls a transaction back."""


class Database:
    def __init__(self, settings: Settings, connections: int, patience_seconds: float) -> None:
        self.is_postgres = settings.database_url is not None
        if settings.database_url:
            self.clock = Clock(refresh_seconds=settings.lease_seconds / 8)
            self.engine = postgres_engine(settings.database_url.get_secret_value(), connections, self.clock)
        else:
            self.clock = Clock(refresh_seconds=0)
            self.engine = sqlite_engine(settings)
        self.pool = cast(SparingPool, self.engine.pool)
        self._executor = Executor(self.engine)
        self.patience_seconds = patience_seconds
        self.waits_for_repairs = False  # also sits out the faults that only a person can mend
        # On the `time.monotonic` clock: the last error, and the last stall.
        self.last_away_at = self.last_stall_at = -math.inf
        self._fault: tuple[Fault, float] | None = None  # and when it last stalled an operation

    def disconnect(self) -> None:
        """Close the idle connections. The next operation opens a new one."""
        self.engine.dispose()

    def now(self) -> float:
        if not self.is_postgres:
            self.clock.refresh(time.time)
        elif not self.clock.is_set:
            self.persist(lambda: self.engine.connect().close())
        return self.clock.now()

    def recent_fault(self) -> Fault | None:
        if self._fault and time.monotonic() - self._fault[1] < STALL_SECONDS:
            return self._fault[0]
        return NO_CONNECTIONS if self.pool.is_sparing else None

    def persist(self, operation: Callable[[], R]) -> R:
        """Repeat an operation through the database's faults. At the end, raises LedgerUnavailableError."""
        started, pause_seconds = time.monotonic(), 0.02
        while True:
            try:
                return operation()
            except DBAPIError as error:
                if (fault := fault_of(error, self.is_postgres)) is None:
                    raise
                self._react(fault, waited_seconds := time.monotonic() - started)
                if waited_seconds >= self._patience_for(fault):
                    raise LedgerUnavailableError(f"Cannot use the ledger. {fault.text}") from error
            finally:
                if time.monotonic() - started > STALL_SECONDS:
                    self.last_stall_at = time.monotonic()
            time.sleep(pause_seconds)
            pause_seconds = min(1, pause_seconds * 2)

    def _react(self, fault: Fault, waited_seconds: float) -> None:
        log.debug("ledger.retry", extra={"error": fault.text})
        self.last_away_at = time.monotonic()
        if waited_seconds > STALL_SECONDS:
            if self.recent_fault() != fault:
                log.warning("ledger.failing", extra={"error": fault.text})
            self._fault = fault, time.monotonic()
        if fault == NO_CONNECTIONS:
            self.pool.spare()
        elif fault == READ_ONLY:
            self.pool.dispose()  # the address may lead to the new primary by now

    def _patience_for(self, fault: Fault) -> float:
        if fault.passes_by_itself or self.waits_for_repairs:
            return self.patience_seconds
        return min(self.patience_seconds, STALL_SECONDS)

    def fetch(self, statement: Executable, values: Mapping[str, Any] | None = None) -> Sequence[RawRow]:
        return self._executor.execute(statement, values).rows

    def first(self, statement: Executable, values: Mapping[str, Any] | None = None) -> RawRow | None:
        return next(iter(self.fetch(statement, values)), None)

    def records(
        self, record: type[Record], statement: Executable, values: Mapping[str, Any] | None = None
    ) -> list[Record]:
        """The statement returns the record's fields in their order, as `columns_for` gives them."""
        return list(map(record._make, self.fetch(statement, values)))

    def record(
        self, record: type[Record], statement: Executable, values: Mapping[str, Any] | None = None
    ) -> Record | None:
        found = self.first(statement, values)
        return None if found is None else record._make(found)

    def scalars(self, statement: Executable) -> list[Any]:
        return [value for (value,) in self.fetch(statement)]

    def change(self, statement: Executable, values: Mapping[str, Any] | None = None) -> int:
        """Run one statement and return how many rows it changed."""
        return self._executor.execute(statement, values).changed

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Lock rows in this order to stay free of deadlocks: exchanges, runs, steps, batches."""
        with self.engine.connect() as connection:
            connection.exec_driver_sql(_BEGIN_ON_POSTGRES if self.is_postgres else "BEGIN IMMEDIATE")
            try:
                yield connection
                connection.exec_driver_sql("COMMIT")
            except BaseException:
                try:
                    connection.connection.rollback()
                except Exception:  # it broke, and the server has undone the transaction
                    connection.invalidate()
                raise

    def all_or_nothing(
        self, first: Insert | Update, *rest: Update, then: Callable[..., Insert] | None = None
    ) -> Callable[[Mapping[str, Any]], bool]:
        """Prepare statements that take effect, in order, only if each of them changes a row.

        They must name every value with `bindparam`. Postgres gets them as one statement, so that it holds
        a busy row's lock for no round trip, and a slow or frozen worker keeps nobody waiting. `then` gives
        a last statement, under the conditions that it is called with.
        """
        if not self.is_postgres:
            return partial(self._in_turn, (first, *rest, *([then()] if then else [])))
        links = [first.returning(_CHANGED).cte()]
        for statement in rest:
            links.append(statement.where(select(links[-1]).exists()).returning(_CHANGED).cte())
        if then:
            links.append(then(select(links[-1]).exists()).returning(_CHANGED).cte())
        begun, ended = (select(func.count()).select_from(links[end]).scalar_subquery() for end in (0, -1))
        # A lone statement can undo itself only by failing.
        whole = select(case((begun == ended, begun > literal_column("0")), else_=func.repovet_roll_back()))

        def run(values: Mapping[str, Any]) -> bool:
            try:
                return bool(self.fetch(whole, values)[0][0])
            except DBAPIError as error:
                if getattr(error.orig, "sqlstate", None) != _ROLLED_BACK:
                    raise
                return False

        return run

    def _in_turn(self, statements: Sequence[Executable], values: Mapping[str, Any]) -> bool:
        with suppress(_UnchangedError), self.transaction() as connection:
            for statement in statements:
                if not connection.execute(statement, values).rowcount:
                    raise _UnchangedError
            return True
        return False

    def insert(self, table: Table) -> Any:
        """An INSERT that takes `on_conflict_...`, which both databases spell alike."""
        if self.is_postgres:
            from sqlalchemy.dialects import postgresql

            return postgresql.insert(table)
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table)


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database


S = TypeVar("S", bound=Store)
P = ParamSpec("P")


def patient(operation: Callable[Concatenate[S, P], R]) -> Callable[Concatenate[S, P], R]:
    """Repeat an operation through a restart of the database. It must be safe to run twice."""

    @wraps(operation)
    def repeat(store: S, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return store.database.persist(lambda: operation(store, *args, **kwargs))

    return repeat
