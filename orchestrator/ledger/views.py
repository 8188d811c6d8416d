"""Reading the ledger for people."""

from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import Column, Select, Text, cast, func, select

from orchestrator.ledger.batches import ENDED_OTHERWISE, UNFINISHED
from orchestrator.ledger.columns import columns_for
from orchestrator.ledger.database import Record, Store, patient
from orchestrator.ledger.payloads import Payloads
from orchestrator.ledger.records import (
    INHERITED_EXCHANGES,
    STORED_BATCHES,
    STORED_EXCHANGES,
    STORED_RUNS,
    STORED_STEPS,
    BatchState,
    RunState,
    StepState,
    StoredBatch,
    StoredExchange,
    StoredRun,
    StoredStep,
)
from orchestrator.ledger.references import resolve
from orchestrator.ledger.results import read_outputs
from schemas.errors import UsageError
from schemas.step import without_notes
from schemas.tables import batches, exchanges, results, rows, runs, steps

# Listed, since no index serves `!=`.
_IS_NOT_DONE = runs.c.state.in_((*UNFINISHED, *ENDED_OTHERWISE))


class NotFoundError(UsageError):
    pass


class RunLine(NamedTuple):
    id: str
    label: str
    state: RunState
    verdict: str | None
    error: str | None


class RunOutcome(NamedTuple):
    id: str
    state: RunState
    error: str | None
    usage_json: str | None  # most runs of a batch have the same
    digest_json: str | None  # of the flow's own shape, for Pydantic to read


class ListLine(NamedTuple):
    run_id: str | None
    content_json: str


class Views(Store):
    @patient
    def _find(
        self, record: type[Record], query: Select[*tuple[Any, ...]], name: Column[str], id_or_name: str
    ) -> Record | None:
        """The row of this id, or else the latest that has it as its `name`."""
        columns = name.table.c
        by_id = query.where(columns.id == id_or_name)
        by_name = query.where(name == id_or_name).order_by(columns.created_at.desc()).limit(1)
        return self.database.record(record, by_id) or self.database.record(record, by_name)

    @patient
    def batches(
        self, states: Collection[BatchState] = (), limit: int | None = None, offset: int = 0
    ) -> list[StoredBatch]:
        """Newest first."""
        query = STORED_BATCHES.where(batches.c.state.in_(states)) if states else STORED_BATCHES
        query = query.order_by(batches.c.created_at.desc()).limit(limit).offset(offset)
        return self.database.records(StoredBatch, query)

    def find_batch(self, id_or_name: str) -> StoredBatch | None:
        return self._find(StoredBatch, STORED_BATCHES, batches.c.name, id_or_name)

    def batch(self, id_or_name: str) -> StoredBatch:
        if found := self.find_batch(id_or_name):
            return found
        raise NotFoundError(f"There is no batch {id_or_name!r}. `repovet status` lists them.")

    def run(self, id_or_label: str) -> StoredRun:
        """A run by its id, or else the latest with this label, or else the latest of this name at any ref."""
        if found := self._find_run(id_or_label) or self._latest_at_any_ref(id_or_label):
            return found
        raise NotFoundError(f"There is no run {id_or_label!r}. `repovet status BATCH` lists a batch's runs.")

    def _find_run(self, id_or_label: str) -> StoredRun | None:
        found = self._find(StoredRun, STORED_RUNS, runs.c.label, id_or_label)
        return self.run(found.duplicate_of) if found and found.duplicate_of else found

    @patient
    def _latest_at_any_ref(self, name: str) -> StoredRun | None:
        """Reads every label, since what a range of the index holds depends on the database's collation."""
        at_a_ref = select(runs.c.id).where(func.substr(runs.c.label, 1, len(name) + 1) == f"{name}@")
        latest = self.database.first(at_a_ref.order_by(runs.c.created_at.desc()).limit(1))
        return self._find_run(latest.id) if latest else None

    def batch_or_run(self, name: str | None) -> tuple[StoredBatch, StoredRun | None]:
        """What an id or a name means: a run and its batch, or a batch alone. Default: the latest."""
        if name is None:
            if latest := self.batches(limit=1):
                return latest[0], None
            raise NotFoundError("Nothing has been assessed yet. Start with `repovet assess TARGET`.")
        batch = self.find_batch(name)
        if batch and batch.id == name:
            return batch, None
        run = self._find_run(name)
        if batch and not run:
            return batch, None
        if run := run or self._latest_at_any_ref(name):
            return self.batch(run.batch_id), run
        raise NotFoundError(f"There is no batch or run {name!r}. `repovet status` lists them.")

    @patient
    def input_of(self, run_id: str) -> Any:
        [given] = self.database.scalars(select(runs.c.input).where(runs.c.id == run_id))
        return given

    @patient
    def runs(
        self, batch_id: str, states: Collection[RunState] = (), ended_after: float | None = None
    ) -> list[StoredRun]:
        of_batch = runs.c.batch_id == batch_id
        if ended_after:
            # Written so that the index of batches cannot serve it: the few runs that have just ended lead.
            of_batch = (runs.c.finished_at > ended_after) & (runs.c.batch_id + "" == batch_id)
        query = STORED_RUNS.where(of_batch).order_by(runs.c.position)
        return self.database.records(StoredRun, query.where(runs.c.state.in_(states)) if states else query)

    @patient
    def run_ids(self, batch_id: str, states: Collection[RunState]) -> list[str]:
        query = select(runs.c.id).where(runs.c.batch_id == batch_id, runs.c.state.in_(states))
        return self.database.scalars(query.order_by(runs.c.position))

    @patient
    def run_ids_ended_at_submission(self, batch_id: str) -> list[str]:
        ended = runs.c.finished_at == runs.c.created_at
        return self.database.scalars(select(runs.c.id).where(runs.c.batch_id == batch_id, ended))

    @patient
    def baseline_ids(self, batch_id: str) -> list[str]:
        """The runs that serve only to be compared with. Nobody asked for their reports."""
        return self.database.scalars(select(runs.c.id).where(runs.c.batch_id == batch_id, runs.c.is_baseline))

    @patient
    def run_ids_with_output(self, batch_id: str) -> list[str]:
        """Those that are done, and those that are being redone."""
        query = (
            select(runs.c.id).join(results).where(runs.c.batch_id == batch_id, runs.c.state != "duplicate")
        )
        return self.database.scalars(query.order_by(runs.c.position))

    @patient
    def has_errors(self, batch_id: str) -> bool:
        """Whether a run failed, or could not be redone."""
        with_error = select(runs.c.id).where(runs.c.batch_id == batch_id, runs.c.error.is_not(None))
        return self.database.first(with_error.limit(1)) is not None

    @patient
    def run_lines(
        self, batch_id: str, states: Collection[RunState] = (), limit: int | None = None
    ) -> list[RunLine]:
        """In the order of the list."""
        ids = select(runs.c.id).where(runs.c.batch_id == batch_id)
        ids = ids.where(runs.c.state.in_(states)) if states else ids
        ids = ids.order_by(runs.c.position).limit(limit).correlate(None)
        lines = select(*columns_for(RunLine, runs, verdict=runs.c.digest["verdict"].as_string()))
        return self.database.records(RunLine, lines.where(runs.c.id.in_(ids)).order_by(runs.c.position))

    @patient
    def run_counts(self, batch: StoredBatch) -> dict[RunState, int]:
        """The runs that are done, which in a past batch are nearly all, are not read."""
        others = select(runs.c.state, func.count()).where(runs.c.batch_id == batch.id, _IS_NOT_DONE)
        counts = {row[0]: row[1] for row in self.database.fetch(others.group_by(runs.c.state))}
        done = batch.size - sum(counts.values())
        return counts | {"done": done} if done else counts

    @patient
    def step_counts(self, batch_id: str) -> dict[StepState, int]:
        """Of the runs in progress."""
        counts = select(steps.c.state, func.count()).join(runs).where(steps.c.name != "join")
        in_progress = counts.where(runs.c.batch_id == batch_id, runs.c.state.in_(("active", "waiting")))
        return {row[0]: row[1] for row in self.database.fetch(in_progress.group_by(steps.c.state))}

    @patient
    def outcomes(self, batch_id: str) -> list[RunOutcome]:
        as_text = {"usage_json": cast(runs.c.usage, Text), "digest_json": cast(runs.c.digest, Text)}
        columns = columns_for(RunOutcome, runs, **as_text)
        return self.database.records(RunOutcome, select(*columns).where(runs.c.batch_id == batch_id))

    @patient
    def rows(self, batch_id: str) -> list[ListLine]:
        """The user's list, in its order."""
        lines = select(*columns_for(ListLine, rows, content_json=cast(rows.c.content, Text)))
        return self.database.records(
            ListLine, lines.where(rows.c.batch_id == batch_id).order_by(rows.c.position)
        )

    @patient
    def outputs(self, run_ids: Collection[str]) -> dict[str, Any]:
        return read_outputs(self.database, run_ids)

    @patient
    def steps(self, run_id: str) -> list[StoredStep]:
        """In the order in which they started."""
        of_run = STORED_STEPS.where(steps.c.run_id == run_id, steps.c.name != "join")
        order = (steps.c.started_at.is_(None), steps.c.started_at, steps.c.key)
        found = self.database.fetch(of_run.add_columns(*steps.c["input_id", "output_id"]).order_by(*order))
        payloads = Payloads(self.database)
        inputs = payloads.values([(row.input_id, row.input) for row in found])
        outputs = payloads.values([(row.output_id, row.output) for row in found])
        sources = {row.key: without_notes(output) for row, output in zip(found, outputs, strict=True)}
        return [
            StoredStep._make(row[:-2])._replace(
                input=resolve(given, sources) if row.input_id else given, output=output
            )
            for row, given, output in zip(found, inputs, outputs, strict=True)
        ]

    @patient
    def exchanges(self, run_id: str) -> list[StoredExchange]:
        """Its own, and as reused those behind the steps that were filled in."""
        own = self._exchanges(STORED_EXCHANGES.where(exchanges.c.run_id == run_id))
        inherited = self._exchanges(INHERITED_EXCHANGES.where(steps.c.run_id == run_id))
        return sorted(inherited + own, key=lambda exchange: exchange.started_at)

    def _exchanges(self, query: Select[*tuple[Any, ...]]) -> list[StoredExchange]:
        found = self.database.fetch(
            query.add_columns(exchanges.c.request_id).order_by(exchanges.c.started_at)
        )
        requests = Payloads(self.database).values([(row.request_id, row.request) for row in found])
        return [
            StoredExchange._make(row[:-1])._replace(request=request)
            for row, request in zip(found, requests, strict=True)
        ]
