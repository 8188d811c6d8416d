"""A fleet's broker, and what can be amiss with it."""

import logging
import math
import re
import ssl
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any, NamedTuple

import redis
from kombu.transport.redis import PRIORITY_STEPS
from pydantic_core import to_json

from orchestrator.ledger.group_commit import GroupCommit
from schemas.errors import UsageError
from schemas.settings import Settings
from workers.celery_app.broker import CeleryBroker
from workers.celery_app.messages import StepMessage
from workers.celery_app.redis_address import parse_address
from workers.celery_app.redis_transport import list_of
from workers.network.certificates import CERTIFICATE_REMEDY

log = logging.getLogger("repovet.worker")

_TASK_ID = re.compile(rb'"correlation_id": ?"([^"]+)"')
# Redis hovers just below its limit, as each refused or dropped message makes room for another.
_FULL_SHARE = 0.95
_FULL_SECONDS = 15
_KEYS_A_SCAN = 10_000
_POOL_OPTIONS = {"max_connections": 16, "timeout": None, "socket_timeout": 10, "socket_connect_timeout": 5}
_CHORD_PREFIX = "repovet-chord-"  # so that we can drop our counts, and no other program's
# A complete count stays for five minutes, so that a doubled message does not begin it anew.
_COUNT = """
local completes = {}
for index, key in ipairs(KEYS) do
    local is_complete = false
    if redis.call('SADD', key, ARGV[2 * index - 1]) == 1 then
        is_complete = redis.call('SCARD', key) == tonumber(ARGV[2 * index])
        redis.call('EXPIRE', key, is_complete and 300 or 6 * 3600)
    end
    completes[index] = is_complete and '1' or '0'
end
return table.concat(completes)
"""


class _Returned(NamedTuple):
    group_id: str
    member: int
    size: int


class _UntrustedError(UsageError):
    """No wait will mend it."""


def _lists_of(queues: Collection[str]) -> list[str]:
    return [list_of(queue, step) for queue in queues for step in PRIORITY_STEPS]


class RedisBroker(CeleryBroker):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        assert settings.broker_url
        address = parse_address(settings.broker_url.get_secret_value())
        self.server = address.server
        # Threads wait for a connection. The default pool fails at its limit, and without one grows all night.
        pool = redis.BlockingConnectionPool.from_url(address.url, **_POOL_OPTIONS, **address.tls or {})
        self._client: Any = redis.Redis(connection_pool=pool)
        self._count = self._client.register_script(_COUNT)
        self._sending = GroupCommit(lambda messages: self._push([messages])[0], self._push)
        self._counting = GroupCommit(lambda returned: self._count_all([returned])[0], self._count_all)
        self._refused_at = -math.inf
        self._cursor = 0

    def is_full(self) -> bool:
        return time.monotonic() - self._refused_at < _FULL_SECONDS

    def send(self, messages: Sequence[StepMessage]) -> None:
        self._sending(messages)

    def completes(self, group_id: str, member: int, size: int) -> bool:
        return self._counting(_Returned(group_id, member, size))

    def _push(self, parcels: Sequence[Sequence[StepMessage]]) -> list[bool]:
        lists = defaultdict(list)
        for queue, priority, envelope in chain.from_iterable(parcels):
            lists[list_of(queue, priority)].append(to_json(envelope))
        with self._leaving_to_reconciler(), self._client.pipeline(transaction=False) as pipeline:
            for name, envelopes in lists.items():
                pipeline.lpush(name, *envelopes)
            pipeline.execute()
        return [True] * len(parcels)

    def _count_all(self, returned: Sequence[_Returned]) -> list[bool]:
        keys = [_CHORD_PREFIX + one.group_id for one in returned]
        numbers = [number for one in returned for number in (one.member, one.size)]
        with self._leaving_to_reconciler():
            return [digit == "1" for digit in self._count(keys=keys, args=numbers).decode()]
        return [False] * len(returned)

    @contextmanager
    def _leaving_to_reconciler(self) -> Iterator[None]:
        try:
            yield
        except redis.RedisError as error:
            if isinstance(error, redis.OutOfMemoryError):
                self._refused_at = time.monotonic()
            elif isinstance(error, redis.ReadOnlyError):
                self._client.connection_pool.disconnect(inuse_connections=False)
            log.warning("broker.refused", extra={"error": type(error).__name__})

    def make_room(self, queues: Collection[str]) -> None:
        """If Redis takes no write, drop these queues' messages and our chord counts. The ledger has them all.

        They would not drain: each canvas that is cut short leaves counts behind, and no worker can connect.
        """
        with suppress(redis.RedisError):
            try:
                self._write()
            except redis.OutOfMemoryError:
                ours = f"{_CHORD_PREFIX}*"
                self._cursor, counts = self._client.scan(self._cursor, match=ours, count=_KEYS_A_SCAN)
                self._client.delete(*counts, *_lists_of(queues))

    def waiting(self, queues: Collection[str]) -> set[str]:
        """The window keeps the messages few enough to read."""
        with self._client.pipeline(transaction=False) as pipeline:  # a full Redis refuses transactions
            for name in _lists_of(queues):
                pipeline.lrange(name, 0, -1)
            found = (_TASK_ID.search(message) for messages in pipeline.execute() for message in messages)
            return {match[1].decode() for match in found if match}

    def check(self) -> None:
        """Raises UsageError, with cause and remedy, unless Redis takes and keeps messages."""
        try:
            self._write()
            memory = self._memory()
        except redis.OutOfMemoryError:
            self._refused_at = time.monotonic()
            raise self._full() from None
        except redis.ReadOnlyError:
            self._client.connection_pool.disconnect()  # the address may lead to the new primary by now
            raise UsageError(
                f"Redis at {self.server} is read-only, as a replica is after a failover. "
                "Point REPOVET_BROKER_URL at the primary."
            ) from None
        except redis.RedisError as error:
            raise self._unreachable(error) from None
        if self.is_full() or 0 < memory.get("maxmemory", 0) * _FULL_SHARE < memory.get("used_memory", 0):
            raise self._full()

    def require_trust(self) -> None:
        """Refuse a certificate that is not trusted. Any other fault may pass, and Celery waits for that."""
        try:
            self.check()
        except UsageError as error:
            if isinstance(error, _UntrustedError):
                raise

    def risk(self) -> str | None:
        """What may hurt later."""
        memory = self._memory()
        if not memory.get("maxmemory") or memory.get("maxmemory_policy") == "noeviction":
            return None
        return (
            f"When Redis at {self.server} is full, its maxmemory-policy {memory['maxmemory_policy']} drops "
            "messages or chord counts, and their runs wait to be sent again. Set it to noeviction."
        )

    def _write(self) -> None:
        """A full or read-only Redis still answers PING."""
        self._client.set("repovet-probe", "", px=1)

    def _memory(self) -> dict[str, Any]:
        try:
            return dict(self._client.info("memory"))
        except redis.ResponseError:  # this user may not ask
            return {}

    def _full(self) -> UsageError:
        return UsageError(
            f"Redis at {self.server} is at its maxmemory, where it refuses or drops messages and work "
            "is slow or stands. Raise maxmemory, or move other data out."
        )

    def _unreachable(self, error: redis.RedisError) -> UsageError:
        if isinstance(cause := error.__context__, ssl.SSLCertVerificationError):
            why = cause.verify_message.rstrip(".")
            return _UntrustedError(
                f"The certificate of Redis at {self.server} is not trusted: {why}. "
                f"REPOVET_BROKER_URL must name the host as the certificate does. {CERTIFICATE_REMEDY}"
            )
        return UsageError(
            f"Cannot use Redis: {str(error).rstrip('.')}. Start it, or check REPOVET_BROKER_URL."
        )
