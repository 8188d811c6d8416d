"""What a schedule reads again at each firing, with the last reading of each file in case it cannot."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from orchestrator.diligence.summary.exceptions import as_stored
from orchestrator.intake.batch import Intake, intake_of
from orchestrator.intake.credentials import without_credentials
from orchestrator.intake.kept_rows import KeptRows
from orchestrator.intake.list_files import ListFile, rows_in, suppressions_in
from orchestrator.intake.listed import Listed
from orchestrator.intake.options import IntakeOptions
from orchestrator.intake.submission import runs_of
from orchestrator.ledger import Ledger
from schemas.base import Contract
from schemas.batch import NewBatch
from schemas.diligence.policy import Policy
from schemas.diligence.private_names import PrivateNames
from schemas.diligence.request import Depth
from schemas.errors import RepovetError, UsageError
from schemas.language import say, speaking
from schemas.settings import Settings
from schemas.stale_input import StaleInput
from workers.collectors.forges.hosts import known_hosts

log = logging.getLogger("repovet.nightly")

Item = TypeVar("Item")


class InputReading(Contract, Generic[Item]):
    file: ListFile | None  # None for what cannot be read again: the command line, or a pipe
    day: date
    items: list[Item]


class WatchedInputs(Contract):
    lists: list[InputReading[Listed]]
    exceptions: list[InputReading[dict[str, Any]]]
    day: date  # on which its rows were last resolved
    # The submitter's, since a worker's settings may differ.
    folder: str
    column: str | None
    need: str | None
    depth: Depth
    offline: bool
    policy: Policy
    private_names: list[PrivateNames] = []

    @property
    def listed(self) -> list[Listed]:
        return [item for reading in self.lists for item in reading.items]

    @property
    def stored_exceptions(self) -> list[dict[str, Any]]:
        return [item for reading in self.exceptions for item in reading.items]


def storable(listed: list[Listed]) -> list[Listed]:
    """A lock file's link to a repository may hold a login."""
    return [
        replace(item, source_url=without_credentials(item.source_url)) if item.source_url else item
        for item in listed
    ]


def read_again(batch: NewBatch, ledger: Ledger, settings: Settings, needs_all: bool) -> NewBatch | None:
    """The schedule's batch with today's rows and exceptions.

    Where a file cannot be read, its last reading stands in and the batch says so. With `needs_all`,
    the result is None instead, and nothing has been looked up.
    """
    before = WatchedInputs.model_validate(batch.inputs)
    today = datetime.fromtimestamp(ledger.now(), UTC).date()
    stale: list[StaleInput] = []
    kept = KeptRows(batch)
    if needs_all and kept.members and _lacks_a_token(ledger, settings):
        return None

    def renewed(last: InputReading[Item], read: Callable[[ListFile], list[Item]]) -> InputReading[Item]:
        if last.file is None:
            return last
        try:
            return last.model_copy(update={"day": today, "items": read(last.file)})
        except Exception as error:  # whatever the cause, the night must go on and tell of it
            stale.append(_stale(last.file.name, last.day, error))
            return last

    def rows_after(last: InputReading[Listed], file: ListFile) -> list[Listed]:
        rows = rows_in(file, before.column, settings)
        if last.items and not rows:  # as when it is being written
            raise UsageError(say("It lists nothing now. If that is meant, replace the schedule."))
        return storable(rows)

    with speaking(batch.options.language):
        inputs = before.model_copy()
        inputs.lists = [renewed(last, partial(rows_after, last)) for last in before.lists]
        inputs.exceptions = [
            renewed(last, lambda file: as_stored(suppressions_in(file, settings)))
            for last in before.exceptions
        ]
        if stale and needs_all:
            return None
        batch = batch.model_copy()
        try:
            found = _resolved(inputs, ledger, settings)
            since = {each.name: each.read_on for each in batch.options.stale_inputs}
            for owner, cause in kept.unlisted(found).items():
                stale.append(_stale(owner, since.get(owner, before.day), UsageError(cause)))
            intake = kept.fill(found)
            if not intake.requests:
                raise UsageError(say("None of its rows can be assessed."))
            batch.runs, batch.rows = runs_of(intake), list(intake.rows)
            inputs.day = today
        except Exception as error:
            inputs.lists, told = before.lists, {each.name for each in stale}
            days = {last.file.name: last.day for last in before.lists if last.file} or {
                batch.name: before.day
            }
            stale += [_stale(name, day, error) for name, day in days.items() if name not in told]
    batch.inputs = inputs.model_dump(mode="json")
    update = {"exceptions": inputs.stored_exceptions, "stale_inputs": stale}
    batch.options = batch.options.model_copy(update=update)
    return batch


def _stale(name: str, day: date, error: Exception) -> StaleInput:
    cause = str(error) if isinstance(error, RepovetError) else type(error).__name__
    cause = without_credentials(cause).removeprefix(f"Cannot read {name}: ")
    log.warning("schedule.input_unread", extra={"file": name, "error": cause})
    return StaleInput(name=name, read_on=day, cause=cause)


def _resolved(inputs: WatchedInputs, ledger: Ledger, settings: Settings) -> Intake:
    options = IntakeOptions(
        need=inputs.need,
        offline=inputs.offline,
        base_dir=Path(inputs.folder),
        depth=inputs.depth,
        cache=ledger.cache,
        private_names=inputs.private_names,
    )
    return intake_of(inputs.listed, options, settings.model_copy(update={"policy": inputs.policy}))


def _lacks_a_token(ledger: Ledger, settings: Settings) -> bool:
    """That another worker has. Without it, an organisation's private repositories would seem to be gone."""
    own = {host.name for host in known_hosts(settings) if host.token}
    return any(not own.issuperset(worker.tokens or ()) for worker in ledger.fleet.living())
