"""Which commits a request means: the default branch on its day, and the version in use."""

import re
from dataclasses import dataclass, field, replace

from schemas.diligence.facts import Gap
from schemas.diligence.request import Request
from schemas.errors import PermanentError
from schemas.messages import message, sentences
from workers.collectors.git.refs import default_head, find_ref
from workers.collectors.git.repository import Repository
from workers.collectors.history.dates import Day, credible_time
from workers.collectors.history.releases import VersionTag, find_version, parse_tag

_GO_PSEUDO_VERSION = re.compile(r"[-.]\d{14}-([0-9a-f]{12})(?:\+incompatible)?$")


@dataclass(frozen=True)
class Revisions:
    head: str  # where maintenance is judged
    commit: str  # where licence, code and advisories are judged
    subfolder: str | None
    asked: str | None = None  # a ref or version, before it is looked for
    in_use: str | None = None  # the tag or ref that was asked for
    tag: VersionTag | None = None  # the release that `commit` is
    series: str | None = None  # the package whose releases count, in a repository with several
    unmatched_version: bool = False  # a package's version has no tag; the first gap says so
    gaps: list[Gap] = field(default_factory=list)


def on_default_branch(repository: Repository, request: Request, day: Day) -> Revisions | None:
    """None if the repository had no commit on the request's day."""
    location = request.location
    tip = location.head or default_head(repository)
    head = tip and _on_day(repository, tip, request, day)
    if not head:
        return None
    chosen = Revisions(head, head, location.subfolder)
    ref = location.ref
    if location.tree_path:
        branch, folder = split_tree_path(repository, location.tree_path)
        chosen = replace(chosen, subfolder=folder or None)
        if not ref and branch != "HEAD" and (parse_tag(branch) or find_ref(repository, branch) != tip):
            ref = branch
    return replace(chosen, asked=None if ref == "HEAD" else ref)


def at_version(
    repository: Repository, request: Request, tags: list[VersionTag], chosen: Revisions, day: Day
) -> Revisions:
    """Moves to the version that was asked for. Raises PermanentError for an unknown ref or folder."""
    location = request.location
    if chosen.asked:
        chosen = _at_ref(repository, request, tags, chosen, chosen.asked, day)
    if chosen.subfolder and not repository.has_folder(chosen.commit, chosen.subfolder):
        # On some forges, a file's page has the same address as a folder's.
        is_file = (
            location.tree_path and next(repository.blobs([f"{chosen.commit}:{chosen.subfolder}"])) is not None
        )
        chosen = (
            replace(chosen, subfolder=None) if is_file else _without_folder(request, chosen, chosen.subfolder)
        )
    return chosen


def _on_day(repository: Repository, tip: str, request: Request, day: Day) -> str | None:
    """A branch as it stood at the end of the day that the user gave."""
    if not request.as_of_given:
        return tip
    is_dated = False
    for record in repository.records("log", "-z", "--first-parent", "--format=%H %ct %at", tip, "--"):
        commit, *stamps = record.split()
        if time := credible_time(stamps):
            is_dated = True
            if day.has_seen(time):
                return commit
    if is_dated and repository.is_shallow:
        raise PermanentError(
            message(
                "This shallow clone does not reach back to {date}. Run `git fetch --unshallow` in it.",
                date=request.as_of,
            )
        )
    return None if is_dated else tip


def split_tree_path(repository: Repository, tree_path: str) -> tuple[str, str]:
    names = tree_path.strip("/").split("/")
    for count in range(1, len(names) + 1):
        ref = "/".join(names[:count])
        if ref == "HEAD" or find_ref(repository, ref):
            return ref, "/".join(names[count:])
    raise PermanentError(
        message(
            "{path} starts with no branch, tag or commit of the repository. Check the URL.", path=tree_path
        )
    )


def _at_ref(
    repository: Repository, request: Request, tags: list[VersionTag], chosen: Revisions, ref: str, day: Day
) -> Revisions:
    is_package_version = any(package.version == ref for package in request.packages)
    tag = None if is_package_version else next((tag for tag in tags if tag.name == ref), None)
    if is_package_version:
        pseudo = _GO_PSEUDO_VERSION.search(ref)
        commit = find_ref(repository, pseudo[1]) if pseudo else None
    else:
        commit = find_ref(repository, ref)
        if commit and not repository.resolve(f"refs/tags/{ref}") and not commit.startswith(ref.lower()):
            commit = _on_day(repository, commit, request, day)
    if commit:
        same_commit = [each for each in tags if each.commit == commit]
        tag = tag or max(same_commit, key=lambda each: (not each.series, each.order), default=None)
        return replace(
            chosen, commit=commit, in_use=ref, tag=tag, series=tag.series if tag else chosen.series
        )
    if tag := find_version(tags, ref, chosen.series):
        return replace(chosen, commit=tag.commit, in_use=tag.name, tag=tag)
    if not is_package_version:
        absent = message(
            "{name} had no tag, branch, commit or version {ref} on {date}. "
            "Check the spelling, or leave out @{ref} to assess the default branch.",
            name=request.name,
            ref=ref,
            date=request.as_of,
        )
        fetch = message("If it is new, run `git fetch --tags` in the clone.")
        raise PermanentError(sentences([absent, fetch if request.location.path else None]))
    why = message("No tag matches version {version}, so the default branch was read instead.", version=ref)
    return replace(
        chosen, unmatched_version=True, gaps=[Gap(what=message("The code of the version in use"), why=why)]
    )


def _without_folder(request: Request, chosen: Revisions, folder: str) -> Revisions:
    # A registry names today's folder of a package, which an older version need not have.
    if not request.packages:
        raise PermanentError(
            message(
                "{name} has no folder {folder} at commit {commit}. Check the path.",
                name=request.name,
                folder=folder,
                commit=chosen.commit[:12],
            )
        )
    why = message("There is no folder {folder}, so the whole repository was read.", folder=folder)
    return replace(
        chosen, subfolder=None, gaps=[*chosen.gaps, Gap(what=message("The package's folder"), why=why)]
    )
