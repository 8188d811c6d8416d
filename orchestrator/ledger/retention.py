"""Deleting old batches. A batch goes whole or stays whole, so whatever is left can be shown and replayed."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, delete, func, select

from orchestrator.ledger.columns import columns_for
from orchestrator.ledger.database import Store, patient
from orchestrator.ledger.lineage import (
    STORED_DIGESTS,
    StoredDigest,
    of_latest_runs,
    of_previous_batch,
    of_previous_run,
)
from orchestrator.ledger.unneeded import unneeded_exchanges, unneeded_payloads
from schemas.tables import batches, notices, runs, schedules

DAY_SECONDS = 86_400
MEASURED_FROM = "a newer batch's changes are measured from it"
# The longest month, in any time zone.
_MONTH_SECONDS = 32 * DAY_SECONDS
# By its statistics nothing is unneeded yet, so Postgres would read all steps again for each row that is.
_ONE_PASS = "SET LOCAL enable_nestloop = off; SET LOCAL jit = off"


class PruneRule(NamedTuple):
    ended_before: float
    keeps_latest: bool = False
    takes_cancelled: bool = False


class OldBatch(NamedTuple):
    id: str
    name: str
    size: int
    finished_at: float


def _is_old(rule: PruneRule) -> ColumnElement[bool]:
    states = ("done", "cancelled") if rule.takes_cancelled else ("done",)
    return batches.c.state.in_(states) & (batches.c.finished_at < rule.ended_before)


def _is_newer(rule: PruneRule) -> ColumnElement[bool]:
    return runs.c.batch_id.not_in(select(batches.c.id).where(_is_old(rule)))


def _old_subjects(rule: PruneRule) -> Select[tuple[str]]:
    """What the old batches are about. No run about anything else is compared with one of theirs."""
    old = runs.alias("old")
    return select(old.c.subject).join(batches).where(_is_old(rule))


class Retention(Store):
    @patient
    def old_batches(self, rule: PruneRule) -> list[tuple[OldBatch, str | None]]:
        """The batches that the rule covers, oldest first, each with the reason to keep it if there is one."""
        old = select(*columns_for(OldBatch, batches)).where(_is_old(rule))
        found = self.database.records(OldBatch, old.order_by(batches.c.created_at))
        reasons = {
            batch_id: reason
            for reason, needed in self._needs(rule)
            for batch_id in self.database.scalars(needed.distinct())
        }
        return [(batch, reasons.get(batch.id)) for batch in found]

    @patient
    def old_subjects(self, rule: PruneRule) -> list[str]:
        return self.database.scalars(_old_subjects(rule).distinct())

    @patient
    def newer_digests(self, rule: PruneRule, subjects: Collection[str]) -> list[StoredDigest]:
        """Those of the batches that the rule does not cover, with each subject's together."""
        newer = STORED_DIGESTS.where(runs.c.subject.in_(subjects), _is_newer(rule))
        return self.database.records(StoredDigest, newer.order_by(runs.c.subject))

    @patient
    def latest_digests(self, rule: PruneRule) -> list[StoredDigest]:
        """That of each old subject's latest run."""
        latest = STORED_DIGESTS.where(runs.c.id.in_(of_latest_runs("id")))
        return self.database.records(StoredDigest, latest.where(runs.c.subject.in_(_old_subjects(rule))))

    @patient
    def delete(self, batch_ids: list[str], rule: PruneRule) -> list[str]:
        """Delete batches with their runs and steps, and return them: those that the rule still covers."""
        doomed = delete(batches).where(batches.c.id.in_(batch_ids), _is_old(rule))
        with self.database.transaction() as connection:
            deleted = list(connection.scalars(doomed.returning(batches.c.id)))
            connection.execute(delete(notices).where(notices.c.batch_id.in_(deleted)))
        return deleted

    @patient
    def free_unneeded(self) -> None:
        """Delete the exchanges and payloads that deleted batches have left, and nothing else refers to."""
        for unneeded in (unneeded_exchanges, unneeded_payloads):
            with self.database.transaction() as connection:
                if self.database.is_postgres:
                    connection.exec_driver_sql(_ONE_PASS)
                connection.execute(unneeded(self.database))

    def _needs(self, rule: PruneRule) -> Iterator[tuple[str, Select[*tuple[Any, ...]]]]:
        # Only the batches that the rule keeps have needs. Else each night would hold the one before.
        is_kept = _is_newer(rule)
        original = runs.alias("original")
        replayed = select(original.c.batch_id).join(runs, runs.c.replay_of == original.c.id)
        yield "a newer batch replays one of its runs", replayed.where(is_kept)

        scheduled = select(batches.c.id).where(batches.c.schedule.is_not(None))
        of_this_month = batches.c.created_at > self.database.now() - _MONTH_SECONDS
        yield "it counts towards its schedule's monthly cap", scheduled.where(of_this_month)
        firing = batches.alias("firing")
        latest = select(func.max(firing.c.created_at)).where(firing.c.schedule == batches.c.schedule)
        yield (
            "its schedule's next batch will be compared with it",
            scheduled.where(
                batches.c.schedule.in_(select(schedules.c.name)),
                batches.c.created_at == latest.scalar_subquery(),
            ),
        )

        previous = select(of_previous_run("batch_id")).select_from(runs)
        yield MEASURED_FROM, previous.where(is_kept, runs.c.subject.in_(_old_subjects(rule)))
        kept = select(of_previous_batch()).select_from(batches).where(~func.coalesce(_is_old(rule), False))
        yield MEASURED_FROM, kept.where(batches.c.series.is_not(None))
        if rule.keeps_latest:
            yield "it has a repository's latest report", of_latest_runs("batch_id")
