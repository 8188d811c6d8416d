"""The one reading of the log that every history fact is computed from."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from workers.collectors.code.paths import is_housekeeping, is_source
from workers.collectors.code.suites import find_test_folders
from workers.collectors.code.translations import find_translations
from workers.collectors.git.repository import Repository, Tree
from workers.collectors.history.bots import is_bot
from workers.collectors.history.commits import Commit, History, Person
from workers.collectors.history.dates import DAY, Day, credible_time
from workers.collectors.history.people import GitSignature, identify, organisation_of, parse_signature

_FORMAT = "%H %P%x00%ct %at%x00%an <%ae>%x00%(trailers:key=Co-authored-by,valueonly,unfold)%x00%s"
_MAX_AUTHORS = 20
# Time zones, and a batch that runs past midnight, give honest dates a little after the day's end.
_CLOCK_SLACK = 2 * DAY
_CHORE = re.compile(
    r"(?:chore|docs?|style|ci|build|deps|release)(?:\([^)]*\))?!?:|bump|release v?\d|v?\d+\.\d+[\w.-]*$"
    r"|format(?:ting)?(?: code| with|$)|(?:run|apply) (?:black|prettier|gofmt|rustfmt|clang-format)"
    r"|.*\b(?:typos?|spelling|reformat(?:ted|ting)?|copyright|version bump)\b",
    re.IGNORECASE,
)
_FIX = re.compile(r"\b(?:(?:bug|hot)?fix|bugs?\b|crash|regression)", re.IGNORECASE)


class LogEntry(NamedTuple):
    """A commit as it is written."""

    stamps: str  # the committer's and the author's
    is_merge: bool
    is_fix: bool
    is_chore: bool
    authors: str  # a line for the author, and one for each co-author
    changed: tuple[str, ...]
    subject: str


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
    records = chain.from_iterable(
        tree.repository.records(
            *("log", "-z", "--date-order", "--name-status", "-M100%", "-l0", "--root", "--encoding=UTF-8"),
            *(f"--format={_FORMAT}", f"--max-count={max_commits + 1}", *revisions, "--", *paths),
        )
        for revisions, paths in (part.stretches if part else [Stretch([tree.commit])])
    )
    mainline: dict[str, int] = {}
    start = f"{part.folder}/" if part and part.folder else ""
    test_folders = tuple(each for each in find_test_folders(tree) if not start.startswith(each))
    entries = list(_parse(records, mainline, _NewestPaths(test_folders, start), part.sweeps if part else ()))
    is_cut = len(entries) > max_commits
    if not is_cut and not part:
        tree.mainline = mainline  # which spares git a second walk
    del entries[max_commits:]
    day = Day(now)
    times = _times(entries, day)
    signers = _signers(entries, tree)
    commits = []
    for time, (_, is_merge, is_fix, is_chore, authors, changed, subject) in zip(times, entries, strict=True):
        people, organisation = signers[authors]
        is_work = bool(people) and not is_chore
        commits.append(Commit(time, is_merge, is_fix, is_work, changed, people, organisation, subject))
    sizes = {
        path: file.size or 0
        for path, file in tree.files.items()
        if path.startswith(start) and _matters(path, test_folders, start)
    }
    return History(commits, sizes, find_translations(sizes), is_cut, any(times), day.changes_at)


def times_of_people(repository: Repository, tip: str) -> Iterator[int]:
    """When people committed, newest first. Much cheaper than `read_history`, since it reads no trees."""
    records = repository.records("log", "-z", "--encoding=UTF-8", f"--format={_FORMAT}", tip, "--")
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


def _parse(
    records: Iterator[str], mainline: dict[str, int], today: _NewestPaths, sweeps: Collection[str]
) -> Iterator[LogEntry]:
    """Also fills `mainline` with the first commit and its first parents, which come after their children."""
    record, first_parent = next(records, None), None
    while record:
        stamps, author, co_authors, subject = islice(records, 4)
        commit, *parents = record.split(" ")  # a root has one, which is empty
        if first_parent in (commit, None):
            committed = stamps.partition(" ")[0]
            mainline[commit], first_parent = int(committed[:20]) if committed.isdecimal() else 0, parents[0]
        added, deleted, edited, moves = [], [], [], []
        # A status is a letter and perhaps a score. The next commit's id is longer.
        while (record := next(records, None)) and len(record) < 6:
            if "A" in record:
                added.append(next(records))
            elif "D" in record:
                deleted.append(next(records))
            elif "R" in record:
                moves.append((next(records), next(records)))
            else:
                edited.append(next(records))
        if added and deleted:
            # Git would need the blobs to see a file that moved and changed. Its name tells nearly as well.
            gone, new = _by_unique_name(deleted), _by_unique_name(added)
            moves += [(gone[name], path) for name, path in new.items() if name in gone]
        changed = tuple(filter(None, map(today.__getitem__, added + edited)))
        if moves:
            today.update({old: today[path] for old, path in moves})
        subject = subject[:100]
        is_chore = not changed or bool(_CHORE.match(subject))
        is_fix = not is_chore and bool(_FIX.search(subject))
        authors = "" if commit in sweeps else f"{author}\n{co_authors}"
        yield LogEntry(stamps, len(parents) > 1, is_fix, is_chore, authors, changed, subject)


def _signatures(authors: str) -> tuple[GitSignature, ...]:
    return tuple(map(parse_signature, list(filter(None, authors.split("\n")))[:_MAX_AUTHORS]))


def _by_unique_name(paths: list[str]) -> dict[str, str]:
    stems = [path.rpartition("/")[2].partition(".")[0] for path in paths]
    counts = Counter(stems)
    return {stem: path for stem, path in zip(stems, paths, strict=True) if counts[stem] == 1}


def _times(entries: list[LogEntry], day: Day) -> list[int]:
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


def _signers(entries: list[LogEntry], tree: Tree) -> dict[str, tuple[tuple[Person, ...], str]]:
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
