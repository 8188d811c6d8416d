"""Each kind of debt as a share of the code that could be measured for it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from schemas.diligence.basis import FileTotals
from workers.collectors.history.file_history import FileHistory

HOT_CHANGES = 3  # in the last year
LEAST_MEASURED = 0.5  # of the code, for a share to speak for all of it
ORPHANED_WEIGHT = 0.25  # whole files count as orphaned, and may be in good order


class Shares(NamedTuple):
    """None where too little is known."""

    long: float | None
    hotspots: float | None
    duplicated: float
    orphaned: float | None

    @property
    def density(self) -> float:
        """Debt for each line of code. A hotspot is a long function too, and so counts twice."""
        total = (self.long or 0) + (self.hotspots or 0) + self.duplicated
        return round(total + ORPHANED_WEIGHT * (self.orphaned or 0), 3)


def shares_of(files: Sequence[FileTotals], histories: Mapping[str, FileHistory]) -> Shares:
    total = sum(file.code_lines for file in files)
    measured = sum(file.code_lines for file in files if file.is_measured)
    followed = [(file, histories[file.path]) for file in files if file.path in histories]
    with_history = sum(file.code_lines for file, _ in followed)
    with_both = sum(file.code_lines for file, _ in followed if file.is_measured)
    hot = sum(file.complex_lines for file, history in followed if history.changes_365d >= HOT_CHANGES)
    orphaned = sum(file.code_lines for file, history in followed if not history.known_by)

    def share(lines: int, among: int) -> float | None:
        return round(lines / among, 3) if among and among >= LEAST_MEASURED * total else None

    return Shares(
        long=share(sum(file.long_lines for file in files), measured),
        hotspots=share(hot, with_both),
        duplicated=share(sum(file.duplicated_lines for file in files), total) or 0,
        orphaned=share(orphaned, with_history),
    )
