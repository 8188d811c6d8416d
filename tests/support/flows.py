"""Flows written by tests, and a way to run one in this process: a real ledger and runner, without Celery."""

import textwrap
from pathlib import Path

from orchestrator.engine.broker import Broker
from orchestrator.engine.dispatcher import Dispatcher
from orchestrator.engine.work import steps_of
from orchestrator.intake.answers import answer
from orchestrator.intake.flows import open_flow
from orchestrator.intake.submission import SubmitOptions, propose
from orchestrator.ledger import Ledger
from orchestrator.ledger.approvals import Approvals
from schemas.batch import NewRun
from schemas.settings import Settings
from workers.steps.children import Children
from workers.steps.leases import Leases
from workers.steps.reuse import ReuseKeys
from workers.steps.runner import Runner
from workers.steps.troubles import OwnTroubles

PLUGIN = Path(__file__).with_name("plugin")


def write_flow(folder, flow, **roles):
    (folder / "roles").mkdir(parents=True, exist_ok=True)
    (folder / "flow.yaml").write_text(textwrap.dedent(flow).lstrip("\n"))
    for name, role in roles.items():
        (folder / "roles" / f"{name}.yaml").write_text(textwrap.dedent(role).lstrip("\n"))
    return folder


class _ListBroker(Broker):
    def __init__(self):
        self.messages = []

    def publish(self, work, run_id, generation, label, priority):
        self.messages += [(run_id, step.key, generation) for step in steps_of(work)]


class Driver:
    def __init__(self, **settings):
        self.settings = Settings(backoff_seconds=0.001, **settings)
        self.ledger = Ledger(self.settings)
        self.ledger.schema.migrate()
        reuse_keys = ReuseKeys(self.settings)
        self.dispatcher = Dispatcher(
            self.ledger, _ListBroker(), self.settings, None, reuse_keys, fleet_slots=1
        )
        self.messages = self.dispatcher.broker.messages
        self.delivered = []  # the keys of the steps that were carried out
        self.children = Children(self.settings)
        troubles = OwnTroubles(self.ledger, self.settings, "test")
        self.runner = Runner(self.dispatcher, Leases("test", 600), self.children, troubles)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.children.close()
        self.ledger.database.engine.dispose()

    def proposed(self, flow, given, requested, subject="test"):
        opened = open_flow(str(flow), Path.cwd(), self.settings)
        return propose(opened, [NewRun("test", subject, given)], requested, self.settings).batch

    def submit(self, flow, given, requested, subject="test"):
        self.run_id = f"{self.ledger.batches.create(self.proposed(flow, given, requested, subject))}-1"

    def start(self, flow, given, subject="test", **requested):
        """Run until the flow ends or parks."""
        self.submit(flow, given, SubmitOptions(**{"model": "deepseek"} | requested), subject)
        return self.go_on()

    def go_on(self):
        self.dispatcher.admit()
        while self.messages:
            run_id, key, generation = self.messages.pop(0)
            if self.runner.run(run_id, key, generation).state != "skipped":
                self.delivered.append(key)
        return self

    def answer(self, decision, edited=None, comment=None):
        waiting = self.waiting
        answer(self.ledger, self.run_id, waiting.step_key, waiting.question.id, decision, edited, comment)
        return self.go_on()

    @property
    def waiting(self):
        [one] = Approvals(self.ledger.database).waiting(self.run_id)
        return one

    @property
    def run(self):
        return self.ledger.views.run(self.run_id)

    @property
    def output(self):
        assert self.run.state == "done", self.run.error
        return self.ledger.views.outputs([self.run_id])[self.run_id]

    def exchanges(self, kind):
        return [one for one in self.ledger.views.exchanges(self.run_id) if one.kind == kind]
