"""Long lists, a page at a time."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Select, func, select

from orchestrator.ledger.batches import run_id_of
from orchestrator.ledger.database import Row, Store, patient
from orchestrator.ledger.lineage import history, of_latest_runs
from schemas.tables import batches, rows, runs, steps

_RUN = select(*(column for column in runs.c if column.name != "input"))


class Slice(NamedTuple):
    offset: int
    limit: int


class Listings(Store):
    """Each paged query returns its rows, and how many there are on all pages."""

    @patient
    def _all(self, query: Select[*tuple[Any, ...]]) -> Sequence[Row]:
        return self.database.fetch(query)

    def _paged(self, query: Select[*tuple[Any, ...]], part: Slice) -> tuple[Sequence[Row], int]:
        [(total,)] = self._all(select(func.count()).select_from(query.order_by(None).subquery()))
        return self._all(query.offset(part.offset).limit(part.limit)), total

    def _paged_runs(self, ids: Select[*tuple[Any, ...]], part: Slice) -> tuple[list[Row], int]:
        # Ids first, so that the database sorts no digests.
        found, total = self._paged(ids, part)
        return self.runs([run.id for run in found]), total

    def runs(self, run_ids: Sequence[str]) -> list[Row]:
        """In the order given, without those that have gone."""
        by_id = {run.id: run for run in self._all(_RUN.where(runs.c.id.in_(run_ids)))}
        return [by_id[run_id] for run_id in run_ids if run_id in by_id]

    def batch_ids(self, part: Slice) -> tuple[list[str], int]:
        found, total = self._paged(select(batches.c.id).order_by(batches.c.created_at.desc()), part)
        return [batch.id for batch in found], total

    def runs_of(self, batch: Row, state: str | None, part: Slice) -> tuple[list[Row], int]:
        if state:
            in_state = select(runs.c.id).where(runs.c.batch_id == batch.id, runs.c.state == state)
            return self._paged_runs(in_state.order_by(runs.c.position), part)
        positions = range(batch.size)[part.offset : part.offset + part.limit]
        return self.runs([run_id_of(batch.id, position) for position in positions]), batch.size

    def steps_in_hand(self, run_ids: Collection[str]) -> Sequence[Row]:
        """For each run: how many steps of each role or tool run, wait or ask, and one reason for waiting."""
        group = steps.c["run_id", "name", "state"]
        counts = select(*group, func.count().label("steps"), func.max(steps.c.error).label("why"))
        in_hand = steps.c.run_id.in_(run_ids), steps.c.state.in_(("running", "waiting", "asking"))
        return self._all(counts.where(*in_hand).group_by(*group).order_by(*group))

    def refused_rows(self, batch_id: str, part: Slice) -> tuple[Sequence[Row], int]:
        refused = select(rows.c.content).where(rows.c.batch_id == batch_id, rows.c.run_id.is_(None))
        return self._paged(refused.order_by(rows.c.position), part)

    def history(self, subject: str, part: Slice) -> tuple[list[Row], int]:
        """The finished runs about one subject, newest first and without replays."""
        return self._paged_runs(history(runs, subject, "id"), part)

    def latest_runs(self) -> Sequence[Row]:
        """The id and the finishing time of the first run in every subject's history."""
        return self._all(select(runs.c.id, runs.c.finished_at).where(runs.c.id.in_(of_latest_runs("id"))))

    def digests(self, run_ids: Collection[str]) -> Sequence[Row]:
        columns = runs.c["id", "finished_at", "label", "subject", "digest"]
        return self._all(select(*columns).where(runs.c.id.in_(run_ids)))

    def stamp(self) -> tuple[Any, ...]:
        """A cheap value that changes whenever a run ends, is reopened or is deleted."""
        last_end = select(func.max(runs.c.finished_at)).where(runs.c.finished_at.is_not(None))
        ended = func.sum(batches.c.size - batches.c.unfinished)
        return tuple(self._all(select(ended, last_end.scalar_subquery()))[0])
