"""An update of one step that also stores the payload which it refers to.

On Postgres, the updates that threads ask for at the same time become one statement.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from pydantic_core import PydanticSerializationError
from sqlalchemy import CTE, BindParameter, Integer, Text, Update, bindparam, func, select, true
from sqlalchemy.exc import DataError
from sqlalchemy.sql import visitors

from orchestrator.ledger.database import Database
from orchestrator.ledger.group_commit import GroupCommit
from orchestrator.ledger.inserts import Types, as_json, from_json
from orchestrator.ledger.payloads import Payload, Payloads
from schemas.tables import steps

# In a group a payload travels as hex, which for a larger one costs more than a statement of its own.
_MAX_GROUPED_BYTES = 100_000
_GROUP_FIELDS: Types = {"place": Integer(), "payload_id": Text(), "payload_base": Text(), "hex": Text()}


class _Change(NamedTuple):
    values: Mapping[str, Any]
    payload: Payload | None  # if it is new

    @property
    def body(self) -> bytes:
        return (self.payload and self.payload.body) or b""

    def as_row(self, place: int) -> dict[str, Any]:
        payload_id, base = (self.payload.id, self.payload.base) if self.payload else (None, None)
        own = {"place": place, "payload_id": payload_id, "payload_base": base, "hex": self.body.hex()}
        return {**self.values, **own}


class StepUpdate:
    """Each call has values of the same names: `run`, `step`, other parameters, and columns to set."""

    def __init__(self, database: Database, statement: Update) -> None:
        self._database = database
        self._statement = statement
        self._insert = Payloads(database).inserting()
        self._with_insert = statement.add_cte(self._insert.cte("payload"))
        self._group = GroupCommit(self._alone, self._together)
        self._for_many = cache(self._widened)

    def __call__(self, values: Mapping[str, Any], payload: Payload | None) -> Sequence[Any] | None:
        """What it returns of the row that it changed."""
        change = _Change(values, payload if payload and payload.body is not None else None)
        may_join = self._database.is_postgres and len(change.body) <= _MAX_GROUPED_BYTES
        return self._group(change) if may_join else self._alone(change)

    def _alone(self, change: _Change) -> Sequence[Any] | None:
        database, (values, payload) = self._database, change
        if payload:
            if database.is_postgres:
                return database.first(self._with_insert, {**values, **payload.as_values()})
            database.change(self._insert, {"run": values["run"], **payload.as_values()})
        return database.first(self._statement, values)

    def _together(self, changes: Sequence[_Change]) -> list[Sequence[Any] | None]:
        statement, types = self._for_many(*changes[0].values)
        rows = [change.as_row(place) for place, change in enumerate(changes)]
        try:
            given = {"rows": as_json(self._database, types, rows), "count": len(rows)}
            changed = {row[-1]: row[:-1] for row in self._database.fetch(statement, given)}
        except (PydanticSerializationError, DataError):  # the fault of one, which the others must not meet
            changed = {}
        return [changed.get(place) for place in range(len(changes))]

    def _widened(self, *names: str) -> tuple[Update, Types]:
        """The same statement, with its values taken from the rows of a table, and that table's columns."""
        parts = visitors.iterate(self._statement)
        parameters = {part.key: part.type for part in parts if isinstance(part, BindParameter)}
        columns = [name for name in names if name not in parameters]
        types = {name: steps.c[name].type if name in columns else parameters[name] for name in names}
        types |= _GROUP_FIELDS
        given = _with_free_steps(types)
        fields = {**given.c, "payload_body": func.decode(given.c.hex, "hex")}

        def field_for(element: Any, **kw: Any) -> Any:
            return fields.get(element.key) if isinstance(element, BindParameter) else None

        def for_all(statement: Any) -> Any:
            return visitors.replacement_traverse(statement, {}, field_for)

        insert = Payloads(self._database).inserting(given.c.payload_id.is_not(None))
        update = self._statement.values({name: given.c[name] for name in columns}).returning(given.c.place)
        return for_all(update).add_cte(for_all(insert).cte("payload")), types


def _with_free_steps(types: Types) -> CTE:
    """The given rows whose steps can be locked at once. Waiting while holding others could deadlock."""
    # The limit cuts nothing. Without it Postgres expects 100 rows, and may read all the steps for them.
    asked = from_json(types).limit(bindparam("count", type_=Integer)).subquery("asked")
    locked = steps.alias("locked")
    its_step = select(locked.c.key).where(locked.c.run_id == asked.c.run, locked.c.key == asked.c.step)
    free = its_step.with_for_update(skip_locked=True, key_share=True).lateral()
    return select(asked).join_from(asked, free, true()).cte("given")
