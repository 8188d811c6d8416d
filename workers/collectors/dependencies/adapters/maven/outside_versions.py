"""Parents, BOMs and plug-ins outside the tree set versions that no file here shows."""

import re

from schemas.messages import message
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.supply import Doubt

_VERSION_PROPERTY = re.compile(r"[a-z][a-z0-9.-]*[.-]version")
_OF_THE_BUILD = re.compile(r"(?:java|jdk|maven|kotlin\.compiler)[.-].*|.*plugin.version")


def lacks_versions(file: Manifest) -> bool:
    return any(
        entry.scope == "runtime" and not (entry.version or entry.requirement) for entry in file.dependencies
    )


def note_outside_source(file: Manifest, name: str, version: str, path: str, line: int | None) -> None:
    why = message("It sets the versions of other packages, and was not read. Give a lock file or an SBOM.")
    # The packages that lack a version are the gap.
    file.skip(f"pkg:maven/{name.replace(':', '/')}@{version}", line, why, development=True, path=path)


def may_override(name: str) -> bool:
    """Whether a property is named like those by which a parent or a BOM sets a package's version."""
    return bool(_VERSION_PROPERTY.fullmatch(name)) and not _OF_THE_BUILD.fullmatch(name)


def note_override(file: Manifest, source: str, setting: str, path: str, line: int | None) -> None:
    """`source` is the parent or BOM that may read the setting."""
    why = message(
        "{setting} may override a version that it sets. Give a lock file or an SBOM.", setting=setting[:200]
    )
    if file.supply:
        file.supply.doubts.append(Doubt(source, why, path, line))
