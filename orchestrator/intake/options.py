from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from schemas.diligence.private_names import PrivateNames
from schemas.diligence.request import Depth
from workers.context import Cache, NoCache

MAX_FILE_BYTES = 64 * 2**20
MAX_UNPACKED_BYTES = 256 * 2**20  # of an xlsx file
MAX_ROWS = 100_000  # of a batch
MAX_COLUMNS = 500
MAX_CELLS = 5_000_000  # of a table, empty ones included
MAX_TARGET_CHARACTERS = 2000


@dataclass(frozen=True)
class IntakeOptions:
    as_of: date | None = None  # None is today in UTC
    need: str | None = None  # for rows that state none
    offline: bool = False
    column: str | None = None  # the repository column's name, letter or number
    base_dir: Path = field(default_factory=Path.cwd)  # where relative local paths start
    remote_only: bool = False  # only allowed forge hosts; no local path is looked at
    depth: Depth = "standard"
    cache: Cache = field(default_factory=NoCache)  # of the registries' answers
    private_names: Sequence[PrivateNames] = ()  # the submitter's, besides those of this machine
