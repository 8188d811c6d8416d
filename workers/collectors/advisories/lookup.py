"""Asks the right database about the packages whose names may be told to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from schemas.diligence.catalogue.advisories import ADVISORY_DATA_DATE, MISSED_LOOK_UPS, LookUpStep
from schemas.diligence.ecosystems import ecosystem_of
from schemas.diligence.facts import Collected, Gap
from schemas.diligence.request import Package, Request
from schemas.diligence.steps import AdvisoriesInput
from schemas.errors import PermanentError
from schemas.messages import Text, message, text_of
from workers.collectors.advisories.database import LOOKED_UP, AdvisoryDatabase, Answers, Query
from workers.collectors.advisories.flaws import Ratings, aliases_to_rate, merge
from workers.collectors.advisories.osv_api import OsvApi
from workers.collectors.advisories.osv_folder import OsvFolder
from workers.collectors.advisories.ownership import own_packages, packages_asked_about
from workers.collectors.advisories.records import Advisory
from workers.collectors.public_api import REGISTRY_FAULTS
from workers.collectors.registries.links import current_version
from workers.collectors.retrying import PASSING_FAULTS, with_retries
from workers.context import ToolContext


@dataclass
class AdvisoryLookUp:
    why_unanswered: Text
    answers: Answers = field(default_factory=dict)
    ratings: Ratings = field(default_factory=dict)
    updated_on: date | None = None  # of the oldest records that the verdict rests on
    is_missed: bool = False  # it was not switched off, and something that counts was not looked up
    gaps: list[Gap] = field(default_factory=list)


def why_not_to_ask(given: AdvisoriesInput, context: ToolContext) -> Text | None:
    """Why the repository's package names may not go to an outside service."""
    if given.request.offline:
        return message("The assessment ran offline, so nothing was looked up.")
    if context.settings.share_private_packages or _is_public(given):
        return None
    return message(
        "The repository is not known to be public, so its package names were not sent out; "
        "REPOVET_SHARE_PRIVATE_PACKAGES allows that."
    )


def _is_public(given: AdvisoriesInput) -> bool:
    if given.forge and given.forge.public is not None:
        return given.forge.public
    return given.snapshot.is_public or given.request.is_linked_by_registry


def at_current_version(given: AdvisoriesInput, context: ToolContext) -> AdvisoriesInput:
    """Whoever names no version gets the registry's current one, which the repository need not know of."""
    request = given.request
    is_open = len(request.packages) == 1 and not request.packages[0].version and not request.location.ref
    if not is_open or not request.is_linked_by_registry or request.as_of_given:
        return given
    try:
        version = current_version(request.packages[0], context)
    except REGISTRY_FAULTS:  # the repository's latest release then stands for it
        return given
    packages = [request.packages[0].model_copy(update={"version": version})]
    return given.model_copy(update={"request": request.model_copy(update={"packages": packages})})


def look_up(given: AdvisoriesInput, context: ToolContext, from_forge: list[Advisory]) -> AdvisoryLookUp:
    """A service that fails for good leaves no answers. A passing fault is raised, to be retried."""
    settings, request = context.settings, given.request
    own = [Query.of(package, None) for package in own_packages(given)]
    # Only with a version can a package be found under another spelling.
    own += [
        Query.of(package, package.version)
        for package in request.packages
        if ecosystem_of(package.ecosystem).osv_minds_case
    ]
    pinned = [Query.of(entry, entry.version) for entry in given.snapshot.dependencies if entry.can_be_checked]
    try:
        if settings.osv_dir:
            folder = OsvFolder(settings.osv_dir, settings.home)
            return _with_broken_files(_ask(folder, own + pinned, given, from_forge), folder.broken_files)
        barrier = why_not_to_ask(given, context)
        if barrier is None:
            return _ask(OsvApi(context), own + pinned, given, from_forge)
        why = _with_remedy(barrier)
        if request.is_linked_by_registry:  # which has published the package's own name
            return replace(_ask(OsvApi(context), own, given, from_forge), why_unanswered=why)
        is_due = not request.offline or (given.snapshot.commit is None and bool(request.packages))
        return AdvisoryLookUp(why, is_missed=is_due and bool(_deciding(given)))
    except PermanentError as error:
        return _failed(error, context)


def look_up_packages(
    packages: Sequence[Package], as_of: date, barrier: Text | None, context: ToolContext
) -> list[AdvisoryLookUp]:
    """One for each package, whatever fails. Those of one ecosystem that nothing affects share theirs.

    Its advisories are most of what is known of a package without a repository, so they are always due.
    """
    settings = context.settings
    try:
        if settings.osv_dir:
            folder = OsvFolder(settings.osv_dir, settings.home)
            found = _ask_of_each(folder, packages, as_of)
            marked = {id(one): _with_broken_files(one, folder.broken_files) for one in found}
            return [marked[id(one)] for one in found]
        if barrier is None:
            return with_retries(
                lambda: _ask_of_each(OsvApi(context), packages, as_of), settings.backoff_seconds
            )
        return [AdvisoryLookUp(_with_remedy(barrier), is_missed=True)] * len(packages)
    except (PermanentError, *PASSING_FAULTS) as error:
        return [_failed(error, context)] * len(packages)


def _ask_of_each(
    database: AdvisoryDatabase, packages: Sequence[Package], as_of: date
) -> list[AdvisoryLookUp]:
    pinned = [Query.of(package, package.version) for package in packages]
    answers = database.look_up(pinned)
    # Only the advisories of all its versions tell to which a flawed package can move.
    doubtful = [query for query in pinned if answers.get(query) != []]
    answers |= database.look_up(query._replace(version=None) for query in doubtful if query.version)
    flaws = merge((item for items in answers.values() for item in items), as_of)
    ratings = database.ratings(aliases_to_rate(flaws))

    def unanswered(query: Query) -> AdvisoryLookUp:
        day = database.updated_on(query.ecosystem)
        why = database.why_unanswered([query])
        return AdvisoryLookUp(why, ratings=ratings, updated_on=day and min(day, as_of))

    unaffected = {query.ecosystem: query for query in pinned}
    shared = {ecosystem: unanswered(query) for ecosystem, query in unaffected.items()}
    look_ups = []
    for query in pinned:
        of_all_versions = query._replace(version=None)
        if answers.get(query) == []:
            found = shared[query.ecosystem]
            found.answers[of_all_versions] = []
        else:
            found = unanswered(query)
            found.answers = {each: answers[each] for each in (query, of_all_versions) if each in answers}
            due = query if ecosystem_of(query.ecosystem).osv_minds_case else of_all_versions
            found.is_missed = due not in answers
        look_ups.append(found)
    return look_ups


def reach(found: AdvisoryLookUp, request: Request, has_registry_failed: bool) -> Collected:
    """What the answers are worth: whether any are missing, and how old they are."""
    is_missed: dict[LookUpStep, bool] = {"advisories": found.is_missed, "registry": has_registry_failed}
    missed = MISSED_LOOK_UPS.known([name for name in is_missed if is_missed[name]])
    if found.updated_on is None:
        return Collected(
            facts=[missed, ADVISORY_DATA_DATE.not_applicable(message("No records were consulted."))]
        )
    worth = Collected(facts=[missed, ADVISORY_DATA_DATE.known(found.updated_on)])
    if (request.as_of - found.updated_on).days > request.policy.max_advisory_age_days:
        why = message(
            "The local records are stale: they end on {day}. Download them again.", day=found.updated_on
        )
        worth.gaps.append(Gap(what=message("Recent security advisories"), why=why))
    return worth


def _with_remedy(barrier: Text) -> Text:
    return message("{why} To check against local records, set REPOVET_OSV_DIR.", why=barrier)


def _failed(error: Exception, context: ToolContext) -> AdvisoryLookUp:
    context.shortfalls.append(text_of(error))
    return AdvisoryLookUp(message("The look-up failed: {error}.", error=error), is_missed=True)


def _ask(
    database: AdvisoryDatabase, queries: list[Query], given: AdvisoriesInput, from_forge: list[Advisory]
) -> AdvisoryLookUp:
    as_of = given.request.as_of
    answers = database.look_up(queries)
    flaws = merge([*from_forge, *(item for items in answers.values() for item in items)], as_of)
    deciding = _deciding(given)
    days = [
        day
        for name in {query.ecosystem for query in deciding or answers}
        if (day := database.updated_on(name))
    ]
    newest = max(filter(None, map(database.updated_on, LOOKED_UP)), default=None)
    updated_on = min(days, default=newest)
    return AdvisoryLookUp(
        database.why_unanswered(query for query in queries if query not in answers),
        answers,
        ratings=database.ratings(aliases_to_rate(flaws)),
        updated_on=updated_on and min(updated_on, as_of),
        is_missed=not deciding.intersection(queries) <= answers.keys(),
    )


def _with_broken_files(found: AdvisoryLookUp, names: set[str]) -> AdvisoryLookUp:
    if not names:
        return found
    why = message(
        "Files with unreadable records: {count}, such as {name}.", count=len(names), name=min(names)
    )
    return replace(found, is_missed=True, gaps=[Gap(what=message("Part of the local OSV folder"), why=why)])


def _deciding(given: AdvisoriesInput) -> set[Query]:
    """The questions that an all-clear needs answered. Whoever lists a package lists what it brings, too."""
    request, snapshot = given.request, given.snapshot
    listed = (entry for entry in snapshot.dependencies if not entry.is_copy)
    shipped = [entry for entry in listed if entry.scope == "runtime" and entry.can_be_checked]
    own = {Query.of(package, None) for package in packages_asked_about(given) or snapshot.packages}
    return own | {Query.of(package, package.version) for package in request.packages or shipped}
