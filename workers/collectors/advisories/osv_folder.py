"""Advisories from a folder of OSV records, through an index that is rebuilt when the folder changes."""

import hashlib
import json
import sqlite3
import tempfile
import threading
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from pathlib import Path

from pydantic_core import from_json

from schemas.diligence.ecosystems import canonical_name
from schemas.errors import PermanentError
from schemas.messages import Text, message
from workers.collectors.advisories.database import LOOKED_UP, Answers, Query
from workers.collectors.advisories.flaws import Ratings
from workers.collectors.advisories.record_files import DAMAGE, RecordFile, list_files, read_file
from workers.collectors.advisories.records import OsvRecord, RecordHeading, read_record
from workers.collectors.truth import Truth, any_of

_INDEX_FORMAT = 5
# Listing many loose files is slow, so it may take only this share of the time.
_LISTING_SHARE = 0.02
_ALWAYS_LISTED_FILES = 200

_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE records (id INTEGER PRIMARY KEY, file, body);
    CREATE TABLE packages (ecosystem, package, record, is_malware, updated_on);
    CREATE TABLE rated (name, record);
    CREATE TABLE broken (file UNIQUE ON CONFLICT IGNORE);
    CREATE TABLE fingerprint (value);
"""
# Malware is listed by another database, whose date says nothing of the flaws.
_FINISH = """
    CREATE INDEX by_package ON packages (ecosystem, package);
    CREATE INDEX by_name ON rated (name);
    CREATE TABLE ecosystems AS
        SELECT ecosystem,
            coalesce(max(updated_on) FILTER (WHERE NOT is_malware), max(updated_on)) AS updated_on
        FROM packages GROUP BY ecosystem;
"""
_OF_PACKAGE = (
    "SELECT file, body FROM packages JOIN records ON id = record WHERE ecosystem = ? AND package = ?"
)
# Most packages have no record, which one statement can tell for all.
_LISTED = """
    SELECT ecosystem, package FROM json_each(?) CROSS JOIN packages
    WHERE ecosystem = json_extract(value, '$[0]') AND package = json_extract(value, '$[1]')
"""
_OF_NAME = "SELECT file, body FROM rated JOIN records ON id = record WHERE name = ?"

_lock = threading.Lock()
_trusted_until: dict[Path, float] = {}


class OsvFolder:
    def __init__(self, folder: Path, home: Path) -> None:
        if not folder.is_dir():
            raise PermanentError(
                message("The folder {folder} does not exist; check REPOVET_OSV_DIR", folder=str(folder))
            )
        self.index = home / "advisories" / f"{hashlib.sha256(bytes(folder)).hexdigest()[:16]}.sqlite"
        with _lock:
            if time.monotonic() >= _trusted_until.get(self.index, 0) or not self.index.exists():
                self._refresh(folder)
        with closing(sqlite3.connect(self.index)) as database:
            self._updated_on = dict(database.execute("SELECT ecosystem, updated_on FROM ecosystems"))
            # A look-up adds those in which it meets a faulty record.
            self.broken_files = {file for (file,) in database.execute("SELECT file FROM broken")}

    def look_up(self, queries: Iterable[Query]) -> Answers:
        answers: Answers = {}
        with closing(sqlite3.connect(self.index)) as database:
            packages = {
                query: (query.ecosystem, canonical_name(query.ecosystem, query.name))
                for query in queries
                if query.ecosystem in self._updated_on
            }
            listed = set(database.execute(_LISTED, (json.dumps(list(packages.values())),)))
            for query, package in packages.items():
                if package not in listed:
                    answers[query] = []
                    continue
                records = self._records(database.execute(_OF_PACKAGE, package))
                every = (item for record in records for item in record.advisories)
                advisories = [item for item in every if (item.ecosystem, item.package) == package]
                hits = [
                    Truth.YES if query.version is None else item.affects(query.version) for item in advisories
                ]
                # A record that cannot be compared with the version is no sign that it is clean.
                if any_of(hits) is not Truth.MAYBE:
                    answers[query] = [
                        item for item, hit in zip(advisories, hits, strict=True) if hit is Truth.YES
                    ]
        return answers

    def why_unanswered(self, queries: Iterable[Query]) -> Text:
        if absent := sorted({query.ecosystem for query in queries} - self._updated_on.keys()):
            return message(
                "The local OSV folder has no records for {ecosystems}.", ecosystems=", ".join(absent)
            )
        return message("The version cannot be compared with those in the advisories.")

    def ratings(self, names: Collection[str]) -> Ratings:
        with closing(sqlite3.connect(self.index)) as database:
            found = {name: list(self._records(database.execute(_OF_NAME, (name,)))) for name in names}
        return {name: [rating for record in found[name] for rating in record.ratings] for name in names}

    def updated_on(self, ecosystem: str) -> date | None:
        return date.fromisoformat(self._updated_on[ecosystem]) if ecosystem in self._updated_on else None

    def _records(self, rows: Iterable[tuple[str, bytes]]) -> Iterator[OsvRecord]:
        for file, body in rows:
            try:
                yield _load(body)
            except ValueError:
                self.broken_files.add(file)

    def _refresh(self, folder: Path) -> None:
        started = time.thread_time()
        files = list(list_files(str(folder)))
        fingerprint = hashlib.sha256(repr((_INDEX_FORMAT, files)).encode()).hexdigest()
        pause = (time.thread_time() - started) / _LISTING_SHARE if len(files) > _ALWAYS_LISTED_FILES else 0
        if self._fingerprint() != fingerprint:
            self.index.parent.mkdir(parents=True, exist_ok=True)
            # Other workers may share the home folder, so the index appears whole or not at all.
            with tempfile.TemporaryDirectory(dir=self.index.parent) as scratch:
                draft = Path(scratch) / "index"
                _build(draft, files, fingerprint)
                draft.replace(self.index)
        _trusted_until[self.index] = time.monotonic() + pause

    def _fingerprint(self) -> str | None:
        try:
            with closing(sqlite3.connect(self.index)) as database:
                return str(database.execute("SELECT value FROM fingerprint").fetchone()[0])
        except sqlite3.DatabaseError:
            return None


@lru_cache(maxsize=2048)
def _load(body: bytes) -> OsvRecord:
    return read_record(from_json(body))


def _build(index: Path, files: list[RecordFile], fingerprint: str) -> None:
    with closing(sqlite3.connect(index)) as database:
        database.executescript(_TABLES)
        database.execute("INSERT INTO fingerprint VALUES (?)", (fingerprint,))
        for listed in files:
            file = Path(listed.path)
            name = f"{file.parent.name}/{file.name}"
            try:
                for record in read_file(listed):
                    if record:
                        _insert(database, record, name, _updated_on(record, listed))
                    else:
                        database.execute("INSERT INTO broken VALUES (?)", (name,))
            except DAMAGE as error:
                raise PermanentError(
                    message("Cannot read {file} ({error}); download it again", file=str(file), error=error)
                ) from error
        database.executescript(_FINISH)


def _updated_on(record: RecordHeading, file: RecordFile) -> date:
    """A record without a date is as old as its file, and no newer than the year in its id."""
    if (day := record.updated_on) is None:
        saved_on = datetime.fromtimestamp(file.modified_ns / 1e9, UTC).date()
        day = min(saved_on, date(record.year or saved_on.year, 12, 31))
    is_mistyped = day > datetime.now(UTC).date() + timedelta(days=1)
    return date.min if is_mistyped else day


def _insert(database: sqlite3.Connection, record: RecordHeading, file: str, updated_on: date) -> None:
    key = database.execute("INSERT INTO records VALUES (NULL, ?, ?)", (file, record.body)).lastrowid
    for ecosystem, package in record.packages:
        if ecosystem in LOOKED_UP:
            row = (ecosystem, package, key, record.is_malware, updated_on.isoformat())
            database.execute("INSERT INTO packages VALUES (?, ?, ?, ?, ?)", row)
    if b'"severity"' in record.body:
        database.executemany("INSERT INTO rated VALUES (?, ?)", [(name, key) for name in record.names])
