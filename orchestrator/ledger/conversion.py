"""Moves the values that 0.1.0 kept in its rows into payloads, one finished run in each transaction."""

from collections.abc import Iterator, Mapping, Sequence

from pydantic_core import to_json
from sqlalchemy import Connection, exists, select, tuple_, update

from orchestrator.ledger.database import Database, RawRow, Store, patient
from orchestrator.ledger.payloads import Payload, Payloads, pack
from orchestrator.ledger.references import Sources
from schemas.step import without_notes
from schemas.tables import exchanges, results, runs, steps

_PAGE = 200
_HOLDS_VALUES = steps.c.input.is_not(None) | (steps.c.output.is_not(None) & (steps.c.state == "done"))
_IS_FINISHED = runs.c.state.in_(("done", "failed", "duplicate"))
_ORDER = runs.c["subject", "created_at", "id"]

# By what a payload is to its run, as ("output", "snapshot").
Stored = dict[tuple[str, str], Payload]


def _sources_of(step: RawRow, by_key: Mapping[str, RawRow]) -> Sources:
    """Only the steps before it, since a redo of any other would leave it as it is."""
    sources, seen, waiting = Sources(mark=to_json), set(), list(step.needs)
    while waiting:
        if (key := waiting.pop()) in by_key and key not in seen:
            seen.add(key)
            waiting += by_key[key].needs
            if by_key[key].state == "done":
                sources.add(key, without_notes(by_key[key].output))
    return sources


class _RunConversion:
    def __init__(self, database: Database, connection: Connection, run_id: str, earlier: Stored) -> None:
        self._payloads = Payloads(database)
        self._connection = connection
        self._run_id = run_id
        self._earlier = earlier
        self.stored: Stored = {}

    def _store(self, part: str, name: str, value: object) -> str:
        payload = pack(value, like=self._earlier.get((part, name)))
        self._payloads.store(self._connection, self._run_id, [payload])
        self.stored[part, name] = payload._replace(body=None)
        return payload.id

    def convert_steps(self) -> None:
        of_run = steps.c.run_id == self._run_id
        columns = select(*steps.c["key", "state", "needs", "input", "output"])
        by_key = {step.key: step for step in self._connection.execute(columns.where(of_run))}
        for key, step in by_key.items():
            moved: dict[str, str | None] = {}
            if step.input is not None:
                given = _sources_of(step, by_key).refer(step.input)
                moved |= {"input": None, "input_id": self._store("input", key, given)}
            if step.output is not None and step.state == "done":
                moved |= {"output": None, "output_id": self._store("output", key, step.output)}
            if moved:
                self._connection.execute(update(steps).where(of_run, steps.c.key == key).values(moved))

    def convert_requests(self) -> None:
        is_prompt = (exchanges.c.kind == "model") & exchanges.c.request.is_not(None)
        held = select(*exchanges.c["id", "step", "request"]).where(
            exchanges.c.run_id == self._run_id, is_prompt
        )
        for exchange in self._connection.execute(held.order_by(exchanges.c.started_at)).all():
            moved = {"request": None, "request_id": self._store("request", exchange.step, exchange.request)}
            self._connection.execute(update(exchanges).where(exchanges.c.id == exchange.id).values(moved))

    def convert_result(self) -> None:
        of_run = results.c.run_id == self._run_id
        if (output := self._connection.scalar(select(results.c.output).where(of_run))) is not None:
            moved = {"output": None, "output_id": self._store("result", "", output)}
            self._connection.execute(update(results).where(of_run).values(moved))


class Conversion(Store):
    def run(self) -> Iterator[str]:
        """Yields each converted run's id. It can be interrupted at any point, and goes on where it was."""
        previous: RawRow | None = None
        stored: Stored = {}
        while page := self._unconverted(after=previous):
            for run in page:
                is_same_subject = previous is not None and previous.subject == run.subject
                stored = self._convert(run.id, previous.id if previous and is_same_subject else None, stored)
                previous = run
                yield run.id

    @patient
    def _unconverted(self, after: RawRow | None) -> Sequence[RawRow]:
        """A subject's runs follow each other, so that each is stored as its difference from the last."""
        query = select(*_ORDER).where(
            _IS_FINISHED, exists().where(steps.c.run_id == runs.c.id, _HOLDS_VALUES)
        )
        if after:
            query = query.where(runs.c.subject >= after.subject, tuple_(*_ORDER) > tuple(after))
        return self.database.fetch(query.order_by(*_ORDER).limit(_PAGE))

    @patient
    def _convert(self, run_id: str, previous_id: str | None, earlier: Stored) -> Stored:
        finished = select(runs.c.id).where(_IS_FINISHED)
        with self.database.transaction() as connection:
            # Both are locked: this one against a redo, and the other so that no prune frees its payloads.
            locking = finished.where(runs.c.id.in_((run_id, previous_id or run_id))).with_for_update()
            locked = connection.scalars(locking).all()
            if run_id not in locked:
                return {}
            conversion = _RunConversion(
                self.database, connection, run_id, earlier if previous_id in locked else {}
            )
            conversion.convert_steps()
            conversion.convert_requests()
            conversion.convert_result()
        return conversion.stored
