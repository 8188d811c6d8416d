"""Where a package's folder was before it was moved."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from posixpath import basename, dirname
from typing import NamedTuple

from workers.collectors.git.command import GitError
from workers.collectors.git.repository import Repository
from workers.collectors.history.log import Stretch

_MAX_MOVES = 10
_MAX_DEPTH = 12


class Home(NamedTuple):
    folder: str  # empty for the repository's root
    until: str  # the last commit with the package there
    since: str | None = None  # the commit that moved it there


def find_homes(repository: Repository, commit: str, folder: str) -> list[Home]:
    """Newest first."""
    homes = [Home(folder, commit)]
    with suppress(GitError):  # a clone may lack old trees
        while homes[-1].folder and len(homes) <= _MAX_MOVES:
            last = homes[-1]
            listing = repository.git("rev-list", "--topo-order", last.until, "--", pathspec(last.folder))
            first = listing.decode().split()[-1]
            earlier = next(_origins(repository, first, last.folder), None)
            if earlier is None:
                break
            homes[-1:] = [last._replace(since=first), earlier]
    return homes


def stretches(homes: list[Home]) -> Iterator[Stretch]:
    """A move is read with both folders, so that git sees its files as moved."""
    for index, home in enumerate(homes):
        paths = [pathspec(home.folder)]
        if not home.folder and (container := dirname(homes[index - 1].folder)):
            paths.append(f":(exclude,literal){container}")  # where its siblings already were
        if home.since is None:
            yield Stretch([home.until], paths)
        else:
            yield Stretch([home.until, f"^{home.since}"], paths)
            yield Stretch([f"{home.since}^!"], [*paths, pathspec(homes[index + 1].folder)])


def pathspec(folder: str) -> str:
    return f":(literal){folder}" if folder else "."


def _origins(repository: Repository, commit: str, folder: str) -> Iterator[Home]:
    """A merge brings in the folder of what was a repository of its own."""
    for parent in repository.git("rev-list", "-1", "--parents", commit, "--").decode().split()[1:]:
        records = repository.records("diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", parent, commit)
        added, deleted = {}, {}
        for details, path in zip(records, records, strict=True):
            *_, old, new, status = details.split()
            if status == "A" and path.startswith(f"{folder}/"):
                added[path.removeprefix(f"{folder}/")] = new
            elif status == "D":
                deleted[path] = old
        if (origin := _likeliest(added, deleted, folder)) is not None:
            yield Home(origin, parent)


def _likeliest(added: dict[str, str], deleted: dict[str, str], folder: str) -> str | None:
    """The folder that lost most of what this one gained. Many may move at once, with files named alike."""
    lost: Counter[str] = Counter()
    same: Counter[str] = Counter()
    for path, blob in deleted.items():
        names = path.split("/")
        for depth in range(min(len(names), _MAX_DEPTH)):
            origin, inner = "/".join(names[:depth]), "/".join(names[depth:])
            if inner in added:
                lost[origin] += 1
                same[origin] += added[inner] == blob
    enough = [origin for origin, count in lost.items() if 2 * count >= len(added)]
    return max(
        enough, key=lambda each: (same[each], basename(each) == basename(folder), lost[each]), default=None
    )
