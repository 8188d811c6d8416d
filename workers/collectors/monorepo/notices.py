"""A package ends by its own notice, or with its whole repository."""

from posixpath import basename

from schemas.diligence.catalogue.maintenance import DEPRECATION_NOTICE, MAINTENANCE_MODE, POSSIBLE_NOTICE
from schemas.diligence.facts import Collected
from workers.collectors.git.repository import Tree
from workers.collectors.maintenance.deprecation import collect_deprecation
from workers.collectors.maintenance.later_work import LaterWork
from workers.collectors.monorepo.members import Member


def member_notices(
    head: Tree, member: Member, repository: str, work: LaterWork, all_work: LaterWork
) -> Collected:
    """`repository` is owner/name, `work` is the package's, and `all_work` the repository's."""
    owner = repository.rpartition("/")[0]
    own = collect_deprecation(member.tree, f"{owner}/{basename(member.folder)}", work, member.folder)
    if member.removed_by:
        for citation in (citation for fact in own.facts for citation in fact.citations):
            citation.commit = member.tree.commit
    shared = collect_deprecation(head, repository)
    if _weight(shared) > _weight(own):
        # Only now, since weighing a notice against the work reads the history of its file.
        shared = collect_deprecation(head, repository, all_work)
    return max(own, shared, key=_weight)


def _weight(notices: Collected) -> tuple[bool, bool, bool]:
    facts = {fact.id: fact for fact in notices.facts}
    return (
        bool(DEPRECATION_NOTICE.of(facts)),
        bool(MAINTENANCE_MODE.of(facts)),
        bool(POSSIBLE_NOTICE.of(facts)),
    )
