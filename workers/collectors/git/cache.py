"""The clone cache: bare clones and search indexes that several processes share, bounded in size.

An entry is a folder with one of them and a note of its size, whose time is that of the last use. Users hold
a shared lock on the entry, and whoever writes holds the lock on its `writer` folder.
"""

import hashlib
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from workers.collectors.cache.store import drop_results
from workers.collectors.git.command import GitError, raise_if_full
from workers.collectors.git.complaints import too_large
from workers.collectors.git.fetching import add_blobs, bring_up_to_date, fetch_commit
from workers.collectors.git.lacking import lacking_blobs
from workers.collectors.git.locks import lock, scratch_folder, try_lock
from workers.collectors.git.remote import Remote
from workers.collectors.git.repository import Repository
from workers.context import ToolContext

_FOLDER = "clones"
# For the next clone, and for an embedded ledger beside the cache.
_KEPT_FREE_BYTES = 256 * 2**20
# Small clones count as this much, which bounds the number of entries that an eviction looks at.
_LEAST_ENTRY_BYTES = 4 * 2**20


@contextmanager
def cache_entry(key: str, context: ToolContext) -> Iterator[Path]:
    """A folder that is not evicted while it is in use. It is kept afterwards only if its size was noted."""
    root = context.settings.home / _FOLDER
    entry = root / hashlib.sha256(key.encode()).hexdigest()[:32]
    with ExitStack() as stack:
        stack.callback(_evict, context, context.settings.clone_cache_mb * 2**20)
        with lock(root, context.deadline):
            stack.enter_context(lock(entry, context.deadline, shared=True))
        yield entry


def note_size(entry: Path, size: int) -> None:
    (entry / "size").write_text(str(size))


@contextmanager
def cached_clone(url: str, context: ToolContext, wanted: str | None = None) -> Iterator[Repository]:
    """An up-to-date clone. If the cache has the commit `wanted` already, no commits are fetched."""
    with cache_entry(url, context) as entry:
        clone = _Clone(entry / "repository", context.deadline, Remote(url, context))
        with clone.writing():
            if not (wanted and clone.resolve(wanted)):
                bring_up_to_date(clone, clone.remote)
        yield clone


@contextmanager
def single_commit(url: str, context: ToolContext, commit: str) -> Iterator[Repository]:
    """A clone of one commit, which is not kept."""
    with scratch_folder(context.settings.home, context.deadline) as scratch:
        clone = _Clone(scratch / "repository", context.deadline, Remote(url, context))
        with clone.writing():
            fetch_commit(clone, clone.remote, commit)
        yield clone


@dataclass(frozen=True)
class _Clone(Repository):
    """Fetches blobs when they are first asked for, all of one question in one request."""

    remote: Remote

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        output = super().git(*arguments, stdin=stdin)
        if arguments[0] == "cat-file" and self.fetch_blobs(lacking_blobs(self, stdin, output)):
            return super().git(*arguments, stdin=stdin)
        return output

    def is_public(self) -> bool:
        return self.remote.is_public()

    def fetch_blobs(self, oids: Collection[str]) -> bool:
        if not oids:
            return False
        with self.writing():
            return add_blobs(Repository(self.git_dir, self.deadline), self.remote, oids)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other writers out, and afterwards note the size and hold it to the limit."""
        entry, settings = self.git_dir.parent, self.remote.context.settings
        with lock(entry / "writer", self.deadline):
            try:
                yield
            except GitError:
                raise_if_full(entry)
                raise
            size = sum(file.stat().st_size for file in self.git_dir.rglob("*"))
            if size > settings.max_clone_mb * 2**20:
                (entry / "size").unlink(missing_ok=True)
                raise too_large(self.remote.url, settings)
            note_size(entry, size)


def empty_cache(context: ToolContext) -> None:
    """Drop every clone that is not in use, and the results kept for files."""
    drop_results(context.settings)
    if (context.settings.home / _FOLDER).exists():
        _evict(context, 0)


def _evict(context: ToolContext, room: int) -> None:
    """Drop failed entries, and the least recently used ones that do not fit. Those in use stay.

    It makes no file or folder, since the disk may be full.
    """
    root, dropped = context.settings.home / _FOLDER, []
    with lock(root, context.deadline):
        entries = sorted(map(_usage, root.iterdir()), reverse=True)
        room = min(room, sum(size for _, size, _ in entries) + _spare_bytes(root))
        for _, size, entry in entries:
            room -= size
            if room < 0 or not size:
                with try_lock(entry) as is_idle, suppress(FileNotFoundError):  # another is removing it
                    if is_idle:
                        # Without its note, what a killed process leaves of it goes at the next eviction.
                        (entry / "size").unlink(missing_ok=True)
                        dropped.append(entry.rename(root / f"dropped-{secrets.token_hex(8)}"))
                        room += size
    for entry in dropped:
        shutil.rmtree(entry, ignore_errors=True)


def _spare_bytes(root: Path) -> int:
    """What the cache may still take of the disk. Negative when it has to give some back."""
    disk = shutil.disk_usage(root)
    return disk.free - min(_KEPT_FREE_BYTES, disk.total // 10)


def _usage(entry: Path) -> tuple[int, int, Path]:
    """When an entry was last used, and its size. Both are 0 until it holds a clone."""
    note = entry / "size"
    try:
        return note.stat().st_mtime_ns, max(int(note.read_text()), _LEAST_ENTRY_BYTES), entry
    except (OSError, ValueError):
        return 0, 0, entry
