"""One way to read a repository, whether it is on this disk or on a server."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from schemas.diligence.request import Location
from schemas.errors import PermanentError
from schemas.messages import message
from workers.collectors.git.cache import cached_clone, single_commit
from workers.collectors.git.complaints import ObjectLackingError, WholeCloneNeededError
from workers.collectors.git.local import borrow
from workers.collectors.git.locks import scratch_folder
from workers.collectors.git.repository import Repository
from workers.context import ToolContext


@contextmanager
def open_repository(
    location: Location, context: ToolContext, commit: str | None = None
) -> Iterator[Repository]:
    """A bare repository of our own with the location's objects, branches and tags.

    Pass the `commit` that an earlier step pinned to read it again: it is then sure to be there, and a
    cached clone that has it is used without asking the server.
    """
    with _open(location, context, commit) as repository:
        pinned = commit or location.head
        if pinned and not repository.resolve(pinned):
            raise PermanentError(
                message(
                    "Commit {commit} is no longer in {place}. Submit it again.",
                    commit=pinned[:12],
                    place=location.url or location.path or "",
                )
            )
        yield repository


@contextmanager
def open_commit(location: Location, context: ToolContext, commit: str) -> Iterator[Repository]:
    """For reading a few files of one commit. The history is fetched only if the server insists."""
    with ExitStack() as stack:
        repository = None
        if location.url:
            with suppress(ObjectLackingError, WholeCloneNeededError):
                repository = stack.enter_context(single_commit(location.url, context, commit))
        yield repository or stack.enter_context(open_repository(location, context, commit))


@contextmanager
def _open(location: Location, context: ToolContext, commit: str | None) -> Iterator[Repository]:
    if location.url:
        with cached_clone(location.url, context, commit) as repository:
            yield repository
    elif location.path:
        with scratch_folder(context.settings.home, context.deadline) as scratch:
            yield borrow(Path(location.path), scratch, context.deadline)[0]
    else:
        raise PermanentError(message("No usable repository could be found for the package."))
