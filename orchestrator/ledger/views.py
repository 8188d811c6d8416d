"""Reading the ledger for people."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Select, func, literal_column, select

from orchestrator.ledger.database import Row, Store, patient
from schemas.errors import UsageError
from schemas.tables import batches, exchanges, results, rows, runs, steps

_BATCH = select(*(column for column in batches.c if column.name not in ("definition", "options")))
_RUN = select(*(column for column in runs.c if column.name != "input"))


class NotFoundError(UsageError):
    pass


class Views(Store):
    @patient
    def _all(self, query: Select[*tuple[Any, ...]]) -> Sequence[Row]:
        return self.database.fetch(query)

    def batches(
        self, states: Collection[str] = (), limit: int | None = None, offset: int = 0
    ) -> Sequence[Row]:
        """Newest first."""
        query = _BATCH.where(batches.c.state.in_(states)) if states else _BATCH
        return self._all(query.order_by(batches.c.created_at.desc()).limit(limit).offset(offset))

    def find_batch(self, id_or_name: str) -> Row | None:
        named = _BATCH.where((batches.c.id == id_or_name) | (batches.c.name == id_or_name))
        return next(iter(self._all(named.order_by(batches.c.created_at.desc()).limit(1))), None)

    def batch(self, id_or_name: str) -> Row:
        if found := self.find_batch(id_or_name):
            return found
        raise NotFoundError(f"There is no batch {id_or_name!r}. `repovet status` lists them.")

    def run(self, id_or_label: str) -> Row:
        """A run by its id, or else the latest with this label."""
        latest = select(runs).where(runs.c.label == id_or_label).order_by(runs.c.created_at.desc()).limit(1)
        if found := self._all(select(runs).where(runs.c.id == id_or_label)) or self._all(latest):
            return self.run(found[0].duplicate_of) if found[0].duplicate_of else found[0]
        raise NotFoundError(f"There is no run {id_or_label!r}. `repovet status BATCH` lists a batch's runs.")

    def batch_or_run(self, name: str | None) -> tuple[Row, Row | None]:
        """What an id or a name means: a run and its batch, or a batch alone. Default: the latest."""
        if name is None:
            if latest := self.batches(limit=1):
                return latest[0], None
            raise NotFoundError("Nothing has been assessed yet. Start with `repovet assess TARGET`.")
        if by_id := self._all(_BATCH.where(batches.c.id == name)):
            return by_id[0], None
        try:
            run = self.run(name)
        except NotFoundError:
            if batch := self.find_batch(name):
                return batch, None
            raise NotFoundError(f"There is no batch or run {name!r}. `repovet status` lists them.") from None
        return self.batch(run.batch_id), run

    def runs(
        self, batch_id: str, states: Collection[str] = (), ended_after: float | None = None
    ) -> Sequence[Row]:
        query = _RUN.where(runs.c.batch_id == batch_id).order_by(runs.c.position)
        query = query.where(runs.c.state.in_(states)) if states else query
        return self._all(query if ended_after is None else query.where(runs.c.finished_at > ended_after))

    def run_counts(self, batch_id: str) -> dict[str, int]:
        counts = select(runs.c.state, func.count()).where(runs.c.batch_id == batch_id).group_by(runs.c.state)
        return {row[0]: row[1] for row in self._all(counts)}

    def open_step_counts(self, batch_id: str) -> Sequence[Row]:
        """For the runs in progress: how many steps each queue has in each state, and a reason for waiting."""
        counts = select(
            steps.c.queue, steps.c.state, func.count().label("steps"), func.max(steps.c.error).label("why")
        )
        in_progress = counts.join(runs).where(
            runs.c.batch_id == batch_id, runs.c.state.in_(("active", "waiting"))
        )
        return self._all(in_progress.where(steps.c.name != "join").group_by(steps.c.queue, steps.c.state))

    def rows(self, batch_id: str) -> Sequence[Row]:
        return self._all(select(rows).where(rows.c.batch_id == batch_id).order_by(rows.c.position))

    def previous_digests(self, batch_id: str) -> dict[str, Any]:
        """For each run of the batch, the digest of its subject's last earlier run, of no later day."""
        earlier = runs.alias("earlier")
        previous = (
            select(earlier.c.digest)
            .where(earlier.c.subject == runs.c.subject, earlier.c.created_at < runs.c.created_at)
            .where(earlier.c.state == literal_column("'done'"), earlier.c.replay_of.is_(None))
            .where(earlier.c.as_of <= runs.c.as_of)
            .order_by(earlier.c.as_of.desc(), earlier.c.created_at.desc())
            .limit(1)
        )
        pairs = self._all(select(runs.c.id, previous.scalar_subquery()).where(runs.c.batch_id == batch_id))
        return {run_id: digest for run_id, digest in pairs if digest}

    def outputs(self, run_ids: Collection[str]) -> dict[str, Any]:
        return {
            row.run_id: row.output for row in self._all(select(results).where(results.c.run_id.in_(run_ids)))
        }

    def steps(self, run_id: str) -> Sequence[Row]:
        """In the order in which they started."""
        ordered = select(steps).order_by(steps.c.started_at.is_(None), steps.c.started_at, steps.c.key)
        return self._all(ordered.where(steps.c.run_id == run_id, steps.c.name != "join"))

    def exchanges(self, run_id: str) -> Sequence[Row]:
        return self._all(
            select(exchanges).where(exchanges.c.run_id == run_id).order_by(exchanges.c.started_at)
        )
