import re
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from orchestrator.ledger import Ledger
from orchestrator.ledger.retention import PruneRule, Retention
from orchestrator.reports import totals
from orchestrator.reports.metrics import exposition
from tests.support.past_work import add_batch, add_call, add_step, end_batch


def scrape(ledger):
    """A function that sums the samples of a metric which have the given labels."""
    families = text_string_to_metric_families(exposition(ledger).decode())
    samples = [sample for family in families for sample in family.samples]

    def total(name, **labels):
        found = [
            s.value for s in samples if s.name == f"repovet_{name}" and labels.items() <= s.labels.items()
        ]
        return sum(found) if found else None

    return total


def test_the_backlog_counts_runs_that_are_not_admitted_but_no_paused_or_later_batch(either_mode):
    ledger = either_mode.ledger
    batch = add_batch(ledger, "a", "b", "c")
    add_step(ledger, f"{batch}-1", "file_review.0", state="pending")
    add_step(ledger, f"{batch}-1", "join", state="pending")
    add_batch(ledger, "later", start_at=ledger.now() + 3600)
    ledger.batches.pause(add_batch(ledger, "paused"), "No credit.")
    ledger.fleet.check_in("one", ["review", "spare"], 8, 60)
    ledger.fleet.check_in("dead", ["risk"], 8, -1)
    ledger.services.read('odd "name"\n')
    ledger.services.block('odd "name"\n', 60, "429")

    total = scrape(ledger)

    assert [total("backlog_runs", state=state) for state in ("queued", "active")] == [2, 1]
    assert total("backlog_steps", queue="review", state="pending") == 1
    assert total("backlog_steps", queue="collect", state="unadmitted") == 2 * 9
    assert [total("queue_unserved", queue=queue) for queue in ("review", "spare", "risk")] == [0, 0, 1]
    assert (total("workers"), total("queue_workers", queue="review")) == (1, 1)
    assert total("batches", state="paused") == 1
    assert total("service_paused", service='odd "name"\n', reason="rate_limit") == 1


def test_each_role_has_its_latency_outcomes_retries_tokens_and_cost(either_mode):
    ledger = either_mode.ledger
    run = f"{add_batch(ledger, 'a')}-1"
    add_step(ledger, run, "file_review.0", seconds=0.3, ago=100)
    add_step(
        ledger, run, "file_review.1", seconds=7, degraded=True, setbacks={"failures": {"m": 2}}, deaths=1
    )
    add_step(ledger, run, "file_review.2", seconds=5000, state="failed")
    add_step(ledger, run, "file_review.3", generation=0)
    add_call(ledger, run, "file_review.0")
    add_call(ledger, run, "file_review.1", state="corrected", cost_micros=None)

    total = scrape(ledger)

    outcomes = ("done", "degraded", "failed")
    assert [total("steps_total", role="file_review", outcome=each) for each in outcomes] == [1, 1, 1]
    bounds = ("0.1", "0.5", "5.0", "10.0", "3600.0", "+Inf")
    assert [total("step_seconds_bucket", le=bound) for bound in bounds] == [0, 1, 1, 2, 2, 3]
    assert round(total("step_seconds_sum", role="file_review"), 1) == 5007.3
    assert total("retries_total", role="file_review") == 3
    assert total("model_calls_total", outcome="invalid") == 1
    assert total("tokens_total", role="file_review", direction="input") == 200
    assert total("cost_usd_total", model="deepseek:deepseek-flash") == 0.002


def test_steps_with_the_same_history_each_count(either_mode):
    ledger = either_mode.ledger
    run = f"{add_batch(ledger, 'a')}-1"
    for number in range(3):
        add_step(ledger, run, f"file_review.{number}", setbacks={"failures": {"m": 2}}, deaths=number)
    assert scrape(ledger)("retries_total") == 3 * 2 + 3


def test_counters_count_each_step_once_and_do_not_fall_after_a_prune(either_mode, monkeypatch):
    ledger, clock = either_mode.ledger, [1e9]
    monkeypatch.setattr(ledger.database, "now", lambda: clock[0])
    monkeypatch.setattr(ledger, "now", ledger.database.now)
    for night in range(1, 4):
        batch = add_batch(ledger, f"subject {night}")
        add_step(ledger, f"{batch}-1", "recon")
        add_call(ledger, f"{batch}-1", "recon")
        for _ in range(4):
            total = scrape(ledger)
            assert (total("steps_total"), total("tokens_total")) == (night, 110 * night)
            clock[0] += totals.SETTLE_SECONDS / 2
        end_batch(ledger, batch)
        clock[0] += 60
        assert scrape(ledger)("runs_ended_total") == night
        assert Retention(ledger.database).delete([batch], PruneRule(clock[0]))

    assert scrape(ledger)("steps_total", epoch="1000000000") == 3
    assert scrape(Ledger(either_mode.settings))("runs_ended_total", epoch="1000000000") is None


def test_the_alerts_and_the_manual_name_the_metrics_that_exist(embedded):
    exposed = set(re.findall(r"# TYPE (\w+)", exposition(embedded.ledger).decode()))
    root = Path(__file__).parents[3]
    alerts, manual = (
        set(re.findall(r"\brepovet_\w+", (root / name).read_text()))
        for name in ("deploy/alerts.yaml", "docs/operations.md")
    )
    assert alerts < exposed
    assert {name.removesuffix("_bucket") for name in manual} == exposed
