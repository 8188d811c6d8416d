"""What the readers of each kind of file hand on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import Field

from schemas.diligence.rows import Row
from schemas.language import say


class ServingHost(NamedTuple):
    """A host other than the public registry's that may serve a file's packages, and where that is set."""

    host: str
    source: str
    line: int | None


@dataclass(frozen=True, slots=True)
class Provenance:
    """What only a comparison with a base reads."""

    stray_host: str | None = None  # as `stray_downloads` gives it
    checksums: Sequence[tuple[str, str]] = ()  # as in a `Supply`
    hosts: Sequence[ServingHost] = ()  # of its whole file
    is_pin: bool = False  # it installs nothing, but holds if another package brings it in
    is_doubt: bool = False  # no package, but a `Doubt` about one
    has_borrowed_scope: bool = False  # from the manifests beside its lock file


NO_PROVENANCE = Provenance()


@dataclass(frozen=True, slots=True)
class Listed:
    row: Row
    need: str | None = None
    source_url: str | None = None  # where an SBOM or a lock file says that the package's repository is
    version: str | None = None  # of an SBOM's component that is in no registry
    checkout: str | None = None  # as on a `Dependency`
    is_locked: bool = False  # its file lists what the package needs, too
    # The registry or archive that its lock file names. It may hold a login.
    origin: Annotated[str | None, Field(exclude=True)] = None
    provenance: Annotated[Provenance, Field(exclude=True)] = NO_PROVENANCE


def private_registry_error(registry: str | None) -> str | None:
    if registry is None:
        return None
    return say(
        "It comes from {registry}, not from the public registry. Give its repository's URL.",
        registry=registry,
    )


class RowError(Exception):
    """One row cannot be used. Its message goes into the summary, and the other rows go on."""
