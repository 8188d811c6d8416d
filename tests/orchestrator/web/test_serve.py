import socket
import subprocess
import sys
from pathlib import Path

from tests.support.dashboard import TOKEN, serve, store_batch
from tests.support.reports import rendered

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_it_names_the_remedy_when_it_may_not_or_cannot_listen(embedded):
    assert "Set REPOVET_WEB_TOKEN" in embedded.run("serve", "--host", "0.0.0.0", status=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in embedded.run("serve", "--port", taken.getsockname()[1], status=2).stderr


def test_schemathesis_finds_no_server_error(fleet, tmp_path):
    """The fleet has no worker and the server is offline, so no generated target is looked up or fetched."""
    made = rendered().model_dump(mode="json")
    run_id, _ = store_batch(fleet.ledger, fleet.settings, [made["digest"]] * 2, [made["report"]] * 2)
    real_ids = f'"path.run_id" = "{run_id}"\n"path.batch_id" = "{fleet.ledger.views.run(run_id).batch_id}"\n'
    (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{real_ids}")
    server = serve(fleet, "--offline", REPOVET_WEB_TOKEN=TOKEN)
    options = f"--checks {CHECKS} --seed 1 --max-examples 8 --phases examples,fuzzing --no-shrink".split()
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json", *options]
    done = subprocess.run(
        [*command, "--header", f"Authorization: Bearer {TOKEN}"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-6000:] + server.log.read_text()
    assert len(fleet.ledger.views.batches()) > 1
