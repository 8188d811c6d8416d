"""The clone cache: bare clones that several processes share, bounded in size.

An entry is a folder with the clone and a note of its size, whose time is that of the last use. Users hold
a shared lock on the entry, and whoever fetches holds the lock on its `writer` folder.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from schemas.errors import RepovetError
from workers.context import ToolContext
from workers.tools.git.command import GitError
from workers.tools.git.locks import lock, scratch_folder, try_lock
from workers.tools.git.remote import Remote, too_large
from workers.tools.git.repository import Repository

_REFSPECS = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
_MAX_PACKS = 30
# Small clones count as this much, which bounds the number of entries that an eviction looks at.
_LEAST_ENTRY_BYTES = 4 * 2**20


@contextmanager
def cached_clone(url: str, context: ToolContext, wanted: str | None = None) -> Iterator[Repository]:
    """An up-to-date clone. If the cache has the commit `wanted` already, the server is not asked."""
    root = context.settings.home / "clones"
    entry = root / hashlib.sha256(url.encode()).hexdigest()[:32]
    repository = Repository(entry / "repository", context.deadline)
    with ExitStack() as stack:
        stack.callback(_evict, root, context)
        with lock(root, context.deadline):
            stack.enter_context(lock(entry, context.deadline, shared=True))
        with lock(entry / "writer", context.deadline):
            if not (wanted and repository.resolve(wanted)):
                _bring_up_to_date(repository, Remote(url, context), context)
            size = _folder_bytes(repository.git_dir)
            if size > context.settings.max_clone_mb * 2**20:
                (entry / "size").unlink(missing_ok=True)
                raise too_large(url, context.settings)
            (entry / "size").write_text(str(size))
        yield repository


def _bring_up_to_date(repository: Repository, remote: Remote, context: ToolContext) -> None:
    if _is_sound(repository):
        _fetch(repository, remote)
        return
    with scratch_folder(context.settings.home, context.deadline) as scratch:
        remote.git(["clone", "--bare", "--quiet", "--template="], [str(scratch / "new")])
        if repository.git_dir.exists():
            repository.git_dir.rename(scratch / "damaged")
        (scratch / "new").rename(repository.git_dir)


def _is_sound(repository: Repository) -> bool:
    try:
        repository.git("rev-list", "--all", "--no-walk", "--quiet")
    except GitError:
        return False
    return True


def _fetch(repository: Repository, remote: Remote) -> None:
    git_dir = repository.git_dir
    advertised = remote.git(["ls-remote", "--symref"], ["HEAD"])
    _remove_leftovers(git_dir)
    try:
        fetch = ["fetch", "--quiet", "--prune", "--no-tags", "--update-shallow", "--no-write-fetch-head"]
        remote.git([f"--git-dir={git_dir}", *fetch], _REFSPECS)
    except RepovetError:
        _remove_leftovers(git_dir)
        raise
    if advertised.startswith(b"ref: refs/heads/"):
        repository.git("symbolic-ref", "HEAD", os.fsdecode(advertised.split()[1]))
    elif advertised and (detached := repository.resolve(advertised.split()[0].decode())):
        repository.git("update-ref", "--no-deref", "HEAD", detached)
    if len(list(git_dir.glob("objects/pack/*.pack"))) > _MAX_PACKS:
        # Unreachable objects stay, because another process may be reading a commit that was forced away.
        repository.git("repack", "-adq", "--keep-unreachable", "--no-write-bitmap-index", "--window=0")


def _remove_leftovers(git_dir: Path) -> None:
    """Remove what a killed git left behind. Its lock files would block every later fetch."""
    for pattern in ("**/*.lock", "packed-refs.new", "objects/pack/*tmp[_-]*", "objects/pack/*.keep"):
        for file in git_dir.glob(pattern):
            file.unlink()


def _folder_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*"))


def _evict(root: Path, context: ToolContext) -> None:
    """Drop failed entries, and the least recently used ones that do not fit. Those in use stay."""
    home, room = context.settings.home, context.settings.clone_cache_mb * 2**20
    with scratch_folder(home, context.deadline) as bin_folder, lock(root, context.deadline):
        for _, size, entry in sorted(map(_usage, root.iterdir()), reverse=True):
            room -= size
            if room < 0 or not size:
                with try_lock(entry) as is_idle:
                    if is_idle:
                        entry.rename(bin_folder / entry.name)
                        room += size


def _usage(entry: Path) -> tuple[int, int, Path]:
    """When an entry was last used, and its size. Both are 0 until it holds a clone."""
    note = entry / "size"
    try:
        return note.stat().st_mtime_ns, max(int(note.read_text()), _LEAST_ENTRY_BYTES), entry
    except (OSError, ValueError):
        return 0, 0, entry
