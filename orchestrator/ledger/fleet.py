"""Which workers are alive, and which of them does a chore that one is enough for."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, select, update

from orchestrator.ledger.columns import columns_for
from orchestrator.ledger.database import Store, patient
from schemas.tables import duties, steps, workers

# Raised by a release that stores step outputs or flows which earlier workers cannot read.
PROTOCOL = 3


class LivingWorker(NamedTuple):
    id: str
    queues: list[str]
    slots: int
    tokens: list[str] | None  # the names of the hosts for which it has one
    lease_until: float
    fault: str | None  # why the broker or the ledger fails it


class Fleet(Store):
    @patient
    def check_in(
        self, worker: str, queues: Sequence[str], slots: int, lease_seconds: float, fault: str | None = None
    ) -> None:
        lease_until = self.database.now() + lease_seconds
        values = {"queues": list(queues), "slots": slots, "lease_until": lease_until, "fault": fault}
        upsert = self.database.insert(workers).values(id=worker, protocol=PROTOCOL, **values)
        self.database.change(upsert.on_conflict_do_update(index_elements=["id"], set_=values))

    @patient
    def check_out(self, worker: str) -> None:
        long_gone = workers.c.lease_until < self.database.now() - 3600
        self.database.change(delete(workers).where((workers.c.id == worker) | long_gone))

    @patient
    def living(self) -> list[LivingWorker]:
        living = select(*columns_for(LivingWorker, workers)).where(
            workers.c.lease_until > self.database.now()
        )
        return self.database.records(LivingWorker, living)

    @patient
    def outdated(self) -> list[str]:
        """The living workers of an earlier protocol."""
        is_outdated = (workers.c.lease_until > self.database.now()) & (workers.c.protocol < PROTOCOL)
        return [worker for (worker,) in self.database.fetch(select(workers.c.id).where(is_outdated))]

    @patient
    def take_duty(self, duty: str, worker: str, seconds: float) -> bool:
        """Take or keep a duty. It passes to another worker once its holder is silent for `seconds`."""
        now = self.database.now()
        values = {"owner": worker, "lease_until": now + seconds}
        upsert = self.database.insert(duties).values(name=duty, **values)
        free = (duties.c.owner == worker) | (duties.c.lease_until < now)
        taken = upsert.on_conflict_do_update(index_elements=["name"], set_=values, where=free)
        return self.database.first(taken.returning(duties.c.name)) is not None

    @patient
    def drop_duty(self, duty: str, worker: str) -> None:
        self.database.change(delete(duties).where(duties.c.name == duty, duties.c.owner == worker))

    @patient
    def declare_tokens(self, worker: str, hosts: Sequence[str]) -> None:
        self.database.change(update(workers).where(workers.c.id == worker).values(tokens=list(hosts)))

    @patient
    def has_token_for(self, host: str, run_id: str, key: str) -> bool:
        """Whether a living worker that could take this step has a token for the host."""
        queues = {
            queue for worker in self.living() if host in (worker.tokens or ()) for queue in worker.queues
        }
        on_those = select(steps.c.key).where(
            steps.c.run_id == run_id, steps.c.key == key, steps.c.queue.in_(queues)
        )
        return bool(queues and self.database.first(on_those))
