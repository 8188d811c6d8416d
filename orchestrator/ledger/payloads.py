"""Steps' inputs and outputs, prompts and results: JSON, compressed, and stored once for each subject.

A payload that is like one of the subject's previous run is stored as its difference from that base.
"""

import hashlib
import secrets
import sys
from base64 import urlsafe_b64encode
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, cast

from pydantic_core import from_json, to_json
from sqlalchemy import ColumnElement, Connection, Insert, LargeBinary, Text, bindparam, select

from orchestrator.ledger.database import RawRow, Store, patient
from schemas.tables import payloads, runs

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Reading a payload undoes every difference back to a whole one.
MAX_DEPTH = 30
# Past this size zstd's usual window no longer reaches from a text back into its base.
_LONG_BYTES = 500_000
_LONG_RANGE: dict[int, int] = {
    zstd.CompressionParameter.window_log: 27,
    zstd.CompressionParameter.enable_long_distance_matching: 1,
}
# A few large values make up most of a ledger. This level takes a twelfth off them, for 1.5 ms each.
_LARGE_BYTES, _THOROUGH_LEVEL = 100_000, 6
# A difference that is no larger than this share of its text is taken without trying the whole.
_SMALL_SHARE = 1 / 20


class Payload(NamedTuple):
    id: str
    text: bytes
    depth: int  # how many differences lead from it to a whole payload
    base: str | None = None
    body: bytes | None = None  # set until it is stored

    def as_values(self) -> dict[str, Any]:
        """For `Payloads.inserting`."""
        return {"payload_id": self.id, "payload_base": self.base, "payload_body": self.body}


def _hash(text: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(text).digest()[:12]).decode()


def holds(payload_id: str | None, text: bytes) -> bool:
    return payload_id is not None and payload_id.startswith(_hash(text))


def pack(value: Any, like: Payload | None = None) -> Payload:
    """`like` is a stored payload of the same subject."""
    text = to_json(value)
    if like and like.text == text:
        return Payload(like.id, text, like.depth)
    # With a random end, so that no writer comes to refer to a payload that a prune is freeing.
    payload_id = _hash(text) + secrets.token_urlsafe(4)
    if like is None or like.depth >= MAX_DEPTH:
        return Payload(payload_id, text, 0, body=_whole(text))
    options = _LONG_RANGE if len(like.text) > _LONG_BYTES else None
    difference = zstd.compress(text, options=options, zstd_dict=_prefix(like))
    if len(difference) > _SMALL_SHARE * len(text) and len(whole := _whole(text)) < 2 * len(difference):
        return Payload(payload_id, text, 0, body=whole)
    return Payload(payload_id, text, like.depth + 1, like.id, difference)


def _whole(text: bytes) -> bytes:
    return zstd.compress(text, _THOROUGH_LEVEL if len(text) > _LARGE_BYTES else None)


def _prefix(base: Payload) -> Any:
    # zstd refuses a dictionary of under 8 bytes.
    return zstd.ZstdDict(base.text.ljust(8), is_raw=True).as_prefix


def with_bases(*conditions: ColumnElement[bool]) -> Any:
    """A query for `unpacked`: these payloads, and all that they are differences from."""
    columns = payloads.c["id", "base", "body"]
    wanted = select(*columns).where(*conditions).cte(recursive=True)
    return select(wanted.union_all(select(*columns).join(wanted, wanted.c.base == payloads.c.id)))


_WITH_BASES = with_bases(payloads.c.id.in_(bindparam("ids", expanding=True)))


def unpacked(rows: Sequence[RawRow], ids: Collection[str]) -> dict[str, Payload]:
    stored = {row.id: row for row in rows}

    def unpack(payload_id: str) -> Payload:
        _, base_id, body = stored[payload_id]
        if base_id is None:
            return Payload(payload_id, zstd.decompress(body), 0)
        base = unpack(base_id)
        return Payload(payload_id, zstd.decompress(body, _prefix(base)), base.depth + 1)

    return {payload_id: unpack(payload_id) for payload_id in ids if payload_id in stored}


class Payloads(Store):
    @cached_property
    def _insert(self) -> Insert:
        return self.inserting()

    def inserting(self, *conditions: ColumnElement[bool]) -> Insert:
        """It takes a payload's `as_values`, and the `run` that stores it."""
        new = select(
            bindparam("payload_id", type_=Text),
            bindparam("payload_base", type_=Text),
            bindparam("payload_body", type_=LargeBinary),
            runs.c.subject,
        ).where(runs.c.id == bindparam("run"), *conditions)
        statement = self.database.insert(payloads).from_select(["id", "base", "body", "subject"], new)
        return cast(Insert, statement.on_conflict_do_nothing())

    @patient
    def read(self, ids: Collection[str | None]) -> dict[str, Payload]:
        wanted = {payload_id for payload_id in ids if payload_id}
        return unpacked(self.database.fetch(_WITH_BASES, {"ids": list(wanted)}), wanted) if wanted else {}

    def store(self, connection: Connection, run_id: str, new: Iterable[Payload]) -> None:
        if values := [{"run": run_id, **one.as_values()} for one in new if one.body is not None]:
            connection.execute(self._insert, values)

    def values(self, held: Sequence[tuple[str | None, Any]]) -> list[Any]:
        """For each pair: the payload of that id or, where there is no id, the value that the row holds."""
        found = self.read([payload_id for payload_id, _ in held])
        return [from_json(found[payload_id].text) if payload_id else value for payload_id, value in held]
