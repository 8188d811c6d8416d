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
_MAX_CHANGES = 50  # of the file. A base is one of its latest states


@contextmanager
def earlier_surroundings(
    new: OpenedFile, name: str, content: bytes, settings: Settings
) -> Iterator["TreeNeighbours | None"]:
    """The files around `name` when it came to have `content`. None if the new file's checkout cannot tell."""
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
                if commit := _commit_with(repository, path, content):
                    found = TreeNeighbours(Tree(repository, commit, settings.max_files), path)
        yield found


def _commit_with(repository: "Repository", path: str, content: bytes) -> str | None:
    """The earliest, as the change's own commits may have left the file as it was."""
    listing = repository.git("rev-list", "--all", f"--max-count={_MAX_CHANGES}", "--", f":(literal){path}")
    commits = listing.decode().split()
    if repository.is_shallow:  # the change's own commit then seems to have added the file
        head = repository.resolve("HEAD")
        commits = [commit for commit in commits if commit != head]
    states = zip(commits, repository.blobs([f"{commit}:{path}" for commit in commits]), strict=True)
    matching = [commit for commit, state in states if state and state.split() == content.split()]
    return matching[-1] if matching else None
