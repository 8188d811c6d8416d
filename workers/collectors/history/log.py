"""The one reading of the log that every history fact is computed from."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from workers.collectors.code.paths import is_housekeeping, is_source
from workers.collectors.code.suites import find_test_folders
from workers.collectors.code.translations import find_translations
from workers.collectors.git.repository import Repository, Tree
from workers.collectors.history.bots import is_bot
from workers.collectors.history.commits import Commit, History, Person
from workers.collectors.history.dates import DAY, Day, credible_time
from workers.collectors.history.logged import FORMAT, LoggedCommit, log_of, logged
from workers.collectors.history.people import GitSignature, identify, organisation_of, parse_signature

_MAX_AUTHORS = 20
# Time zones, and a batch that runs past midnight, give honest dates a little after the day's end.
_CLOCK_SLACK = 2 * DAY

_Signers = dict[str, tuple[tuple[Person, ...], str]]


class Stretch(NamedTuple):
    """Part of the log, in git's own notation."""

    revisions: Sequence[str]
    paths: Sequence[str] = ()


class Subhistory(NamedTuple):
    """The history of one folder. Each move of it starts another stretch."""

    folder: str
    stretches: Sequence[Stretch]  # newest first
    sweeps: Collection[str] = ()  # commits that count as nobody's, like a bot's


def read_history(tree: Tree, now: int, max_commits: int, part: Subhistory | None = None) -> History:
    """The newest commits that lead to a tree, with dates repaired and identities merged."""
    if part:
        stretches = (logged(tree.repository, max_commits + 1, *stretch) for stretch in part.stretches)
        entries = [
            each._replace(authors="") if each.id in part.sweeps else each for each in chain(*stretches)
        ]
    else:
        entries = log_of(tree.repository, tree.commit, max_commits + 1)
    is_cut = len(entries) > max_commits
    if not is_cut and not part:
        tree.mainline = _mainline(entries)  # which spares git a second walk
    del entries[max_commits:]
    start = f"{part.folder}/" if part and part.folder else ""
    test_folders = tuple(each for each in find_test_folders(tree) if not start.startswith(each))
    day = Day(now)
    times = _times(entries, day)
    commits = list(_commits(entries, times, _signers(entries, tree), _NewestPaths(test_folders, start)))
    sizes = {
        path: file.size or 0
        for path, file in tree.files.items()
        if path.startswith(start) and _matters(path, test_folders, start)
    }
    return History(commits, sizes, find_translations(sizes), is_cut, any(times), day.changes_at)


def times_of_people(repository: Repository, tip: str) -> Iterator[int]:
    """When people committed, newest first. Much cheaper than `read_history`, since it reads no trees."""
    records = repository.records("log", "-z", "--encoding=UTF-8", f"--format={FORMAT}", tip, "--")
    signatures = cache(_signatures)
    for _, stamps, author, co_authors, _ in zip(*[records] * 5, strict=True):
        time = credible_time(stamps.split())
        if time and not all(is_bot(*signature) for signature in signatures(f"{author}\n{co_authors}")):
            yield time


def _matters(path: str, test_folders: tuple[str, ...], start: str) -> bool:
    """Judged from `start` down, so that a package named `test-utils` has source too."""
    inner = path.removeprefix(start)
    return is_source(inner) and not is_housekeeping(inner) and not path.startswith(test_folders)


class _NewestPaths(dict[str, str]):
    """What each path is called at the newest commit. Empty if it is not source."""

    def __init__(self, test_folders: tuple[str, ...], start: str) -> None:
        self._test_folders = test_folders
        self._start = start

    def __missing__(self, path: str) -> str:
        return self.setdefault(path, path if _matters(path, self._test_folders, self._start) else "")


def _mainline(entries: list[LoggedCommit]) -> dict[str, int]:
    """The first commit and its first parents, which come after their children."""
    mainline, wanted = {}, None
    for entry in entries:
        if wanted in (entry.id, None):
            committed = entry.stamps.partition(" ")[0]
            mainline[entry.id] = int(committed[:20]) if committed.isdecimal() else 0
            wanted = entry.parents.partition(" ")[0]
    return mainline


def _commits(
    entries: list[LoggedCommit], times: list[int], signers: _Signers, today: _NewestPaths
) -> Iterator[Commit]:
    for time, entry in zip(times, entries, strict=True):
        _, parents, _, authors, is_chore, is_fix, written, moves, subject = entry
        changed = tuple(filter(None, map(today.__getitem__, written)))
        if moves:
            today.update({old: today[path] for old, path in moves})
        people, organisation = signers[authors]
        is_fix, is_work = is_fix and bool(changed), bool(people and changed) and not is_chore
        yield Commit(time, " " in parents, is_fix, is_work, changed, people, organisation, subject)


def _signatures(authors: str) -> tuple[GitSignature, ...]:
    return tuple(map(parse_signature, list(filter(None, authors.split("\n")))[:_MAX_AUTHORS]))


def _times(entries: list[LoggedCommit], day: Day) -> list[int]:
    """A commit without a credible date has that of the commit before it."""
    times = [_time(entry.stamps, day) for entry in reversed(entries)]
    previous = next(filter(None, times), 0)
    return [previous := time or previous for time in times][::-1]


def _time(stamps: str, day: Day) -> int:
    time = credible_time(stamps.split()) or 0
    if time <= day.now:
        return time
    for stamp in stamps.split():
        if (ahead := credible_time([stamp]) or 0) > day.now:
            day.expect_change(ahead - _CLOCK_SLACK)
    return min(credible_time(stamps.split(), day.now + _CLOCK_SLACK) or 0, day.now)


def _signers(entries: list[LoggedCommit], tree: Tree) -> _Signers:
    """For each way that commits are signed, the people behind it and the first one's organisation."""
    counts = Counter(entry.authors for entry in entries)
    signatures = {authors: _signatures(authors) for authors in counts}
    written = list(dict.fromkeys(chain.from_iterable(signatures.values())))
    mapped = _apply_mailmap(tree.repository, tree.commit, written) if ".mailmap" in tree.files else {}
    uses: Counter[GitSignature] = Counter()
    for authors, count in counts.items():
        for signature in signatures[authors]:
            uses[mapped.get(signature, signature)] += count
    people = identify(uses)

    def resolve(signed: tuple[GitSignature, ...]) -> tuple[tuple[Person, ...], str]:
        humans = list(filter(people.__contains__, (mapped.get(each, each) for each in signed)))
        organisation = organisation_of(humans[0]) if humans else ""
        return tuple(dict.fromkeys(people[human] for human in humans)), organisation

    return {authors: resolve(signed) for authors, signed in signatures.items()}


def _apply_mailmap(
    repository: Repository, commit: str, written: list[GitSignature]
) -> dict[GitSignature, GitSignature]:
    contacts = "".join(f"{name} <{address}>\n" for name, address in written).encode()
    answer = repository.git(
        "-c", f"mailmap.blob={commit}:.mailmap", "check-mailmap", "--stdin", stdin=contacts
    )
    return dict(zip(written, map(parse_signature, answer.decode(errors="replace").split("\n")), strict=False))
