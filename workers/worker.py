"""One worker process: a Celery worker on threads, with its leases, children and chores."""

import os
import secrets
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress

from orchestrator.engine.dispatcher import Dispatcher
from orchestrator.engine.reconciler import Reconciler
from orchestrator.ledger import Ledger
from schemas.errors import LedgerUnavailableError
from schemas.settings import Settings
from workers.celery_app.broker import CeleryBroker
from workers.celery_app.consumer import Consumer
from workers.celery_app.memory_broker import MemoryBroker
from workers.collectors.forges.hosts import known_hosts
from workers.housekeeping import Housekeeping
from workers.memory import share_heaps
from workers.nightly.chores import send_notices
from workers.nightly.resolver import ResolveRows, RowResolver
from workers.nightly.timekeeper import ReadAgain, Timekeeper
from workers.steps.children import Child, Children
from workers.steps.leases import Leases
from workers.steps.reuse import ReuseKeys
from workers.steps.runner import Runner
from workers.steps.troubles import OwnTroubles
from workers.telemetry import run_exporter

DEFAULT_QUEUES = ("collect", "recon", "review", "health", "risk", "render", "agents", "tools")
ADMIT_SECONDS = 0.25
NIGHTLY_SECONDS = 2
RESOLVE_SECONDS = 1


class Worker:
    def __init__(
        self,
        settings: Settings,
        queues: Sequence[str],
        started_children: Sequence[Child] = (),
        broker: CeleryBroker | None = None,
    ) -> None:
        self.id = f"{socket.gethostname()}:{os.getpid()}:{secrets.token_hex(3)}"
        self.settings = settings
        self.queues = list(queues)
        broker = broker or MemoryBroker(settings)
        self._broker_fault: str | None = None
        self.ledger = Ledger(settings)
        self.ledger.database.waits_for_repairs = settings.is_fleet
        owner = None if settings.is_fleet else self.id
        self.dispatcher = Dispatcher(self.ledger, broker, settings, owner, ReuseKeys(settings))
        self._traces = run_exporter(self.ledger)
        self.on_ended: list[Callable[[str], None]] = [self._traces.export] if self._traces else []
        self.dispatcher.on_ended = self._tell_of_end
        self.housekeeping = Housekeeping()
        self._leases = Leases(self.id, settings.lease_seconds)
        self._children = Children(settings, started_children)
        self._reconciler = Reconciler(self.dispatcher)
        self._sweep_seconds = settings.lease_seconds / 6
        self._troubles = OwnTroubles(self.ledger, settings, self.id)
        self._runner = Runner(self.dispatcher, self._leases, self._children, self._troubles)
        self._consumer = Consumer(broker.app, queues, settings.slots, self._runner.run)

    def serve_in_background(self) -> None:
        """For an embedded command, whose main thread keeps the terminal and the signals."""
        self._start_chores()
        # From here on only other threads wait, and the command can say why.
        self.ledger.database.waits_for_repairs = True
        self._consumer.serve_in_background()

    def require_sound_ledger(self) -> None:
        """For an embedded command, which must not wait unseen for a repair."""
        fault = self.ledger.database.recent_fault()
        if fault and not fault.passes_by_itself:
            raise LedgerUnavailableError(f"Cannot use the ledger. {fault.text} Then run `repovet resume`.")

    def keep_schedules(self, read_again: ReadAgain) -> None:
        """For a process that stays up. A passing command must not start a batch that it would abandon."""
        timekeeper = Timekeeper(self.ledger, self.settings, self.id, self.dispatcher.owner, read_again)
        self.housekeeping.every(NIGHTLY_SECONDS, timekeeper.fire_schedules)

    def keep_resolving(self, resolve: ResolveRows) -> None:
        resolver = RowResolver(self.ledger, self.settings, self.id, self.dispatcher.owner, resolve)
        self.housekeeping.every(RESOLVE_SECONDS, resolver.resolve_rows)

    def stop(self) -> None:
        self.housekeeping.stop()
        self._children.close()
        self.ledger.database.patience_seconds = 0
        with suppress(LedgerUnavailableError):
            self.ledger.fleet.check_out(self.id)
            self._send_notices()
        if self._traces:
            self._traces.close()

    def _start_chores(self) -> None:
        share_heaps()
        self._pulse()
        self.ledger.fleet.declare_tokens(
            self.id, [host.name for host in known_hosts(self.settings) if host.token]
        )
        self.housekeeping.every(self.settings.lease_seconds / 3, self._pulse)
        self.housekeeping.every(ADMIT_SECONDS, self.dispatcher.admit)
        self.housekeeping.every(self._sweep_seconds, self._reconcile)
        self.housekeeping.every(NIGHTLY_SECONDS, self._send_notices)

    def _pulse(self) -> None:
        ledger, settings = self.ledger, self.settings
        ledger_fault = ledger.database.recent_fault()
        fault = ledger_fault.text if ledger_fault else self._broker_fault
        with ledger.database.pool.urgently():  # a busy pool must not make leases run out
            self._leases.renew(ledger)
            ledger.fleet.check_in(self.id, self.queues, settings.slots, settings.lease_seconds, fault)
            self.dispatcher.fleet_slots = sum(worker.slots for worker in ledger.fleet.living())

    def _tell_of_end(self, run_id: str) -> None:
        for listener in self.on_ended:
            listener(run_id)

    def _send_notices(self) -> None:
        send_notices(self.ledger, self.settings)

    def _reconcile(self) -> None:
        if not self.settings.is_fleet or self.ledger.fleet.take_duty(
            "reconcile", self.id, 2 * self._sweep_seconds
        ):
            self._reconciler.sweep()


def is_gone(worker_id: str) -> bool:
    """True for a worker of this host whose process has ended, without waiting for its lease to run out."""
    host, process_id, _ = worker_id.rsplit(":", 2)
    try:
        if host == socket.gethostname():
            os.kill(int(process_id), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)  # another user's process refuses the signal, and lives
    return False
