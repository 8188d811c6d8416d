"""Times a scrape of /metrics with many steps stored: python -m tests.benchmarks.monitoring [RUNS]"""

import sys
import tempfile
import time
from pathlib import Path

from pydantic import SecretStr
from sqlalchemy import insert, text

from deploy.servers import Postgres
from orchestrator.ledger import Ledger
from orchestrator.reports.metrics import exposition
from schemas.settings import Settings
from schemas.tables import exchanges, steps
from tests.support.past_work import DAY, add_batch, end_batch
from tests.support.product import running

STEPS_A_RUN = 20


def fill(ledger, run_count):
    """An ended batch, and one of the same size that waits."""
    subjects = [f"owner/project{number}" for number in range(run_count)]
    batch, ended = end_batch(ledger, add_batch(ledger, *subjects), days_ago=1), ledger.now() - DAY
    add_batch(ledger, *subjects)
    step = {"batch_id": batch, "name": "file_review", "queue": "review", "state": "done", "generation": 1}
    step |= {"is_last": False, "needs": [], "action": {}, "output": "x" * 1500}
    step |= {"started_at": ended - 5, "finished_at": ended}
    call = {"kind": "model", "name": "ollama:m", "state": "valid", "started_at": ended, "reply": "x" * 1500}
    for first in range(1, run_count + 1, 100):
        keys = [
            (f"{batch}-{run}", str(key))
            for run in range(first, min(first + 100, run_count + 1))
            for key in range(STEPS_A_RUN)
        ]
        with ledger.database.transaction() as connection:
            connection.execute(insert(steps), [step | {"run_id": run, "key": key} for run, key in keys])
            calls = [call | {"id": f"{run}/{key}", "run_id": run, "step": key} for run, key in keys]
            connection.execute(insert(exchanges), calls)
    ledger.database.change(text("ANALYZE"))


def measure(name, settings, run_count):
    ledger = Ledger(settings)
    ledger.schema.migrate()
    fill(ledger, run_count)
    seconds = []
    for _ in range(6):
        started = time.perf_counter()
        exposition(ledger)
        seconds.append(time.perf_counter() - started)
    print(f"{name}: first scrape {seconds[0]:.2f} s, later ones {sorted(seconds[1:])[2] * 1000:.0f} ms")


if __name__ == "__main__":
    run_count = int(sys.argv[1]) if sys.argv[1:] else 10_000
    with tempfile.TemporaryDirectory() as home:
        measure("SQLite", Settings().model_copy(update={"home": Path(home), "database_url": None}), run_count)
    with running(Postgres, "fsync=off") as postgres:
        measure(
            "Postgres", Settings().model_copy(update={"database_url": SecretStr(postgres.url())}), run_count
        )
