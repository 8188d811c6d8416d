"""A hash that stays the same for as long as all that git can tell of a repository does."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from workers.collectors.git.local import BORROWED, common_dir, find_git_dir
from workers.collectors.git.repository import Tree

_MAX_ALTERNATES_DEPTH = 6  # as git's


def local_state(root: Path) -> str | None:
    """Of a clone's refs and of which objects it holds, without starting git. None if it cannot be read."""
    git_dir = find_git_dir(root)
    if git_dir is None:
        return None
    try:
        common = common_dir(git_dir)
        # Of other work trees only the commit can be named, and their indexes change all day.
        names = ("HEAD", "config", *(name for name in BORROWED if name != "worktrees"))
        contents = (part for name in names for part in _contents(common / name))
        return _hashed([*contents, *_objects(common / "objects", _MAX_ALTERNATES_DEPTH)])
    except OSError:
        return None


def served_state(listing: bytes, *, with_branches: bool) -> str:
    """Of what `ls-remote` says of a server, or `show-ref --head` of its clone."""
    pairs = (line.split(maxsplit=1) for line in listing.split(b"\n") if line)
    refs = {name: oid for oid, name in pairs if not name.endswith(b"^{}")}
    # Without HEAD, the default branch is guessed among all.
    wanted = (b"refs/tags/", b"refs/heads/") if with_branches or b"HEAD" not in refs else (b"refs/tags/",)
    return _hashed(name + refs[name] for name in sorted(refs) if name == b"HEAD" or name.startswith(wanted))


def what_is_lacking(tree: Tree, *, lacks_history: bool = False) -> str | None:
    """A hash of what the clone lacks of a commit. None if it is whole."""
    parts = [file.oid.encode() for file in tree.files.values() if file.size is None]
    if tree.repository.is_shallow:
        parts.append((tree.repository.git_dir / "shallow").read_bytes())
    return _hashed([*parts, bytes(lacks_history)])[:16] if parts or lacks_history else None


def _contents(path: Path) -> Iterator[bytes]:
    if path.is_dir():
        for each in sorted(path.iterdir()):
            yield from _contents(each)
    elif path.is_file():
        yield from (os.fsencode(path), path.read_bytes())


def _objects(store: Path, depth: int) -> Iterator[bytes]:
    """A pack is named by its contents, as a loose object is."""
    for folder in sorted(os.listdir(store)):  # noqa: PTH208 (thousands of names, and no path is needed)
        if folder == "pack" or len(folder) == 2:
            yield os.fsencode(" ".join([folder, *sorted(os.listdir(store / folder))]))  # noqa: PTH208
    alternates = store / "info" / "alternates"
    if depth and alternates.is_file():
        for line in os.fsdecode(alternates.read_bytes()).splitlines():
            if line and not line.startswith("#"):
                yield from _objects(store / line, depth - 1)


def _hashed(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()
