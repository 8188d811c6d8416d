"""Lets an embedded command sleep until its own worker is done, in place of asking the ledger often."""

import threading


class EndedRuns:
    def __init__(self) -> None:
        self.count = 0
        self._changed = threading.Condition()

    def add(self, run_id: str) -> None:
        with self._changed:
            self.count += 1
            self._changed.notify_all()

    def wait_for(self, count: int, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.count >= count, seconds)
