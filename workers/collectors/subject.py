"""What a request means in its repository: the commits, the package among others, and its releases."""

from dataclasses import dataclass, replace
from posixpath import dirname

from schemas.diligence.request import Request
from workers.collectors.dependencies.publishers import publishing_manifest
from workers.collectors.git.repository import Repository, Tree
from workers.collectors.history.dates import LATEST, Day, last_second
from workers.collectors.history.log import Subhistory
from workers.collectors.history.releases import VersionTag, package_series, read_tags, release_line
from workers.collectors.history.revisions import Revisions, at_version, on_default_branch
from workers.collectors.monorepo.members import Member, find_member
from workers.collectors.monorepo.moves import find_homes, stretches
from workers.collectors.monorepo.releases import member_tags
from workers.collectors.monorepo.sweeps import find_sweeps
from workers.collectors.untagged import at_stated_version


@dataclass(frozen=True)
class Subject:
    revisions: Revisions
    head: Tree
    latest: Tree  # the same, but for a package that was removed from it
    tree: Tree  # of the version in use
    releases: list[VersionTag]  # oldest first
    tags: list[VersionTag]  # of the whole repository
    day: Day
    member: Member | None = None  # where it is one package of several
    subhistory: Subhistory | None = None  # of that package


def find_subject(repository: Repository, request: Request, max_files: int) -> Subject | None:
    """None if the repository had no commit on the request's day. Raises PermanentError for an unknown ref."""
    day = Day(last_second(request.as_of))
    revisions = on_default_branch(repository, request, day)
    if revisions is None:
        return None
    head = Tree(repository, revisions.head, max_files)
    tags = all_tags = [tag for tag in read_tags(repository, LATEST) if day.has_seen(tag.time)]
    member = find_member(head, next(iter(request.packages), None), revisions.subfolder, tags)
    subhistory = None
    if member:
        homes = find_homes(repository, member.tree.commit, member.folder)
        sweeps = find_sweeps(repository, member.tree.commit, [member.folder], member.projects)
        subhistory = Subhistory(member.folder, list(stretches(homes)), sweeps)
        folders = [home.folder for home in homes]
        tags = member_tags(repository, tags, member.package, folders, member.manifest, member.siblings)
        revisions = replace(revisions, commit=member.tree.commit, subfolder=None, series=member.package.name)
    else:
        revisions = replace(revisions, series=package_series(tags, (each.name for each in request.packages)))

    latest = member.tree if member else head
    revisions = at_stated_version(latest, request, at_version(repository, request, tags, revisions, day))
    tree = latest if revisions.commit == latest.commit else Tree(repository, revisions.commit, max_files)
    if member:
        revisions = replace(revisions, subfolder=_folder_in(tree, member, folders))
    releases = release_line(tags, revisions.series)
    return Subject(revisions, head, latest, tree, releases, all_tags, day, member, subhistory)


def _folder_in(tree: Tree, member: Member, folders: list[str]) -> str | None:
    """An older version may have had another one, or the root."""
    if tree is member.tree:
        return member.folder
    if manifest := publishing_manifest(tree, member.package):
        return dirname(manifest) or None
    return next((each for each in folders if each and tree.repository.has_folder(tree.commit, each)), None)
