"""Which old batches can go without a change to what the newer ones report."""

from collections.abc import Iterable, Iterator

from orchestrator.diligence.summary.baselines import batches_read, batches_to_be_read
from orchestrator.ledger.lineage import Lineage, StoredDigest
from orchestrator.ledger.retention import MEASURED_FROM, OldBatch, PruneRule, Retention

_SUBJECTS_AT_A_TIME = 100
_RUNS_A_TRANSACTION = 1000


def plan_prune(retention: Retention, rule: PruneRule) -> list[tuple[OldBatch, str | None]]:
    """The batches that the rule covers, oldest first, each with the reason to keep it if there is one."""
    old = retention.old_batches(rule)
    to_delete = {batch.id for batch, reason in old if not reason}
    if not to_delete:
        return old
    lineage = Lineage(retention.database)
    latest = (run for run in retention.latest_digests(rule) if run.batch_id not in to_delete)
    reasons = dict.fromkeys(
        batches_to_be_read(lineage, latest), "the next assessment will be compared with it"
    )
    reasons |= dict.fromkeys(batches_read(lineage, _newer_runs(retention, rule)), MEASURED_FROM)
    return [(batch, reason or reasons.get(batch.id)) for batch, reason in old]


def _newer_runs(retention: Retention, rule: PruneRule) -> Iterator[StoredDigest]:
    """Those that may look back into an old batch."""
    subjects = retention.old_subjects(rule)
    for start in range(0, len(subjects), _SUBJECTS_AT_A_TIME):
        yield from retention.newer_digests(rule, subjects[start : start + _SUBJECTS_AT_A_TIME])


def delete_batches(retention: Retention, rule: PruneRule, batches: Iterable[OldBatch]) -> set[str]:
    """Returns the ids of those that went. Small ones share a transaction."""
    deleted, group, size = set[str](), [], 0
    for batch in batches:
        group.append(batch.id)
        size += max(1, batch.size)
        if size >= _RUNS_A_TRANSACTION:
            deleted.update(retention.delete(group, rule))
            group, size = [], 0
    return deleted.union(retention.delete(group, rule)) if group else deleted
