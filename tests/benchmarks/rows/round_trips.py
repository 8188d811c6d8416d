"""Round trips to Postgres for a first run on one warm worker, alone and in a batch.

They are counted from admission to the stored result. What a worker does by the clock (its pulse, looking for
runs, reconciling) is left out, since no run adds to it. As a module, this is such a worker.
"""

import json
import socket
import sys
import threading
from contextlib import closing, suppress
from statistics import median_high
from urllib.parse import urlsplit

from schemas.settings import load_settings
from tests.benchmarks.rows import stand_ins
from tests.benchmarks.rows.bench import Figure
from tests.benchmarks.rows.rig import fresh_rig
from workers.fleet_worker import FleetWorker
from workers.worker import DEFAULT_QUEUES

_TARGET = 70
_WARMING_RUNS = 8  # a connection prepares a statement at its sixth use, in a round trip of its own
_COUNTED_RUNS = 5
_BATCH = 32


class CountingProxy:
    """A round trip begins whenever a client speaks after the server has."""

    def __init__(self, port):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port, self.round_trips = self._listener.getsockname()[1], 0
        self._lock = threading.Lock()
        threading.Thread(target=self._accept, args=(port,), daemon=True).start()

    def close(self):
        self._listener.close()

    def _accept(self, port):
        with suppress(OSError):
            while True:
                client, server = self._listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                speakers = [server]
                for source, target in ((client, server), (server, client)):
                    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    arguments = source, target, speakers, source is client
                    threading.Thread(target=self._pass_on, args=arguments, daemon=True).start()

    def _pass_on(self, source, target, speakers, is_client):
        with suppress(OSError), target:
            while data := source.recv(2**16):
                with self._lock:
                    self.round_trips += is_client and speakers[-1] is not source
                    speakers[-1] = source
                target.sendall(data)


def measure(bench):
    for title, steps, has_model in (
        ("19 steps, no model", "light", False),
        ("19 steps, 14 model calls", "light", True),
        ("Today's flow, no model", "real", False),
        ("Today's flow, with its model calls", "real", True),
    ):
        flow = stand_ins.nineteen_steps(has_model) if steps == "light" else None
        counts = _count(bench, steps, has_model, flow)
        for way, count in zip(("alone", f"in a batch of {_BATCH}"), counts, strict=True):
            goal = (f"at most {_TARGET}", count <= _TARGET) if flow else ()
            yield Figure(f"{title}, {way}", str(count), "", "", *goal)


def _count(bench, steps, has_model, flow):
    with fresh_rig(bench, steps) as rig:
        if flow:
            rig.flow, rig.calls_a_run = flow, stand_ins.CALLS_OF_NINETEEN_STEPS
        url = rig.product.environment["REPOVET_DATABASE_URL"]
        port = urlsplit(url).port
        with closing(CountingProxy(port)) as proxy:
            proxied = url.replace(f":{port}/", f":{proxy.port}/")
            rig.start_peer([__name__], REPOVET_DATABASE_URL=proxied, REPOVET_LEASE_SECONDS="600")
            rig.run_batch(_WARMING_RUNS, has_model)

            def count(size):
                before = proxy.round_trips
                rig.run_batch(size, has_model)
                return round((proxy.round_trips - before) / size)

            return median_high(count(1) for _ in range(_COUNTED_RUNS)), count(_BATCH)


class _WorkerWithoutChores(FleetWorker):
    def _start_chores(self):
        self._pulse()


def _serve():
    """Each line of standard input says that a batch waits."""
    stand_ins.install()
    worker = _WorkerWithoutChores(load_settings(), DEFAULT_QUEUES)
    worker.serve_in_background()
    ended, admit = threading.Semaphore(0), worker.dispatcher.admit

    def admit_after_a_run():
        admit()
        ended.release()

    worker.dispatcher.admit = admit_after_a_run  # the last thing that a run causes
    for line in sys.stdin:
        admit()
        for _ in json.loads(line)[1]:
            ended.acquire()
        print("done", flush=True)


if __name__ == "__main__":
    _serve()
