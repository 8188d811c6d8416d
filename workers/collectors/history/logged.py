"""Commits as git logs them. The result cache keeps them, so that git compares trees only for new ones."""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any, NamedTuple

from workers.collectors.cache.results import keep, recall
from workers.collectors.git.command import GitError
from workers.collectors.git.repository import Repository
from workers.collectors.secrets import mask

FORMAT = "%H %P%x00%ct %at%x00%an <%ae>%x00%(trailers:key=Co-authored-by,valueonly,unfold)%x00%s"
# These are matched in lower case, which is several times faster than ignoring it.
_CHORE_START = re.compile(
    r"(?:chore|docs?|style|ci|build|deps|release)(?:\([^)]*\))?!?:|bump|release v?\d|v?\d+\.\d+[\w.-]*$"
    r"|format(?:ting)?(?: code| with|$)|(?:run|apply) (?:black|prettier|gofmt|rustfmt|clang-format)"
)
_CHORE_WORD = re.compile(r"\b(?:typos?|spelling|reformat(?:ted|ting)?|copyright|version bump)\b")
_FIX = re.compile(r"\b(?:(?:bug|hot)?fix|bugs?\b|crash|regression)")
_MAX_KEPT_PATHS = 500_000  # in all commits. More would crowd the files' results out of the cache


class LoggedCommit(NamedTuple):
    """What the commit alone decides, whichever came after it."""

    id: str
    parents: str  # with spaces
    stamps: str  # the committer's and the author's
    authors: str  # a line for the author, and one for each co-author
    is_chore: bool
    is_fix: bool
    written: Sequence[str]  # paths that it adds or edits
    moves: Sequence[Sequence[str]]  # the old path and the new
    subject: str = ""  # its start. It is not kept, since it may hold a secret


class _KeptLog(NamedTuple):
    most: int
    rows: list[Any]


def log_of(repository: Repository, tip: str, most: int) -> list[LoggedCommit]:
    """The newest commits that lead to `tip`, in the order of `logged`."""
    if repository.is_shallow:  # a commit at its edge seems to add every file
        return list(logged(repository, most, [tip]))
    kept = recall(_KeptLog)
    known = [LoggedCommit(*row) for row in kept.rows] if kept and kept.most == most else []
    if known and known[0].id == tip:
        return known
    commits = (known and _extended(repository, known, tip, most)) or list(logged(repository, most, [tip]))
    keep(_KeptLog, lambda: _KeptLog(most, [each[:-1] for each in commits] if _may_keep(commits) else []))
    return commits


def logged(
    repository: Repository, most: int, revisions: Sequence[str], paths: Sequence[str] = ()
) -> Iterator[LoggedCommit]:
    """Newest first, and none before its children."""
    records = repository.records(
        *("log", "-z", "--date-order", "--name-status", "-M100%", "-l0", "--root", "--encoding=UTF-8"),
        *(f"--format={FORMAT}", f"--max-count={most}", *revisions, "--", *paths),
    )
    record = next(records, None)
    while record:
        stamps, author, co_authors, subject = islice(records, 4)
        commit, _, parents = record.partition(" ")
        added, deleted, edited, moves = [], [], [], []
        # A status is a letter and perhaps a score. The next commit's id is longer.
        while (record := next(records, None)) and len(record) < 6:
            path = sys.intern(next(records))
            if "A" in record:
                added.append(path)
            elif "D" in record:
                deleted.append(path)
            elif "R" in record:
                moves.append((path, next(records)))
            else:
                edited.append(path)
        if added and deleted:
            # Git would need the blobs to see a file that moved and changed. Its name tells nearly as well.
            gone, new = _by_unique_name(deleted), _by_unique_name(added)
            moves += [(gone[name], path) for name, path in new.items() if name in gone]
        written, subject = added + edited, subject[:100]
        words = subject.lower()
        is_chore = not written or bool(_CHORE_START.match(words) or _CHORE_WORD.search(words))
        is_fix = not is_chore and bool(_FIX.search(words))
        authors = f"{author}\n{co_authors}"
        yield LoggedCommit(commit, parents, stamps, authors, is_chore, is_fix, written, moves, subject)


def _extended(repository: Repository, known: list[LoggedCommit], tip: str, most: int) -> list[LoggedCommit]:
    """Empty where the known commits do not help."""
    # Git may have dropped a tip that was forced away, and a cut log may lack what is needed now.
    with suppress(GitError, KeyError):
        new = list(logged(repository, most, [tip, f"^{known[0].id}"]))
        if new and all(child.parents == parent.id for child, parent in pairwise([*new, known[0]])):
            return [*new, *known][:most]
        by_id = {each.id: each for each in (*known, *new)}
        order = repository.git("rev-list", "--date-order", f"--max-count={most}", tip, "--")
        return [by_id[commit] for commit in order.decode().split()]
    return []


def _may_keep(commits: list[LoggedCommit]) -> bool:
    if sum(len(each.written) + len(each.moves) for each in commits) > _MAX_KEPT_PATHS:
        return False
    text = "\n".join({each.authors for each in commits})
    return mask(text) == text


def _by_unique_name(paths: list[str]) -> dict[str, str]:
    stems = [path.rpartition("/")[2].partition(".")[0] for path in paths]
    counts = Counter(stems)
    return {stem: path for stem, path in zip(stems, paths, strict=True) if counts[stem] == 1}
