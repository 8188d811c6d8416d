"""The snapshot step: everything that later steps need from the repository itself."""

from schemas.diligence.facts import Gap, catalogue, not_applicable
from schemas.diligence.request import Request
from schemas.diligence.snapshot import Readme, Snapshot
from schemas.diligence.steps import CollectInput
from schemas.language import say
from schemas.settings import Settings
from workers.context import ToolContext
from workers.tools.code.collect import collect_code
from workers.tools.code.paths import find_readme, is_source
from workers.tools.dependencies.collect import collect_dependencies
from workers.tools.git.opening import open_repository
from workers.tools.git.repository import Repository, Tree
from workers.tools.history.collect import collect_history
from workers.tools.history.dates import last_second
from workers.tools.history.releases import read_tags, release_line
from workers.tools.history.revisions import choose_revisions
from workers.tools.licence.collect import collect_licence
from workers.tools.maintenance.deprecation import collect_deprecation
from workers.tools.practices.collect import collect_practices
from workers.tools.secrets import mask

MAX_README_CHARACTERS = 50_000


def snapshot(given: CollectInput, context: ToolContext) -> Snapshot:
    """The same commits and day give the same snapshot, from a local clone or a served one."""
    with open_repository(given.request.location, context) as repository:
        return _read(repository, given.request, context.settings)


def _read(repository: Repository, request: Request, settings: Settings) -> Snapshot:
    now = last_second(request.as_of)
    is_vouched = request.as_of_given or request.location.url is not None
    tags = read_tags(repository, now)
    revisions = choose_revisions(repository, request, tags)
    if revisions is None:
        return _nothing_to_read(request, is_vouched)

    head_tree = Tree(repository, revisions.head, settings.max_files)
    is_at_head = revisions.commit == revisions.head
    tree = head_tree if is_at_head else Tree(repository, revisions.commit, settings.max_files)
    absent_files = _absent_files(tree)
    line = release_line(tags, revisions.series)
    releases = [tag.as_release() for tag in line]
    history = collect_history(head_tree, revisions, line, now, is_vouched, settings.max_commits)
    code = collect_code(tree, history.churn, revisions.subfolder)
    security = collect_dependencies(tree)
    parts = [
        collect_licence(tree, releases),
        collect_deprecation(head_tree, request.name),
        code,
        security,
        collect_practices(tree),
    ]
    return Snapshot(
        facts=[*history.facts, *(fact for part in parts for fact in part.facts)],
        gaps=[*revisions.gaps, *absent_files, *history.gaps, *(gap for part in parts for gap in part.gaps)],
        commit=revisions.commit,
        head=revisions.head,
        version=revisions.tag.version if revisions.tag else None,
        subfolder=revisions.subfolder,
        date_is_vouched=is_vouched,
        readme=_readme(tree),
        releases=releases,
        core_files=code.core_files,
        dependencies=security.dependencies,
        packages=security.packages,
    )


def _nothing_to_read(request: Request, is_vouched: bool) -> Snapshot:
    why = say("The repository had no commit on {date}.", date=request.as_of)
    return Snapshot(
        facts=[not_applicable(name, why) for name, fact in catalogue().items() if fact.step == "snapshot"],
        gaps=[Gap(what=say("Code and history"), why=why)],
        commit=None,
        head=None,
        date_is_vouched=is_vouched,
    )


def _absent_files(tree: Tree) -> list[Gap]:
    count = sum(file.size is None and is_source(path) for path, file in tree.files.items())
    why = say(
        "The clone is partial. Source files missing from it: {count}. Assess a full clone or the URL.",
        count=f"{count:,}",
    )
    return [Gap(what=say("File contents"), why=why)] if count else []


def _readme(tree: Tree) -> Readme | None:
    name = find_readme(tree)
    for path, text in tree.texts([name] if name else []):
        # Masked before it is cut, so that no half of a secret escapes its pattern.
        return Readme(path=path, text=mask(text)[:MAX_README_CHARACTERS].replace("\0", "\ufffd"))
    return None
