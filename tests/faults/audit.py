"""What happened during a night, as Postgres triggers and the model server saw it, not as repovet says."""

import json
import time
from collections import defaultdict

import psycopg

from orchestrator.engine.expressions import fingerprint
from orchestrator.ledger.payloads import zstd
from tests.support.model_server import ModelServer

_TRIGGERS = """
CREATE TABLE audit (at float8 DEFAULT extract(epoch FROM clock_timestamp()), run text, step text, what text);
CREATE FUNCTION audit_step() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN INSERT INTO audit (run, step, what) VALUES (NEW.run_id, NEW.key, NEW.state); RETURN NULL; END $$;
CREATE TRIGGER audit AFTER UPDATE OF state ON steps FOR EACH ROW
    WHEN (OLD.state <> NEW.state) EXECUTE FUNCTION audit_step();
CREATE FUNCTION audit_reply() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN INSERT INTO audit (run, step, what) VALUES (NEW.run_id, NEW.id, 'reply'); RETURN NULL; END $$;
CREATE TRIGGER audit AFTER UPDATE OF reply ON exchanges FOR EACH ROW
    WHEN (OLD.reply IS NULL AND NEW.state = 'valid') EXECUTE FUNCTION audit_reply();
"""


class WatchedModel(ModelServer):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, keep_requests=False, **options)
        self.last_asked = {}

    def _choose(self, call):
        self.last_asked[fingerprint(call.body)] = time.time()
        return super()._choose(call)


class Audit:
    def __init__(self, url):
        self.url = url
        self.query(_TRIGGERS)

    def query(self, sql, *values):
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(sql, values or None)
            return cursor.fetchall() if cursor.description else []

    def step_times(self, *states):
        times = defaultdict(list)
        for run, step, at in self.query(
            "SELECT run, step, at FROM audit WHERE what = ANY(%s) ORDER BY at", list(states)
        ):
            times[run, step].append(at)
        return times

    def replies_asked_again(self, model):
        stored = self.query(
            "SELECT at, body FROM audit JOIN exchanges ON exchanges.id = audit.step"
            " JOIN payloads ON payloads.id = exchanges.request_id"
        )
        assert stored
        return sum(
            model.last_asked[fingerprint(json.loads(zstd.decompress(body)))] > at for at, body in stored
        )

    def early_analysts(self):
        others_ended = defaultdict(float)
        for (run, step), times in self.step_times("done", "failed").items():
            if step not in ("risk_analyst", "audit", "render"):
                others_ended[run] = max(others_ended[run], times[-1])
        starts = {
            run: times[0]
            for (run, step), times in self.step_times("running").items()
            if step == "risk_analyst"
        }
        assert starts
        return sum(started < others_ended[run] for run, started in starts.items())

    def steps_ended_twice(self):
        return sum(len(times) > 1 for times in self.step_times("done", "failed").values())

    def recovery_seconds(self, losses, outages):
        """For each lost step: from its loss, or the end of a later outage, until it ran again or ended."""
        moved = self.step_times("running", "done", "failed", "waiting")
        for fault, lost_at, run, step in losses:
            if again := next((at for at in moved[run, step] if at > lost_at), None):
                yield fault, again - max([lost_at, *(back for back in outages if back < again)])
