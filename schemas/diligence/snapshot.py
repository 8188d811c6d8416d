"""All that later steps read of a repository, so that none needs another worker's disk."""

from datetime import date

from pydantic import AliasChoices, Field

from schemas.base import Contract
from schemas.diligence.basis import Basis
from schemas.diligence.code import CoreFile
from schemas.diligence.dependencies import Dependency
from schemas.diligence.facts import Collected
from schemas.diligence.request import Package

SHORT_ID = 10  # characters of a commit's id
MAX_README_CHARACTERS = 120_000


class Edit(Contract):
    commit: str  # its short id
    paths: list[str]


class Release(Contract):
    tag: str
    version: str
    commit: str
    date: date
    stable: bool


class Readme(Contract):
    path: str
    text: str  # secrets masked, line numbers kept


class Snapshot(Collected):
    commit: str | None  # where licence, code and advisories are judged; None for an empty repository
    head: str | None  # the default branch on `as_of`, where maintenance is judged
    lacking: str | None = None  # a hash of what a partial or shallow clone lacks
    version: str | None = None  # the release that `commit` is, for TARGET@REF
    subfolder: str | None = None
    member: Package | None = None  # what is assessed, where that is one package of several
    # False for a local clone that may be stale. Snapshots that 0.1.0 stored have the second name.
    date_is_confirmed: bool = Field(validation_alias=AliasChoices("date_is_confirmed", "date_is_vouched"))
    is_public: bool = False  # in this run, a public forge served it to a caller with no credential
    readme: Readme | None = None
    head_readme: Readme | None = None  # where `commit` is not `head`
    method: str = ""  # the way of reading that made it
    edits: list[Edit] = []  # by the latest commits, newest first
    releases: list[Release] = []  # oldest first
    core_files: list[CoreFile] = []
    dependencies: list[Dependency] = []
    actions: list[Dependency] = []  # of its CI workflows. They are listed, and not looked up
    packages: list[Package] = []
    has_no_runtime_dependencies: bool = False  # established, not merely nothing found
    unlocked: list[str] = []  # manifests whose indirect runtime dependencies no lock file shows
    basis: Basis | None = None  # for the next snapshot alone; no later step reads it
