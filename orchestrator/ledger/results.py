"""A run's result. While the run is redone its result stands, and if that fails the run is put back."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from sqlalchemy import Connection, Select, delete, insert, select, update

from orchestrator.ledger.calls import usage_of
from orchestrator.ledger.database import Database
from orchestrator.ledger.payloads import Payload, Payloads
from schemas.batch import FinishedRun
from schemas.tables import results, runs, steps


class ResultWriter:
    def __init__(self, database: Database) -> None:
        upsert = database.insert(results)
        replaced = {"output_id": upsert.excluded.output_id, "output": None, "undo": None, "based_on": None}
        self._upsert = upsert.on_conflict_do_update(index_elements=["run_id"], set_=replaced)
        self._payloads = Payloads(database)

    def store(self, connection: Connection, run_id: str, output: Payload) -> None:
        self._payloads.store(connection, run_id, [output])
        connection.execute(self._upsert, {"run_id": run_id, "output_id": output.id})


def finished_results(finished: Mapping[str, FinishedRun]) -> Iterator[dict[str, Any]]:
    """Rows for these runs, by their ids. The first of those that are alike holds what they share."""
    firsts: dict[int, str] = {}
    for run_id, run in finished.items():
        first = firsts.setdefault(id(run.alike), run_id)
        own = run.differences(run_id)
        if first == run_id:
            yield {"run_id": run_id, "output": _overlaid(dict(run.alike), own), "based_on": None}
        else:
            yield {"run_id": run_id, "output": own, "based_on": first}


def read_outputs(database: Database, run_ids: Collection[str]) -> dict[str, Any]:
    query = select(*results.c["run_id", "output_id", "output", "based_on"]).where(
        results.c.run_id.in_(run_ids)
    )
    found = database.fetch(query)
    wanted = {row.based_on for row in found if row.based_on}
    bases = read_outputs(database, wanted) if wanted else {}
    outputs = Payloads(database).values([(row.output_id, row.output) for row in found])
    return {
        row.run_id: _overlaid(bases[row.based_on], output) if row.based_on else output
        for row, output in zip(found, outputs, strict=True)
    }


def detach_from(connection: Connection, batch_id: str, leaving: Collection[str]) -> None:
    """Store in full the results that are based on those of these runs, which are about to go."""
    based = select(*results.c["run_id", "output", "based_on"]).join(runs)
    based = based.where(runs.c.batch_id == batch_id, results.c.based_on.is_not(None))
    for row in connection.execute(based).all():
        if row.based_on in leaving and row.run_id not in leaving:
            base = connection.execute(select(results.c.output).where(results.c.run_id == row.based_on))
            whole = {"output": _overlaid(base.scalar_one(), row.output), "based_on": None}
            connection.execute(update(results).where(results.c.run_id == row.run_id).values(whole))


def _overlaid(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A field that is a mapping keeps the keys that `own` lacks."""
    merged = {name: base[name] | part for name, part in own.items() if isinstance(part, dict)}
    return base | own | merged


def set_steps_aside(connection: Connection, run_id: str, keys: Collection[str]) -> None:
    """Take these steps out of the run. If it has a result, keep all that `put_back` needs beside it."""
    of_run = steps.c.run_id == run_id
    taken = connection.execute(delete(steps).where(of_run, steps.c.key.in_(keys)).returning(steps)).all()
    ending = select(*runs.c["digest", "as_of", "finished_at"]).where(runs.c.id == run_id)
    undo = {
        "run": connection.execute(ending).one()._asdict(),
        "steps": [step._asdict() for step in taken],
        "kept": connection.scalars(select(steps.c.key).where(of_run)).all(),
    }
    connection.execute(update(results).where(results.c.run_id == run_id).values(undo=undo))


def being_redone(batch_id: str) -> Select[tuple[str]]:
    """The ids of the batch's runs that `put_back` applies to."""
    return select(runs.c.id).join(results).where(runs.c.batch_id == batch_id, results.c.undo.is_not(None))


def put_back(connection: Connection, run_id: str, why: str) -> None:
    """Make a run that was being redone done again, with the steps that wrote its result."""
    its_result = results.c.run_id == run_id
    if (undo := connection.scalar(select(results.c.undo).where(its_result))) is None:
        return
    connection.execute(delete(steps).where(steps.c.run_id == run_id, steps.c.key.not_in(undo["kept"])))
    if undo["steps"]:
        connection.execute(insert(steps), undo["steps"])
    ending = undo["run"] | {"state": "done", "usage": usage_of(connection, run_id)}
    ending["error"] = f"It was not redone, so the earlier result stands. {why}"
    connection.execute(update(runs).where(runs.c.id == run_id).values(ending))
    connection.execute(update(results).where(its_result).values(undo=None))
