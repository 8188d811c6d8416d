"""Weighs a notice against what people did after it was written."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from itertools import islice
from posixpath import splitext

from schemas.diligence.catalogue.maintenance import ACTIVE_COMMITS
from workers.collectors.git.repository import Tree
from workers.collectors.history.dates import DAY, YEAR, Day

_BUSY_CHANGES = 50  # in a year; that is more than upkeep, whatever went before
_SHORTEST_PROOF = 60 * DAY  # a project that ends often clears its desk first
_MAX_VERSIONS = 1000


class LaterWork:
    def __init__(self, times: Iterable[int] = (), day: Day | None = None) -> None:
        """`times` are those of people's changes to the source, without chores."""
        self.times = sorted(times)
        self.day = day or Day(0)
        self.now = self.day.now

    def count(self, start: int, end: int) -> int:
        return max(0, bisect_right(self.times, end) - bisect_right(self.times, start))

    @property
    def is_steady(self) -> bool:
        return self.count(self.now - YEAR, self.now) >= ACTIVE_COMMITS

    def went_on_after(self, written: int) -> bool:
        """Whether a year's worth of changes followed, at whatever pace."""
        return self.count(written, self.now) >= ACTIVE_COMMITS

    def belies(self, written: int, grace: int = 0) -> bool:
        """Whether development went on after a notice of that time, as opposed to a few fixes.

        A notice is not doubted for `grace` seconds. With no new work, none is belied a year from now.
        """
        answer = self._belies_at(written, grace, self.now)
        for later in range(self.now + DAY, self.now + YEAR + 2 * DAY, DAY):
            if self._belies_at(written, grace, later) != answer:
                self.day.expect_change(later)
                break
        return answer

    def _belies_at(self, written: int, grace: int, now: int) -> bool:
        start = max(written, now - YEAR)
        after, before = self.count(start, now), self.count(written - YEAR, written)
        if now - written <= grace or after < ACTIVE_COMMITS or self.times[-1] - written < _SHORTEST_PROOF:
            return False
        kept_half_its_pace = 2 * after * YEAR >= before * (now - start)
        return kept_half_its_pace or (after >= _BUSY_CHANGES and start > written)


def written_at(tree: Tree, path: str, holds_notice: Callable[[str, str], bool]) -> int | None:
    """Since when the file has held the notice, whatever its suffix. `holds_notice` takes text and path."""
    stem = splitext(path)[0]
    records = tree.repository.records(
        *("log", "-z", "--first-parent", "--diff-merges=first-parent", "--root", "--raw", "--no-abbrev"),
        *("--no-renames", "--diff-filter=AM", "--format=%ct", f"--max-count={_MAX_VERSIONS}", tree.commit),
        *("--", f":(icase){stem}", f":(icase,glob){stem}.*"),
    )
    versions, time = [], 0
    for record in map(str.strip, records):
        if record.startswith(":"):
            versions += [(time, record.split()[3], name) for name in islice(records, 1)]
        elif record.isdecimal():
            time = int(record)
    # A translation or a stub may lie beside the file, so other names count only from before it was added.
    own = [version for version in versions if version[2] == path]
    versions = own + versions[versions.index(own[-1]) + 1 :] if own else []

    def lacks_notice(index: int) -> bool:
        _, oid, name = versions[index]
        blob = next(tree.repository.blobs([oid])) or b""
        return not holds_notice(blob.decode("utf-8-sig", errors="replace"), name)

    # Doubling steps find the latest spell of a notice that was once withdrawn, which halving may miss.
    end = 1
    while end < len(versions) and not lacks_notice(end):
        end *= 2
    first_without = bisect_left(
        range(len(versions)), True, end // 2 + 1, min(end, len(versions)), key=lacks_notice
    )
    return versions[first_without - 1][0] if versions else None
