"""Finds the repository behind each listed row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from orchestrator.intake.addresses import Address, Owner, check_ref, not_understood, parse_address
from orchestrator.intake.clones import LOCAL_PATH, find_folder, pin_clone
from orchestrator.intake.credentials import without_credentials
from orchestrator.intake.listed import Listed, RowError
from orchestrator.intake.lookups import FailedLookUpError, ask_all
from orchestrator.intake.options import MAX_TARGET_CHARACTERS, IntakeOptions
from orchestrator.intake.packages import names_package, parse_package
from schemas.diligence.ecosystems import ecosystem_of, identity_across_versions
from schemas.diligence.forges import PUBLIC_HOSTS
from schemas.diligence.request import Location, Package, PackageLink, Unread, UnreadCause
from schemas.language import say
from schemas.settings import Settings
from workers.context import ToolContext


class _LocalClone(NamedTuple):
    folder: Path
    ref: str | None


@dataclass(frozen=True)
class _Published:
    ecosystem: str
    name: str


class Resolved(NamedTuple):
    """A row's repository. For a package, also what leads there."""

    address: Address
    link: PackageLink = "listed"
    is_from_registry: bool = False
    unread: Unread | None = None  # for a package that has none


_Question = _LocalClone | _Published | Owner


def resolve(
    listed: list[Listed], options: IntakeOptions, settings: Settings
) -> Iterator[tuple[int, Listed, Resolved | RowError]]:
    """Every row in order, with its index and its repository or why it has none. An owner's becomes many."""
    understood = [_understand(item, options, settings) for item in listed]
    meanings = [meaning for _, meaning in understood]
    clones = ask_all(
        (one for one in meanings if isinstance(one, _LocalClone)),
        lambda clone, _: Resolved(pin_clone(*clone, settings)),
        settings,
        seconds_each=60,
        cache=options.cache,
    )
    sources = ask_all(
        (one for one in meanings if isinstance(one, _Published)),
        _look_up_source,
        settings,
        seconds_each=20,
        cache=options.cache,
        service=lambda published: published.ecosystem,
    )
    members = ask_all(
        (one for one in meanings if isinstance(one, Owner)),
        _list,
        settings,
        seconds_each=600,
        cache=options.cache,
    )
    for index, (item, meaning) in enumerate(understood):
        if isinstance(meaning, Owner):
            yield from ((index, *member) for member in _rows_of_owner(item, members[meaning]))
        elif isinstance(meaning, _LocalClone):
            yield index, item, clones[meaning]
        else:
            found = sources[meaning] if isinstance(meaning, _Published) else meaning
            found = _at_version(found, _version_of(item))
            if isinstance(found, RowError) and _has_records(item):
                found = _without_repository(item, found, options)
            yield index, item, found


def needs_look_up(item: Listed, options: IntakeOptions, settings: Settings) -> bool:
    """Whether a registry, a forge or an advisory database must answer before the row has a run."""
    item, meaning = _understand(item, options, settings)
    if isinstance(meaning, Resolved):
        meaning = _at_version(meaning, _version_of(item))
    is_alone = isinstance(meaning, RowError) and _has_records(item)
    return not options.offline and (is_alone or isinstance(meaning, _Published | Owner))


def _version_of(item: Listed) -> str | None:
    return item.row.package.version if item.row.package else item.version


def _has_records(item: Listed) -> bool:
    """Whether its name means something to others. A package from a private registry has an error."""
    package = item.row.package
    if package is None or item.row.error:
        return False
    return ecosystem_of(package.ecosystem).purl_type is not None


def _without_repository(item: Listed, why: RowError, options: IntakeOptions) -> Resolved:
    package = item.row.package
    assert package
    cause: UnreadCause = "unreadable" if isinstance(why, FailedLookUpError) else "unlinked"
    unread = _unread("offline" if options.offline else cause, str(why))
    identity = "/".join(identity_across_versions(package))
    location = Location(ref=package.version)
    if _stated_link(item) == "git_source":
        return Resolved(Address(f"git:{identity}", package.name, location), "git_source", unread=unread)
    # Whoever lists a registry's package lets its name go out. A bare address may be a private host's.
    ecosystem = ecosystem_of(package.ecosystem)
    has_registry = ecosystem.deps_dev_system is not None or not ecosystem.name_is_address
    may_be_sent = has_registry and not options.offline
    return Resolved(Address(identity, package.name, location), is_from_registry=may_be_sent, unread=unread)


@lru_cache(maxsize=64)
def _unread(cause: UnreadCause, why: str) -> Unread:
    """Offline, a lock file's packages all share one."""
    return Unread(cause=cause, why=without_credentials(why))


def _understand(
    item: Listed, options: IntakeOptions, settings: Settings
) -> tuple[Listed, Resolved | _Question | RowError]:
    text = item.row.text
    try:
        if item.row.error:
            raise RowError(item.row.error)
        if item.row.package or item.source_url:
            return item, _source_of(item, options, settings)
        if not text:
            raise RowError(say("This row names no repository."))
        if len(text) > MAX_TARGET_CHARACTERS or "\x00" in text:
            raise not_understood()
        if names_package(text):
            package, url = parse_package(text)
            item = Listed(item.row.model_copy(update={"package": package}), item.need, url)
            return item, _source_of(item, options, settings)
        return item, _place(text, options, settings)
    except RowError as error:
        return item, error.with_traceback(None)


def _place(text: str, options: IntakeOptions, settings: Settings) -> Resolved | Owner | _LocalClone:
    if options.remote_only and LOCAL_PATH.match(text):
        raise RowError(say("Local paths are not accepted here. Give the repository's URL."))
    if not options.remote_only and (folder := find_folder(text, options.base_dir)):
        return _LocalClone(*folder)
    place = parse_address(text, settings, trusted=not options.remote_only)
    if isinstance(place, Owner) and options.offline:
        raise RowError(say("Listing an organisation needs the forge. Run it without --offline."))
    return place if isinstance(place, Owner) else Resolved(place)


def _source_of(item: Listed, options: IntakeOptions, settings: Settings) -> Resolved | _Published:
    package = item.row.package
    registered = package is not None and ecosystem_of(package.ecosystem).purl_type is not None
    if url := item.source_url or (package and _repository_in_name(package)):
        try:
            address = _repository_at(url, settings)
        except RowError:
            # An SBOM's link may be a dead host or a mirror. A lock file's link is not the registry's package.
            if not registered or _stated_link(item) == "git_source":
                raise
        else:
            if not (options.offline and _is_out_of_reach(item, address)):
                return Resolved(address, _stated_link(item))
    if package is None or not registered:
        raise RowError(say("No registry that repovet knows has this package. Give its repository's URL."))
    if options.offline:
        raise RowError(say("The assessment ran offline, so the package's repository was not read."))
    return _Published(package.ecosystem, package.name)


def _is_out_of_reach(item: Listed, address: Address) -> bool:
    """Offline, a URL is still cloned. A link to the internet that nobody typed is not followed."""
    is_typed = _stated_link(item) == "listed" and not item.is_locked
    forge = address.location.forge
    is_public = forge is not None and forge.web_url.partition("://")[2] in PUBLIC_HOSTS
    return is_public and not is_typed and _has_records(item)


def _stated_link(item: Listed) -> PackageLink:
    if item.source_url is None:
        return "module_path"
    return "listed" if item.row.text.startswith("pkg:") else "git_source"


def _repository_in_name(package: Package) -> str | None:
    from workers.collectors.registries.repositories import repository_in_name

    return repository_in_name(package)


def _repository_at(url: str, settings: Settings) -> Address:
    address = parse_address(without_credentials(url[:MAX_TARGET_CHARACTERS]), settings, trusted=False)
    if isinstance(address, Owner):
        raise RowError(say("Its source is given as an organisation. Give its repository's URL."))
    return address


def _look_up_source(published: _Published, context: ToolContext) -> Resolved:
    """The first link that is a repository. Registries also list funding pages and dead hosts."""
    from workers.collectors.registries.links import source_links

    errors = []
    for link in source_links(Package(ecosystem=published.ecosystem, name=published.name), context):
        try:
            return Resolved(_repository_at(link.url, context.settings), link.kind, is_from_registry=True)
        except RowError as error:
            errors.append(error)
    raise errors[0]


def _at_version(found: Resolved | RowError, version: str | None) -> Resolved | RowError:
    """A package is judged at the version in use, unless its file pins a ref of the repository itself."""
    if isinstance(found, RowError) or not version or found.address.location.ref:
        return found
    try:
        check_ref(version)
    except RowError as error:
        return error
    location = found.address.location.model_copy(update={"ref": version})
    return found._replace(address=replace(found.address, location=location))


def _list(owner: Owner, context: ToolContext) -> list[tuple[str, Address]]:
    from workers.collectors.forges.listing import list_repositories

    urls = list_repositories(owner.web_url, owner.path, context)
    if not urls:
        raise RowError(say("{owner} has no repositories that this account can see.", owner=owner.path))
    return [(url, _repository_at(url, context.settings)) for url in urls]


def _rows_of_owner(
    item: Listed, members: list[tuple[str, Address]] | RowError
) -> Iterator[tuple[Listed, Resolved | RowError]]:
    if isinstance(members, RowError):
        yield item, members
        return
    for url, address in members:
        row = item.row.model_copy(update={"text": url, "listed_by": item.row.text})
        yield replace(item, row=row), Resolved(address)
