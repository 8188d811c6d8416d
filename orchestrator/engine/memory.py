"""What a worker keeps of the runs in progress between their steps. The ledger's claim stays the judge."""

import threading
from collections import OrderedDict

from orchestrator.engine.state import LoadedRun

MAX_RUNS = 512
MAX_OUTPUT_BYTES = 24_000_000  # as JSON. Parsed, they take about three times that


class RunMemory:
    def __init__(self) -> None:
        self._runs: OrderedDict[str, LoadedRun] = OrderedDict()  # the least recently used first
        self._lock = threading.Lock()

    def recall(self, run_id: str) -> LoadedRun | None:
        with self._lock:
            if state := self._runs.get(run_id):
                self._runs.move_to_end(run_id)
            return state

    def keep(self, state: LoadedRun) -> None:
        with self._lock:
            self._runs[state.run.id] = state
            size = sum(kept.values.size for kept in self._runs.values())
            while len(self._runs) > 1 and (size > MAX_OUTPUT_BYTES or len(self._runs) > MAX_RUNS):
                size -= self._runs.popitem(last=False)[1].values.size

    def forget(self, run_id: str) -> None:
        with self._lock:
            self._runs.pop(run_id, None)
