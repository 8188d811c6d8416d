from sqlalchemy import update

from orchestrator.diligence.export import summary_of
from orchestrator.diligence.summary import pruning
from orchestrator.diligence.summary.pruning import plan_prune
from orchestrator.ledger.retention import PruneRule, Retention
from schemas.tables import batches
from tests.orchestrator.diligence.summary.test_baselines import BLIND, NIGHTS, store, told
from tests.orchestrator.ledger.test_growth import work
from tests.support.entries import STOPPED, digest

CHANGED = {"advisories": ["GHSA-1"]} | STOPPED


def prune(product, old):
    """Returns those of the old batches that stay."""
    product.ledger.database.change(update(batches).where(batches.c.id.in_(old)).values(finished_at=1))
    retention, rule = Retention(product.ledger.database), PruneRule(2)
    plan = plan_prune(retention, rule)
    deleted = pruning.delete_batches(retention, rule, [batch for batch, reason in plan if not reason])
    return [batch.id for batch, _ in plan if batch.id not in deleted]


def nights(product, *fields):
    return [store(product, [digest(**one)]) for one in fields]


def reported(product, batch_id):
    return told(summary_of(product.ledger, batch_id).assessed[0].changes)


def test_the_last_night_that_knew_stays_only_while_it_is_needed(either_mode):
    *old, kept = nights(either_mode, {}, {}, BLIND, CHANGED)
    assert prune(either_mode, old) == prune(either_mode, old) == old[1:]
    assert [alarm for _, alarm in reported(either_mode, kept)] == [True, True]
    nights(either_mode, CHANGED)
    assert prune(either_mode, [kept]) == [kept]


def test_a_prune_during_an_outage_keeps_what_the_next_night_needs(either_mode):
    *old, _ = nights(either_mode, {}, {}, BLIND, BLIND, BLIND)
    assert prune(either_mode, old) == old[1:]
    assert [alarm for _, alarm in reported(either_mode, *nights(either_mode, CHANGED))] == [True, True]


def test_what_no_night_knew_holds_nothing(embedded):
    *old, _ = nights(embedded, *[BLIND] * 5)
    assert prune(embedded, old) == old[-1:]


def test_a_prune_changes_nothing_in_a_kept_summary(embedded):
    for number, (fields, expected) in enumerate(NIGHTS):
        *old, kept = nights(embedded, *(one | {"name": f"o/p{number}"} for one in fields))
        prune(embedded, old)
        assert reported(embedded, kept) == expected


def test_subjects_are_read_and_batches_deleted_in_groups(embedded, monkeypatch):
    monkeypatch.setattr(pruning, "_SUBJECTS_AT_A_TIME", 2)
    monkeypatch.setattr(pruning, "_RUNS_A_TRANSACTION", 2)
    lists = [nights(embedded, *(one | {"name": name} for one in ({}, {}, BLIND, CHANGED))) for name in "abc"]
    old = [batch_id for each in lists for batch_id in each[:3]]
    assert prune(embedded, old) == [batch_id for each in lists for batch_id in each[1:3]]
    assert len(embedded.ledger.views.batches()) == 9


def test_the_work_grows_in_step_with_the_nights(embedded):
    def plan(ledger):
        plan_prune(Retention(ledger.database), PruneRule(2))

    old = nights(embedded, {}, {})
    embedded.ledger.database.change(update(batches).where(batches.c.id.in_(old)).values(finished_at=1))
    nights(embedded, *[{}, BLIND] * 5)
    few = work(embedded.ledger, plan)
    nights(embedded, *[{}, BLIND] * 15)
    assert work(embedded.ledger, plan) <= 4.4 * few
