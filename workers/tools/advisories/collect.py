"""The `advisories` step: vulnerable dependencies, the project's own advisories and its dependents."""

from schemas.diligence.facts import Collected, Fact, Gap, known, not_applicable, unknown
from schemas.diligence.steps import AdvisoriesInput
from schemas.errors import PermanentError
from schemas.language import say
from workers.context import ToolContext
from workers.tools.advisories.osv_api import Answers, OsvApi, Query
from workers.tools.advisories.osv_folder import OsvFolder
from workers.tools.advisories.own import own_facts
from workers.tools.advisories.ownership import Ownership, own_packages
from workers.tools.advisories.vulnerable import dependency_facts
from workers.tools.registry_lookup import COUNTS_DEPENDENTS, count_dependents

_MAX_COUNTED_PACKAGES = 3


def advisories(given: AdvisoriesInput, context: ToolContext) -> Collected:
    """A service that fails for good leaves its facts unknown. A passing fault is raised, to be retried."""
    barrier = _why_no_look_up(given, context)
    queries = [Query.of(entry, entry.version) for entry in given.snapshot.dependencies if entry.version]
    queries += [Query.of(package, None) for package in own_packages(given)]
    answers, why_unanswered, gaps = _look_up(queries, context, barrier)
    ownership = Ownership(given, None if barrier else context)
    vulnerable = dependency_facts(given.snapshot, answers, given.request.as_of, why_unanswered)
    own = own_facts(given, answers, ownership, why_unanswered)
    dependents = unknown("dependents", barrier) if barrier else _dependents(given, ownership, context)
    return Collected(
        facts=[*vulnerable.facts, *own.facts, dependents], gaps=gaps + vulnerable.gaps + own.gaps
    )


def _why_no_look_up(given: AdvisoriesInput, context: ToolContext) -> str | None:
    if given.request.offline:
        return say("The assessment ran offline, so nothing was looked up.")
    if (given.forge and given.forge.public) or context.settings.share_private_packages:
        return None
    return say(
        "The repository is not known to be public, so its package names were not sent out; "
        "REPOVET_SHARE_PRIVATE_PACKAGES allows that."
    )


def _look_up(
    queries: list[Query], context: ToolContext, barrier: str | None
) -> tuple[Answers, str, list[Gap]]:
    """The answers, the reason why any are missing, and doubts about the rest."""
    settings = context.settings
    try:
        if settings.osv_dir:
            folder = OsvFolder(settings.osv_dir, settings.home)
            return folder.look_up(queries), _why_not_in_folder(folder, queries), _broken_records(folder)
        if barrier:
            return {}, say("{why} To check against local records, set REPOVET_OSV_DIR.", why=barrier), []
        return (
            OsvApi(context).look_up(queries),
            say("OSV does not accept the name, version or ecosystem."),
            [],
        )
    except PermanentError as error:
        context.shortfalls.append(str(error))
        return {}, say("The look-up failed: {error}.", error=error), []


def _why_not_in_folder(folder: OsvFolder, queries: list[Query]) -> str:
    if missing := sorted({query.ecosystem for query in queries} - folder.ecosystems):
        return say("The local OSV folder has no records for {ecosystems}.", ecosystems=", ".join(missing))
    return say("The version cannot be compared with those in the advisories.")


def _broken_records(folder: OsvFolder) -> list[Gap]:
    names = folder.broken_files
    why = say(
        "Files with unreadable records: {count}, such as {name}.",
        count=len(names),
        name=min(names, default=""),
    )
    return [Gap(what=say("Part of the local OSV folder"), why=why)] if names else []


def _dependents(given: AdvisoriesInput, ownership: Ownership, context: ToolContext) -> Fact:
    packages = [package for package in own_packages(given) if package.ecosystem in COUNTS_DEPENDENTS]
    if not packages:
        why = say("deps.dev counts dependents only for packages on PyPI, npm, crates.io and Maven.")
        return not_applicable("dependents", why)
    packages.sort(key=lambda package: not ownership.is_namesake(package))
    counts = []
    why = say("deps.dev does not tie any of the project's packages to this repository.")
    for package in filter(ownership.registry_confirms, packages[:_MAX_COUNTED_PACKAGES]):
        try:
            counts.append((*count_dependents(package, context), package.name))
        except PermanentError as error:
            why = say("The look-up failed: {error}.", error=error)
    if not counts:
        return unknown("dependents", why)
    count, version, name = max(counts)
    return known("dependents", count, note=say("Of {name} {version} alone.", name=name, version=version))
