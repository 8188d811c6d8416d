"""Running totals of what the fleet has done, for Prometheus's counters.

Rows leave the ledger, through `prune` and `resume`, but a counter must never fall. So the whole ledger is
summed once, and each later reading adds only what has ended since.
"""

import threading
from collections import defaultdict

from orchestrator.ledger.activity import Activity
from schemas.step import Setbacks

BUCKET_SECONDS = (0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600)
# A step's end is stamped before it is committed, so the latest seconds are read afresh each time.
SETTLE_SECONDS = 15

Sums = defaultdict[tuple[str, ...], float]  # by the total's name and its labels


class Totals:
    def __init__(self, activity: Activity) -> None:
        self._activity = activity
        self._lock = threading.Lock()
        self._settled: Sums = defaultdict(float)
        self._settled_until = 0.0
        self.epoch = f"{activity.database.now():.0f}"

    def read(self) -> Sums:
        with self._lock:
            now = self._activity.database.now()
            until = max(self._settled_until, now - SETTLE_SECONDS)
            self._settled = self._plus_period(self._settled_until, until)
            self._settled_until = until
            return self._plus_period(until, now + SETTLE_SECONDS)

    def _plus_period(self, after: float, until: float) -> Sums:
        sums = self._settled.copy()
        ended_steps = self._activity.ended_steps(after, until, BUCKET_SECONDS)
        for name, outcome, bucket, setbacks, count, seconds, deaths in ended_steps:
            # Every outcome from the start: Prometheus sees no rise in a series's first sample.
            for each in ("done", "degraded", "failed"):
                sums["steps", name, each] += count if each == outcome else 0
            failures = sum(Setbacks.model_validate(setbacks or {}).failures.values())
            sums["retries", name] += failures * count + int(deaths)
            sums["bucket", name, str(bucket)] += count
            sums["seconds", name] += seconds
        for calls in self._activity.model_calls(after, until):
            # An invalid reply becomes "corrected" later, which would make one count fall.
            outcome = "invalid" if calls.state == "corrected" else calls.state
            sums["model_calls", calls.name, calls.model, outcome] += calls.calls
            sums["tokens", calls.name, calls.model, "input"] += int(calls.input_tokens)
            sums["tokens", calls.name, calls.model, "output"] += int(calls.output_tokens)
            sums["cost_usd", calls.name, calls.model] += int(calls.cost_micros) / 1e6
        ended = self._activity.ended_runs(after, until)
        for state in ("done", "failed", "duplicate"):
            sums["runs_ended", state] += ended.get(state, 0)
        return sums
