import json
import math

from orchestrator.diligence.summary.pruning import plan_prune
from orchestrator.ledger.retention import PruneRule, Retention
from tests.support.osv_server import osv_record


def test_packages_are_answered_at_submission_and_can_be_traced(connect, tmp_path):
    (tmp_path / "osv").mkdir()
    (tmp_path / "osv" / "a.json").write_text(json.dumps(osv_record("PYSEC-1", "flawed", "fixed 2.0")))
    client = connect(osv_dir=tmp_path / "osv")
    targets = [f"pkg:pypi/{name}@1.0" for name in ("flawed", "one", "two")]
    earlier, batch = (client.post("/api/v1/batches", json={"targets": targets}).json() for _ in range(2))
    retention, rule = Retention(client.site.ledger.database), PruneRule(math.inf, keeps_latest=True)
    assert [old.id for old, why_kept in plan_prune(retention, rule) if not why_kept] == [earlier["id"]]
    assert retention.delete([earlier["id"]], rule)
    runs = [f"{batch['id']}-{number}" for number in (1, 2, 3)]
    reports = [client.get(f"/api/v1/runs/{run}/report").json() for run in runs]
    assert [(each["name"], each["verdict"]) for each in reports] == [
        ("flawed", "caution"),
        ("one", "recommend"),
        ("two", "recommend"),
    ]
    assert "PYSEC-1" in client.get(f"/runs/{runs[0]}?fact=own_advisories").text
    pages = ["/portfolio", f"/batches/{batch['id']}", f"/compare?run={runs[0]}&run={runs[2]}"]
    pages += [f"/runs/{runs[2]}{page}" for page in ("", "/report", "/history")]
    assert [page for page in pages if "two" not in client.get(page).text] == []
    assert "Took" not in client.get(f"/batches/{batch['id']}").text
    assert "It cost nothing" in client.get(f"/runs/{runs[2]}/report").text
    why_no_forecast = f"/runs/{runs[2]}?fact=silence_chance"
    assert why_no_forecast in client.get(f"/runs/{runs[2]}/history").text
    assert reports[2]["facts"]["silence_chance"]["note"][:30] in client.get(why_no_forecast).text


def test_a_package_of_which_nothing_is_known_is_refused(client):
    refused = client.post("/api/v1/batches", json={"targets": ["pkg:pypi/one@1.0"]})
    assert refused.is_client_error
    assert "REPOVET_OSV_DIR" in refused.text
