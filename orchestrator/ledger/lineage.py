"""The order of the runs about one subject, for comparisons, histories and what a prune must keep."""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, FromClause, Select, Text, bindparam, case, cast, func, select, tuple_

from orchestrator.ledger.columns import columns_for
from orchestrator.ledger.database import Store, patient
from orchestrator.ledger.payloads import Payloads
from orchestrator.ledger.records import RunState
from orchestrator.ledger.results import read_outputs
from schemas.tables import batches, runs, steps


class StoredDigest(NamedTuple):
    run_id: str
    batch_id: str
    json: str  # of the flow's own shape, for Pydantic to read


class RunSubject(NamedTuple):
    id: str
    subject: str
    label: str
    state: RunState


_other = runs.alias("other")
STORED_DIGESTS = select(
    *columns_for(StoredDigest, runs, run_id=runs.c.id, json=cast(runs.c.digest, Text))
).where(runs.c.digest.is_not(None))


def history(table: FromClause, subject: ColumnElement[str] | str, *names: str) -> Select[*tuple[Any, ...]]:
    """Runs with a digest, without replays, newest first. A look back does not displace a later day."""
    reports = select(*(table.c[name] for name in names)).where(
        table.c.subject == subject, table.c.state != "duplicate", table.c.replay_of.is_(None)
    )
    order = (column.desc() for column in table.c["as_of", "created_at", "position"])
    return reports.where(table.c.digest.is_not(None)).order_by(*order)


def failures(table: FromClause, subject: ColumnElement[str] | str, *names: str) -> Select[*tuple[Any, ...]]:
    """Runs that failed, without replays, newest first."""
    # They have no day, and saying so lets the index skip all runs that have one.
    undated = select(*(table.c[name] for name in names)).where(
        table.c.subject == subject, table.c.as_of.is_(None)
    )
    failed = undated.where(table.c.state == "failed", table.c.replay_of.is_(None))
    return failed.order_by(table.c.created_at.desc())


def of_previous_run(name: str) -> ColumnElement[Any]:
    """A column of the last run that was submitted before the enclosing query's, and is of no later day.

    One of the same series comes first, so that no other batch can take a change away from this one.
    """
    # A run that has not ended has no day yet.
    day = func.coalesce(runs.c.as_of, "9999")
    # As a pair, so that the index skips the later runs of the same day. SQLite does so only with "+ 0".
    is_below = tuple_(_other.c.as_of, _other.c.created_at) < tuple_(day, runs.c.created_at + 0)
    earlier = history(_other, runs.c.subject, name).where(is_below, _other.c.created_at < runs.c.created_at)
    of_series = earlier.where(_series_of(_other) == _series_of(runs))
    in_series = case((_series_of(runs).is_not(None), of_series.limit(1).scalar_subquery()))
    return func.coalesce(in_series, earlier.limit(1).scalar_subquery())


def _series_of(table: FromClause) -> ColumnElement[str]:
    own = batches.alias()
    return select(own.c.series).where(own.c.id == table.c.batch_id).correlate(table).scalar_subquery()


def of_previous_batch() -> ColumnElement[str]:
    """The id of the last earlier batch of the enclosing query's name that ended, or else of the last one."""
    before = batches.alias("before")
    earlier = select(before.c.id).where(
        before.c.name == batches.c.name, before.c.created_at < batches.c.created_at
    )
    latest = earlier.order_by(before.c.created_at.desc()).limit(1)
    return func.coalesce(latest.where(before.c.state == "done").scalar_subquery(), latest.scalar_subquery())


def of_latest_runs(name: str) -> Select[*tuple[Any, ...]]:
    """A column of the first run in each subject's history that is no baseline; null if there is none."""
    return _of_each_subject(history, name)


def of_latest_failures(name: str) -> Select[*tuple[Any, ...]]:
    return _of_each_subject(failures, name)


def _of_each_subject(
    runs_about: Callable[..., Select[*tuple[Any, ...]]], name: str
) -> Select[*tuple[Any, ...]]:
    # From each subject straight to the next in the index, so that the nights in between are not read.
    subjects = select(func.min(runs.c.subject).label("subject")).cte("subjects", recursive=True)
    following = select(func.min(runs.c.subject)).where(runs.c.subject > subjects.c.subject).scalar_subquery()
    subjects = subjects.union_all(select(following).where(subjects.c.subject.is_not(None)))
    first = runs_about(_other, subjects.c.subject, name).where(~_other.c.is_baseline).limit(1)
    return select(first.scalar_subquery()).select_from(subjects)


@cache
def _previous_digests() -> Select[*tuple[Any, ...]]:
    """Built once, since that takes longer than running it for hundreds of runs."""
    wanted = runs.c.id.in_(bindparam("run_ids", expanding=True))
    pairs = select(runs.c.id, of_previous_run("id").label("previous")).where(wanted)
    found, before = pairs.cte().prefix_with("MATERIALIZED"), runs.alias("before")
    columns = (
        select(column).where(before.c.id == found.c.previous).scalar_subquery()
        for column in (before.c.batch_id, cast(before.c.digest, Text))
    )
    return select(found, *columns).where(found.c.previous.is_not(None))


class Lineage(Store):
    @patient
    def previous(self, run_ids: Collection[str]) -> dict[str, StoredDigest]:
        """By the id of each run that has one: the digest of the run before it."""
        rows = self.database.fetch(_previous_digests(), {"run_ids": list(run_ids)})
        return {row[0]: StoredDigest._make(row[1:]) for row in rows}

    @patient
    def among(self, run_ids: Collection[str]) -> list[StoredDigest]:
        return self.database.records(StoredDigest, STORED_DIGESTS.where(runs.c.id.in_(run_ids)))

    @patient
    def previous_batch(self, batch_id: str) -> str | None:
        [(found,)] = self.database.fetch(
            select(of_previous_batch()).select_from(batches).where(batches.c.id == batch_id)
        )
        return None if found is None else str(found)

    @patient
    def subjects(self, batch_id: str) -> list[RunSubject]:
        of_batch = select(*columns_for(RunSubject, runs)).where(runs.c.batch_id == batch_id)
        return self.database.records(RunSubject, of_batch)

    @patient
    def method_of(self, batch_id: str) -> str | None:
        """That of one of the batch's digests, if it has any."""
        found = self.database.first(
            select(runs.c.digest).where(runs.c.batch_id == batch_id, runs.c.digest.is_not(None)).limit(1)
        )
        return str(found.digest.get("method", "")) if found else None

    @patient
    def output_of(self, run_id: str, tool: str) -> Any:
        """What the run's step of this tool returned, if it has one."""
        found = self.database.first(
            select(*steps.c["output_id", "output"]).where(steps.c.run_id == run_id, steps.c.name == tool)
        )
        return found and Payloads(self.database).values([(found.output_id, found.output)])[0]

    @patient
    def result_of(self, run_id: str) -> Any:
        return read_outputs(self.database, [run_id]).get(run_id)
