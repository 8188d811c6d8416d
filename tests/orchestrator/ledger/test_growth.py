"""What is asked about one run or one small batch costs the same, whatever else the ledger holds."""

import pytest
from sqlalchemy import event, text

from orchestrator.ledger import Ledger
from orchestrator.ledger.lineage import Lineage
from orchestrator.ledger.listings import Listings, Slice
from orchestrator.ledger.retention import PruneRule, Retention
from orchestrator.ledger.schedules import Schedules
from orchestrator.reports.metrics import exposition
from orchestrator.reports.status import status_of
from schemas.settings import Settings
from tests.support.past_work import add_batch, add_call, add_step, end_batch
from tests.support.product import new_database

PAGE = Slice(0, 5)
QUESTIONS = {
    "a run by its label": lambda ledger, batch: ledger.views.run("watched"),
    "a batch by its name": lambda ledger, batch: ledger.views.batch("night"),
    "the latest batch": lambda ledger, batch: ledger.views.batch_or_run(None),
    "unfinished batches": lambda ledger, batch: ledger.views.batches(("running", "paused")),
    "a status": lambda ledger, batch: status_of(ledger, batch),
    "its runs": lambda ledger, batch: ledger.views.run_lines(batch),
    "the run before": lambda ledger, batch: Lineage(ledger.database).previous([f"{batch}-1"]),
    "each subject's latest run": lambda ledger, batch: Listings(ledger.database).latest_runs(),
    "a schedule's last batch": lambda ledger, batch: Schedules(ledger.database).last_batch("nightly"),
    "a later scrape": lambda ledger, batch: exposition(ledger),
    "deleting a batch": lambda ledger, batch: Retention(ledger.database).delete(
        [end_batch(ledger, add_batch(ledger, "old"), 1)], PruneRule(ledger.now())
    ),
}


def work(ledger, question, *arguments):
    """How many instructions SQLite runs for it."""
    counted = []
    question(ledger, *arguments)

    def count(connection, *_):
        connection.set_progress_handler(lambda: counted.append(1), 1)

    event.listen(ledger.database.engine, "checkout", count)
    question(ledger, *arguments)
    event.remove(ledger.database.engine, "checkout", count)
    return len(counted)


def add_nights(ledger, count):
    for _ in range(count):
        night = add_batch(ledger, "watched", "other", schedule="nightly")
        add_step(ledger, f"{night}-1", "recon", ago=9000)
        add_call(ledger, f"{night}-1", "recon")
        ledger.batches.pause(night, "No credit.")
        end_batch(ledger, night, days_ago=1)


def test_other_nights_cost_nothing(embedded):
    ledger = embedded.ledger
    add_nights(ledger, 3)
    batch = add_batch(ledger, "watched")
    before = {name: work(ledger, question, batch) for name, question in QUESTIONS.items()}
    add_nights(ledger, 40)
    after = {name: work(ledger, question, batch) for name, question in QUESTIONS.items()}
    assert [name for name in QUESTIONS if after[name] > 1.2 * before[name]] == []


@pytest.mark.parametrize(
    "question",
    [
        lambda ledger, batch: Listings(ledger.database).runs_of(batch, None, PAGE),
        lambda ledger, batch: Listings(ledger.database).runs_of(batch, None, Slice(batch.size - 5, 5)),
        lambda ledger, batch: Listings(ledger.database).refused_rows(batch.id, PAGE),
        lambda ledger, batch: ledger.views.run_lines(batch.id, ["done"], 5),
        lambda ledger, batch: ledger.views.runs(batch.id, ("done", "failed"), ended_after=ledger.now()),
    ],
)
def test_a_page_costs_the_same_in_a_large_batch(embedded, question):
    ledger = embedded.ledger
    small, large = (add_batch(ledger, *map(str, range(size)), rows=[({}, 0)] * size) for size in (10, 300))
    usual, larger = (
        work(ledger, question, ledger.views.batch(end_batch(ledger, one))) for one in (small, large)
    )
    assert larger <= 1.2 * usual


def test_postgres_reads_the_steps_no_more_often_when_a_prune_frees_many_calls(postgres):
    ledger = Ledger(Settings(database_url=new_database(postgres), broker_url="redis://unused"), connections=1)
    ledger.schema.migrate()
    add_nights(ledger, 30)
    database, retention = ledger.database, Retention(ledger.database)
    database.change(text("ANALYZE"))
    retention.delete([batch.id for batch in ledger.views.batches()[:15]], PruneRule(ledger.now()))

    def passes():
        database.fetch(text("SELECT pg_stat_force_next_flush()"))
        return database.first(text("SELECT seq_scan FROM pg_stat_user_tables WHERE relname = 'steps'"))[0]

    before = passes()
    retention.free_unneeded()

    assert passes() - before <= 3
    assert database.first(text("SELECT count(*) FROM exchanges"))[0] == 15
    database.disconnect()
