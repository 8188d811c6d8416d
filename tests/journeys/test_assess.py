import json

from tests.support.git_server import GitServer
from tests.support.projects import build_project

AS_OF = ("--offline", "--as-of", "2026-02-01")


def only_report(folder):
    [file] = folder.glob("due-diligence-*.json")
    return json.loads(file.read_text())


def test_a_fleet_without_a_shared_folder_agrees_with_an_embedded_command(fleet, tmp_path):
    build_project(tmp_path / "served" / "owner" / "widget")
    workers = [
        fleet.start_worker("--queues", queues, wait=False)
        for queues in ("collect,render", "review", "recon,health,risk")
    ]
    with GitServer(tmp_path / "served") as server:
        url = server.url_of("owner/widget")
        fleet.run("assess", url, *AS_OF, "--out", "fleet")
        fleet.run("assess", url, *AS_OF, "--out", "alone", REPOVET_DATABASE_URL="", REPOVET_BROKER_URL="")

    on_fleet, alone = only_report(fleet.folder / "fleet"), only_report(fleet.folder / "alone")
    assert on_fleet["facts"]["license"]["value"] == "MIT"
    assert len(on_fleet["review"]["files"]) == 3
    for field in ("facts", "verdict", "risks", "review", "missing"):
        assert on_fleet[field] == alone[field]
    for worker in workers:
        assert "recovered" not in worker.log.read_text()
        worker.terminate()
        assert worker.wait(30) == 0
