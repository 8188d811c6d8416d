"""Filling a clone: all commits and trees, and only the wanted blobs. Callers keep other writers out."""

from collections.abc import Collection
from pathlib import Path

from schemas.errors import RepovetError
from workers.collectors.git.command import GitError
from workers.collectors.git.complaints import ObjectLackingError, WholeCloneNeededError
from workers.collectors.git.locks import scratch_folder
from workers.collectors.git.remote import Remote
from workers.collectors.git.repository import Repository

_DEFAULT = "refs/default"
# A pattern, because an empty repository has no HEAD. `ls-remote` would list all pull requests to find it.
_REFSPECS = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*", f"+HEAD*:{_DEFAULT}*"]
_MAX_PACKS = 30
# Git's own HTTP server takes requests of up to 10 MB, and each blob adds up to 74 bytes.
_BLOBS_A_REQUEST = 100_000
MAX_REFUSALS = 40
# Lists the blobs that the server could not send. They are asked for again after the next fetch of commits.
_UNAVAILABLE = "unavailable"


def bring_up_to_date(repository: Repository, remote: Remote) -> None:
    try:
        if _is_sound(repository):
            _fetch_commits(repository, remote)
        else:
            _clone(repository, remote, "--filter=blob:none")
    except WholeCloneNeededError:
        _clone(repository, remote)


def fetch_commit(repository: Repository, remote: Remote, commit: str) -> None:
    """Into an empty repository, without its history and its blobs."""
    repository.git("init", "--bare", "--quiet", "--template=")
    _fetch(repository, remote, ["--depth=1"], [commit])


def add_blobs(repository: Repository, remote: Remote, oids: Collection[str]) -> bool:
    """Fetch those that the server can send. False if none was worth asking for."""
    note = repository.git_dir / _UNAVAILABLE
    unavailable = set(note.read_text().split()) if note.exists() else set()
    wanted = sorted(set(oids) - unavailable)
    if not wanted or not _is_partial(repository.git_dir):
        return bool(wanted)  # another process may just have made the clone whole
    try:
        if refused := _fetch_blobs(repository, remote, wanted):
            note.write_text("\n".join(unavailable | refused))
    except WholeCloneNeededError:
        _clone(repository, remote)
    return True


def lacks_what_was_asked(repository: Repository) -> bool:
    """Whether the server held back history or blobs, which it may send another day."""
    return repository.is_shallow or (repository.git_dir / _UNAVAILABLE).exists()


def _fetch_blobs(repository: Repository, remote: Remote, wanted: list[str]) -> set[str]:
    """Returns those left out. One blob that the server lacks fails a whole request, which is sent anew."""
    requests = [wanted[start : start + _BLOBS_A_REQUEST] for start in range(0, len(wanted), _BLOBS_A_REQUEST)]
    refused: set[str] = set()
    refusals = 0
    while requests and refusals < MAX_REFUSALS:
        oids = requests.pop()
        try:
            # Without negotiation, or the server would take our commits as proof that we have their blobs.
            _fetch(repository, remote, ["--stdin"], [], "\n".join([*oids, ""]), "noop")
        except ObjectLackingError as error:
            refusals += 1
            if named := set(oids) if len(oids) == 1 else error.oids.intersection(oids):
                refused |= named
                rest = [[oid for oid in oids if oid not in named]]
            else:
                rest = [oids[::2], oids[1::2]]
            requests += filter(None, rest)
    return refused.union(*requests)


def _clone(repository: Repository, remote: Remote, *options: str) -> None:
    with scratch_folder(remote.context.settings.home, repository.deadline) as scratch:
        new = Repository(scratch / "new", repository.deadline)
        remote.git(["clone", "--bare", "--quiet", "--template=", *options], [str(new.git_dir)])
        # With a remote to ask, git would fetch each lacking blob by itself, in a request of its own.
        new.git("config", "--remove-section", "remote.origin")
        if repository.git_dir.exists():
            repository.git_dir.rename(scratch / "old")
        new.git_dir.rename(repository.git_dir)


def _is_sound(repository: Repository) -> bool:
    try:
        repository.git("rev-list", "--all", "--no-walk", "--quiet")
    except GitError:
        return False
    return True


def _is_partial(git_dir: Path) -> bool:
    """Git marks the packs of a partial clone. An empty one has none yet."""
    suffixes = {file.suffix for file in git_dir.glob("objects/pack/*")}
    return ".promisor" in suffixes or ".pack" not in suffixes


def _fetch_commits(repository: Repository, remote: Remote) -> None:
    _fetch(repository, remote, ["--prune", "--update-shallow"], _REFSPECS)
    (repository.git_dir / _UNAVAILABLE).unlink(missing_ok=True)
    repository.git("symbolic-ref", "HEAD", _DEFAULT)
    if len(list(repository.git_dir.glob("objects/pack/*.pack"))) > _MAX_PACKS:
        _repack(repository)


def _repack(repository: Repository) -> None:
    """Unreachable objects stay, because another process may be reading a commit that was forced away."""
    repack = ["repack", "-adq", "--no-write-bitmap-index", "--window=0"]
    if _is_partial(repository.git_dir):
        repository.git("-c", "remote.origin.promisor=true", *repack)  # keeps all that a server sent
    else:
        repository.git(*repack, "--keep-unreachable")


def _fetch(
    repository: Repository,
    remote: Remote,
    options: list[str],
    refspecs: list[str],
    stdin: str = "",
    negotiation: str = "default",
) -> None:
    git_dir = repository.git_dir
    command = [f"--git-dir={git_dir}", "-c", f"fetch.negotiationAlgorithm={negotiation}", "fetch"]
    # With --keep, index-pack starts as soon as the server announces the pack, which the stall watch goes by.
    command += ["--quiet", "--keep", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", *options]
    _remove_leftovers(git_dir)
    try:
        remote.git(command, refspecs, stdin.encode(), is_partial=_is_partial(git_dir))
    except (RepovetError, OSError):
        _remove_leftovers(git_dir)
        raise


def _remove_leftovers(git_dir: Path) -> None:
    """Remove what a killed git left behind. Its lock files would block every later fetch."""
    for pattern in ("**/*.lock", "packed-refs.new", "objects/pack/*tmp[_-]*", "objects/pack/*.keep"):
        for file in git_dir.glob(pattern):
            file.unlink()
