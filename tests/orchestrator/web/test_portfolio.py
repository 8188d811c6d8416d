import json
from datetime import UTC, date, datetime

import pytest

from orchestrator.diligence.summary.knowledge import MAX_LOOK_BACK
from orchestrator.ledger.retention import PruneRule, Retention
from tests.support.entries import digest
from tests.support.osv_server import osv_record
from tests.support.past_work import add_batch, add_step
from tests.support.reports import collected, rendered


def names(client, query=""):
    return [run["label"] for run in client.get(f"/api/v1/portfolio?{query}").json()["items"]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", ["c/old", "b/Énorme", "a/fine"]),
        ("sort=name&order=asc", ["a/fine", "b/Énorme", "c/old"]),
        ("sort=bus_factor&order=asc", ["c/old", "a/fine", "b/Énorme"]),
        ("sort=bus_factor&order=desc", ["a/fine", "c/old", "b/Énorme"]),
        ("per_page=2&page=2", ["a/fine"]),
        ("page=9", []),
        ("q=éNORME b/", ["b/Énorme"]),
        ("q=%25", []),
        ("q=https://forge.example/c/old", ["c/old"]),
        ("q=abandoned", ["c/old"]),
        ("q=github", []),
        ("verdict=caution", ["b/Énorme"]),
        ("license=MIT&maintenance=active", ["a/fine"]),
        ("risk=maintenance", ["c/old"]),
    ],
)
def test_sorting_filtering_and_paging(client, query, expected):
    ended = {"maintenance": "abandoned", "bus_factor": 0}
    client.store(
        [
            digest("a/fine", facts={"bus_factor": 4}),
            digest("b/Énorme", "caution", {"license": "BUSL-1.1", "bus_factor": None}),
            digest("c/old", "not_recommended", ended, {"maintenance": "critical"}),
        ]
    )
    assert names(client, query) == expected
    assert client.get(f"/portfolio?{query}").text.count('name="run"') == len(expected)


def test_it_follows_the_ledger_and_history_says_what_changed(client):
    [first] = client.store([digest()])
    assert names(client, "verdict=recommend") == ["owner/project"]
    [second] = client.store([digest(verdict="caution", facts={"license": "BUSL-1.1"})])
    client.store([digest(verdict="not_recommended")], replay_of=second)
    client.post("/api/v1/batches", json={"targets": ["owner/project"]})
    found = client.get("/api/v1/portfolio").json()
    assert ([run["id"] for run in found["items"]], found["counts"]["verdict"]) == ([second], {"caution": 1})

    history = client.get(f"/api/v1/runs/{first}/history?per_page=1").json()
    assert (history["total"], history["items"][0]["id"]) == (2, second)
    assert "BUSL-1.1" in history["items"][0]["changes"][1]

    client.store([digest(verdict="not_recommended", as_of=date(2020, 1, 1))])
    assert names(client, "verdict=caution") == ["owner/project"]

    ledger = client.site.ledger
    assert Retention(ledger.database).delete([ledger.views.run(second).batch_id], PruneRule(ledger.now()))
    assert names(client, "verdict=recommend") == ["owner/project"]


def test_others_text_stays_text_on_every_page(client):
    name = "</main><script>alert(1)</script>\"'"
    made = rendered(collected(name=name, need=name))
    one, two = client.store([made.digest] * 2, outputs=[made.report.model_dump(mode="json")] * 2)
    batch = client.site.ledger.views.run(one).batch_id
    for path in (
        *("/", "/portfolio", f"/portfolio?q={name}", f"/batches/{batch}", f"/batches/{batch}/summary"),
        *(f"/runs/{one}{page}" for page in ("", "/report", "/history", "?fact=license", f"?fact={name}")),
        f"/compare?run={one}&run={two}",
    ):
        reply = client.get(path)
        assert ("<script>alert" in reply.text, "&lt;script&gt;alert" in reply.text) == (False, True), path
        assert "script-src 'self';" in reply.headers["content-security-policy"]
    file = client.get(f"/api/v1/runs/{one}/report/file?format=html")
    assert file.headers["content-disposition"].startswith('attachment; filename="due-diligence-main-script')


def fail(ledger, subject):
    run_id = f"{add_batch(ledger, subject)}-1"
    add_step(ledger, run_id, "snapshot", state="failed")
    ledger.runs.finish(ledger.runs.load(run_id)[0], error="The clone failed.")
    return run_id


def test_a_failure_shows_until_a_later_run_succeeds(client):
    ledger, day = client.site.ledger, date(2020, 1, 1)
    client.store([digest(as_of=day)])
    [assessed] = client.store([digest(verdict="caution", as_of=day)])
    *_, failure = (fail(ledger, "forge.example/owner/project") for _ in range(MAX_LOOK_BACK + 1))
    never = fail(ledger, "forge.example/owner/typo")

    def failures(query=""):
        found = client.get(f"/api/v1/portfolio?{query}").json()
        return found["failed"], {run["id"]: run["failure"] and run["failure"]["id"] for run in found["items"]}

    assert failures() == (2, {assessed: failure})
    assert failures("failed=true") == (2, {assessed: failure, never: never})
    assert "The clone failed." in client.get("/portfolio?failed=true&q=typo").text
    history = f"/api/v1/runs/{assessed}/history"
    assert client.get(history).json()["total"] == 2
    states = [run["state"] for run in client.get(f"{history}?with_failed=true&per_page=200").json()["items"]]
    assert states == ["failed"] * (MAX_LOOK_BACK + 1) + ["done"] * 2

    [later] = client.store([digest(as_of=datetime.now(UTC).date())])
    assert failures() == (1, {later: None})
    [newest] = client.get(f"{history}?with_failed=true&per_page=1").json()["items"]
    assert "Caution" in newest["changes"][0]


def test_a_package_of_several_has_its_own_name(client):
    [run_id] = client.store([digest("part", repository="owner/whole")])
    [row] = client.get("/api/v1/portfolio?q=part").json()["items"]
    assert (row["label"], row["title"]) == ("owner/whole", "part")
    for path in ("/portfolio", f"/batches/{row['batch_id']}", f"/runs/{run_id}/history", f"/runs/{run_id}"):
        assert ">part" in client.get(path).text


def test_the_earlier_versions_of_a_gate_are_not_in_use(connect, embedded, tmp_path):
    (osv := tmp_path / "osv").mkdir()
    (osv / "a.json").write_text(json.dumps(osv_record("PYSEC-1", "one", "fixed 2.0")))
    client = connect(osv_dir=osv)
    in_use = client.post("/api/v1/batches", json={"targets": ["pkg:pypi/two@1.0"]}).json()["id"]
    for folder, version in (("old", "1.0"), ("new", "2.0")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "requirements.txt").write_text(f"one=={version}\ntwo=={version}\n")
    files = ("--from", "new/requirements.txt", "--base", "old/requirements.txt")
    embedded.environment |= {"REPOVET_HOME": str(client.site.settings.home), "REPOVET_OSV_DIR": str(osv)}
    embedded.run("assess", "--offline", *files, cwd=tmp_path)

    rows = {row["title"]: row for row in client.get("/api/v1/portfolio").json()["items"]}
    assert sorted(rows) == ["one@2.0", "two@1.0", "two@2.0"]
    assert (rows["two@1.0"]["batch_id"], rows["two@1.0"]["kind"]) == (in_use, "package")
    assert client.get(f"/batches/{rows['one@2.0']['batch_id']}").text.count(">earlier version<") == 2


def test_a_history_without_a_change_names_what_was_not_compared(client):
    for _ in range(2):
        [run_id] = client.store([digest(facts={"license": None})])
    page = client.get(f"/runs/{run_id}/history").text
    assert page.count("Not compared, for lack of data: licence") == 1
