import json

from sqlalchemy import func, insert, select, update

from orchestrator.ledger.lineage import Lineage
from orchestrator.ledger.retention import PruneRule, Retention
from schemas.tables import batches, exchanges, runs, schedules, steps
from tests.support.past_work import DAY, add_batch, add_call, add_step, end_batch
from tests.support.projects import build_project


def ended(ledger, days_ago, *subjects, state="done", **fields):
    return end_batch(ledger, add_batch(ledger, *subjects, **fields), days_ago, state)


def doomed(ledger, days, **flags):
    found = Retention(ledger.database).old_batches(PruneRule(ledger.now() - days * DAY, **flags))
    return [batch.id for batch, reason in found if reason is None]


def test_unfinished_work_is_never_deleted_and_cancelled_work_only_on_request(either_mode):
    ledger = either_mode.ledger
    done, cancelled = ended(ledger, 100, "a"), ended(ledger, 99, "b", state="cancelled")
    ended(ledger, 100, "c", state="paused"), ended(ledger, 100, "d", state="running"), ended(ledger, 5, "e")

    assert doomed(ledger, 30) == [done]
    assert doomed(ledger, 30, takes_cancelled=True) == [done, cancelled]
    ledger.database.change(update(batches).where(batches.c.id == done).values(state="running"))
    assert not Retention(ledger.database).delete([done], PruneRule(ledger.now()))


def test_what_kept_runs_are_compared_with_or_replay_stays(either_mode):
    ledger = either_mode.ledger
    nights = [ended(ledger, days, "a", "b") for days in (90, 80, 70)]
    dropped, original = ended(ledger, 60, "c"), ended(ledger, 50, "d")
    ended(ledger, 2, "other", replay_of=f"{original}-1")
    recent = ended(ledger, 1, "b")

    assert doomed(ledger, 30) == [*nights[:2], dropped]
    assert doomed(ledger, 30, keeps_latest=True) == nights[:2]
    for batch in doomed(ledger, 30):
        Retention(ledger.database).delete([batch], PruneRule(ledger.now()))
    assert Lineage(ledger.database).previous([f"{recent}-1"])[f"{recent}-1"].run_id == f"{nights[2]}-2"
    assert doomed(ledger, 30) == []

    ended(ledger, 40, "e"), add_batch(ledger, "e")
    assert doomed(ledger, 30) == []


def test_a_schedule_keeps_its_month_and_its_last_batch(either_mode):
    ledger = either_mode.ledger
    rare = {"name": "rare", "cron": "0 0 1 1 *", "time_zone": "UTC", "next_at": 9e9, "batch": {}}
    ledger.database.change(insert(schedules), rare | {"monthly_cap_micros": 1})
    older, _ = (ended(ledger, days, "a", schedule="rare") for days in (500, 200))
    last_month, *_ = (ended(ledger, days, "b", schedule="removed") for days in (40, 20, 10))

    assert doomed(ledger, 1) == [older, last_month]


def test_a_batch_goes_with_all_that_it_holds(either_mode):
    ledger = either_mode.ledger
    old, kept = add_batch(ledger, "a"), add_batch(ledger, "b")
    for batch in (old, kept):
        add_step(ledger, f"{batch}-1", "recon")
        add_call(ledger, f"{batch}-1", "recon")

    assert Retention(ledger.database).delete([end_batch(ledger, old, 1)], PruneRule(ledger.now()))
    Retention(ledger.database).free_unneeded()
    for table in (batches, runs, steps, exchanges):
        assert ledger.database.first(select(func.count()).select_from(table))[0] == 1


def test_the_command_prunes_and_the_kept_report_still_replays(embedded, tmp_path):
    project = build_project(tmp_path / "owner" / "widget")
    embedded.run("assess", project.path, "--offline", "--as-of", "2026-02-01", "--out", "out")
    [file] = (embedded.folder / "out").glob("due-diligence-*.json")
    report = json.loads(file.read_text())
    old = ended(embedded.ledger, 100, "a", "b")

    assert (
        "Would delete 1 batch with 2 runs."
        in embedded.run("prune", "--older-than", "30d", "--dry-run").stdout
    )
    assert embedded.ledger.views.find_batch(old)
    assert "number of days" in embedded.run("prune", "--older-than", "-1", status=2).stderr
    assert "Deleted 1 batch with 2 runs." in embedded.run("prune", "--older-than", "30").stdout
    assert embedded.ledger.views.find_batch(old) is None
    assert json.loads(embedded.run("replay", report["run_id"], "--format", "json").stdout) == report
