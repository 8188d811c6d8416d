"""The faults of a bad night. Each notes which steps it made the fleet lose."""

import json
import signal
import threading
import time

from celery import Celery

from workers.celery_app.messages import STEP_TASK

_READY = """
    SELECT run_id, generation, key FROM steps WHERE state = 'pending' AND name != 'join'
    AND run_id IN (SELECT id FROM runs WHERE state = 'active' AND generation = steps.generation)
    AND NOT EXISTS (
        SELECT FROM steps AS other WHERE other.run_id = steps.run_id AND steps.needs::jsonb ? other.key
        AND other.state NOT IN ('done', 'failed')
    )
"""
_RUNNING = "SELECT run_id, key, generation, queue FROM steps WHERE state = 'running'"


class Mischief:
    def __init__(self, fleet, postgres, broker, audit, chance, lease_seconds):
        self.fleet, self.postgres, self.broker, self.audit = fleet, postgres, broker, audit
        self.chance, self.lease_seconds = chance, lease_seconds
        self.client = broker.client()
        self.workers, self.frozen = [], set()
        self.losses = []  # fault, when, run, step
        self.outages = []  # when a server was back

    def all(self):
        return [
            self.save_dump,
            self.kill_worker,
            self.drop_messages,
            self.double_messages,
            self.freeze_worker,
            self.flush_redis,
            self.restart_redis_from_old_dump,
            self.restart_postgres,
            self.restart_redis_empty,
        ]

    def save_dump(self):
        self.client.save()

    def kill_worker(self):
        worker = self._busiest_worker("kill")
        worker.kill()
        self.workers.remove(worker)
        self.workers.append(self.fleet.start_worker(wait=False))

    def freeze_worker(self):
        worker = self._busiest_worker("freeze")
        self.frozen.add(worker)

        def thaw():
            worker.send_signal(signal.SIGCONT)
            self.frozen.remove(worker)

        threading.Timer(self.lease_seconds * 1.5, thaw).start()

    def drop_messages(self):
        deadline = time.monotonic() + 3
        while not (messages := self._some_messages()) and time.monotonic() < deadline:
            time.sleep(0.01)
        dropped = [message for queue, message in messages if self.client.lrem(queue, 1, message)]
        now, ready = time.time(), set(self.audit.query(_READY))
        for message in dropped:
            run, generation, step = json.loads(message)["headers"]["id"].split(":", 2)
            if (run, int(generation), step) in ready:
                self.losses.append(("drop", now, run, step))

    def double_messages(self):
        # A second delivery of a step that is running right now is the harder case.
        with Celery(broker=self.broker.url(), set_as_current=False) as app:
            app.conf.broker_use_ssl = self.broker.tls
            for *arguments, queue in self.audit.query(_RUNNING)[:10]:
                app.send_task(STEP_TASK, arguments, queue=queue)
        for queue, message in self._some_messages():
            self.client.lpush(queue, message)

    def flush_redis(self):
        self.client.flushall()
        self._lose_messages("flush")

    def restart_redis_from_old_dump(self):
        self._restart(self.broker, signal.SIGKILL)
        self._lose_messages("old dump")

    def restart_redis_empty(self):
        (self.broker.folder / "dump.rdb").unlink(missing_ok=True)
        self._restart(self.broker, signal.SIGKILL)
        self._lose_messages("restart")

    def restart_postgres(self):
        self._restart(self.postgres, signal.SIGQUIT)  # an immediate stop, as in a crash

    def _restart(self, server, how):
        server.stop(how)
        # Postgres sometimes stays away for longer than a lease.
        time.sleep(self.chance.uniform(0.5, 1.5 * self.lease_seconds if server is self.postgres else 3))
        server.start()
        self.outages.append(time.time())
        self.client = self.broker.client()

    def _lose_messages(self, fault):
        now = time.time()
        self.losses += [(fault, now, run, step) for run, _, step in self.audit.query(_READY)]

    def _some_messages(self):
        queues = [
            key for key in self.client.keys("*") if self.client.type(key) == b"list" and b"celery" not in key
        ]
        messages = [(queue, message) for queue in queues for message in self.client.lrange(queue, 0, -1)]
        return self.chance.sample(messages, min(10, len(messages)))

    def _busiest_worker(self, fault):
        """Stops it, so that what it holds can be read exactly."""
        held = "SELECT run_id, key FROM steps WHERE state = 'running' AND owner LIKE %s"
        awake = [worker for worker in self.workers if worker not in self.frozen]
        worker = max(awake, key=lambda worker: len(self.audit.query(held, f"%:{worker.pid}:%")))
        worker.send_signal(signal.SIGSTOP)
        now = time.time()
        self.losses += [(fault, now, run, step) for run, step in self.audit.query(held, f"%:{worker.pid}:%")]
        return worker
