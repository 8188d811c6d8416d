"""mypy takes a record's types on trust, so this holds them against what the databases return."""

from pydantic import TypeAdapter

from orchestrator.ledger.activity import Activity
from orchestrator.ledger.lineage import Lineage
from orchestrator.ledger.listings import Listings
from orchestrator.ledger.notices import Outbox
from orchestrator.ledger.payloads import pack
from orchestrator.ledger.retention import PruneRule, Retention
from tests.support.past_work import add_batch, add_call, add_step, end_batch


def test_every_field_has_its_declared_type(either_mode):
    ledger = either_mode.ledger
    views, database = ledger.views, ledger.database
    activity, lineage, listings = Activity(database), Lineage(database), Listings(database)
    old = end_batch(ledger, add_batch(ledger, "a/b"), days_ago=2)
    new = add_batch(ledger, "a/b", "c/d", rows=[({"text": "a/b"}, 0), ({"text": "?"}, None)])
    run_id = f"{new}-1"
    add_step(ledger, run_id, "recon", degraded=True, setbacks={"failures": {"m": 2}})
    add_step(ledger, run_id, "health", state="waiting", error="Not yet.")
    add_call(ledger, run_id, "recon")
    ledger.fleet.check_in("worker", ["review"], 4, 60)
    ledger.runs.finish(
        ledger.runs.load(ledger.runs.admit(2, None, 0)[0].id)[0], pack({}), {"verdict": "caution"}
    )
    ledger.batches.pause(new, "A key is missing.")
    run, steps = ledger.runs.load(run_id)
    period = (0, ledger.now() + 1)

    for records in (
        [run, ledger.services.read("a service"), Outbox(database, "a chat").next_event(0)],
        steps,
        ledger.steps.of_active_runs(None),
        ledger.fleet.living(),
        views.batches(),
        *(read(new) for read in (views.runs, views.run_lines, views.outcomes, views.rows, lineage.subjects)),
        views.steps(run_id),
        views.exchanges(run_id),
        lineage.among([f"{old}-1"]),
        lineage.previous([run_id]).values(),
        listings.latest_runs(),
        listings.steps_in_hand([run_id]),
        activity.ended_steps(*period, bounds=[5]),
        activity.model_calls(*period),
        activity.open_runs([new]),
        activity.open_steps([new]),
        [batch for batch, _ in Retention(database).old_batches(PruneRule(ledger.now()))],
    ):
        assert records
        for record in records:
            TypeAdapter(type(record)).validate_python(record, strict=True)
