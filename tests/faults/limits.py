"""Budgets and rate limits under load, as the server counts them: `python -m tests.faults.limits`."""

import json
import tempfile
import time
from collections import Counter
from pathlib import Path

from deploy.servers import Postgres, Redis
from tests.faults.probes import MODEL, fan_out_flow, longest_answer, submit, texts
from tests.support.model_server import ModelServer, minimal_answer
from tests.support.product import Product, running, wait_for


def start_workers(fleet, count, slots):
    for worker in [fleet.start_worker("--slots", slots, wait=False) for _ in range(count)]:
        fleet.wait_for_worker(worker)


def overspend(fleet, workers, runs, budget_usd, in_flight):
    """Fifty calls a run, with replies at their length limit, held until `in_flight` have arrived."""
    with ModelServer(longest_answer, keep_requests=False) as model:
        fleet.environment |= model.environment
        start_workers(fleet, workers, 128)
        model.hold()
        batch_id = submit(fleet, fan_out_flow(closing_role=True), texts(runs, 50), budget_usd=budget_usd)
        wait_for(lambda: model.stats.in_flight >= in_flight, what="calls in flight")
        model.release()
        states = Counter(run.state for run in fleet.wait_for_batch(batch_id))
    return {
        "cap_usd": budget_usd,
        "billed_usd": round(model.stats.cost_usd, 6),
        "charged_usd": fleet.ledger.views.batch(batch_id).used_micros / 1e6,
        "peak_in_flight": model.stats.peak_in_flight,
        "calls_wanted": runs * 51,
        "calls_made": model.stats.calls,
        "runs": dict(states),
    }


def race_to_the_limit(fleet, workers, runs, calls_a_minute):
    arrivals = []

    def answer(call):
        arrivals.append(time.monotonic())
        return minimal_answer(call)

    with ModelServer(answer, requests_per_minute=calls_a_minute, latency_seconds=0.2) as model:
        limit = {"REPOVET_MODELS": json.dumps({MODEL: {"requests_per_minute": calls_a_minute}})}
        fleet.environment |= model.environment | limit
        start_workers(fleet, workers, 32)
        fleet.wait_for_batch(submit(fleet, fan_out_flow(), texts(runs, 10)), seconds=600)
    return {
        "answered": len(arrivals),
        "refused": model.stats.refusals,
        "share_of_limit": round((len(arrivals) - 1) * 60 / (arrivals[-1] - arrivals[0]) / calls_a_minute, 3),
    }


if __name__ == "__main__":
    for measure, arguments in ((overspend, (4, 30, 0.6, 500)), (race_to_the_limit, (4, 150, 1200))):
        with (
            tempfile.TemporaryDirectory() as folder,
            running(Postgres) as postgres,
            running(Redis) as redis,
            Product.fleet(Path(folder), postgres, redis) as product,
        ):
            print(measure.__name__, json.dumps(measure(product, *arguments)))
