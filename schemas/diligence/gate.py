"""What a batch with `--base` keeps of the comparison with the files before the change."""

from typing import Literal

from schemas.base import Contract

RowChangeKind = Literal[
    "added",
    "version",
    "further_version",  # beside one that stays
    "scope",  # it was for development, and now ships
    "source",  # it comes from another registry or repository
    "supply",  # no package, but a doubt about what gets installed, as for a new checksum
    "uncompared",  # it depends on another file, whose earlier version was not given
    "base",  # an earlier version, which is assessed only to be compared with
]


class RowChange(Contract):
    kind: RowChangeKind
    group: int  # the same for a changed row and its earlier versions
    was_refused: bool = False  # its file ruled out an assessment before too, as for a private registry
    is_pin: bool = False  # it installs nothing, but holds if another package brings it in


class BaseComparison(Contract):
    """The rows that the batch leaves out."""

    unchanged: int
    removed: int
