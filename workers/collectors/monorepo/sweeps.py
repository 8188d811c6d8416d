"""Commits that go over many packages at once, as a new lint or format does. They are work on none."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from workers.collectors.git.command import GitError
from workers.collectors.git.repository import Repository
from workers.collectors.monorepo.members import project_of
from workers.collectors.monorepo.moves import pathspec

_RECENT_COMMITS = 200  # older ones bear on no sign of life
_LEAST_PACKAGES = 4
_MANY_PACKAGES = 10


def find_sweeps(repository: Repository, tip: str, own: Sequence[str], projects: Collection[str]) -> set[str]:
    """Among the commits to the `own` folders. `projects` are all the repository's, by their folders."""
    least = max(_LEAST_PACKAGES, min(_MANY_PACKAGES, len(projects) // 2 + 1))
    if len(projects) < least:
        return set()
    sweeps = set()
    with suppress(GitError):  # a clone may lack old trees, which the reading of the history reports
        for commit, changes in _changes(repository, tip, own):
            homes = [(status, project_of(path, projects)) for status, path in changes]
            touched = Counter(home for _, home in homes if home is not None)
            # A commit that adds to a package, or lies mostly in it, is about that package.
            is_added_to = any(status == "A" and home in own for status, home in homes)
            is_centre = any(2 * touched[folder] >= touched.total() for folder in own)
            if len(touched) >= least and not is_added_to and not is_centre:
                sweeps.add(commit)
    return sweeps


def _changes(
    repository: Repository, tip: str, folders: Sequence[str]
) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each commit with the status and path of all that it changes, also outside the folders."""
    records = repository.records(
        *("log", "-z", "--full-diff", "--name-status", "--no-renames", "--no-merges", "--format=%H"),
        *(f"--max-count={_RECENT_COMMITS}", tip, "--", *map(pathspec, folders)),
    )
    commit = next(records, None)
    while commit:
        changes = []
        # A status is a letter. The next commit's id is longer.
        while (record := next(records, None)) and len(status := record.strip()) == 1:
            changes.append((status, next(records)))
        yield commit, changes
        commit = record
