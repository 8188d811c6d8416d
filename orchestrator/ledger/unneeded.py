"""The exchanges and payloads that nothing refers to. Deleting them is safe beside running batches.

A run comes to refer only to what it has stored itself, and to what another run still refers to. What it has
seen but not yet written down is of its own subject, so the payloads of subjects in progress all stay.
"""

from typing import Any

from sqlalchemy import (
    ColumnElement,
    Delete,
    Select,
    Text,
    delete,
    exists,
    select,
    tuple_,
    type_coerce,
    union_all,
)

from orchestrator.ledger.database import Database
from schemas.tables import exchanges, payloads, results, runs, steps

_SUBJECTS_IN_PROGRESS = union_all(
    select(runs.c.subject).where(runs.c.state.in_(("active", "waiting"))),
    # The steps that a redo has set aside are in no table.
    select(runs.c.subject).join(results).where(results.c.undo.is_not(None)),
)
_REFERENCES = (steps.c.input_id, steps.c.output_id, results.c.output_id, exchanges.c.request_id)


def _is_not_among(database: Database, query: Select[*tuple[Any, ...]], *columns: Any) -> ColumnElement[bool]:
    """No index serves `query`, and each database reads it only once in another spelling."""
    found = query.selected_columns
    if database.is_postgres:
        return ~query.where(*(theirs == ours for theirs, ours in zip(found, columns, strict=True))).exists()
    return tuple_(*columns).not_in(query.where(found[0].is_not(None)))


def unneeded_exchanges(database: Database) -> Delete:
    origins = select(steps.c.origin_run, steps.c.origin_key)
    # The steps that a redo has set aside name their origins only in its record.
    redos = select(type_coerce(results.c.undo, Text).label("undo")).where(results.c.undo.is_not(None))
    set_aside = redos.cte("set_aside").prefix_with("MATERIALIZED")
    return delete(exchanges).where(
        ~exists().where(runs.c.id == exchanges.c.run_id),
        _is_not_among(database, origins, exchanges.c.run_id, exchanges.c.step),
        ~exists().where(set_aside.c.undo.contains(exchanges.c.run_id)),
    )


def unneeded_payloads(database: Database) -> Delete:
    loose = select(payloads.c.id, payloads.c.base).where(
        payloads.c.subject.not_in(_SUBJECTS_IN_PROGRESS),
        *(_is_not_among(database, select(column), payloads.c.id) for column in _REFERENCES),
    )
    unreferred = loose.cte("unreferred").prefix_with("MATERIALIZED")
    kept = payloads.alias("kept")
    bases = select(kept.c.base).where(
        kept.c.base.in_(select(unreferred.c.id)), _is_not_among(database, select(unreferred.c.id), kept.c.id)
    )
    first = bases.cte("bases", recursive=True)
    base = payloads.alias("base")
    # A subquery goes by the index, where a join would read all payloads at each depth.
    next_base = select(base.c.base).where(base.c.id == first.c.base).scalar_subquery()
    needed = first.union(select(next_base).select_from(first))
    free = unreferred.alias("free")
    return delete(payloads).where(
        payloads.c.id.in_(select(free.c.id).where(_is_not_among(database, select(needed.c.base), free.c.id)))
    )
