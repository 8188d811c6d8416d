"""Moves runs forward: admits them through the window, and sends each its next canvas."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field

from orchestrator.engine.broker import ORDINARY_PRIORITY, RECOVERED_PRIORITY, URGENT_PRIORITY, Broker
from orchestrator.engine.expressions import can_evaluate, evaluate, fingerprint
from orchestrator.engine.filling import ReuseKey, plan_and_fill
from orchestrator.engine.memory import RunMemory
from orchestrator.engine.planner import RunPlan
from orchestrator.engine.state import LoadedRun
from orchestrator.engine.values import RunValues
from orchestrator.engine.work import Work, steps_of, with_joins
from orchestrator.ledger import Ledger
from orchestrator.ledger.batches import BatchTerms
from orchestrator.ledger.payloads import Payload, pack
from orchestrator.ledger.records import RunToPlan
from schemas.batch import URGENT
from schemas.errors import LedgerUnavailableError, OperatorError, PermanentError
from schemas.flow import Flow
from schemas.language import Language, speaking
from schemas.messages import Text, message, text_of
from schemas.settings import Settings

log = logging.getLogger("repovet.engine")

MIN_WINDOW = 16
WINDOW_OF_A_FULL_BROKER = 2


@dataclass
class Dispatcher:
    ledger: Ledger
    broker: Broker
    settings: Settings
    owner: str | None  # an embedded command serves only the batches that it leases
    reuse_key: ReuseKey
    on_ended: Callable[[str], None] | None = None  # gets the id of each run that is done or has failed
    fleet_slots: int = 0
    memory: RunMemory = field(default_factory=RunMemory)

    def load(self, run_id: str) -> LoadedRun | None:
        if not (loaded := self.ledger.runs.load(run_id)):
            return None
        run, steps = loaded
        known = self.memory.recall(run_id)
        is_known = known is not None and known.run.created_at == run.created_at
        values = known.values if known and is_known else RunValues(self.ledger, run_id)
        return LoadedRun(run, steps, self.ledger.now(), values)

    def admit(self) -> None:
        window = self.settings.window or max(MIN_WINDOW, self.fleet_slots // 2)
        if self.broker.is_full():
            window = min(window, WINDOW_OF_A_FULL_BROKER)
        for run_id, generation in self.ledger.runs.admit(window, self.owner, self.settings.max_wait_seconds):
            # A woken run has queued once already, and may have been waiting for a worker that died.
            self._advance(run_id, generation, is_recovery=generation > 0)

    def advance(self, run_id: str, generation: int) -> None:
        """Send, park or finish the run, unless it has moved past `generation`."""
        if self._advance(run_id, generation, is_recovery=False):
            self.admit()

    def recover(self, run_id: str, generation: int) -> None:
        """Send a stuck run again. A full broker could not take all such runs at once, so they queue anew."""
        if not self.broker.is_full():
            self._advance(run_id, generation, is_recovery=True)
        elif (state := self.load(run_id)) and state.run.generation == generation:
            self.ledger.runs.park(state.run, state.now)

    def _advance(self, run_id: str, generation: int, is_recovery: bool) -> bool:
        """Returns whether the run left the window."""
        state = self.load(run_id)
        if state is None or state.run.state != "active" or state.run.generation != generation:
            return False
        has_left = self._move_on(state, is_recovery)
        if has_left:
            self.memory.forget(run_id)
        return has_left

    def _move_on(self, state: LoadedRun, is_recovery: bool) -> bool:
        """Returns whether the run left the window."""
        run = state.run
        language: Language = "en"
        try:
            terms = self.ledger.batches.terms(run.batch_id)
            language = terms.options.language
            return self._follow_plan(state, terms, is_recovery)
        except PermanentError as error:
            self._fail(run, text_of(error), language)
        except OperatorError as error:
            self.ledger.batches.pause(run.batch_id, str(error))
            self.ledger.runs.park(run, state.now)
        except LedgerUnavailableError:
            raise
        except Exception as error:  # left active, the run would meet the same fault at every sweep
            log.exception("run.crashed", extra={"run": run.id})
            self._fail(run, message("The run hit a fault in repovet: {fault}", fault=repr(error)), language)
        return True

    def _follow_plan(self, state: LoadedRun, terms: BatchTerms, is_recovery: bool) -> bool:
        """Returns whether the run left the window."""
        run, flow = state.run, terms.flow
        remaining = plan_and_fill(self.ledger, terms, state, self.reuse_key)
        if remaining.value:
            # Mostly it is a part of the last step's output.
            output = pack(remaining.output(flow), like=state.latest_output)
            self._finish(run, output, evaluate(flow.digest, remaining.names))
        elif self._is_duplicate(flow, run, remaining):
            log.info("run.duplicate", extra={"run": run.id, "label": run.label})
        elif run.batch_state != "running":
            self.ledger.runs.park(run, state.now)
        elif remaining.work is None:
            self.ledger.runs.park(run, remaining.wake_at)
        else:
            ordinary = RECOVERED_PRIORITY if is_recovery else ORDINARY_PRIORITY
            self._send(state, remaining.work, URGENT_PRIORITY if terms.priority == URGENT else ordinary)
            return False
        return True

    def _fail(self, run: RunToPlan, cause: Text, language: Language) -> None:
        with speaking(language):
            error = str(cause)
        self._finish(run, error=error)

    def _finish(
        self, run: RunToPlan, output: Payload | None = None, digest: object = None, error: str | None = None
    ) -> None:
        if self.ledger.runs.finish(run, output, digest, error):
            log.info(
                "run.failed" if error else "run.done",
                extra={"run": run.id, "label": run.label, "error": error},
            )
            if self.on_ended:
                self.on_ended(run.id)

    def _is_duplicate(self, flow: Flow, run: RunToPlan, remaining: RunPlan) -> bool:
        if run.identity or not flow.same_as or not can_evaluate(flow.same_as, remaining.names):
            return False
        identity = evaluate(flow.same_as, remaining.names)
        return identity is not None and self.ledger.runs.merge_if_duplicate(run, fingerprint(identity))

    def _send(self, state: LoadedRun, work: Work, priority: int) -> None:
        run, work = state.run, with_joins(work)
        if not self.ledger.runs.begin_generation(run, list(steps_of(work))):
            return
        state.note_sent(work)
        self.memory.keep(state)
        # Published after the commit. If this fails, the reconciler finds steps without messages.
        try:
            self.broker.publish(work, run.id, run.generation + 1, run.label, priority)
        except Exception as error:
            log.warning("run.unsent", extra={"run": run.id, "error": repr(error)})
