"""What the commands share: settings, the ledger, and in embedded mode the worker."""

import os
import signal
import threading
import time
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.cli.ended_runs import EndedRuns
from schemas.errors import UsageError

if TYPE_CHECKING:
    from orchestrator.ledger import Ledger
    from schemas.batch import NewBatch
    from schemas.settings import Settings
    from workers.network.certificates import Trust
    from workers.steps.children import Child
    from workers.worker import Worker

_LOOK_SECONDS = 0.2
_MAX_EARLY_CHILDREN = 4
_HAND_OVER_SECONDS = 0.08  # until a child has the first step, which imports would hold up


class Session:
    trust: "Trust"  # set with the settings

    def __init__(self) -> None:
        self.config_file: Path | None = None
        self.ended_runs = EndedRuns()
        self._children: list[Child] = []
        self._worker: Worker | None = None

    @cached_property
    def base_dir(self) -> Path:
        """Where the user ran the command."""
        return Path.cwd()

    def path(self, given: Path | str) -> Path:
        return self.base_dir / Path(given).expanduser()

    def read(self, given: Path | str) -> bytes:
        try:
            return self.path(given).read_bytes()
        except OSError as error:
            raise UsageError(f"Cannot read {given}: {error.strerror}.") from error

    @cached_property
    def settings(self) -> "Settings":
        """Also leaves the working directory, which may be a stranger's code that Celery would import from."""
        from schemas.settings import load_settings
        from workers.logs import configure_logging
        from workers.network.certificates import install_trust

        self.base_dir  # noqa: B018
        settings = load_settings(self.config_file and self.path(self.config_file))
        try:
            settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            (settings.home / "empty").mkdir(mode=0o700, exist_ok=True)
            self.trust = install_trust(settings)
            os.chdir(settings.home / "empty")
        except OSError as error:
            raise UsageError(f"Cannot use {settings.home}: {error.strerror}. Set REPOVET_HOME.") from error
        configure_logging(settings.log_format)
        return settings

    @cached_property
    def ledger(self) -> "Ledger":
        from orchestrator.ledger import Ledger

        ledger = Ledger(self.settings, patience_seconds=3)
        ledger.schema.migrate()
        # Now that the address is known to be right, sit out a restart.
        ledger.database.patience_seconds = 120
        return ledger

    def require_fleet(self, command: str, otherwise: str) -> None:
        if not self.settings.is_fleet:
            raise UsageError(
                f"`{command}` needs a fleet: set REPOVET_DATABASE_URL and REPOVET_BROKER_URL. {otherwise}"
            )

    def warm_up(self, modules: Iterable[str], most_runs: int = _MAX_EARLY_CHILDREN) -> None:
        """Start child processes while they can be forks. One imports `modules` while we import the rest."""
        if not self.settings.is_fleet:
            from workers.steps.children import start_children

            count = min(most_runs, self.settings.processes, os.cpu_count() or 1, _MAX_EARLY_CHILDREN)
            self._children = start_children(self.settings, count, modules)

    def owner(self, queues: Iterable[str]) -> str | None:
        """Who leases the batches that this command starts. In embedded mode, this starts its worker."""
        if self.settings.is_fleet:
            return None
        if self._worker is None:
            from workers.worker import DEFAULT_QUEUES, Worker

            self.ledger  # noqa: B018
            self._worker = Worker(self.settings, sorted({*DEFAULT_QUEUES, *queues}), self._children)
            self._worker.on_ended.append(self.ended_runs.add)
            self._worker.serve_in_background()
            self._worker.keep_resolving(resolve_rows)
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        return self._worker.id

    def start(self, batch: "NewBatch") -> str:
        from orchestrator.engine.census import queues_of

        owner = self.owner(queues_of(batch.flow)) if batch.unfinished else None
        batch_id = self.ledger.batches.create(batch, owner)
        if self._worker:
            self._worker.housekeeping.once(self._worker.dispatcher.admit)
        return batch_id

    def import_ahead(self) -> None:
        """For a lone run, whose other steps wait while a child process reads its repository."""
        if self._worker:
            from workers.tools.registry import load_built_in

            timer = threading.Timer(_HAND_OVER_SECONDS, load_built_in)
            timer.daemon = True
            timer.start()

    def take_up(self, batch_ids: list[str]) -> list[str]:
        """The batches that this command may work on: not those of another embedded command that lives."""
        from orchestrator.engine.census import queues_of

        flows = [self.ledger.batches.terms(batch_id).flow for batch_id in batch_ids]
        if (owner := self.owner(queue for flow in flows for queue in queues_of(flow))) is None:
            return batch_ids
        holders = {holder for batch_id in batch_ids if (holder := self.ledger.views.batch(batch_id).owner)}
        living = self._proven_alive(holders - {owner})
        return [batch_id for batch_id in batch_ids if self.ledger.batches.take_over(batch_id, owner, living)]

    def _proven_alive(self, holders: set[str]) -> list[str]:
        """The living workers, once each of the `holders` has renewed its lease or let it run out.

        A process id proves no life: a killed process keeps it until it is reaped, and containers reuse ids.
        """
        from orchestrator.cli.output import warn
        from workers.worker import is_gone

        def leases() -> dict[str, float]:
            return {one.id: one.lease_until for one in self.ledger.fleet.living() if not is_gone(one.id)}

        living = leases()
        in_doubt = {(holder, living[holder]) for holder in holders & living.keys()}
        if in_doubt:
            warn("Waiting to see whether the command that holds the batch still lives.")
        while not in_doubt.isdisjoint(living.items()):
            time.sleep(_LOOK_SECONDS)
            living = leases()
        return list(living)

    def require_sound_ledger(self) -> None:
        if self._worker:
            self._worker.require_sound_ledger()

    def keep_schedules(self) -> None:
        """For an embedded command that stays up."""
        if self._worker:
            self._worker.keep_schedules(read_inputs_again)

    def close(self) -> None:
        if self._worker:
            # Stopping is quick, and a second Ctrl-C must not leave the worker's threads going on alone.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, signal.SIG_IGN)
            self._worker.stop()


def read_inputs_again(
    batch: "NewBatch", ledger: "Ledger", settings: "Settings", needs_all: bool
) -> "NewBatch | None":
    """For a worker, which loads intake only once a schedule fires."""
    from orchestrator.intake.watched_inputs import read_again

    return read_again(batch, ledger, settings, needs_all)


def resolve_rows(batch_id: str, ledger: "Ledger", settings: "Settings") -> None:
    """The same, once a batch has unresolved rows."""
    from orchestrator.intake.open_rows import resolve_open_rows

    resolve_open_rows(batch_id, ledger, settings)


session = Session()
