"""From targets and files, as people bring them, to the requests of one batch."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from orchestrator.intake.addresses import Address
from orchestrator.intake.credentials import without_credentials
from orchestrator.intake.files import read_file
from orchestrator.intake.listed import Listed, RowError
from orchestrator.intake.lookups import FailedLookUpError
from orchestrator.intake.options import MAX_ROWS, IntakeOptions
from orchestrator.intake.parsed import as_text
from orchestrator.intake.private_rows import mark_private
from orchestrator.intake.resolving import Resolved, resolve
from schemas.diligence.ecosystems import identity_across_versions
from schemas.diligence.request import (
    MAX_REQUIREMENT_CHARACTERS,
    MAX_REQUIREMENTS,
    UNPROVEN_LINKS,
    Package,
    PackageListing,
    Request,
    split_need,
)
from schemas.diligence.rows import Row
from schemas.errors import UsageError
from schemas.language import say
from schemas.settings import Settings
from workers.context import Cache, NoCache

__all__ = ["Intake", "IntakeOptions", "Submission", "intake_of", "read_batch", "read_listed", "require_rows"]


@dataclass(frozen=True, slots=True)
class Submission:
    request: Request
    subject: str  # the same on every night and for every spelling; with ref and folder, without the commit


@dataclass(frozen=True)
class Intake:
    requests: list[Submission]
    rows: list[tuple[Row, int | None]]  # each with the index of its request; None where it has an error
    cache: Cache = field(default_factory=NoCache)  # has what the registries said of its packages
    origins: list[int] = field(default_factory=list)  # for each row, its index among those that were listed
    failed: set[int] = field(default_factory=set)  # the indexes of the rows whose look-up got no answer


def read_batch(
    targets: list[str], files: list[tuple[str, bytes]], options: IntakeOptions, settings: Settings
) -> Intake:
    """One request for each repository or package, version and need, and every row in the order given.

    A file that is unreadable, ambiguous or past a limit raises UsageError. A bad row only gets an `error`,
    in the current language. `files` holds each file's name (`-` for standard input) and content.
    """
    listed = read_listed(targets, files, options)
    require_rows(listed, [name for name, _ in files])
    return intake_of(listed, options, settings)


def require_rows(listed: list[Listed], file_names: list[str]) -> None:
    if file_names and not listed:
        raise UsageError(f"No repository or package is listed in {', '.join(file_names)}.")


def read_listed(targets: list[str], files: list[tuple[str, bytes]], options: IntakeOptions) -> list[Listed]:
    """Every row in the order given. Nothing is looked up yet."""
    listed = [Listed(Row(text=without_credentials(as_text(target)))) for target in targets]
    for name, content in files:
        listed += read_file(name, content, options.column, None if options.remote_only else options.base_dir)
    return listed


def intake_of(listed: list[Listed], options: IntakeOptions, settings: Settings) -> Intake:
    """`read_batch` for rows that have been read. There may be none."""
    today = datetime.now(UTC).date()
    as_of = options.as_of or today
    # Every age would be too great, and it would stay the latest assessment. One day allows for time zones.
    if as_of > today + timedelta(days=1):
        raise UsageError(f"{as_of} is in the future. Leave the date out to assess as of today.")

    if problem := _fault_of_need(options.need):
        raise UsageError(problem)
    if len(listed) > MAX_ROWS:
        raise UsageError(f"A batch may have {MAX_ROWS:,} rows, and this one has {len(listed):,}. Split it.")

    listed = mark_private(listed, options, settings)
    if any(item.row.requirement for item in listed):
        from orchestrator.intake.ranges import within_ranges

        listed = within_ranges(listed, as_of, options, settings)
    intake = Intake([], [], options.cache)
    indexes: dict[tuple[str, str | None], list[int]] = {}
    for origin, item, found in resolve(listed, options, settings):
        row = item.row
        if problem := _fault_of_need(item.need):
            found = RowError(problem)
        if _got_no_answer(found):
            intake.failed.add(len(intake.rows))
        intake.origins.append(origin)
        if isinstance(found, RowError):
            intake.rows.append((row.model_copy(update={"error": without_credentials(str(found))}), None))
            continue
        # With no release to go by, each range is a question of its own.
        requirement = row.requirement if found.unread and not found.address.location.ref else None
        subject = _subject(found.address, row.package, requirement)
        need = (item.need if item.need and split_need(item.need) else options.need) or None
        alike = indexes.setdefault((subject, need), [])
        index = next((each for each in alike if _serves(intake.requests[each].request, row.package)), None)
        if index is None:
            index = len(intake.requests)
            alike.append(index)
            request = Request(
                target=row.text,
                name=found.address.name,
                location=found.address.location,
                packages=[row.package] if row.package else [],
                package_link=found.link if row.package else "listed",
                is_linked_by_registry=row.package is not None and found.is_from_registry,
                listing=_listing(None, item, requirement) if row.package else None,
                unread=found.unread,
                as_of=as_of,
                as_of_given=options.as_of is not None,
                need=need,
                depth=options.depth,
                offline=options.offline,
                policy=settings.policy,
            )
            intake.requests.append(Submission(request, subject))
        elif row.package:
            request = intake.requests[index].request
            _add_package(request, row.package, found)
            request.listing = _listing(request.listing, item, requirement)
        intake.rows.append((row, index))
    return intake


def _got_no_answer(found: Resolved | RowError) -> bool:
    if isinstance(found, RowError):
        return isinstance(found, FailedLookUpError)
    return found.unread is not None and found.unread.cause == "unreadable"


def _fault_of_need(need: str | None) -> str | None:
    if not need:
        return None
    requirements = split_need(need)
    if need.strip(" -–") and not requirements:
        return say("The need holds no requirement: it has no words, or only a heading.")
    if len(requirements) > MAX_REQUIREMENTS:
        return say(
            "A need may have {most} requirements, not {count}. Each line or semicolon ends one.",
            most=MAX_REQUIREMENTS,
            count=len(requirements),
        )
    if any(len(each) > MAX_REQUIREMENT_CHARACTERS for each in requirements):
        return say(
            "A requirement may have {most:,} characters. Split it with semicolons.",
            most=MAX_REQUIREMENT_CHARACTERS,
        )
    return None


def _subject(address: Address, package: Package | None, requirement: str | None) -> str:
    """Each package has a verdict of its own. One that bears the repository's name stands for it."""
    location = address.location
    own_names = (address.name.rpartition("/")[2].lower(), address.identity)
    identity = identity_across_versions(package) if package else None
    marked = (
        ("/tree/", location.tree_path),
        ("//", location.subfolder),
        ("@", location.ref or requirement),
        ("#", "/".join(identity) if identity and identity[1] not in own_names else None),
    )
    return address.identity + "".join(mark + part for mark, part in marked if part)


def _serves(request: Request, package: Package | None) -> bool:
    """Packages of one name in two registries are two packages."""
    return package is None or all(
        identity_across_versions(other) == identity_across_versions(package) for other in request.packages
    )


def _add_package(request: Request, package: Package, source: Resolved) -> None:
    if not request.packages or source.link not in UNPROVEN_LINKS:
        request.package_link = source.link
    request.is_linked_by_registry |= source.is_from_registry
    if package.version not in (other.version for other in request.packages):
        request.packages.append(package)


def _listing(known: PackageListing | None, item: Listed, requirement: str | None) -> PackageListing:
    """Any of the rows that share a request may say what the others do not."""
    return PackageListing(
        license=(known and known.license) or item.row.license,
        deprecated=(known and known.deprecated) or item.row.deprecated,
        is_locked=(known is not None and known.is_locked) or item.is_locked,
        requirement=requirement,
    )
