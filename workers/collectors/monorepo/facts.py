"""What tells a finished package from one that was left behind in a busy repository."""

from contextlib import suppress

from schemas.diligence.catalogue.maintenance import (
    DAYS_SINCE_DEPENDENT_ACTIVITY,
    PACKAGE_FOLDER,
    PACKAGE_REMOVED,
)
from schemas.diligence.facts import Citation, Fact
from schemas.messages import message
from workers.collectors.git.command import GitError
from workers.collectors.git.repository import Tree
from workers.collectors.history.collect import commit_time
from workers.collectors.history.dates import Day, day_of
from workers.collectors.history.log import Stretch, Subhistory, read_history
from workers.collectors.history.releases import VersionTag
from workers.collectors.monorepo.dated import dependent_activity
from workers.collectors.monorepo.members import Member
from workers.collectors.monorepo.moves import pathspec
from workers.collectors.monorepo.sweeps import find_sweeps

_RECENT_COMMITS = 300
_MAX_DEPENDENTS = 100


def member_facts(
    member: Member | None, releases: list[VersionTag], dependent_work: int | None, now: int
) -> list[Fact]:
    if member is None:
        why = message("It is not one package of several.")
        facts = (PACKAGE_FOLDER, PACKAGE_REMOVED, DAYS_SINCE_DEPENDENT_ACTIVITY)
        return [declared.not_applicable(why) for declared in facts]
    cited = Citation(path=member.manifest, commit=member.tree.commit)
    return [
        PACKAGE_FOLDER.known(member.folder, citations=[cited]),
        _removal(member, releases),
        dependent_activity(dependent_work, now),
    ]


def _removal(member: Member, releases: list[VersionTag]) -> Fact:
    time = commit_time(member.tree.repository, member.removed_by) if member.removed_by else None
    if time is None:
        return PACKAGE_REMOVED.not_applicable(message("The package is on the default branch."))
    if any(tag.stable and tag.time > time for tag in releases):
        return PACKAGE_REMOVED.not_applicable(message("The package is released from another branch."))
    return PACKAGE_REMOVED.known(day_of(time), citations=[Citation(commit=member.removed_by)])


def last_dependent_work(head: Tree, member: Member, day: Day) -> int | None:
    if member.dependents and not member.removed_by:
        folders = member.dependents[:_MAX_DEPENDENTS]
        sweeps = find_sweeps(head.repository, head.commit, folders, member.projects)
        part = Subhistory("", [Stretch([head.commit], list(map(pathspec, folders)))], sweeps)
        with suppress(GitError):
            history = read_history(head, day.now, _RECENT_COMMITS, part)
            day.expect_change(history.changes_at)
            return max((commit.time for commit in history.commits if commit.is_work), default=None)
    return None
