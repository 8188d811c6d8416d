"""Manifests and lock files as lists of packages. The parsers are those that assess a repository's own."""

from pathlib import Path, PurePosixPath
from posixpath import dirname, join, normpath, relpath
from typing import TYPE_CHECKING, TypeAlias

from orchestrator.intake.credentials import without_credentials
from orchestrator.intake.downloads import doubt_rows, provenances_of
from orchestrator.intake.listed import NO_PROVENANCE, Listed, private_registry_error
from schemas.diligence.request import Package
from schemas.diligence.rows import Row
from schemas.errors import PermanentError, UsageError

if TYPE_CHECKING:
    from orchestrator.intake.neighbours import TreeNeighbours

# Where a file's name starts from on disk, or the repository that holds it. None for an upload.
Surroundings: TypeAlias = "Path | TreeNeighbours | None"

_HEAD_CHARACTERS = 20_000


def kind_by_name(name: str) -> str | None:
    """The name by which the parsers know this file. Other folders would sway their guess of its scope."""
    from workers.collectors.dependencies.parsing import kind_of

    path = PurePosixPath(name)
    for known in (path.name, f"{path.parent.name}/{path.name}"):
        if (kind := kind_of(known)) and (known == kind.name or not kind.has_common_names):
            return known
    return None


def refuse_unread(source: str, head: str, *, by_content: bool) -> None:
    """Raise UsageError for a dependency file of a kind that is not read, which would make junk rows."""
    from workers.collectors.dependencies.unread import format_by_content, format_by_name

    head = head[:_HEAD_CHARACTERS]
    if found := format_by_content(head) if by_content else format_by_name(source, head):
        other = "a CycloneDX or SPDX SBOM of the project, or a list of its dependencies' repositories"
        raise UsageError(
            f"{source} is a kind of dependency file that repovet does not read ({found.tool}). "
            f"Give {found.instead or other}."
        )


def kind_by_content(text: str) -> str | None:
    """The usual name of a file that arrives on standard input or under another name."""
    from workers.collectors.dependencies import parsing

    kind = parsing.kind_by_content(text[:_HEAD_CHARACTERS])
    return kind.name if kind else None


def read_packages(
    source: str, kind: str, text: str, folder: Surroundings, for_change: bool = False
) -> list[Listed]:
    """Includes are followed only where there is a `folder`. `for_change` adds provenances and pins."""
    from orchestrator.intake.neighbours import Neighbours
    from workers.collectors.dependencies.members import learn_from_manifests
    from workers.collectors.dependencies.modules import add_modules
    from workers.collectors.dependencies.outdated_locks import note_unlocked
    from workers.collectors.dependencies.own_folders import add_own_folders
    from workers.collectors.dependencies.parsing import kind_of, read_manifest
    from workers.collectors.dependencies.supply import Supply

    neighbours = (
        Neighbours(folder / Path(source).expanduser(), folder) if isinstance(folder, Path) else folder
    )
    path = neighbours.path if neighbours else kind
    try:
        manifest = read_manifest(
            path, text, neighbours, kind=kind_of(kind), supply=Supply() if for_change else None
        )
    except PermanentError as error:
        raise UsageError(without_credentials(f"Cannot read {source}: {error}")) from None
    assert manifest, "`kind` is a name that the parsers know"
    add_modules(manifest)
    learn_from_manifests(manifest)
    note_unlocked(manifest)
    # People pin their direct dependencies by hand too. A compiled list says what needs each package.
    is_whole = manifest.lists_indirect and (bool(manifest.edges) or not manifest.is_list)
    is_locked = manifest.is_lock or is_whole
    add_own_folders(manifest, lists_all=is_locked)
    manifest.trace()

    def place(found: str) -> str:
        """An included file's path, from where the user named the first."""
        if not isinstance(folder, Path) and source.endswith(f"//{path}"):
            return source.removesuffix(path) + found
        return (
            source
            if found == path
            else normpath(join(dirname(source), relpath(f"/{found}", f"/{dirname(path)}")))
        )

    # An entry whose version is lost is still a package, which an exception can name.
    unpinned = {
        (entry.path, entry.line, entry.name): Package(ecosystem=entry.ecosystem, name=entry.name)
        for entry in manifest.dependencies
        if entry.version is None
    }
    listed = [
        Listed(
            Row(
                text=without_credentials(entry.text),
                source=place(entry.path),
                line=entry.line,
                package=unpinned.get((entry.path, entry.line, entry.text)),
                error=str(entry.reason),
            )
        )
        for entry in manifest.skipped
    ]
    listed += doubt_rows(manifest, place)
    provenances = provenances_of(manifest, place)
    pins = manifest.supply.pins.values() if manifest.supply else ()
    origins = {id(entry): url for entry, url in manifest.origins}
    lost = {(entry.path, entry.line, entry.text) for entry in manifest.skipped}
    for entry in (*manifest.dependencies, *pins):
        if (entry.path, entry.line, entry.name) in lost:
            continue
        row = Row(
            text=without_credentials(f"{entry.name}@{entry.version}" if entry.version else entry.name),
            source=place(entry.path),
            line=entry.line,
            package=Package(ecosystem=entry.ecosystem, name=entry.name, version=entry.version),
            direct=entry.direct,
            scope=entry.scope,
            via=entry.via,
            shared_by=entry.shared_by,
            requirement=None if entry.version or entry.checkout else entry.requirement or None,
            license=entry.license,
            deprecated=entry.deprecated,
            registry=entry.registry,
            error=private_registry_error(entry.registry),
            product=manifest.own.name if manifest.own else None,
            included_by=None if entry.path == path else source,
        )
        listed.append(
            Listed(
                row,
                source_url=entry.source_url,
                checkout=entry.checkout,
                is_locked=is_locked,
                origin=origins.get(id(entry)),
                provenance=provenances.get(id(entry), NO_PROVENANCE),
            )
        )
    return sorted(listed, key=lambda item: (item.row.source != source, item.row.source, item.row.line or 0))
