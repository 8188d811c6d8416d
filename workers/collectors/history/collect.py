"""Every fact of the history catalogue."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from schemas.diligence import catalogue
from schemas.diligence.basis import ReleaseTimes
from schemas.diligence.catalogue import declared_in
from schemas.diligence.catalogue.history import (
    LAST_COMMIT_DATE,
    RELEASES_BEHIND,
    VERSION_IN_USE,
)
from schemas.diligence.facts import Citation, Fact, FactType, Gap, Value
from schemas.messages import Text, message
from workers.collectors.git.command import GitError
from workers.collectors.git.repository import Repository, Tree
from workers.collectors.history.commits import History
from workers.collectors.history.dated import dated_commit_facts, seen_until, why_cut
from workers.collectors.history.dates import LATEST, credible_time, day_of
from workers.collectors.history.file_history import FileHistory, file_histories
from workers.collectors.history.log import Subhistory, read_history
from workers.collectors.history.releases import VersionTag
from workers.collectors.history.revisions import Revisions
from workers.collectors.history.rhythm import release_facts, release_times, releases_behind

_FACTS = declared_in(catalogue.history)


@dataclass(frozen=True)
class HistoryEvidence:
    facts: list[Fact]
    gaps: list[Gap]
    churn: Counter[str]  # people's commits to each source file
    work_times: Sequence[int] = ()  # of people's changes to the source, without chores
    files: Mapping[str, FileHistory] = field(default_factory=dict)
    log: History | None = None  # without it, the first gap says why
    releases: ReleaseTimes | None = None
    changes_at: int = LATEST  # when the log may be read otherwise


def collect_history(
    tree: Tree,
    revisions: Revisions,
    releases: list[VersionTag],
    now: int,
    is_confirmed: bool,
    max_commits: int,
    part: Subhistory | None = None,
) -> HistoryEvidence:
    """`tree` is the default branch. Unless `now` is confirmed, silence since its end is nobody leaving."""
    repository = tree.repository
    stable = [tag for tag in releases if tag.stable]
    facts = [_version_in_use(revisions)]
    if _is_cut_off(repository, tree.commit):
        if time := commit_time(repository, tree.commit):
            facts.append(_last_commit(time, tree.commit))
        why = message(
            "The clone is shallow. Run `git fetch --unshallow` in it, or assess the repository's URL."
        )
        return _finish(facts, why)

    facts += [*release_facts(stable, now), _behind(repository, revisions, stable)]
    try:
        history = read_history(tree, now, max_commits, part)
    except GitError:
        why = message("Part of the history is missing from the clone, or too large to read.")
        return replace(_finish(facts, why), changes_at=now)
    churn = Counter(path for commit in history.commits if commit.people for path in commit.changed)
    times = release_times(stable)
    if not history.is_dated:
        undated = _finish(facts, message("No commit has a credible date."), churn)
        return replace(undated, releases=times, changes_at=history.changes_at)

    last = max(commit.time for commit in history.commits)
    facts += [_last_commit(last, _newest(tree, part)), *dated_commit_facts(history, times, now, is_confirmed)]
    return replace(
        _finish(facts, why_cut(history), churn, is_cut=history.is_cut),
        work_times=[each.time for each in history.commits if each.is_work],
        files=file_histories(history, seen_until(history, now, is_confirmed)),
        log=history,
        releases=times,
        changes_at=history.changes_at,
    )


def _finish(
    facts: list[Fact], why_missing: Text, churn: Counter[str] | None = None, *, is_cut: bool = False
) -> HistoryEvidence:
    """Put the facts in the catalogue's order, with those that are missing as unknown."""
    found = {fact.id: fact for fact in facts}
    is_whole = not is_cut and all(declared.id in found for declared in _FACTS)
    gaps = [] if is_whole else [Gap(what=message("History figures"), why=why_missing)]
    ordered = [found.get(declared.id) or declared.unknown(why_missing) for declared in _FACTS]
    return HistoryEvidence(ordered, gaps, churn or Counter())


def _is_cut_off(repository: Repository, head: str) -> bool:
    if not repository.is_shallow:
        return False
    roots = repository.git("rev-list", "--max-parents=0", head, "--").split()
    return not set(roots).isdisjoint((repository.git_dir / "shallow").read_bytes().split())


def commit_time(repository: Repository, commit: str) -> int | None:
    return credible_time(repository.git("log", "-1", "--format=%ct %at", commit, "--").decode().split())


def _newest(tree: Tree, part: Subhistory | None) -> str:
    if part is None:
        return tree.commit
    return tree.repository.git("rev-list", "-1", tree.commit, "--", *part.stretches[0].paths).decode().strip()


def _last_commit(time: int, commit: str) -> Fact:
    return LAST_COMMIT_DATE.known(day_of(time), citations=[Citation(commit=commit)])


def _version_in_use(revisions: Revisions) -> Fact:
    if revisions.in_use:
        return VERSION_IN_USE.known(revisions.in_use, citations=[Citation(commit=revisions.commit)])
    return _no_version(VERSION_IN_USE, revisions)


def _behind(repository: Repository, revisions: Revisions, stable: list[VersionTag]) -> Fact:
    if not revisions.in_use:
        return _no_version(RELEASES_BEHIND, revisions)
    return releases_behind(stable, revisions.tag, commit_time(repository, revisions.commit) or 0)


def _no_version(declared: FactType[Value], revisions: Revisions) -> Fact:
    if revisions.unmatched_version:
        return declared.unknown(revisions.gaps[0].why)
    return declared.not_applicable(message("No version was given, so the default branch was assessed."))
