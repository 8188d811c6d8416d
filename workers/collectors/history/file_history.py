"""How much each source file changes, and who of those still present has worked on it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from workers.collectors.history.commits import History, Person
from workers.collectors.history.dates import YEAR
from workers.collectors.history.knowledge import MASS_COMMIT_FILES, present_people

HEAT_HALF_LIFE = YEAR
FIX_HEAT = 2  # times that of another change


@dataclass(slots=True)
class FileHistory:
    heat: float = 0  # its changes, of which old and wide ones count less, and fixes more
    changes_365d: int = 0
    fixes_365d: int = 0
    known_by: Counter[Person] = field(default_factory=Counter)  # the present people, with their commits


def file_histories(history: History, now: int) -> dict[str, FileHistory]:
    """Of today's files that a person has committed. One that came in bulk is known by whoever brought it."""
    present = present_people(history, now)
    files: defaultdict[str, FileHistory] = defaultdict(FileHistory)
    first_authors: dict[str, tuple[Person, ...]] = {}
    for commit in history.commits:
        if not commit.people or not commit.changed:
            continue
        first_authors.update(dict.fromkeys(commit.changed, commit.people))
        if not commit.is_work or len(commit.changed) >= MASS_COMMIT_FILES:
            continue
        is_fix, is_recent = commit.is_fix, now - commit.time < YEAR
        heat = 0.5 ** ((now - commit.time) / HEAT_HALF_LIFE) / len(commit.changed) ** 0.5
        heat *= FIX_HEAT if is_fix else 1
        still_here = [person for person in commit.people if person in present]
        for path in commit.changed:
            file = files[path]
            file.heat += heat
            file.changes_365d += is_recent
            file.fixes_365d += is_recent and is_fix
            for person in still_here:
                file.known_by[person] += 1
    for path, people in first_authors.items():
        known_by = files[path].known_by
        known_by.update(person for person in people if person in present and person not in known_by)
    return {path: file for path, file in files.items() if path in history.source_files}
