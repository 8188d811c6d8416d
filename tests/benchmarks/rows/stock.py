"""Fills a ledger with copies of one real assessment.

So that it fills quickly, the copies keep only the start of each input, output and
prompt. Their rows, digests, requests and reports are whole.
"""

import json
from datetime import UTC, datetime
from itertools import cycle

from sqlalchemy import bindparam, func, insert, select, text, true, update

from orchestrator.ledger.batches import run_id_of
from orchestrator.ledger.payloads import pack
from orchestrator.ledger.results import ResultWriter
from schemas.batch import Amount, NewBatch, NewRun
from schemas.diligence.report import VERDICTS
from schemas.diligence.rows import Row
from schemas.people import Question
from schemas.tables import batches, exchanges, payloads, runs, steps
from tests.benchmarks.rows.list_files import repositories
from tests.support.past_work import DAY

_KEPT_BYTES = 600
_SMALL = 5


class Stock:
    def __init__(self, ledger, real):
        self.ledger, self.database, self.real = ledger, ledger.database, real
        self.terms, self.input = ledger.batches.terms(real.batch_id), ledger.views.input_of(real.id)

    def fill(self, size):
        """Returns the ids of the batches that operations name."""
        names = repositories(size)
        watched = [f"watched/project{n}" for n in range(_SMALL)]
        # All are old enough to be pruned.
        nights = [self._ended(watched, 40 + age, "nightly") for age in range(size // 10, 0, -1)]
        self._ended(names, days_ago=2)
        self._ended(names, days_ago=1, is_patchy=True)
        large = self._ended(names, days_ago=0)
        exported = self._ended([f"other/{name}" for name in names[: max(1, size // 100)]], days_ago=0)
        for batch_id in (large, nights[0]):
            self._copy_traces(batch_id)
        for batch_id in (exported, nights[-1]):
            self._copy_reports(batch_id)
        asking = self._asking(names[: size // 10])
        if self.database.is_postgres:
            self.database.change(text("VACUUM ANALYZE"))
        return {"large": large, "small": nights[-1], "exported": exported, "asking": asking}

    def _add(self, names, schedule=None):
        new = NewBatch(
            name=schedule or "inventory",
            flow=self.terms.flow,
            options=self.terms.options,
            runs=[NewRun(name, f"github.com/{name}", self.input) for name in names],
            rows=[
                (Row(text=name, source="list.csv", line=n + 2, columns={"team": f"team {n % 20}"}), n)
                for n, name in enumerate(names)
            ],
            budget=Amount(1, 1),
            run_budget=Amount(1, 1),
            schedule=schedule,
        )
        # Leased to nobody who lives, so that no worker takes it up.
        return self.ledger.batches.create(new, owner="nobody")

    def _ended(self, names, days_ago, schedule=None, is_patchy=False):
        """In a patchy batch, every tenth look-up of advisories has failed."""
        batch_id, at = self._add(names, schedule), self.ledger.now() - days_ago * DAY - 3600
        day = datetime.fromtimestamp(at, UTC).date().isoformat()
        digests = [
            self.real.digest
            | {"name": name, "url": f"https://github.com/{name}", "as_of": day, "attention": n % 4000}
            | {"verdict": verdict, "best_allowed_verdict": verdict}
            | {"main_reason": f"Nobody has changed the source for {n} days.", "rules": ["bus_factor"]}
            | {"advisories": [f"GHSA-{days_ago}"] if n % 20 == 0 else []}
            | ({"advisories": None, "rules": ["flaws_unchecked"]} if is_patchy and n % 10 == 0 else {})
            for (n, name), verdict in zip(enumerate(names), cycle(VERDICTS), strict=False)
        ]
        ended = {"state": "done", "created_at": at, "finished_at": at}
        each = update(runs).where(runs.c.id == bindparam("run"))
        with self.database.transaction() as connection:
            connection.execute(
                each.values(usage=self.real.usage, as_of=day, **ended),
                [{"run": run_id_of(batch_id, n), "digest": digest} for n, digest in enumerate(digests)],
            )
            connection.execute(update(batches).where(batches.c.id == batch_id).values(unfinished=0, **ended))
        return batch_id

    def _copy(self, table, batch_id, **changed):
        changed |= {"run_id": runs.c.id, "batch_id": runs.c.batch_id}
        copies = select(*(changed.get(column.name, column) for column in table.c))
        copies = copies.join_from(runs, table, true()).where(
            table.c.run_id == self.real.id, runs.c.batch_id == batch_id
        )
        self.database.change(insert(table).from_select(table.c.keys(), copies))

    def _copy_traces(self, batch_id):
        def own(*columns):
            return {column.name: runs.c.id + column for column in columns}

        times = {"started_at": runs.c.finished_at - 2, "finished_at": runs.c.finished_at}
        self._copy(steps, batch_id, **times, **own(*steps.c["stand_in_key", "input_id", "output_id"]))
        self._copy(exchanges, batch_id, **own(*exchanges.c["id", "key", "claim", "request_id"]))
        cut_short = select(
            runs.c.id + payloads.c.id, runs.c.subject, func.substr(payloads.c.body, 1, _KEPT_BYTES)
        )
        cut_short = cut_short.join_from(runs, payloads, true())
        cut_short = cut_short.where(payloads.c.subject == self.real.subject, runs.c.batch_id == batch_id)
        self.database.change(insert(payloads).from_select(["id", "subject", "body"], cut_short))

    def _copy_reports(self, batch_id):
        report = json.dumps(self.ledger.views.outputs([self.real.id])[self.real.id])
        writer = ResultWriter(self.database)
        with self.database.transaction() as connection:
            for run in connection.execute(
                select(*runs.c["id", "label"]).where(runs.c.batch_id == batch_id)
            ).all():
                copy = report.replace(self.real.id, run.id).replace(self.real.digest["name"], run.label)
                writer.store(connection, run.id, pack(json.loads(copy)))

    def _asking(self, names):
        batch_id = self._add(names)
        question = Question(message="Publish it?", shown=self.real.digest, asked_at=self.ledger.now())
        step = {"key": "publish", "name": "approval", "queue": "agents", "state": "asking", "is_last": True}
        step |= {"batch_id": batch_id, "needs": [], "action": {}, "output": question}
        with self.database.transaction() as connection:
            connection.execute(update(runs).where(runs.c.batch_id == batch_id).values(state="waiting"))
            connection.execute(
                insert(steps), [step | {"run_id": run_id_of(batch_id, n)} for n in range(len(names))]
            )
        return batch_id
