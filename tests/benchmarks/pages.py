"""Times every page and API call of `repovet serve` with 10,000 runs stored.

    python -m tests.benchmarks.pages CLONE CLONE [CLONE...]

The clones are assessed with a scripted model. Their digests, steps and model calls, without the prompts and
outputs, are then copied to 10,000 repositories. The pages of one run show the first clone's real run.
"""

import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
from sqlalchemy import insert, null, select, text, true

from deploy.servers import Postgres, Redis
from schemas.tables import exchanges, runs, steps
from tests.support.dashboard import serve, store_batch
from tests.support.model_server import ModelServer
from tests.support.product import Product, running

RUNS = 10_000
REPEATS = 5


def assess(product, clones):
    with ModelServer() as model:
        worker = product.start_worker(**model.environment) if product.is_fleet else None
        product.run("assess", *clones, "--offline", "--model", "deepseek", **model.environment)
    if worker:
        worker.terminate()
        worker.wait()
    return product.ledger.views.runs(product.ledger.views.batches()[0].id)


def copy_trace(ledger, original):
    bare = {"run_id": runs.c.id, "batch_id": runs.c.batch_id, "id": runs.c.id + exchanges.c.id}
    bare |= dict.fromkeys(("input", "output", "request", "reply", "claim", "stand_in_key"), null())
    for table in (steps, exchanges):
        copies = select(*(bare.get(column.name, column) for column in table.c)).join_from(table, runs, true())
        copies = copies.where(table.c.run_id == original.id, runs.c.batch_id != original.batch_id)
        ledger.database.change(insert(table).from_select(table.c.keys(), copies))


def fill(product, real, batch_size):
    digests = [real[n % len(real)].digest | {"name": f"owner{n % 997}/project{n}"} for n in range(RUNS)]
    for start in range(0, RUNS, batch_size):
        run_ids = store_batch(product.ledger, product.settings, digests[start : start + batch_size])
    copy_trace(product.ledger, real[0])
    if product.is_fleet:
        product.ledger.database.change(text("VACUUM ANALYZE"))
    return product.ledger.views.run(run_ids[0]).batch_id


def paths(batch, real, batch_size):
    run, compared = real[0].id, "&".join(f"run={one.id}" for one in real[:8])
    both = [
        *("/portfolio", "/portfolio?sort=last_commit&page=200", "/portfolio?q=owner9&verdict=recommend"),
        *(f"/batches/{batch}", f"/batches/{batch}/refused", "/approvals"),
        *(f"/runs/{run}", f"/runs/{run}/report", f"/runs/{run}/history"),
    ]
    pages = [
        *("/", "/new", f"/batches/{batch}?page={batch_size // 50}", f"/compare?{compared}"),
        *(f"/runs/{run}?step=render", f"/runs/{run}?fact=bus_factor"),
        *([f"/batches/{batch}/summary"] if batch_size < RUNS else []),
    ]
    calls = [
        *("/batches", f"/batches/{batch}/runs?per_page=200&page={batch_size // 200 or 1}"),
        *(f"/comparison?{compared}", f"/runs/{run}/steps", f"/runs/{run}/steps/render"),
        *(f"/runs/{run}/output", f"/runs/{run}/report/file", f"/batches/{batch}/summary"),
    ]
    return [*both, *pages, *(f"/api/v1{path}" for path in both + calls), "/openapi.json", "/metrics"]


class Stopwatch:
    """Wall time, and the CPU time of the server and of Postgres, which other load does not distort."""

    def __init__(self, client, process_ids):
        self.client, self.processes = client, [psutil.Process(one) for one in process_ids]

    def cpu_seconds(self):
        total = 0
        for process in self.processes:
            for one in (process, *process.children()):
                with suppress(psutil.NoSuchProcess):
                    total += sum(one.cpu_times()[:4])
        return total

    def once(self, method, path, **options):
        cpu, started = self.cpu_seconds(), time.perf_counter()
        self.client.request(method, path, **options).raise_for_status()
        return (time.perf_counter() - started) * 1000, (self.cpu_seconds() - cpu) * 1000

    def show(self, method, path, repeats=1, **options):
        walls, cpus = zip(*(self.once(method, path, **options) for _ in range(repeats)), strict=True)
        figures = (walls[0], statistics.median(walls), cpus[0], statistics.median(cpus))
        print(*(f"{one:7.0f}" for one in figures), f" {method} {path[:70]}", flush=True)


def measure(product, clones, batch_size, *database_process):
    real = assess(product, clones)
    batch = fill(product, real, batch_size)
    print(f"\n{'Postgres' if product.is_fleet else 'SQLite'}, batches of {batch_size:,}")
    print("   wall ms          CPU ms\n  first  median   first  median")
    server = serve(product, "--offline")
    with httpx.Client(base_url=server.url, timeout=120) as client:
        client.get("/healthz")
        watch = Stopwatch(client, [server.pid, *database_process])
        for path in paths(batch, real, batch_size):
            watch.show("GET", path, REPEATS)
        # Only where no worker would go and fetch these targets.
        if product.is_fleet:
            targets = [f"owner/project{n}" for n in range(batch_size)]
            watch.show("POST", "/api/v1/batches", json={"targets": targets})
            for action in ("cancel", "resume"):
                watch.show("POST", f"/api/v1/batches/{product.ledger.views.batches()[0].id}/{action}")


def main(clones):
    for batch_size in (RUNS, 100):
        with tempfile.TemporaryDirectory() as folder:
            with Product(Path(folder) / "embedded") as product:
                measure(product, clones, batch_size)
            with (
                running(Postgres) as postgres,
                running(Redis) as redis,
                Product.fleet(Path(folder) / "fleet", postgres, redis) as product,
            ):
                measure(product, clones, batch_size, postgres.process.pid)


if __name__ == "__main__":
    main([Path(clone).resolve() for clone in sys.argv[1:]])
