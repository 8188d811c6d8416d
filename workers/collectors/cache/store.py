"""The result cache on disk: for each subject one file of keys and values, read and replaced whole.

A file that is missing, damaged or from other code reads as empty, and one that cannot be written is skipped.
"""

import hashlib
import os
import shutil
import tempfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from schemas.diligence.method import build
from schemas.settings import Settings

_FOLDER = "results"
_SHARE_OF_CLONE_CACHE = 0.25
# Each holds its part of the limit, so that a write looks at few files.
_SHARDS = 16
_KEPT_FREE_BYTES = 512 * 2**20

Entries = dict[bytes, bytes]  # no key has a space, and no key or value a line break


def load(subject: str, settings: Settings) -> Entries:
    file = _file_of(subject, settings)
    try:
        with file.open("rb") as stream:
            is_own = os.fstat(stream.fileno()).st_uid == os.geteuid()
            header, body = stream.readline(), stream.read()
    except OSError:
        return {}
    if not is_own or header != _header(body):
        return {}
    with suppress(OSError):
        os.utime(file)
    return dict(line.partition(b" ")[::2] for line in body.split(b"\n"))


def save(subject: str, settings: Settings, entries: Mapping[bytes, bytes]) -> None:
    """Of two processes that save at once, the later one wins."""
    file = _file_of(subject, settings)
    body = b"\n".join(map(b" ".join, entries.items()))
    room = int(settings.clone_cache_mb * 2**20 * _SHARE_OF_CLONE_CACHE) // _SHARDS
    with suppress(OSError):
        if len(body) > room or shutil.disk_usage(settings.home).free < _KEPT_FREE_BYTES + len(body):
            _evict(file.parent, room)
            return
        file.parent.parent.mkdir(mode=0o700, exist_ok=True)
        file.parent.mkdir(exist_ok=True)
        _replace(file, _header(body) + body)
        _evict(file.parent, room)


def drop_results(settings: Settings) -> None:
    shutil.rmtree(settings.home / _FOLDER, ignore_errors=True)


def _file_of(subject: str, settings: Settings) -> Path:
    digest = hashlib.sha256(subject.encode(errors="replace")).digest()
    return settings.home / _FOLDER / str(digest[0] % _SHARDS) / digest[:16].hex()


def _header(body: bytes) -> bytes:
    return f"{build()} {zlib.crc32(body)}\n".encode()


def _replace(file: Path, content: bytes) -> None:
    descriptor, name = tempfile.mkstemp(dir=file.parent)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(content)
        Path(name).replace(file)
    finally:
        Path(name).unlink(missing_ok=True)


def _evict(shard: Path, room: int) -> None:
    """The least recently used files go first, and with them what a killed writer left."""
    files = []
    for entry in os.scandir(shard):
        with suppress(FileNotFoundError):  # another process has removed it
            files.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
    for _, size, path in sorted(files, reverse=True):
        room -= size
        if room < 0:
            Path(path).unlink(missing_ok=True)
