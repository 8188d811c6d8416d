"""Where a list or an exceptions file is kept: on disk, or in a repository as `REPOSITORY[@REF]//PATH`."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from posixpath import normpath
from typing import NamedTuple
from urllib.parse import urlsplit

from orchestrator.diligence.summary.exceptions import Suppression, read_exceptions
from orchestrator.intake.addresses import Address, parse_address
from orchestrator.intake.checkouts import checkout_of
from orchestrator.intake.clones import find_folder, pin_clone
from orchestrator.intake.credentials import without_credentials
from orchestrator.intake.files import IN_REPOSITORY, is_piped, read_file
from orchestrator.intake.listed import Listed, RowError
from orchestrator.intake.manifests import Surroundings
from orchestrator.intake.options import MAX_FILE_BYTES
from orchestrator.intake.packages import names_package
from schemas.base import Contract
from schemas.diligence.request import Location
from schemas.errors import RepovetError, UsageError
from schemas.language import say
from schemas.settings import Settings
from workers.context import ToolContext

_FETCH_SECONDS = 600
_FILE_PAGE = re.compile(r"(https?://[^/]+(?:/[^/]+){2,}?)/(?:blob|raw)/")


class ListFile(Contract):
    name: str  # as given, without any credential
    folder: str  # where relative paths start
    repository: Location | None = None  # None for a file on disk
    path: str | None = None  # in the repository; None where its `tree_path` ends with it


class OpenedFile(NamedTuple):
    file: ListFile
    content: bytes
    surroundings: Surroundings

    @property
    def name(self) -> str:
        return self.file.name


def locate(name: str, folder: Path, settings: Settings) -> ListFile:
    """What exists on disk is that file, however its name is spelt. Raises UsageError."""
    name = without_credentials(name) if "://" in name else name
    file = ListFile(name=name, folder=str(folder))
    marked = IN_REPOSITORY.fullmatch(name)
    if not (marked or "://" in name) or os.path.lexists(folder / Path(name).expanduser()):
        return file
    try:
        file.repository = _repository(marked[1] if marked else _as_tree_page(name), folder, settings)
    except RowError as error:
        raise UsageError(f"Cannot read {name}: {error}") from None
    file.path = normpath(marked[2]) if marked else None
    if not (file.path or file.repository.tree_path):
        raise UsageError(
            f"{name} names no file. Write REPOSITORY//PATH, such as owner/name//package-lock.json."
        )
    return file


def _as_tree_page(url: str) -> str:
    return _FILE_PAGE.sub(r"\1/tree/", url, count=1)


def _repository(text: str, folder: Path, settings: Settings) -> Location:
    if local := find_folder(text, folder):
        return pin_clone(*local, settings).location.model_copy(update={"head": None})
    address = parse_address(text, settings, trusted=True)
    if not isinstance(address, Address):
        raise RowError(say("Its source is given as an organisation. Give its repository's URL."))
    return address.location


@contextmanager
def opened(file: ListFile, settings: Settings, *, may_be_new: bool = False) -> Iterator[OpenedFile]:
    """Its content as it is now, and the files around it. Raises UsageError.

    With `may_be_new`, a file that its commit lacks is empty.
    """
    try:
        if file.repository is None:
            with (Path(file.folder) / Path(file.name).expanduser()).open("rb") as stream:
                # One byte more than the limit is enough to refuse the file.
                yield OpenedFile(file, stream.read(MAX_FILE_BYTES + 1), Path(file.folder))
        else:
            with _opened_in(file.repository, file.path, settings, may_be_new) as found:
                yield OpenedFile(file, *found)
    except OSError as error:
        raise UsageError(f"Cannot read {file.name}: {error.strerror}.") from error
    except UsageError:
        raise
    except (RepovetError, RowError) as error:
        raise UsageError(f"Cannot read {file.name}: {error}") from error


@contextmanager
def _opened_in(
    location: Location, path: str | None, settings: Settings, may_be_new: bool
) -> Iterator[tuple[bytes, Surroundings]]:
    from orchestrator.intake.neighbours import TreeNeighbours
    from workers.collectors.git.opening import open_repository
    from workers.collectors.git.refs import default_head, find_ref
    from workers.collectors.git.repository import Tree
    from workers.collectors.history.revisions import split_tree_path

    with open_repository(location, ToolContext(settings, time.monotonic() + _FETCH_SECONDS)) as repository:
        ref, start = location.ref, location.subfolder
        if location.tree_path:
            ref, start = split_tree_path(repository, location.tree_path)
        commit = find_ref(repository, ref) if ref and ref != "HEAD" else default_head(repository)
        if commit is None:
            raise RowError(say("The repository has no branch, tag or commit {ref}.", ref=ref or "HEAD"))
        tree, path = Tree(repository, commit, settings.max_files), "/".join(filter(None, (start, path)))
        if path not in tree.files and may_be_new:
            yield b"", None
            return
        if path not in tree.files:
            raise RowError(say("Commit {commit} has no such file.", commit=commit[:12]))
        oid = tree.files[path].oid
        if int(repository.git("cat-file", "-s", oid)) > MAX_FILE_BYTES:
            raise RowError(say("It is larger than {count} MiB.", count=MAX_FILE_BYTES // 2**20))
        yield repository.git("cat-file", "blob", oid), TreeNeighbours(tree, path)


def suppressions_in(file: ListFile, settings: Settings) -> list[Suppression]:
    """Raises UsageError."""
    with opened(file, settings) as found:
        return read_exceptions(file.name, found.content)


def rows_in(file: ListFile, column: str | None, settings: Settings) -> list[Listed]:
    """Raises UsageError."""
    with opened(file, settings) as found:
        return rows_of_opened(found, column, settings)


def rows_of_opened(
    found: OpenedFile, column: str | None, settings: Settings, *, for_change: bool = False
) -> list[Listed]:
    file = found.file
    listed = read_file(file.name, found.content, column, found.surroundings, for_change=for_change)
    homes = _homes(file)
    for item in listed:
        if item.row.package:
            item.row.homes = homes
    if file.repository and file.repository.url:
        host = urlsplit(file.repository.url).netloc
        return [_confined(item, host, Path(file.folder), settings) for item in listed]
    return listed


def _homes(file: ListFile) -> list[str]:
    """The names of a list's folder and repository, which its name as given may leave out."""
    if file.repository:
        address = file.repository.url or file.repository.path or ""
        return [address.rstrip("/").removesuffix(".git").rstrip("/").rpartition("/")[2]]
    start = Path(file.folder)
    folder = (start if is_piped(file.name) else (start / Path(file.name).expanduser()).parent).resolve()
    return list(dict.fromkeys(each.name for each in (folder, checkout_of(folder)) if each))


def _confined(item: Listed, host: str, folder: Path, settings: Settings) -> Listed:
    """Others can commit to the list, so it names nothing on this disk, and no host but its own and forges."""
    row = item.row
    if row.error or row.package or item.source_url or not row.text or names_package(row.text):
        return item
    try:
        if find_folder(row.text, folder):
            raise RowError(say("Local paths are not accepted here. Give the repository's URL."))
        found = parse_address(row.text, settings, trusted=True)
        if isinstance(found, Address) and urlsplit(found.location.url or "").netloc != host:
            parse_address(row.text, settings, trusted=False)
    except RowError as error:
        return replace(item, row=row.model_copy(update={"error": str(error)}))
    return item
