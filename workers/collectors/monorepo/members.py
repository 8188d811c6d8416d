"""Finds the package that a request means, where its repository holds others too."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from posixpath import basename, dirname

from schemas.diligence.request import Package
from workers.collectors.code.paths import is_source, is_vendored
from workers.collectors.dependencies.adapter import Form
from workers.collectors.dependencies.languages import OwnCode
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.parsing import kind_of
from workers.collectors.dependencies.places import ancestors, scope_of
from workers.collectors.dependencies.publishers import publishing_manifest, read_all
from workers.collectors.git.command import GitError
from workers.collectors.git.repository import Tree
from workers.collectors.history.releases import VersionTag, find_version
from workers.collectors.monorepo.releases import own_tags

_NAME = re.compile(r"[\w@/:.+~-]{1,214}")  # it will name a report


@dataclass(frozen=True)
class Member:
    """One package of several."""

    package: Package
    manifest: str
    tree: Tree  # the default branch, or its last commit that had the package
    removed_by: str | None = None  # the commit that took it from the default branch
    siblings: tuple[str, ...] = ()  # the names of the other packages, and of their folders
    dependents: tuple[str, ...] = ()  # the folders of the repository's projects that need it to run
    projects: frozenset[str] = frozenset()  # the folders of all of them, and its own

    @property
    def folder(self) -> str:
        return dirname(self.manifest)


def find_member(
    head: Tree, package: Package | None, folder: str | None, tags: list[VersionTag]
) -> Member | None:
    """By its name, or else by its folder. None for a package that stands for its whole repository."""
    member = _by_name(head, package, tags) if package else _in_folder(head, folder)
    if member is None or not member.folder or not _has_source(member):
        return None
    others = [file for file in _projects(head) if dirname(file.path) != member.folder]
    if not member.removed_by and not _has_siblings(member, others):
        return None
    dependents = {dirname(file.path) for file in others if _needs(file, member)}
    siblings = [
        name for file in others if file.package for name in (file.package.name, basename(dirname(file.path)))
    ]
    return replace(
        member,
        siblings=tuple(filter(None, siblings)),
        dependents=tuple(sorted(dependents)),
        projects=frozenset(
            [member.folder, *(dirname(file.path) for file in others if file.package), *dependents]
        ),
    )


def project_of(path: str, projects: Collection[str]) -> str | None:
    return next((folder for folder in ancestors(path) if folder in projects), None)


def _by_name(head: Tree, package: Package, tags: list[VersionTag]) -> Member | None:
    if manifest := publishing_manifest(head, package):
        return Member(package, manifest, head)
    with suppress(GitError):  # a clone may lack old trees
        for commit in _may_have_had(head, package, tags):
            manifest = publishing_manifest(Tree(head.repository, commit), package)
            if manifest and dirname(manifest):
                return _since_removed(head, package, manifest)
    return None


def _may_have_had(head: Tree, package: Package, tags: list[VersionTag]) -> Iterator[str]:
    """The commits before a folder of its name lost files, its last release, and the release in use."""
    name = package.name.replace(":", "/").rpartition("/")[2]
    if name.replace("-", "_").replace(".", "_").isidentifier():
        parents = head.repository.git(
            *("log", "-3", "--first-parent", "-m", "-s", "--no-renames", "--diff-filter=D", "--format=%P"),
            *(head.commit, "--", f":(glob)**/{name}/*"),
        )
        yield from (row.split()[0] for row in parents.decode().splitlines() if row)
    yield from (tag.commit for tag in own_tags(tags, package)[-1:])
    if package.version and (tag := find_version(tags, package.version, None)):
        yield tag.commit


def _since_removed(head: Tree, package: Package, manifest: str) -> Member | None:
    repository = head.repository
    if _has_source(member := Member(package, manifest, head)):  # it was renamed, or now computes its name
        return member
    found = repository.git(
        "rev-list", "-1", "--first-parent", "--parents", head.commit, "--", f":(literal){manifest}"
    )
    commits = found.decode().split()
    return Member(package, manifest, Tree(repository, commits[1]), commits[0]) if commits[1:] else None


def _in_folder(head: Tree, folder: str | None) -> Member | None:
    if not folder:
        return None
    files = _manifests(head, [path for path in head.files if dirname(path) == folder])
    published = [
        (file.package, file.path) for file in files if file.package and _NAME.fullmatch(file.package.name)
    ]
    if len(published) > 1:  # such as a gem with its scripts for npm
        main = OwnCode(Tree(head.repository, f"{head.commit}:{folder}")).main
        published.sort(key=lambda each: each[0].ecosystem != main)
    return Member(*published[0], head) if published else None


def _manifests(tree: Tree, paths: list[str]) -> list[Manifest]:
    kinds = {path: kind for path in paths if (kind := kind_of(path)) and kind.form is Form.MANIFEST}
    return [file for _, file in read_all(tree, kinds) if file]


def _projects(tree: Tree) -> list[Manifest]:
    paths = (path for path in tree.files if kind_of(path) and not is_vendored(path))
    return _manifests(tree, [path for path in paths if scope_of(path) == "runtime"])


def _has_source(member: Member) -> bool:
    """One without code of its own, such as a wrapper or a list of versions, lives by the rest."""
    start = f"{member.folder}/"
    return any(path.startswith(start) and is_source(path.removeprefix(start)) for path in member.tree.files)


def _has_siblings(member: Member, others: list[Manifest]) -> bool:
    """Bindings in several languages are no siblings: what they wrap is in none of their folders."""
    own = member.package.ecosystem
    is_named = any(file.own for file in _manifests(member.tree, [member.manifest]))
    # Where scripts do not state their package's name, any project in a folder of its own may publish one.
    ecosystems = {file.ecosystem for file in others if file.package or (not is_named and "/" in file.path)}
    return own in ecosystems or (bool(ecosystems) and OwnCode(member.tree).main in {own, *ecosystems})


def _needs(file: Manifest, member: Member) -> bool:
    name = file.key(member.package.name)
    is_named = name in file.names("runtime") | file.linked_names
    return file.ecosystem == member.package.ecosystem and (is_named or member.folder in file.linked_folders)
