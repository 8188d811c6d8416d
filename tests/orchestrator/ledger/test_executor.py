"""A statement that comes again takes a shorter way, on which it must act as before."""

import gc
import weakref

import psycopg
import pytest
from sqlalchemy import bindparam, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from schemas.messages import message
from schemas.tables import services

TIMES = range(3)


def test_values_rows_and_errors_are_alike_each_time(either_mode):
    database = either_mode.ledger.database
    adding = insert(services)
    this = services.c.name == bindparam("service")
    changing = update(services).where(this).values(failures=services.c.failures + 2)
    reading = select(*services.c["error", "has_answered", "failures"], func.length("50%")).where(this)
    listed = select(func.count()).where(services.c.name.in_(bindparam("names", expanding=True)))
    why = message("The reply was empty.")

    for number in TIMES:
        name = f"a\0{number}"
        assert database.change(adding, {"name": name}) == 1
        with pytest.raises(IntegrityError):
            database.change(adding, {"name": name})
        assert database.change(changing, {"service": name, "error": why}) == 1
        assert database.change(changing, {"has_answered": True, "service": name}) == 1
        assert database.change(changing, {"service": "absent"}) == 0
        [row] = database.fetch(reading, {"service": name})
        assert tuple(row) == (why, True, 4, 3)
        assert row.has_answered is row._asdict()["has_answered"] is True
        assert database.first(listed, {"names": [f"a\0{each}" for each in TIMES]}) == (number + 1,)


def test_a_statement_is_not_kept_alive(embedded):
    database = embedded.ledger.database
    database.fetch(select(services.c.name))  # SQLAlchemy keeps the first of each shape
    statement = select(services.c.name)
    for _ in TIMES:
        database.fetch(statement)
    alive = weakref.ref(statement)
    del statement
    gc.collect()
    assert alive() is None


def test_a_broken_connection_is_replaced(fleet):
    database, asking = fleet.ledger.database, select(func.pg_backend_pid())
    [(first,)] = {tuple(database.first(asking)) for _ in TIMES}
    with psycopg.connect(fleet.environment["REPOVET_DATABASE_URL"]) as other:
        other.execute("SELECT pg_terminate_backend(%s, 5000)", [first])

    assert database.persist(lambda: database.first(asking)) != (first,)
