"""Who uses which package, in memory. Each project's latest report and each current list is read once."""

import threading
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import NamedTuple

from orchestrator.ledger import Ledger
from orchestrator.ledger.listings import LatestRun, Listings
from orchestrator.ledger.records import RunState, StoredBatch, StoredRun
from orchestrator.web.current_lists import CurrentList, CurrentLists
from orchestrator.web.listed_runs import describe
from orchestrator.web.package_users import PackageUsers
from orchestrator.web.package_uses import (
    GapKind,
    PackageSource,
    SourceUses,
    day_of,
    lacks_repository,
    not_searched,
    uses_in_list,
    uses_in_report,
)
from orchestrator.web.shapes import Run, is_assessment
from schemas.diligence.rows import Row

_REPORTS_AT_A_TIME = 20
_VISITOR_PATIENCE_SECONDS = 0.5
_TURN_SECONDS = 0.1  # of the background's reading, between which visitors are served
_WITHOUT_REPORT: dict[GapKind, tuple[RunState, ...]] = {
    "failed": ("failed", "cancelled"),
    "unfinished": ("queued", "active", "waiting"),
}


class Indexed(NamedTuple):
    users: PackageUsers
    pending: int  # reports and lists that have not been read yet


class PackageIndex:
    def __init__(self, ledger: Ledger, listings: Listings, lists: CurrentLists) -> None:
        self._ledger, self._listings, self._lists = ledger, listings, lists
        self._lock = threading.Lock()
        self._current: list[CurrentList] | None = None
        self._unread_runs: list[LatestRun] = []
        self._unread_lists: list[CurrentList] = []
        self._entered: dict[Hashable, list[PackageSource]] = {}  # by a run, or a list's revision
        self._users = PackageUsers()

    def refresh(self) -> None:
        """Reads all that is new, so that no visitor has to."""
        with self._lock:
            self._plan()
        while self._unread_runs or self._unread_lists:
            with self._lock:
                self._read(_TURN_SECONDS)
            time.sleep(0.001)  # or this thread would take the lock again at once

    @contextmanager
    def opened(self) -> Iterator[Indexed]:
        """As up to date as a short wait allows. It does not change while it is open."""
        with self._lock:
            self._plan()
            self._read(_VISITOR_PATIENCE_SECONDS)
            yield Indexed(self._users, len(self._unread_runs) + len(self._unread_lists))

    def _plan(self) -> None:
        if (current := self._lists.get()) is self._current:
            return
        latest = self._listings.latest_runs()
        for gone in self._entered.keys() - {*latest, *(each.revision for each in current)}:
            for source in self._entered.pop(gone):
                self._users.remove(source)
        self._unread_runs = [run for run in latest if run not in self._entered]
        self._unread_lists = [each for each in current if each.revision not in self._entered]
        self._current = current

    def _read(self, seconds: float) -> None:
        """Each leaves its queue only once it is entered, so a fault of the ledger loses none."""
        deadline = time.monotonic() + seconds
        while self._unread_lists and time.monotonic() < deadline:
            listed = self._unread_lists[-1]
            self._enter(listed.revision, self._of_list(listed.batch))
            self._unread_lists.pop()
        while self._unread_runs and time.monotonic() < deadline:
            self._read_reports(self._unread_runs[-_REPORTS_AT_A_TIME:])
            del self._unread_runs[-_REPORTS_AT_A_TIME:]

    def _read_reports(self, latest: list[LatestRun]) -> None:
        stored = self._listings.runs([run.id for run in latest])
        runs = {run.id: run for run in stored if is_assessment(run.digest)}
        outputs = self._ledger.views.outputs([run.id for run in runs.values() if not lacks_repository(run)])
        for each in latest:
            run = runs.get(each.id)
            self._enter(each, [uses_in_report(_source_of(run), outputs.get(run.id))] if run else [])

    def _of_list(self, batch: StoredBatch) -> list[SourceUses]:
        rows = (Row.model_validate_json(line.content_json) for line in self._ledger.views.rows(batch.id))
        found = list(uses_in_list(batch, rows))
        if batch.unresolved:
            found.append(not_searched(PackageSource(batch.name, day_of(batch), batch.id), "unfinished"))
        for why, states in _WITHOUT_REPORT.items():
            runs = self._ledger.views.run_lines(batch.id, states)
            found += [
                not_searched(PackageSource(run.label, day_of(batch), batch.id, run.id), why) for run in runs
            ]
        return found

    def _enter(self, origin: Hashable, found: list[SourceUses]) -> None:
        self._entered[origin] = [each.source for each in found]
        for each in found:
            self._users.add(each)


def _source_of(run: StoredRun) -> PackageSource:
    title = describe(Run.of(run)).title
    return PackageSource(title, date.fromisoformat(run.digest["as_of"]), run.batch_id, run.id)
