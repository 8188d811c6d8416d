"""Runs single statements, and those that come again straight on the driver's cursor.

SQLAlchemy's connection, execution context and result cost twice what the driver does for a small statement,
and a step takes several. It still writes the SQL and converts the values.
"""

from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from sqlalchemy import Dialect, Engine, Executable, Select, UpdateBase
from sqlalchemy.exc import DBAPIError

Convert = Callable[[Any], Any]


class Executed(NamedTuple):
    rows: Sequence[Any]  # named tuples, or SQLAlchemy's rows, which act alike
    changed: int


class _Compiled:
    """It holds no reference to its statement, which could else never be freed."""

    def __init__(self, compiled: Any, types: list[Any], dialect: Dialect) -> None:
        self.sql: str = compiled.string
        self._dialect = dialect
        self._types = [each.dialect_impl(dialect) for each in types]
        self._order: list[str] | None = compiled.positiontup if compiled.positional else None
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        self._defaults = {name: bind.value for name, bind in binds.items() if not bind.required}
        self._binders = {
            name: bind.type.dialect_impl(dialect).bind_processor(dialect) for name, bind in binds.items()
        }
        self._reader: tuple[Any, list[tuple[int, Convert]]] | None = None

    def parameters(self, values: Mapping[str, Any]) -> Any:
        given = {**self._defaults, **values}
        bound = {name: bind(given[name]) if bind else given[name] for name, bind in self._binders.items()}
        return bound if self._order is None else [bound[name] for name in self._order]

    def rows(self, cursor: Any) -> list[Any]:
        if not self._types:
            return []
        self._reader = self._reader or self._reader_for(cursor.description)
        row_type, converters = self._reader
        rows = []
        for fields in map(list, cursor.fetchall()):
            for index, convert in converters:
                fields[index] = convert(fields[index])
            rows.append(row_type._make(fields))
        return rows

    def _reader_for(self, columns: Sequence[Any]) -> tuple[Any, list[tuple[int, Convert]]]:
        row_type = namedtuple("row_type", [column[0] for column in columns], rename=True)  # type: ignore[misc]
        converters = [
            kind.result_processor(self._dialect, column[1])
            for kind, column in zip(self._types, columns, strict=True)
        ]
        return row_type, [(index, convert) for index, convert in enumerate(converters) if convert]


def _compile(statement: Executable, names: Sequence[str], dialect: Dialect) -> _Compiled | None:
    """None for a statement that SQLAlchemy must complete at each execution, as one with a list for IN."""
    if isinstance(statement, Select):
        columns = statement.column_descriptions
    elif isinstance(statement, UpdateBase):
        columns = statement.returning_column_descriptions
    else:
        return None
    compiled: Any = statement.compile(dialect=dialect, column_keys=names)
    is_incomplete = compiled.post_compile_params or compiled.literal_execute_params or compiled.prefetch
    if is_incomplete or compiled.implicit_returning or compiled.escaped_bind_names:
        return None
    if any(bind.callable for bind in compiled.bind_names):
        return None
    return _Compiled(compiled, [column["type"] for column in columns], dialect)


class Executor:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        # By statement, and by the names of its values, which are the columns that it writes.
        self._known: WeakKeyDictionary[Executable, dict[tuple[str, ...], _Compiled | None]] = (
            WeakKeyDictionary()
        )

    def execute(self, statement: Executable, values: Mapping[str, Any] | None) -> Executed:
        """Raises SQLAlchemy's errors, whichever way the statement takes."""
        values = values or {}
        if (variants := self._known.get(statement)) is not None:
            if (names := tuple(values)) not in variants:
                variants[names] = _compile(statement, names, self._engine.dialect)
            if compiled := variants[names]:
                return self._on_cursor(compiled, values)
        with self._engine.connect() as connection:
            result = connection.execute(statement, values, execution_options={"preserve_rowcount": True})
            executed = Executed(result.all() if result.returns_rows else [], result.rowcount)
        self._known.setdefault(statement, {})
        return executed

    def _on_cursor(self, compiled: _Compiled, values: Mapping[str, Any]) -> Executed:
        parameters, dialect = compiled.parameters(values), self._engine.dialect
        driver_error = dialect.loaded_dbapi.Error
        connection = None
        try:
            connection = self._engine.raw_connection()
            cursor = connection.cursor()
            cursor.execute(compiled.sql, parameters)
            return Executed(compiled.rows(cursor), cursor.rowcount)
        except driver_error as error:
            is_broken = dialect.is_disconnect(error, connection, None)
            if connection and is_broken:
                connection.invalidate(error)
                self._engine.pool.dispose()  # the idle ones lead to the same server
            raise DBAPIError.instance(
                compiled.sql, None, error, driver_error, connection_invalidated=is_broken, dialect=dialect
            ) from error
        except BaseException:
            if connection:  # interrupted, it may be anywhere in an answer
                connection.invalidate()
            raise
        finally:
            if connection:
                connection.close()
