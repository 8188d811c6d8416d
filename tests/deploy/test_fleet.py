import os
import re
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx
import psutil
import pytest

from deploy.servers import free_port
from deploy.site import Site
from tests.support.model_server import ModelServer
from tests.support.product import Product, require, wait_for
from tests.support.projects import build_project

FLEET = (sys.executable, "-I", "-m", "deploy.fleet")


@pytest.fixture
def site():
    require("initdb"), require("redis-server")
    # Not under tmp_path, which Postgres's user may not enter.
    with tempfile.TemporaryDirectory(prefix="repovet-") as parent:
        Path(parent).chmod(0o711)
        yield Site(Path(parent) / "my fleet")


def steer(site, *arguments, status=0):
    done = subprocess.run(
        [*FLEET, "--dir", site.folder, *arguments], capture_output=True, text=True, timeout=150
    )
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


@contextmanager
def started(site, log, **environment):
    ports = ("--port", str(free_port()), "--flower-port", str(free_port()))
    with log.open("w") as file:
        process = subprocess.Popen(
            [*FLEET, "--dir", site.folder, *ports], env=os.environ | environment, stdout=file, stderr=file
        )
    try:
        wait_for(lambda: "is ready" in log.read_text() or process.poll() is not None, 150)
        assert process.poll() is None, log.read_text()
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        process.send_signal(signal.SIGINT)
        process.wait()


def test_a_fleet_takes_a_batch_gains_and_loses_workers_and_keeps_its_data(site, tmp_path):
    projects = [build_project(tmp_path / "owner" / name, salt=name).path for name in ("one", "two")]
    log = tmp_path / "fleet.log"
    with ModelServer() as model, started(site, log, REPOVET_LEASE_SECONDS="4", **model.environment) as fleet:
        assert "already runs" in steer(site, status=2)
        assert (site.folder / "env").stat().st_mode & 0o077 == 0
        urls = dict(re.findall(r"export (\w+)=(.+)", (site.folder / "env").read_text()))
        with Product(tmp_path / "product", **urls, **model.environment) as product:
            model.hold()
            options = ("--offline", "--as-of", "2026-02-01", "--model", "deepseek")
            batch = product.run("submit", *projects, *options).stdout.strip()
            steps = partial(product.ledger.views.steps, f"{batch}-1")
            wait_for(lambda: ("recon", "running") in [(step.key, step.state) for step in steps()])

            first = site.read("processes")
            os.kill(first["review-1"], signal.SIGKILL)
            assert "ROLE=COUNT" in steer(site, "scale", "../review", status=2)
            assert "No shipped flow uses the queue reveiw" in steer(site, "scale", "reveiw=1", "reveiw=0")
            steer(site, "scale", "agents=0", "recon,health,risk=1")
            wait_for(lambda: "agents-1 (leaving)" in site.read("processes"))
            model.release()
            assert [run.state for run in product.wait_for_batch(batch)] == ["done", "done"]

        wait_for(lambda: "agents-1" not in steer(site, "status"))
        assert site.read("processes")["review-1"] != first["review-1"]
        ports = site.read("ports")
        assert batch in httpx.get(f"http://127.0.0.1:{ports['dashboard']}/").text
        check_flower(f"http://127.0.0.1:{ports['flower']}")
        family = psutil.Process(fleet.pid).children(recursive=True)
        passwords = [re.search(r":(\w+)@", url)[1] for url in urls.values()]
        visible = [log.read_text(), *(file.read_text() for file in site.folder.glob("logs/*"))]
        visible += [" ".join(process.cmdline()) for process in psutil.Process(fleet.pid).children()]
        assert not any(password in text for password in passwords for text in visible)

        steer(site, "stop")
        assert fleet.wait(10) == 0
        wait_for(lambda: not any(map(is_alive, family)), 10)
    assert "No fleet runs" in steer(site, "status", status=2)

    site.write("workers", dict.fromkeys(site.read("workers"), 0))
    with started(site, log), Product(tmp_path / "product", **urls) as product:
        assert len(product.ledger.views.outputs([f"{batch}-1", f"{batch}-2"])) == 2


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def check_flower(url):
    """Without a password: readable on loopback, by no other site, and with no way to change anything."""
    wait_for(lambda: "recon+health+risk-1@" in httpx.get(f"{url}/api/workers").text, what="the later worker")
    tasks = httpx.get(f"{url}/api/tasks")
    assert any(re.fullmatch(r"file_review .*one", task["name"] or "") for task in tasks.json().values())
    assert "access-control-allow-origin" not in tasks.headers
    assert httpx.get(f"{url}/api/tasks", headers={"host": "other.example"}).status_code == 403
    assert httpx.post(f"{url}/api/task/revoke/none").status_code == 403
