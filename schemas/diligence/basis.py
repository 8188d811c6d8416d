"""What a snapshot keeps so that a later day's can be made from it, without git."""

from datetime import date
from typing import NamedTuple

from schemas.base import Contract
from schemas.messages import Text


class OutdatedError(Exception):
    """A basis lacks something that a later day needs."""


class PackedHistory(Contract):
    """One column for each property of the commits. Oldest first, so that a new commit only adds to them."""

    people: list[str]  # their names. It holds no e-mail address
    signers: list[str]  # each is the numbers of a commit's people, a space, and the author's organisation
    paths: list[str]
    sizes: list[int | None]  # of the paths; None where that is no source file today
    translations: list[int]  # numbers of paths
    times: str  # seconds since the commit before
    signed_by: str  # numbers of signers
    kinds: str  # a digit of flags for each
    changes: str  # numbers of paths, with commas
    is_cut: bool


class ReleaseTimes(Contract):
    stable: list[int]  # oldest first
    breaking: list[int] | None  # None where versions do not mark breaks


class MemberBasis(Contract):
    """For one package of several."""

    head_time: int
    last_dependent_work: int | None
    whole: PackedHistory | None  # of the repository, without paths


class FileTotals(NamedTuple):
    path: str
    code_lines: int
    is_measured: bool
    long_lines: int
    complex_lines: int
    duplicated_lines: int


class Fault(Contract):
    """The worst part of a file."""

    start_line: int
    end_line: int
    what: Text


class DebtBasis(Contract):
    files: list[FileTotals]
    faults: dict[str, Fault]  # of the files that are to be looked at first, and a few that may come to be
    language: str
    measured_share: float
    unmeasured: Text  # why a figure that needs most of the source is unknown


class Basis(Contract):
    fingerprint: str = ""  # of repovet, the request, the settings and the repository's state
    first_day: date
    last_day: date  # after it, git would have to be read again, as for a tag of a later date
    releases: ReleaseTimes | None = None
    history: PackedHistory | None = None
    forecast_releases: list[int] = []  # times of the whole repository's stable ones
    member: MemberBasis | None = None
    debt: DebtBasis | None = None
