"""Local clones. Git never runs inside one, because its config can name programs to run."""

import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from schemas.errors import PermanentError
from schemas.messages import message
from workers.collectors.git.command import GitError, run
from workers.collectors.git.refs import default_head
from workers.collectors.git.repository import Repository

_PIN_SECONDS = 60
BORROWED = ("refs", "packed-refs", "reftable", "worktrees", "shallow")
_FORMAT_EXTENSIONS = {"objectformat": ("sha1", "sha256"), "refstorage": ("files", "reftable")}


@dataclass(frozen=True)
class LocalClone:
    path: Path  # absolute: the top of the work tree, or the bare repository
    head: str | None  # None for an empty repository
    origin_url: str | None  # without credentials
    subfolder: str | None = None  # set when the given path lies below `path`


def pin(path: Path) -> LocalClone:
    """The clone that holds a folder, with its current commit. Raises PermanentError if there is none."""
    deadline = time.monotonic() + _PIN_SECONDS
    folder = Path(os.path.realpath(path))
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises where access is denied)
        raise PermanentError(
            message("{folder} is not a folder that this user can read. Check the path.", folder=str(folder))
        )
    root = next((place for place in (folder, *folder.parents) if find_git_dir(place)), None)
    if root is None:
        raise PermanentError(
            message("{folder} is not a git repository. Give a clone's folder or its URL.", folder=str(folder))
        )
    if root.name == ".git":
        folder = root = root.parent
    with tempfile.TemporaryDirectory(prefix="repovet-") as scratch:
        repository, head, origin_url = borrow(root, Path(scratch), deadline)
        subfolder = folder.relative_to(root).as_posix() if folder != root else None
        if subfolder and not (head and repository.has_folder(head, subfolder)):
            raise PermanentError(
                message(
                    "{folder} is not a git repository, and the one in {root} has no commit with that folder. "
                    "Give a clone's folder or its URL.",
                    folder=str(folder),
                    root=str(root),
                )
            )
    return LocalClone(root, head, origin_url, subfolder)


def find_git_dir(folder: Path) -> Path | None:
    try:
        git_dir = folder / ".git"
        if git_dir.is_file():
            git_dir = folder / _first_line(git_dir).removeprefix("gitdir: ")
        for candidate in (git_dir, folder):
            if (candidate / "HEAD").is_file() and (common_dir(candidate) / "objects").is_dir():
                return candidate.resolve()
    except (OSError, ValueError) as error:
        raise PermanentError(
            message("Cannot read {folder}: {cause}. Check its permissions.", folder=str(folder), cause=error)
        ) from error
    return None


def borrow(root: Path, into: Path, deadline: float) -> tuple[Repository, str | None, str | None]:
    """Make an empty folder a bare repository with the clone's objects and refs, but nothing else of it.

    Returns that repository, the clone's current commit and its origin.
    """
    git_dir = find_git_dir(root)
    if git_dir is None:
        raise PermanentError(
            message(
                "This worker cannot see a git repository at {root}. "
                "Mount the folder at that path on the workers that collect, or give the repository's URL.",
                root=str(root),
            )
        )
    common = common_dir(git_dir)
    try:
        config = _read_config(common / "config", deadline)
        (into / "HEAD").write_text(_first_line(common / "HEAD") + "\n", errors="surrogateescape")
    except (OSError, GitError) as error:
        raise PermanentError(
            message(
                "Cannot read the repository in {root}: {cause}. Clone it again.", root=str(root), cause=error
            )
        ) from error
    extensions = "".join(
        f"{name} = {value}\n"
        for name, allowed in _FORMAT_EXTENSIONS.items()
        if (value := config.get(f"extensions.{name}")) in allowed
    )
    (into / "config").write_text(
        f"[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\n{extensions}"
    )
    (into / "borrowed").symlink_to(common / "objects")
    (into / "objects" / "info").mkdir(parents=True)
    (into / "objects" / "info" / "alternates").write_text("../borrowed\n")
    for name in BORROWED:
        if (common / name).is_dir() or (common / name).is_file():
            (into / name).symlink_to(common / name)
    # Archives and copies drop this folder when all refs are packed.
    (into / "refs").mkdir(exist_ok=True)

    repository = Repository(into, deadline)
    try:
        head = default_head(repository, "HEAD" if git_dir == common else f"worktrees/{git_dir.name}/HEAD")
    except GitError as error:
        raise PermanentError(
            message("The repository in {root} is damaged or unreadable. Clone it again.", root=str(root))
        ) from error
    origin_url = config.get("remote.origin.url")
    return repository, head, _without_credentials(origin_url) if origin_url else None


def _first_line(file: Path) -> str:
    with file.open("rb") as lines:
        return os.fsdecode(lines.readline(4096)).strip()


def common_dir(git_dir: Path) -> Path:
    """Where a linked work tree keeps its objects and refs."""
    pointer = git_dir / "commondir"
    return (git_dir / _first_line(pointer)).resolve() if pointer.is_file() else git_dir


def _read_config(file: Path, deadline: float) -> dict[str, str]:
    if not file.is_file():
        return {}
    listing = run(["git", "config", f"--file={file}", "--no-includes", "--list", "-z"], deadline)
    entries = (entry.partition("\n") for entry in listing.decode(errors="replace").split("\0"))
    # Of a remote's several URLs, git fetches from the first.
    return {key: value for key, _, value in reversed(list(entries))}


def _without_credentials(url: str) -> str | None:
    scheme, separator, rest = url.partition("://")
    if not separator:
        return url
    try:
        user = urlsplit(url).username
    except ValueError:
        return None
    # A password may hold an unescaped slash, so all before the last "@" goes.
    address = rest.rpartition("@")[2].partition("?")[0]
    return f"{scheme}://{user}@{address}" if user and scheme == "ssh" else f"{scheme}://{address}"
