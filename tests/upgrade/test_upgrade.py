"""Today's repovet on the ledger and the copied flow that a release wrote. `record.py` made them."""

import json
import sqlite3
import tarfile
import time
from contextlib import closing
from itertools import islice

import psycopg
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import Double, MetaData, create_engine, func, insert, select, update

from orchestrator.diligence.summary.formats import FORMATS
from orchestrator.intake.answers import answer
from orchestrator.intake.replays import rebuild
from orchestrator.ledger.approvals import Approvals
from orchestrator.ledger.conversion import Conversion
from orchestrator.ledger.retention import Retention
from orchestrator.reports.traces import trace_of
from orchestrator.web.app import create_app
from orchestrator.web.site import Site
from schemas.tables import exchanges, payloads, results, schedules, steps, workers
from tests.support.firing import fire_schedules
from tests.support.osv_server import osv_record
from tests.support.projects import AS_OF, build_project
from tests.upgrade.record import EXCEPTION, GATE, RECORDINGS, STOPS, WORKING_FOLDER
from tests.upgrade.world import CRITICAL, NEXT_NIGHT, NOTICE, world_of

RELEASES = sorted({file.name.rsplit(".", 3)[0] for file in RECORDINGS.iterdir()})
BY_UPGRADE = "(repovet's way of judging changed)"
INJECTION = """on: issues
jobs:
  greet:
    runs-on: ubuntu-latest
    steps:
      - run: echo "${{ github.event.issue.title }}"
"""


def restore(archive, product):
    """Returns the rows of each table, read before today's code has seen them."""
    with tarfile.open(archive) as packed:
        packed.extractall(product.folder, filter="data")
    script = (product.folder / "ledger.sql").read_text().replace(WORKING_FOLDER, str(product.folder))
    if url := product.environment.get("REPOVET_DATABASE_URL"):
        with psycopg.connect(url) as connection:
            connection.execute(script)
        engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    else:
        product.settings.home.mkdir()
        with closing(sqlite3.connect(product.settings.home / "ledger.db")) as connection:
            connection.executescript(script)
        engine = create_engine(f"sqlite:///{product.settings.home / 'ledger.db'}")
    released = MetaData()
    released.reflect(engine)
    with engine.begin() as connection:
        move_to_an_hour_ago(connection, released.tables)
        rows = {name: connection.execute(select(table)).all() for name, table in released.tables.items()}
    engine.dispose()
    return rows


def move_to_an_hour_ago(connection, tables):
    """So that the test is the same on any day."""
    shift = time.time() - 3600 - connection.scalar(select(func.max(tables["batches"].c.created_at)))
    for table in tables.values():
        for column in table.c:
            if isinstance(column.type, Double) and column.name != "seconds":
                connection.execute(update(table).where(column > 0).values({column: column + shift}))


def assert_holds(now, then, place):
    """All that the release wrote is there. Fields may have been added."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert name in now, f"{place}.{name} is lost"
            assert_holds(now[name], value, f"{place}.{name}")
    elif isinstance(then, list):
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place}[{index}]")
    else:
        assert now == then, place


def check_that_all_opens(product, get, stored):
    assert len(stored["results"]) == 14
    samples = {}
    for run_id, output in stored["results"]:
        report = json.loads(output)
        assert_holds(get(f"/api/v1/runs/{run_id}/report").json(), report, run_id)
        samples[report["language"], report["intent"]["written_by"]["by"]] = run_id, report
    assert len(samples) == 4
    for run_id, report in samples.values():
        assert report["conclusion"] in get(f"/api/v1/runs/{run_id}/report/file?format=md").text
        assert report["commit"][:10] in get(f"/runs/{run_id}/report").text
        get(f"/runs/{run_id}/history")
        get(f"/runs/{run_id}/completeness")
        get(f"/runs/{run_id}?fact=license")
        rebuilt = rebuild(product.ledger, product.ledger.views.run(run_id), product.settings)
        assert (rebuilt["verdict"], rebuilt["review"]["scores"]) == (
            report["verdict"],
            report["review"]["scores"],
        )
    get("/compare?" + "&".join(f"run={run_id}" for run_id, _ in samples.values()))
    assert "Assessed before reports listed packages" in get("/packages?q=six").text
    for exchange in stored["exchanges"]:
        step = get(f"/api/v1/runs/{exchange.run_id}/steps/{exchange.step}").json()
        assert exchange.reply in [one["reply"] for one in step["exchanges"]]
    for format in FORMATS:
        get(f"/api/v1/batches/nightly/summary?format={format}")
    assert "该仓库" in get("/api/v1/batches/chinese-model/summary?format=md").text
    named = {batch.series for batch in product.ledger.views.batches()}
    assert named == {"chinese", "chinese-model", "nightly", None}
    assert get("/api/v1/portfolio").json()["total"] == 9
    assert "Tea is old." in get("/approvals").text


def summary(get, batch):
    lines = get(f"/api/v1/batches/{batch}/summary?format=jsonl").text.splitlines()
    return {record["target"].rpartition("/")[2]: record for record in map(json.loads, lines)}


def check_that_unfinished_work_goes_on(product, get, stored, world):
    ledger = product.ledger
    [question] = Approvals(ledger.database).waiting()
    answer(ledger, question.run_id, question.step_key, question.question.id, "approve")
    ledger.database.change(update(schedules).values(next_at=time.time()))
    fire_schedules(ledger, product.settings, None)
    product.run("resume", status=1)  # `midway` reaches the gate

    assert get(f"/api/v1/runs/{question.run_id}/output").json() == "Tea is old."
    assert "Accepted until" in summary(get, "leap-day")["accepted"]["exception"]
    night = summary(get, "nightly")
    assert {record["status"] for record in night.values()} == {"done"}
    assert {name: record["changes"] for name, record in night.items() if record["alarm"]} == {
        "midway": ["Verdict: Recommend → Not recommended", "Now deprecated"]
    }
    assert night["unrated"]["changes"] == [f"Verdict: Recommend → Caution {BY_UPGRADE}"]
    for name in STOPS:
        report = get(f"/api/v1/runs/{night[name]['run_id']}/report").json()
        assert {file["by"] for file in report["review"]["files"]} == {"model"}
        assert report["review"]["written_by"]["by"] == "model"
    paid_for = [json.loads(exchange.request) for exchange in stored["exchanges"] if exchange.reply]
    assert [body for body in world.model.requests if body in paid_for] == []
    assert get(f"/api/v1/runs/{night['steady']['run_id']}").json()["usage"]["cached_calls"] >= 1


def check_the_next_night(product, get, world):
    repositories = world.repositories
    for name in ("worded", "unrated", "layered"):
        repositories[name].commit({"docs/notes.md": "Nothing that bears on a verdict.\n"}, date=NEXT_NIGHT)
    repositories["ended"].commit({"README.md": f"# Ended\n\n{NOTICE}\n"}, date=NEXT_NIGHT)
    repositories["automated"].commit({".github/workflows/greet.yml": INJECTION}, date=NEXT_NIGHT)
    world.osv.records["GHSA-3333-3333-3333"] = osv_record("GHSA-3333-3333-3333", "gadget", **CRITICAL)
    (product.folder / "exceptions.json").write_text(json.dumps([EXCEPTION]))

    # Exit 1, as `ended` reaches the gate. A refusal of the old flow would be 2, and name its cause.
    same = ("--name", "nightly", *GATE, "--flow", "my-diligence")
    product.run("assess", *world.nightly_list, "--as-of", NEXT_NIGHT, *same, status=1)

    night = summary(get, "nightly")
    assert {name: record["changes"] for name, record in night.items() if record["alarm"]} == {
        "exposed": ["Verdict: Recommend → Caution", "New advisory: GHSA-3333-3333-3333"],
        "ended": ["Verdict: Recommend → Not recommended", "Now deprecated"],
        "automated": ["Verdict: Recommend → Caution"],
    }
    assert night["steady"]["changes"] == []
    assert f"New advisory: GHSA-2222-2222-2222 {BY_UPGRADE}" in night["layered"]["changes"]


@pytest.mark.parametrize("release", RELEASES)
def test_what_a_release_stored_opens_goes_on_and_raises_no_false_alarm(release, either_mode, tmp_path):
    product, database = either_mode, "postgres" if either_mode.is_fleet else "sqlite"
    stored = restore(RECORDINGS / f"{release}.{database}.tar.xz", product)
    dashboard = TestClient(create_app(Site(product.settings, product.ledger)), "http://localhost")

    def get(path):
        return dashboard.get(path).raise_for_status()

    assert len(list(islice(Conversion(product.ledger.database).run(), 7))) == 7  # half of them
    check_that_all_opens(product, get, stored)
    with world_of(database, tmp_path / "served") as world:
        product.environment |= world.environment
        if product.is_fleet:
            product.start_worker(wait=False)
        check_that_unfinished_work_goes_on(product, get, stored, world)
        check_the_next_night(product, get, world)


@pytest.mark.parametrize("release", RELEASES)
def test_compacting_changes_nothing_that_is_shown_wherever_it_is_interrupted(
    release, either_mode, monkeypatch
):
    product, database = either_mode, "postgres" if either_mode.is_fleet else "sqlite"
    run_ids = [run.id for run in restore(RECORDINGS / f"{release}.{database}.tar.xz", product)["runs"]]
    ledger = product.ledger

    def shown():
        return json.dumps([[trace_of(ledger, one), ledger.views.outputs([one])] for one in run_ids])

    def stored_bytes():
        columns = (steps.c.input, steps.c.output, results.c.output, exchanges.c.request, payloads.c.body)
        return sum(ledger.database.first(select(func.sum(func.length(one))))[0] or 0 for one in columns)

    def interrupt(_):
        raise KeyboardInterrupt

    before, size = shown(), stored_bytes()
    conversion = Conversion(ledger.database).run()
    next(conversion)
    monkeypatch.setattr("orchestrator.ledger.conversion._RunConversion.convert_result", interrupt)
    with pytest.raises(KeyboardInterrupt):
        next(conversion)
    assert shown() == before

    assert "Compacted" in product.run("migrate").stdout
    Retention(ledger.database).free_unneeded()
    assert shown() == before
    assert stored_bytes() < size / 3
    assert list(Conversion(ledger.database).run()) == []


def test_nothing_new_reaches_the_ledger_while_a_worker_of_the_release_lives(fleet, tmp_path):
    as_the_release = {"id": "old:1:a", "queues": ["collect"], "slots": 1, "lease_until": time.time() + 600}
    fleet.ledger.database.change(insert(workers).values(as_the_release))
    worker, target = fleet.start_worker(), build_project(tmp_path / "widget").path
    assert "earlier release, such as old:1:a" in fleet.run("submit", target, *AS_OF, status=2).stderr
    log = worker.log.read_text()
    assert ("worker.waiting" in log, "worker.ready" in log) == (True, False)

    fleet.ledger.fleet.check_out("old:1:a")
    fleet.run("assess", target, *AS_OF)
