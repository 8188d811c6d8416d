"""Inserting many rows at once."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from pydantic_core import to_json
from sqlalchemy import (
    JSON,
    Connection,
    Insert,
    Select,
    Table,
    Text,
    TypeDecorator,
    bindparam,
    cast,
    column,
    func,
    insert,
    select,
)
from sqlalchemy.types import TypeEngine

from orchestrator.ledger.database import Database
from schemas.tables import metadata

Rows = Sequence[Mapping[str, Any]]
Types = Mapping[str, TypeEngine[Any]]  # by column


def insert_all(database: Database, connection: Connection, table: Table, rows: Rows) -> None:
    if not rows:
        return
    if not database.is_postgres:
        _insert_into_sqlite(connection, table, rows)
        return
    types = _types_of(table, rows[0])
    statement = insert(table).from_select(list(types), from_json(types))
    connection.execute(statement, {"rows": as_json(database, types, rows)})


def _types_of(table: Table, names: Iterable[str]) -> Types:
    return {name: table.c[name].type for name in names}


def from_json(types: Types) -> Select[*tuple[Any, ...]]:
    """Postgres gets rows as one JSON value, since its driver takes far longer over a parameter a cell."""
    records = func.json_to_recordset(cast(bindparam("rows", type_=Text), JSON))
    given = records.table_valued(*(column(name, kind) for name, kind in types.items()))
    return select(given.render_derived(with_types=True))


def as_json(database: Database, types: Types, rows: Rows) -> str:
    dialect = database.engine.dialect
    kinds = {name: kind for name, kind in types.items() if isinstance(kind, TypeDecorator)}
    converted = [
        {**row, **{name: kind.process_bind_param(row[name], dialect) for name, kind in kinds.items()}}
        for row in rows
    ]
    return to_json(converted).decode()


def _insert_into_sqlite(connection: Connection, table: Table, rows: Rows) -> None:
    """Column by column, since SQLAlchemy takes longer over each row than SQLite does."""
    dialect, names = connection.dialect, list(rows[0])
    cells: list[Iterable[Any]] = []
    for name in names:
        given = [row[name] for row in rows]
        convert = table.c[name].type.dialect_impl(dialect).bind_processor(dialect)
        cells.append(map(convert, given) if convert else given)
    quoted = ", ".join(map(dialect.identifier_preparer.quote, names))
    statement = f"INSERT INTO {table.name} ({quoted}) VALUES ({', '.join('?' * len(names))})"
    connection.exec_driver_sql(statement, list(zip(*cells, strict=True)))


class GuardedInsert:
    """Inserts rows only if `guard`, a query or an update, returns one. Postgres gets one statement."""

    def __init__(self, database: Database, guard: Any, statement: Insert) -> None:
        self._database = database
        self._guard = guard
        self._insert = statement
        self._table = metadata.tables[statement.table.name]
        self._as_one = cache(self._joined)

    def __call__(self, values: Mapping[str, Any], rows: Rows) -> bool:
        database = self._database
        if database.is_postgres:
            with_rows = {**values, "rows": as_json(database, _types_of(self._table, rows[0]), rows)}
            return database.first(self._as_one(*rows[0]), with_rows) is not None
        with database.transaction() as connection:
            if not connection.execute(self._guard, values).all():
                return False
            connection.execute(self._insert, rows)
        return True

    def _joined(self, *names: str) -> Select[*tuple[Any, ...]]:
        guard = self._guard.cte("guard")
        allowed = from_json(_types_of(self._table, names)).where(select(guard).exists())
        return select(guard).add_cte(self._insert.from_select(names, allowed).cte("inserted"))
