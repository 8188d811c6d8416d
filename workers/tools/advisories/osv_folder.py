"""Advisories from a folder of OSV records, through an index that is rebuilt when the folder changes."""

import hashlib
import os
import sqlite3
import tempfile
import threading
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from pydantic_core import from_json

from schemas.errors import PermanentError
from workers.tools.advisories.osv_api import ECOSYSTEMS, Answers, Query
from workers.tools.advisories.records import Advisory, read_record
from workers.tools.advisories.versions import order
from workers.tools.dependencies.names import canonical_name

_INDEX_FORMAT = 1
# Listing many loose files is slow, so it may take only this share of the time.
_LISTING_SHARE = 0.02
_ALWAYS_LISTED_FILES = 200

_lock = threading.Lock()
_trusted_until: dict[Path, float] = {}


class OsvFolder:
    def __init__(self, folder: Path, home: Path) -> None:
        if not folder.is_dir():
            raise PermanentError(f"The folder {folder} does not exist; check REPOVET_OSV_DIR")
        self.index = home / "advisories" / f"{hashlib.sha256(bytes(folder)).hexdigest()[:16]}.sqlite"
        with _lock:
            if time.monotonic() >= _trusted_until.get(self.index, 0) or not self.index.exists():
                self._refresh(folder)
        with closing(sqlite3.connect(self.index)) as database:
            self.ecosystems = set(_notes(database, "ecosystem"))
            self.broken_files = _notes(database, "broken")

    def look_up(self, queries: Iterable[Query]) -> Answers:
        answers = {}
        with closing(sqlite3.connect(self.index)) as database:
            for query in queries:
                ecosystem, name, version = query
                if ecosystem not in self.ecosystems:
                    continue
                select = "SELECT body FROM advisories WHERE ecosystem = ? AND package = ?"
                rows = database.execute(select, (ecosystem, canonical_name(ecosystem, name)))
                advisories = [_load(body) for (body,) in rows]
                matching = [item for item in advisories if version is None or item.affects(version)]
                if matching or not advisories or order(ecosystem, version or "0") is not None:
                    answers[query] = matching
        return answers

    def _refresh(self, folder: Path) -> None:
        started = time.thread_time()
        files = sorted(_listing(str(folder)))
        fingerprint = hashlib.sha256(repr((_INDEX_FORMAT, files)).encode()).hexdigest()
        pause = (time.thread_time() - started) / _LISTING_SHARE if len(files) > _ALWAYS_LISTED_FILES else 0
        if self._fingerprint() != [fingerprint]:
            self.index.parent.mkdir(parents=True, exist_ok=True)
            # Other workers may share the home folder, so the index appears whole or not at all.
            with tempfile.TemporaryDirectory(dir=self.index.parent) as scratch:
                draft = Path(scratch) / "index"
                _build(draft, [Path(name) for name, _, _ in files], fingerprint)
                draft.replace(self.index)
        _trusted_until[self.index] = time.monotonic() + pause

    def _fingerprint(self) -> list[str]:
        try:
            with closing(sqlite3.connect(self.index)) as database:
                return _notes(database, "fingerprint")
        except sqlite3.DatabaseError:
            return []


@lru_cache(maxsize=2048)
def _load(body: str) -> Advisory:
    return Advisory.model_validate_json(body)


def _notes(database: sqlite3.Connection, kind: str) -> list[str]:
    return [value for (value,) in database.execute("SELECT value FROM notes WHERE kind = ?", (kind,))]


def _listing(folder: str) -> Iterator[tuple[str, int, int]]:
    for entry in os.scandir(folder):
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _listing(entry.path)
        elif entry.name.endswith((".json", ".zip")) and entry.is_file():
            yield entry.path, entry.stat().st_size, entry.stat().st_mtime_ns


def _build(index: Path, files: list[Path], fingerprint: str) -> None:
    notes = {("fingerprint", fingerprint)}
    with closing(sqlite3.connect(index)) as database, database:
        database.execute("CREATE TABLE advisories (ecosystem, package, body)")
        database.execute("CREATE TABLE notes (kind, value)")
        for file in files:
            try:
                for advisories in _records(file):
                    if advisories is None:
                        notes.add(("broken", str(file.relative_to(file.parents[1]))))
                    for item in (item for item in advisories or [] if item.ecosystem in ECOSYSTEMS):
                        row = (item.ecosystem, item.package, item.model_dump_json(exclude_defaults=True))
                        database.execute("INSERT INTO advisories VALUES (?, ?, ?)", row)
                        notes.add(("ecosystem", item.ecosystem))
            except (OSError, zipfile.BadZipFile, zlib.error) as error:
                raise PermanentError(f"Cannot read {file} ({error}); download it again") from error
        database.execute("CREATE INDEX by_package ON advisories (ecosystem, package)")
        database.executemany("INSERT INTO notes VALUES (?, ?)", sorted(notes))


def _records(file: Path) -> Iterator[list[Advisory] | None]:
    if file.suffix == ".json":
        yield _decode(file.read_bytes())
        return
    with zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            if name.endswith(".json") and not name.startswith("__MACOSX/"):
                yield _decode(archive.read(name))


def _decode(content: bytes) -> list[Advisory] | None:
    try:
        return read_record(from_json(content.decode("utf-8-sig")))
    except ValueError:
        return None
