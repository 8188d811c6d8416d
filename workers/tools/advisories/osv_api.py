"""Advisories from the OSV API."""

import threading
from collections import OrderedDict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple
from urllib.parse import quote

from schemas.chat import ServiceLimit
from schemas.diligence.request import Package
from schemas.errors import PermanentError, TransientError
from workers.context import ToolContext
from workers.tools.advisories.records import Advisory, read_record
from workers.tools.dependencies.names import canonical_name
from workers.tools.public_api import RejectedError, call_json

ECOSYSTEMS = {"PyPI", "npm", "Go", "crates.io", "Maven", "RubyGems", "Packagist", "NuGet", "Pub", "Hex"}
_BATCH_QUERIES = 1000
_MAX_REJECTIONS = 100
_PARALLEL_FETCHES = 8
_CACHED_RECORDS = 4000

# By URL and modification time. A retried step goes on where it stopped, and a batch shares most records.
_records: OrderedDict[tuple[str, str], list[Advisory]] = OrderedDict()
_records_lock = threading.Lock()


class Query(NamedTuple):
    ecosystem: str
    name: str
    version: str | None  # None asks for the advisories of all versions

    @classmethod
    def of(cls, package: Package, version: str | None) -> "Query":
        # OSV matches NuGet names by their letter case.
        name = (
            package.name if package.ecosystem == "NuGet" else canonical_name(package.ecosystem, package.name)
        )
        return cls(package.ecosystem, name, version)


Answers = dict[Query, list[Advisory]]  # a query that could not be answered is absent


class OsvApi:
    def __init__(self, context: ToolContext) -> None:
        self.context = context
        self.url = context.settings.osv_url.rstrip("/")
        self.rejections = 0

    def look_up(self, queries: Iterable[Query]) -> Answers:
        covered = [query for query in dict.fromkeys(queries) if query.ecosystem in ECOSYSTEMS]
        found: dict[Query, dict[str, str]] = {query: {} for query in covered}
        pending = [(query, "") for query in covered]
        while pending:
            batch, pending = pending[:_BATCH_QUERIES], pending[_BATCH_QUERIES:]
            for (query, _), result in zip(batch, self._ask(batch), strict=True):
                if result is None:
                    del found[query]
                    continue
                found[query] |= {item["id"]: item.get("modified", "") for item in result.get("vulns", [])}
                if token := result.get("next_page_token"):
                    pending.append((query, token))
        records = self._fetch_all({key: time for ids in found.values() for key, time in ids.items()})
        return {
            query: [
                item
                for key in ids
                for item in records[key]
                if (item.ecosystem, item.package)
                == (query.ecosystem, canonical_name(query.ecosystem, query.name))
            ]
            for query, ids in found.items()
        }

    def _ask(self, batch: list[tuple[Query, str]]) -> list[dict[str, Any] | None]:
        """One result a query. An invalid query fails its whole batch, so halving singles it out."""
        body = {"queries": [_wire_form(query, token) for query, token in batch]}
        try:
            with self.context.gate("OSV", ServiceLimit()):
                reply = call_json("OSV", f"{self.url}/v1/querybatch", self.context.deadline, body)
        except RejectedError:
            self.rejections += 1
            if self.rejections > _MAX_REJECTIONS or len(batch) == 1:
                return [None] * len(batch)
            return self._ask(batch[: len(batch) // 2]) + self._ask(batch[len(batch) // 2 :])
        if reply is None:
            raise PermanentError("OSV answered 404; check REPOVET_OSV_URL")
        results = list(reply.get("results", []))
        if len(results) != len(batch):
            raise TransientError(f"OSV answered {len(results)} of {len(batch)} queries")
        return results

    def _fetch_all(self, modified: dict[str, str]) -> dict[str, list[Advisory]]:
        keys = {
            name: (f"{self.url}/v1/vulns/{quote(name, safe='')}", time) for name, time in modified.items()
        }
        with _records_lock:
            records = {name: _records[key] for name, key in keys.items() if key in _records}
            for name in records:
                _records.move_to_end(keys[name])
        if missing := [name for name in keys if name not in records]:
            with self.context.gate("OSV", ServiceLimit()), ThreadPoolExecutor(_PARALLEL_FETCHES) as pool:
                records.update(zip(missing, pool.map(self._fetch, map(keys.get, missing)), strict=True))
        return records

    def _fetch(self, key: Any) -> list[Advisory]:
        record = call_json("OSV", key[0], self.context.deadline)
        if record is None:
            raise TransientError(f"OSV listed a record that it does not serve: {key[0].rpartition('/')[2]}")
        try:
            advisories = read_record(record)
        except ValueError as error:
            raise PermanentError(f"OSV sent a malformed record: {key[0].rpartition('/')[2]}") from error
        with _records_lock:
            _records[key] = advisories
            if len(_records) > _CACHED_RECORDS:
                _records.popitem(last=False)
        return advisories


def _wire_form(query: Query, page_token: str) -> dict[str, Any]:
    version = query.version.removeprefix("v") if query.version else None
    optional = {"version": version, "page_token": page_token}
    package = {"ecosystem": query.ecosystem, "name": query.name}
    return {"package": package} | {name: value for name, value in optional.items() if value}
