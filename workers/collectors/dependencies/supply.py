"""What else a file says about the code that gets installed. Only a comparison of two files needs it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from schemas.diligence.dependencies import Dependency
from schemas.messages import Text

# What was summed and how, then the digest. Only digests with the same label can be compared.
Checksum = tuple[str, str]


class NamedRegistry(NamedTuple):
    url: str
    path: str
    line: int | None


class Doubt(NamedTuple):
    """Why a package may not be installed as the file lists it. Another reason is another doubt."""

    name: str
    reason: Text
    path: str
    line: int | None


@dataclass
class Supply:
    # By the `id` of an entry.
    checksums: defaultdict[int, list[Checksum]] = field(default_factory=lambda: defaultdict(list))
    registries: list[NamedRegistry] = field(default_factory=list)  # that may serve any of its packages
    # Versions that hold wherever the package is brought in. Each once, however many modules inherit it.
    pins: dict[tuple[str, str], Dependency] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)


def checksums_of(pairs: Iterable[tuple[object, object]]) -> list[Checksum]:
    """Without those that the file leaves empty."""
    return [(str(label), digest) for label, digest in pairs if digest and isinstance(digest, str)]


def by_algorithm(digests: Iterable[object], separator: str, subject: object = "") -> Iterable[Checksum]:
    """Of digests that are written like `sha256:…`. `subject` is the archive, where a release has several."""
    for each in digests:
        algorithm, _, digest = str(each or "").partition(separator)
        yield f"{subject} {algorithm}", digest
