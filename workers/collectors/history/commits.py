"""A history as the facts are computed from it, whether it comes from git or from an earlier snapshot."""

from collections.abc import Collection
from dataclasses import dataclass

from workers.collectors.history.dates import LATEST


@dataclass(frozen=True, eq=False, slots=True)
class Person:
    name: str  # never an e-mail address


@dataclass(slots=True)
class Commit:
    time: int
    is_merge: bool
    is_fix: bool
    is_work: bool  # a person's change to the source that is more than a chore
    changed: tuple[str, ...]  # source files that it adds or edits, by their newest path
    people: tuple[Person, ...]  # the author, then the co-authors. Empty for a bot's commit
    organisation: str  # the domain that the author writes from, unless that is open to all
    subject: str = ""  # its start. Empty for a commit from a snapshot or the result cache


@dataclass(frozen=True)
class History:
    commits: list[Commit]  # newest first
    source_files: dict[str, int]  # today's, with their sizes
    translations: Collection[str]  # among them
    is_cut: bool  # older commits were not read
    is_dated: bool = True  # false if no commit has a credible date
    changes_at: int = LATEST  # when a date that lies ahead may be read otherwise
