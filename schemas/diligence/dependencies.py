from typing import Literal

from schemas.diligence.facts import Collected
from schemas.diligence.request import Package


class Dependency(Package):
    """One entry of a manifest or lock file. `version` is set only where it is pinned."""

    path: str
    line: int | None = None
    direct: bool | None = None  # None where the file does not say
    scope: Literal["runtime", "development", "example"] = "runtime"
    source_url: str | None = None  # where the file names a git repository instead of a registry


class SecurityEvidence(Collected):
    dependencies: list[Dependency] = []
    packages: list[Package] = []  # what the repository itself publishes
