"""A fresh Postgres, Redis and model server, and timed batches on them for repovet or a peer."""

import json
import select
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from itertools import count, islice
from pathlib import Path
from tempfile import mkdtemp

import psutil

from deploy.servers import Postgres, Redis, free_port
from orchestrator.intake.batch import IntakeOptions, read_batch
from orchestrator.intake.submission import SubmitOptions, propose_assessments
from schemas.batch import Amount
from schemas.settings import Settings
from tests.benchmarks.rows import stand_ins
from tests.benchmarks.rows.answers import model_process
from tests.benchmarks.rows.bench import ROOT
from tests.benchmarks.rows.meter import Meter
from tests.support.product import Product, running, wait_for

_LOOK_SECONDS = 0.1
_STALL_SECONDS = 300


@contextmanager
def fresh_rig(bench, steps, latency_seconds=0):
    """Postgres keeps its defaults, so every commit of every contender reaches the disk."""
    bench.program("initdb", "--version")
    bench.versions["Postgres"] = bench.versions.pop("initdb")
    bench.program("redis-server", "--version")
    with ExitStack() as stack:
        postgres, redis = (stack.enter_context(running(kind)) for kind in (Postgres, Redis))
        model = stack.enter_context(model_process(latency_seconds, "without_tools"))
        folder = Path(mkdtemp(dir=bench.folder))
        product = stack.enter_context(Product.fleet(folder, postgres, redis, **model.environment))
        recording = None
        if steps == "real":
            recording = stand_ins.record(bench.clone(bench.cases[0]), product.settings)
            (folder / "recording.json").write_text(recording.model_dump_json())
            product.environment[stand_ins.RECORDING_VARIABLE] = str(folder / "recording.json")
        groups = {"Postgres": [postgres.process.pid], "Redis": [redis.process.pid], "model": [model.pid]}
        yield Rig(product, model, stand_ins.flow_for(steps), stand_ins.calls_a_run(recording), groups)


class Rig:
    def __init__(self, product, model, flow, calls_a_run, groups):
        self.product, self.model, self.flow, self.groups = product, model, flow, groups
        self.calls_a_run = calls_a_run
        self.ledger = product.ledger
        self._numbers = count()
        self._peer = None

    def start_workers(self, workers, slots, has_flower=False):
        events = {"REPOVET_EVENTS": str(has_flower)}
        if has_flower:
            self._start_flower()
        for _ in range(workers):
            self._start("workers", [stand_ins.__name__, "worker", f"--slots={slots}"], events)
        for process in self.product.processes[-workers:]:
            self.product.wait_for_worker(process)
        if workers > 1:  # each learns the fleet's size, and so the window, at its next pulse
            time.sleep(self.product.settings.lease_seconds / 3)

    def start_peer(self, arguments, **environment):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._peer = self._start("workers", arguments, environment, **pipes)

    def run_batch(self, size, has_model=True):
        """From submission to the last result. Fails unless the model wrote every agent's part, once.

        Each run is the first about its subject, so no earlier run can spare it a step.
        """
        names = [f"owner/repo-{number}" for number in islice(self._numbers, size)]
        settings = Settings(models=json.loads(self.model.environment["REPOVET_MODELS"]))
        intake = read_batch(names, [], IntakeOptions(offline=True), settings)
        options = SubmitOptions(model="deepseek" if has_model else None)
        batch = propose_assessments(intake, options, settings, self.flow).batch
        batch.budget = Amount.of(size, size * 10**6)
        calls_before = self.model.stats()["calls"]
        meter = Meter(self.groups)
        batch_id = self.ledger.batches.create(batch, None)
        if self._peer:
            self._wait_for_peer(batch_id, batch, meter)
        else:
            self._wait_for_fleet(batch_id, meter)
        meter.stop()
        failed = self.ledger.views.runs(batch_id, ["failed"])
        assert not failed, failed[0].error
        meter.calls = self.model.stats()["calls"] - calls_before
        wanted = size * self.calls_a_run if has_model else 0
        assert meter.calls == wanted, f"{meter.calls} model calls were made instead of {wanted}"
        return meter

    def _wait_for_fleet(self, batch_id, meter):
        unfinished, progress_at = None, 0
        while (batch := self.ledger.views.batch(batch_id)).state == "running":
            if batch.unfinished != unfinished:
                unfinished, progress_at = batch.unfinished, time.monotonic()
            assert time.monotonic() - progress_at < _STALL_SECONDS, f"{unfinished} runs are stuck"
            self._pause(meter)
        assert batch.state == "done", batch.pause_reason

    def _wait_for_peer(self, batch_id, batch, meter):
        requests = [run.input.model_dump(mode="json") for run in batch.runs]
        self._peer.stdin.write(json.dumps([batch_id, requests]).encode() + b"\n")
        self._peer.stdin.flush()
        while not select.select([self._peer.stdout], [], [], 0)[0]:
            self._pause(meter)
        assert self._peer.stdout.readline() == b"done\n", self._peer.log.read_text()[-3000:]

    def _pause(self, meter):
        for process in self.product.processes:
            assert process.poll() is None, process.log.read_text()[-3000:]
        meter.sample()
        time.sleep(_LOOK_SECONDS)

    def _start_flower(self):
        port = free_port()
        process = self._start("Flower", [stand_ins.__name__, "flower", f"--port={port}"], {})

        def listens():
            assert process.poll() is None, process.log.read_text()
            return any(each.laddr.port == port for each in psutil.Process(process.pid).net_connections())

        wait_for(listens, what="Flower")

    def _start(self, group, module_and_arguments, environment, **pipes):
        log = self.product.folder / f"process-{len(self.product.processes)}.log"
        with log.open("wb") as file:
            process = subprocess.Popen(
                [sys.executable, "-m", *module_and_arguments],
                cwd=ROOT,
                env=self.product.whole_environment | environment,
                **{"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file} | pipes,
            )
        process.log = log
        self.product.processes.append(process)
        self.groups.setdefault(group, []).append(process.pid)
        return process
