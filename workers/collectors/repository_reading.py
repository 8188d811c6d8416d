"""A snapshot that is read from git, with the basis for later ones."""

from contextlib import suppress
from pathlib import Path

from schemas.diligence.basis import Basis, MemberBasis
from schemas.diligence.catalogue.licence import LICENSE
from schemas.diligence.catalogue.maintenance import SILENCE_CHANCE
from schemas.diligence.dependencies import SecurityEvidence
from schemas.diligence.facts import Collected, Fact, Gap
from schemas.diligence.method import method
from schemas.diligence.request import Request
from schemas.diligence.snapshot import MAX_README_CHARACTERS, Readme, Snapshot
from schemas.messages import message
from schemas.settings import Settings
from workers.collectors.cache.failures import failure_count
from workers.collectors.cache.results import result_cache
from workers.collectors.code.collect import collect_code
from workers.collectors.code.paths import find_readme
from workers.collectors.dependencies.collect import collect_dependencies
from workers.collectors.fingerprint import fingerprint, reads_branches
from workers.collectors.forecast.collect import forecast, member_forecast
from workers.collectors.git.command import GitError
from workers.collectors.git.fetching import lacks_what_was_asked
from workers.collectors.git.opening import open_repository
from workers.collectors.git.repository import Repository, Tree
from workers.collectors.git.state import local_state, served_state, what_is_lacking
from workers.collectors.history.collect import HistoryEvidence, collect_history, commit_time
from workers.collectors.history.commits import History
from workers.collectors.history.edits import recent_edits
from workers.collectors.history.log import read_history
from workers.collectors.history.packing import pack, pack_without_paths
from workers.collectors.history.releases import stable_times
from workers.collectors.later_day import is_date_confirmed
from workers.collectors.licence.collect import collect_licence, later_licence
from workers.collectors.maintenance.deprecation import collect_deprecation, find_readme_in
from workers.collectors.maintenance.emptied import emptied_fact, last_code
from workers.collectors.maintenance.later_work import LaterWork
from workers.collectors.masking import mask_quoted_text
from workers.collectors.monorepo.facts import last_dependent_work, member_facts
from workers.collectors.monorepo.notices import member_notices
from workers.collectors.monorepo.shared_tests import with_shared_tests
from workers.collectors.package_links import package_links
from workers.collectors.practices.collect import collect_practices
from workers.collectors.secrets import mask
from workers.collectors.subject import Subject, find_subject
from workers.collectors.third_party.actions import find_actions
from workers.collectors.third_party.other_licences import collect_other_licences
from workers.collectors.unread import nothing_to_read, with_rest_unknown
from workers.collectors.untagged import licence_of_unfound
from workers.context import ToolContext

# A clone that leaves out a few large files can still be judged. One without most contents cannot.
MAX_ABSENT_SHARE = 0.1
_HISTORY_MISSING = message("Part of the history is missing from the clone, or too large to read.")


def read_repository(request: Request, context: ToolContext) -> Snapshot:
    with open_repository(request.location, context) as repository:
        failures, state = failure_count(), _state(repository, request)
        with result_cache(_cache_subject(request), context.settings):
            result = _read(repository, request, context.settings)
        result.method = method()
        mask_quoted_text(result)
        if result.commit:
            cited = {citation.path for fact in result.facts for citation in fact.citations if citation.path}
            cited.update(dependency.path for dependency in result.dependencies)
            result.edits = recent_edits(Tree(repository, result.commit), cited)
        # Of a repository that changed while it was read, nobody can say which state the snapshot shows.
        if result.basis and failure_count() == failures and state and state == _state(repository, request):
            result.basis.fingerprint = fingerprint(request, context.settings, state)
        else:
            result.basis = None
        result.is_public = not request.offline and repository.is_public()
        return result


def _cache_subject(request: Request) -> str:
    """Packages and versions of one repository would otherwise replace each other's results."""
    packages = (package.name for package in request.packages)
    return " ".join([request.location.model_dump_json(exclude={"head"}), *packages])


def _state(repository: Repository, request: Request) -> str | None:
    location = request.location
    if not location.url:
        return local_state(Path(location.path or ""))
    if not lacks_what_was_asked(repository):
        with suppress(GitError):  # it has no refs
            return served_state(repository.git("show-ref", "--head"), with_branches=reads_branches(request))
    return None


def _read(repository: Repository, request: Request, settings: Settings) -> Snapshot:
    subject = find_subject(repository, request, settings.max_files)
    if subject is None:
        why = message("The repository had no commit on {date}.", date=request.as_of)
        return nothing_to_read(request, why)
    basis = Basis(first_day=request.as_of, last_day=request.as_of)
    result = _collect(subject, request, settings, basis)
    basis.last_day = subject.day.last_alike
    result.basis = basis
    return result


def _collect(subject: Subject, request: Request, settings: Settings, basis: Basis) -> Snapshot:
    """Also fills the basis, and tells the subject's day of each change to come."""
    day, now = subject.day, subject.day.now
    revisions, member, line = subject.revisions, subject.member, subject.releases
    tree, head_tree = subject.tree, subject.latest
    is_at_head = tree is head_tree
    folder, head_folder = (revisions.subfolder, member.folder) if member else (None, None)
    head_time = (commit_time(tree.repository, revisions.head) or 0) if member else None
    is_confirmed = is_date_confirmed(request, head_time)
    absent = sum(file.size is None for file in tree.files.values())
    history = collect_history(
        head_tree, revisions, line, now, is_confirmed, settings.max_commits, subject.subhistory
    )
    day.expect_change(history.changes_at)
    basis.releases = history.releases
    basis.history = pack(history.log) if history.log else None
    basis.forecast_releases = stable_times(subject.tags)
    whole, dependent_work = history.log, None
    if member:
        whole = _whole_history(subject, settings.max_commits)
        dependent_work = last_dependent_work(subject.head, member, day)
        packed = pack_without_paths(whole) if whole else None
        basis.member = MemberBasis(head_time=head_time or 0, last_dependent_work=dependent_work, whole=packed)
    chance = _forecast(history, whole, basis, now)
    result = Snapshot(
        facts=[*history.facts, chance, *member_facts(member, line, dependent_work, now)],
        gaps=[*revisions.gaps, *history.gaps],
        commit=revisions.commit,
        head=revisions.head,
        lacking=what_is_lacking(tree, lacks_history=history.log is None),
        version=revisions.tag.version if revisions.tag else None,
        subfolder=revisions.subfolder,
        member=member.package if member else None,
        date_is_confirmed=is_confirmed,
        readme=_readme(tree, folder),
        head_readme=None if is_at_head else _readme(head_tree, head_folder),
        releases=[tag.as_release() for tag in line],
    )
    if result.readme and len(result.readme.text) == MAX_README_CHARACTERS:
        why = message(
            "Only its first {count:,} characters are kept for the agents.", count=MAX_README_CHARACTERS
        )
        result.gaps.append(Gap(what=result.readme.path, why=why))
    if absent:
        why = message(
            "The clone is partial and lacks {absent:,} of {total:,} files. Assess a full clone or the URL.",
            absent=absent,
            total=len(tree.files),
        )
        result.gaps.append(Gap(what=message("File contents"), why=why))
        if absent > MAX_ABSENT_SHARE * sum(file.size != 0 for file in tree.files.values()):
            return with_rest_unknown(result, why)

    code = collect_code(tree, history.churn, revisions.subfolder, history.files)
    if member:
        code.facts = with_shared_tests(code.facts, tree, member)
    security = collect_dependencies(tree, result.member or next(iter(request.packages), None))
    if revisions.unmatched_version:  # the default branch's would neither clear that version nor condemn it
        security = SecurityEvidence(packages=security.packages)
    result.facts.append(package_links(request, [tree] if is_at_head else [tree, head_tree]))
    result.core_files, basis.debt = code.core_files, code.debt
    result.dependencies, result.packages = security.dependencies, security.packages
    result.has_no_runtime_dependencies = security.has_no_runtime_dependencies
    result.unlocked = security.unlocked
    result.actions = find_actions(tree)
    work = LaterWork(history.work_times, day)
    if member:
        all_work = LaterWork((each.time for each in (whole.commits if whole else []) if each.is_work), day)
        notices = member_notices(subject.head, member, request.name, work, all_work)
    else:
        notices = collect_deprecation(head_tree, request.name, work)
    former = last_code(head_tree, result.releases)
    result.facts.append(emptied_fact(former))
    for part in (notices, code, security, collect_practices(tree)):
        _add(result, part)
    try:
        terms = collect_licence(tree, result.releases, revisions.subfolder)
        if revisions.unmatched_version:
            terms = licence_of_unfound(tree, terms, request.location.ref or "", result.releases)
        _add(result, terms)
        facts = {fact.id: fact for fact in result.facts}
        _add(result, collect_other_licences(tree, facts, revisions.subfolder))
        licence = LICENSE.of(facts)
        later_folder = head_folder or revisions.subfolder
        result.facts.append(later_licence(None if is_at_head else head_tree, licence, later_folder))
    except GitError:  # it reads old trees, which a clone may lack
        return with_rest_unknown(result, _HISTORY_MISSING)
    return with_rest_unknown(result, revisions.gaps[0].why) if revisions.unmatched_version else result


def _whole_history(subject: Subject, max_commits: int) -> History | None:
    try:
        whole = read_history(subject.head, subject.day.now, max_commits)
    except GitError:
        return None
    subject.day.expect_change(whole.changes_at)
    return whole


def _forecast(own: HistoryEvidence, whole: History | None, basis: Basis, now: int) -> Fact:
    if own.log is None:
        return SILENCE_CHANCE.unknown(own.gaps[0].why)
    if whole is None:
        return SILENCE_CHANCE.unknown(_HISTORY_MISSING)
    return (member_forecast if basis.member else forecast)(whole, basis.forecast_releases, now)


def _add(result: Snapshot, part: Collected) -> None:
    result.facts += part.facts
    result.gaps += part.gaps


def _readme(tree: Tree, folder: str | None) -> Readme | None:
    """A package's own, if it has one."""
    name = (folder and find_readme_in(tree, folder)) or find_readme(tree)
    for path, text in tree.texts([name] if name else []):
        # Masked before it is cut, so that no half of a secret escapes its pattern.
        return Readme(path=path, text=mask(text)[:MAX_README_CHARACTERS].replace("\0", "\ufffd"))
    return None
