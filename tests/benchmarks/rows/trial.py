"""Times the operations on one ledger of one size."""

import gc
import time

import psutil
from fastapi.testclient import TestClient

from orchestrator.web.app import create_app
from orchestrator.web.rendering import compile_pages
from orchestrator.web.site import Site
from tests.benchmarks.rows import operations as ops
from tests.benchmarks.rows.forked import Used
from tests.benchmarks.rows.list_files import repositories, write_lists, write_locked
from tests.benchmarks.rows.meter import Meter
from tests.benchmarks.rows.stock import Stock
from tests.support.dashboard import serve
from tests.support.projects import build_project

_READING_SECONDS = 0.1


class Trial:
    """Its methods yield an operation's name, its growth and what it used."""

    def __init__(self, product, size, run, database_pids):
        self.product, self.size, self.run, self.database_pids = product, size, run, database_pids
        self.names = {"last_page": max(1, size // 50)}

    def all(self, clone, model):
        product = self.product
        lists = write_lists(product.folder, self.size)
        worker = product.start_worker(**model.environment) if product.is_fleet else None
        self.fill(clone, model)
        yield from self.commands(ops.WORKING_COMMANDS, worker)
        product.environment["REPOVET_OSV_DIR"] = str(write_locked(product.folder / "locked", self.size))
        if worker:
            worker.terminate()
            worker.wait()
        else:
            yield from self.lists(lists)
            yield from self.commands(ops.READING_COMMANDS)
        yield from self.commands(ops.COMMANDS)
        yield from self.commands(ops.PACKAGE_COMMANDS)
        yield self.server_start()
        yield from self.requests()
        yield from self.commands((ops.FLEET_COMMANDS if product.is_fleet else {}) | ops.LAST_COMMANDS)

    def fill(self, clone, model):
        product, views = self.product, self.product.ledger.views
        for name in ("first", "second"):
            build_project(product.folder / name)
        (product.folder / "cases.csv").write_text("repo,license\n./first,MIT\n")
        product.run("assess", clone, "second", "--offline", "--model", "deepseek", **model.environment)
        real, other = views.runs(views.batches()[0].id)
        self.names |= {"run": real.id, "label": real.label, "other": other.id}
        self.names |= Stock(product.ledger, views.run(real.id)).fill(self.size)

    def _meter(self, process=None):
        pids = self.database_pids + ([process.pid] if process else [])
        return Meter({"others": pids} if pids else {})

    def commands(self, commands, worker=None):
        for command, growth in commands.items():
            meter = self._meter(worker)
            used, _ = self.run(self.product, command.format(**self.names).split())
            yield command, growth, Used(used.cpu_seconds + meter.stop().own_cpu_seconds, used.peak_mb)

    def lists(self, files):
        for file in files:
            command = f"assess --from {file} --offline --dry-run"
            used, output = self.run(self.product, command.split())
            # Packages need no run. A row that was refused would come first.
            assert output.startswith((f"Runs: {self.size:,}\n", "Runs: 0\n")), output[-2000:]
            yield command, ops.LINEAR, used

    def server_start(self):
        meter = self._meter()
        server = serve(self.product, "--offline")
        cpu_seconds = sum(psutil.Process(server.pid).cpu_times()[:2]) + meter.stop().own_cpu_seconds
        server.terminate()
        server.wait()
        return "serve, with its imports", ops.LINEAR, Used(cpu_seconds)

    def requests(self):
        """In this process and without a worker, so that nothing which is submitted is fetched."""
        site = Site(self.product.settings, self.product.ledger, is_offline=True)
        with TestClient(create_app(site), "http://localhost", follow_redirects=False) as client:
            compile_pages()
            gc.freeze()
            for path, growth in ops.FIRST_READS.items():
                yield f"GET {path}, the first after a start", growth, self._time(client, "GET", path)[0]
            yield "the package index, after a start", ops.LINEAR, self._time_call(site.package_index.refresh)
            for path, growth in ops.WRITES.items():
                used, reply = self._time(client, "POST", path, **self._body(path))
                if path == "/api/v1/batches":
                    self.names["posted"] = reply.json()["id"]
                yield f"POST {path}", growth, used
            site.portfolio.refresh()
            site.package_index.refresh()
            for path, growth in (ops.READS | ({} if self.product.is_fleet else ops.FORMATS)).items():
                if growth == ops.FLAT:
                    self._time(client, "GET", path)
                yield f"GET {path}", growth, self._time(client, "GET", path, _READING_SECONDS)[0]

    def _body(self, path):
        if path.endswith("/answer"):
            return {"json" if path.startswith("/api") else "data": {"decision": "approve"}}
        if path == "/api/v1/batches":
            return {"json": {"targets": repositories(self.size)}}
        is_upload = path in ("/new", "/api/v1/batches/from-file")
        file = ("list.csv", (self.product.folder / "list.csv").read_bytes())
        return {"files": {"file": file}} if is_upload else {}

    def _time_call(self, action):
        meter, started = self._meter(), time.process_time()
        action()
        return Used(time.process_time() - started + meter.stop().own_cpu_seconds)

    def _time(self, client, method, path, seconds=0, **body):
        """The mean of as many requests as fit into `seconds`, and at least one."""
        meter, count, until = self._meter(), 0, time.monotonic() + seconds
        started = time.process_time()
        while not count or time.monotonic() < until:
            reply = client.request(method, path.format(**self.names), **body)
            assert not reply.is_error, f"{method} {path}: {reply.text[:2000]}"
            count += 1
        own_seconds = time.process_time() - started
        return Used((own_seconds + meter.stop().own_cpu_seconds) / count), reply
