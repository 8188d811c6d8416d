"""Finds the commit that a base file came from, where it was given without one."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.intake.checkouts import checkout_of
from orchestrator.intake.list_files import OpenedFile
from schemas.diligence.request import Location
from schemas.errors import RepovetError
from schemas.settings import Settings
from workers.context import ToolContext

if TYPE_CHECKING:
    from orchestrator.intake.neighbours import TreeNeighbours
    from workers.collectors.git.repository import Repository

_SECONDS = 60
_DEFAULT_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


@contextmanager
def earlier_surroundings(
    new: OpenedFile, name: str, content: bytes, settings: Settings
) -> Iterator["TreeNeighbours | None"]:
    """The files around `name` where it had `content`. None if the new file's checkout cannot tell."""
    from orchestrator.intake.neighbours import TreeNeighbours
    from workers.collectors.git.opening import open_repository
    from workers.collectors.git.repository import Tree

    given = Path(new.file.folder) / Path(name).expanduser()
    file = given.parent.resolve() / given.name
    checkout = None if new.file.repository else checkout_of(file.parent)
    found = None
    with ExitStack() as stack:
        if checkout:
            path = file.relative_to(checkout).as_posix()
            context = ToolContext(settings, time.monotonic() + _SECONDS)
            with suppress(RepovetError):
                repository = stack.enter_context(open_repository(Location(path=str(checkout)), context))
                if commit := _commit_with(repository, path, content, new.content):
                    found = TreeNeighbours(Tree(repository, commit, settings.max_files), path)
        yield found


def _commit_with(repository: "Repository", path: str, content: bytes, new_content: bytes) -> str | None:
    """Any commit with the same file will not do: its manifests may be older, or the change's own."""
    commits = list(_likely_bases(repository, is_file_changed=content.split() != new_content.split()))
    states = zip(commits, repository.blobs([f"{commit}:{path}" for commit in commits]), strict=True)
    matching = [commit for commit, state in states if state and state.split() == content.split()]
    return matching[0] if matching else None


def _likely_bases(repository: "Repository", *, is_file_changed: bool) -> Iterator[str]:
    head, parent = repository.resolve("HEAD"), repository.resolve("HEAD^1")
    if head is None:
        return
    for tip in dict.fromkeys(filter(None, map(repository.resolve, _DEFAULT_BRANCHES))):
        fork = _fork(repository, tip, head)
        if fork != head:
            yield from filter(None, (tip, fork))
        else:  # the change is the branch's last commit, or not yet committed
            yield from filter(None, (head, parent) if is_file_changed else (parent, head))
    if parent and repository.resolve("HEAD^2"):  # the merge that a CI job checks out
        yield parent


def _fork(repository: "Repository", tip: str, head: str) -> str | None:
    try:
        return repository.git("merge-base", tip, head).decode().strip()
    except RepovetError:  # as in a shallow clone
        return None
