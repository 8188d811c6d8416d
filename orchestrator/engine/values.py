"""The values of one run that never change, each fetched and parsed once."""

import threading
from collections.abc import Collection
from typing import Any

from pydantic_core import from_json

from orchestrator.ledger import Ledger
from orchestrator.ledger.payloads import Payload
from orchestrator.ledger.references import Sources
from orchestrator.ledger.runs import StepToPlan
from schemas.step import NOTES, without_notes
from schemas.usage import Usage


def seen_by_later_steps(text: bytes) -> Any:
    return without_notes(from_json(text)) if NOTES.encode() in text else from_json(text)


class RunValues:
    """Threads share them, so nobody may change an input or an output in place."""

    def __init__(self, ledger: Ledger, run_id: str) -> None:
        self._ledger = ledger
        self._run_id = run_id
        self.input, earlier = ledger.predecessors.outset(run_id)
        self.earlier = {step.key: step for step in earlier}  # the steps of its predecessor
        self.reusable = {step.reuse_key: step for step in earlier}
        self.sources = Sources()
        self.latest: Payload | None = None  # the output that this worker stored last
        self.size = 0  # of the outputs, in bytes of JSON
        # By the step's key and the payload's id, since a redo gives a step another output.
        self._texts: dict[tuple[str, str | None], bytes] = {}
        self._outputs: dict[tuple[str, str | None], Any] = {}
        self._lock = threading.Lock()

    def usage(self) -> Usage:
        return self._ledger.calls.usage(self._run_id)

    def add_output(self, key: str, output: Payload) -> None:
        with self._lock:
            self._hold(key, output)
            self.latest = output

    def output(self, step: StepToPlan, run_steps: Collection[StepToPlan]) -> Any:
        """One look at the ledger fetches the other steps' outputs too."""
        if step.output_id is None:
            return seen_by_later_steps((step.output_json or "null").encode())
        held = step.key, step.output_id
        with self._lock:
            if held not in self._outputs:
                if held not in self._texts:
                    self._fetch(run_steps)
                self._outputs[held] = seen_by_later_steps(self._texts.pop(held))
                self.sources.add(step.key, self._outputs[held])
            return self._outputs[held]

    def _fetch(self, run_steps: Collection[StepToPlan]) -> None:
        at_hand = self._texts.keys() | self._outputs.keys()
        stored = {(step.key, step.output_id) for step in run_steps} - at_hand
        found = self._ledger.payloads.read([output_id for _, output_id in stored])
        for key, output_id in stored:
            if output_id:
                self._hold(key, found[output_id])

    def _hold(self, key: str, output: Payload) -> None:
        self._texts[key, output.id] = output.text
        self.size += len(output.text)
