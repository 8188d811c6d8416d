"""Repositories a second with a model that answers at once: one worker process against each peer's."""

from tests.benchmarks.peers.packages import ORCHESTRATORS, installed
from tests.benchmarks.rows.bench import Figure
from tests.benchmarks.rows.rig import fresh_rig

SLOTS = 128
ROUNDS = 3
_PEERS = {
    "dbos": ("DBOS, reviews on its queue", ["tests.benchmarks.peers.with_dbos", "queue"]),
    "dbos-one-core": ("the same on one core", ["tests.benchmarks.peers.with_dbos", "one-core"]),
    "dbos-single": ("DBOS, a run's steps in one process", ["tests.benchmarks.peers.with_dbos", "single"]),
    "langgraph": ("LangGraph, no queue", ["tests.benchmarks.peers.with_langgraph"]),
}
CONTENDERS = ("ours", *_PEERS, "flower")


def measure(bench):
    for steps in [bench.options.steps] if bench.options.steps else ["real", "light"]:
        size = bench.size(64, 12)
        title = f"{size} repositories, {steps} steps"
        medians = _median_runs(bench, steps, size)
        ours = medians.pop("ours")
        yield Figure(f"{title}, events off", _describe(ours, size))
        for name, other in medians.items():
            if name == "flower":
                share = f"{ours.seconds / other.seconds:.2f}× the rate with events off"
                yield Figure(f"{title}, Flower on", _describe(other, size), result=share)
                continue
            ratio = other.seconds / ours.seconds
            result = (
                f"{ratio:.2f}× its rate; it takes {other.own_cpu_seconds / ours.own_cpu_seconds:.2f}× the CPU"
            )
            goal = ("2×", ratio >= 2) if name == "dbos-one-core" else ()
            rate = f"{size / ours.seconds:.1f} a second"
            yield Figure(f"{title}, against {_PEERS[name][0]}", rate, _describe(other, size), result, *goal)


def _median_runs(bench, steps, size):
    """The contenders take turns, since a shared machine's speed drifts by a quarter within minutes."""
    meters = {name: [] for name in CONTENDERS if name in ("ours", *(bench.options.only or CONTENDERS))}
    for _ in range(bench.pick(ROUNDS, 1)):
        for name, runs in meters.items():
            runs.append(_run(bench, name, steps, size))
    return {name: sorted(runs, key=lambda run: run.seconds)[len(runs) // 2] for name, runs in meters.items()}


def _run(bench, name, steps, size):
    with fresh_rig(bench, steps) as rig:
        if name in _PEERS:
            rig.start_peer([*_PEERS[name][1], str(SLOTS)], PYTHONPATH=str(installed(bench, ORCHESTRATORS)))
        else:
            rig.start_workers(1, SLOTS, has_flower=name == "flower")
        rig.run_batch(4)  # imports, connections and compiled templates
        return rig.run_batch(size)


def _describe(meter, size):
    each = {name: f"{seconds / size * 1000:.0f}" for name, seconds in meter.cpu_seconds.items()}
    parts = ", ".join(f"{name} {ms}" for name, ms in each.items() if name != "model" and ms != "0")
    return (
        f"{size / meter.seconds:.1f} a second; {meter.own_cpu_seconds / size * 1000:.0f} ms of CPU each "
        f"({parts}; model server apart, {each['model']})"
    )
