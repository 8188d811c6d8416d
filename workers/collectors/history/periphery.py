"""Source that does not carry a project: losing the author of a locale or a plug-in stops nothing else."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import filterfalse

from workers.collectors.code.paths import entries
from workers.collectors.history.commits import Commit, History, Person

LEAST_ADD_ON_AUTHORS = 5
FEW_COMMITS = 5
OCCASIONAL_SHARE = 0.1  # of the leading author's commits


def carrying_files(history: History) -> dict[str, int]:
    """Today's source files with their sizes, without translations and add-ons unless that is all."""
    files = history.source_files
    left_out = _add_ons([each for each in history.commits if each.is_work], files).union(history.translations)
    return {path: size for path, size in files.items() if path not in left_out} or files


def _add_ons(work: list[Commit], files: Collection[str]) -> set[str]:
    """What occasional contributors brought to one folder, away from the leading author's work."""
    commits: defaultdict[Person, list[Commit]] = defaultdict(list)
    first_authors: dict[str, Person] = {}
    for commit in reversed(work):
        commits[commit.people[0]].append(commit)
        for path in commit.changed:
            first_authors.setdefault(path, commit.people[0])
    founders: dict[tuple[str, str], Person] = {}
    for path, person in first_authors.items():
        if path in files:
            for entry in entries(path):
                founders.setdefault(entry, person)

    leading = max(commits.values(), key=len, default=[])
    most_commits = max(FEW_COMMITS, OCCASIONAL_SHARE * len(leading))
    occasional = {
        person: _Changes(commits[person])
        for person in set(founders.values())
        if len(commits[person]) <= most_commits
    }
    brought = {
        entry: person
        for entry, person in founders.items()
        if person in occasional and occasional[person].are_mostly_in("".join(entry))
    }
    authors = Counter(folder for folder, _ in {(folder, person) for (folder, _), person in brought.items()})
    shared = [folder for folder, count in authors.items() if count >= LEAST_ADD_ON_AUTHORS]
    collections = set(filterfalse(_Changes(leading).are_mostly_in, shared)) if shared else set()
    add_ons = {(folder, name) for folder, name in brought if folder in collections}
    return {path for path in files if not add_ons.isdisjoint(entries(path))} if add_ons else set()


class _Changes:
    """The paths that one person's commits changed, sorted, so that those of one place stand together."""

    def __init__(self, commits: list[Commit]) -> None:
        self.commits = len(commits)
        self._paths = sorted((path, index) for index, each in enumerate(commits) for path in each.changed)

    def are_mostly_in(self, place: str) -> bool:
        def start_of(change: tuple[str, int]) -> str:
            return change[0][: len(place)]

        first, end = (find(self._paths, place, key=start_of) for find in (bisect_left, bisect_right))
        return len({index for _, index in self._paths[first:end]}) > self.commits / 2
