"""Runs the real `repovet` command, embedded or on a fleet of real workers, Postgres and Redis."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import psycopg
import pytest

from deploy.servers import Postgres
from orchestrator.ledger import Ledger
from schemas.settings import Settings
from tests.support.no_internet import loopback_environment

COMMAND = str(Path(sys.executable).with_name("repovet"))
QUICK = {"REPOVET_BACKOFF_SECONDS": "0.05", "REPOVET_BREAKER_SECONDS": "1"}


def require(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"{program} is missing; ./run test installs it"
        )


def wait_for(condition, seconds=90, what="the condition", pause_seconds=0.1):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause_seconds)
    return value


@contextmanager
def running(kind, *options):
    """A Postgres or Redis in a folder that its own user can reach, unlike pytest's."""
    require("initdb" if kind is Postgres else "redis-server")
    with (
        tempfile.TemporaryDirectory(prefix="repovet-") as folder,
        kind(Path(folder), options=options) as server,
    ):
        yield server


def new_database(postgres):
    name = f"test_{secrets.token_hex(4)}"
    with psycopg.connect(postgres.url(), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return postgres.url(name)


class Product:
    """`environment` goes to every command and worker that starts after it was changed."""

    def __init__(self, folder, **environment):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.environment = {"REPOVET_HOME": str(self.folder / "home"), **QUICK, **environment}
        self.processes = []

    @classmethod
    def fleet(cls, folder, postgres, redis, **environment):
        urls = {"REPOVET_DATABASE_URL": new_database(postgres), "REPOVET_BROKER_URL": redis.url()}
        return cls(folder, **urls, **environment)

    @property
    def whole_environment(self):
        """What a process gets. A service that nobody named is on loopback."""
        return loopback_environment() | os.environ | self.environment

    @property
    def is_fleet(self):
        return "REPOVET_DATABASE_URL" in self.environment

    @cached_property
    def settings(self):
        urls = {
            name: self.environment.get(f"REPOVET_{name.upper()}") for name in ("database_url", "broker_url")
        }
        return Settings(**urls).model_copy(update={"home": Path(self.environment["REPOVET_HOME"])})

    @cached_property
    def ledger(self):
        ledger = Ledger(self.settings)
        ledger.schema.migrate()
        return ledger

    def run(self, *arguments, status=0, cwd=None, stdin="", seconds=180, **environment):
        """Run a command to its end and check its exit status, unless that is None."""
        done = subprocess.run(
            [COMMAND, *map(str, arguments)],
            cwd=cwd or self.folder,
            env=self.whole_environment | environment,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=seconds,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert status in (None, done.returncode), (
            f"exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
        )
        return done

    def start(self, *arguments, prefix=(), **environment):
        """Start a command in the background. Its output goes to the file `process.log`."""
        log = self.folder / f"process-{len(self.processes)}.log"
        with log.open("wb") as file:
            process = subprocess.Popen(
                [*prefix, COMMAND, *map(str, arguments)],
                cwd=self.folder,
                env=self.whole_environment | environment,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
            )
        process.log = log
        process.home = (self.environment | environment)["REPOVET_HOME"]
        self.processes.append(process)
        return process

    def start_worker(self, *arguments, wait=True, **environment):
        """A worker that shares no folder with any other."""
        home = str(self.folder / f"worker-{len(self.processes)}")
        process = self.start("worker", *arguments, REPOVET_HOME=home, **environment)
        if wait:
            self.wait_for_worker(process)
        return process

    def wait_for_worker(self, process):
        def has_checked_in():
            assert process.poll() is None, process.log.read_text()
            return any(f":{process.pid}:" in worker.id for worker in self.ledger.fleet.living())

        wait_for(has_checked_in, what="a worker")

    def wait_for_batch(self, batch_id, seconds=120):
        wait_for(lambda: self.ledger.views.batch(batch_id).state != "running", seconds, f"batch {batch_id}")
        return self.ledger.views.runs(batch_id)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()
        if "ledger" in vars(self):
            self.ledger.database.engine.dispose()
