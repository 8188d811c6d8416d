"""Finds a project's announcement of its own end, and the successor that it names."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from posixpath import basename, join

from schemas.diligence.catalogue.maintenance import (
    DEPRECATION_NOTICE,
    MAINTENANCE_MODE,
    POSSIBLE_NOTICE,
    SUCCESSOR,
)
from schemas.diligence.facts import Citation, Collected, Fact
from schemas.messages import message
from workers.collectors.cache.results import cached
from workers.collectors.code.paths import find_readme
from workers.collectors.git.command import GitError
from workers.collectors.git.repository import Tree
from workers.collectors.history.dates import YEAR, day_of
from workers.collectors.licence.quotes import quotation
from workers.collectors.maintenance.hints import find_hints
from workers.collectors.maintenance.later_work import LaterWork, written_at
from workers.collectors.maintenance.manifests import MANIFESTS, find_marks
from workers.collectors.maintenance.names import package_names
from workers.collectors.maintenance.notices import Force, Notice, Project, find_maintenance_mode, find_notices
from workers.collectors.markup.blocks import read_blocks

_NOTICE_FILES = {"deprecated", "unmaintained", "archived"}
_QUOTE_CHARS = 300
_MAX_NOTICES = 5
_LONGEST_WARNING = 2 * YEAR  # of an end to come


def find_readme_in(tree: Tree, folder: str) -> str | None:
    name = find_readme(Tree(tree.repository, f"{tree.commit}:{folder}"))
    return name and join(folder, name)


def collect_deprecation(
    head_tree: Tree, name: str, work: LaterWork | None = None, folder: str = ""
) -> Collected:
    """The facts `deprecation_notice`, `successor`, `maintenance_mode` and `possible_notice`.

    `name` is owner/name. With a `folder`, they are about the package in it.
    """
    top = Tree(head_tree.repository, f"{head_tree.commit}:{folder}") if folder else head_tree
    readme = join(folder, found) if (found := find_readme(top)) else ""
    named = [path for path in top.files if path.lower().removesuffix(".md") in _NOTICE_FILES]
    texts = dict(head_tree.texts([readme, *(join(folder, path) for path in (*named, *MANIFESTS))]))
    if readme and readme not in texts:
        why = message("{path} could not be read.", path=readme)
        unread = (DEPRECATION_NOTICE, SUCCESSOR, MAINTENANCE_MODE, POSSIBLE_NOTICE)
        return Collected(facts=[declared.unknown(why) for declared in unread])
    project, mode = _project_and_mode(texts.get(readme, ""), readme, name, list(package_names(top)))
    announcements = _Announcements(head_tree, project, work or LaterWork())
    notice, successor = announcements.facts(texts)
    cited = _cite(readme, mode) if mode else []
    hint = None if notice.citations or mode else announcements.hint(texts.get(readme, ""), readme)
    return Collected(
        facts=[
            notice,
            successor,
            MAINTENANCE_MODE.known(bool(mode), citations=cited),
            _possible(readme, hint),
        ]
    )


@cached
def _project_and_mode(text: str, path: str, name: str, packages: list[str]) -> tuple[Project, Notice | None]:
    blocks = read_blocks(text, path)
    project = Project.known_by(name, packages, blocks)
    return project, find_maintenance_mode(blocks, project)


@cached
def _hints(text: str, path: str, project: Project) -> list[Notice]:
    return list(find_hints(read_blocks(text, path), project))


@cached
def _notices(text: str, path: str, project: Project) -> list[Notice]:
    if basename(path) in MANIFESTS:
        return list(find_marks(basename(path), text, project))
    return list(find_notices(read_blocks(text, path), project))


@dataclass(frozen=True)
class _Announcements:
    tree: Tree
    project: Project
    work: LaterWork

    def facts(self, texts: dict[str, str]) -> list[Fact]:
        """The first notice that later work does not belie."""
        no_end = DEPRECATION_NOTICE.known(False)
        found = (
            (path, notice) for path, text in texts.items() for notice in _notices(text, path, self.project)
        )
        for path, notice in islice(found, _MAX_NOTICES):
            cited = _cite(path, notice)
            if (written := self._belied_since(path, notice)) is None:
                return [DEPRECATION_NOTICE.known(True, citations=cited), _successor(notice, cited)]
            why = message(
                "A notice of {date} says that it has ended, but people have changed the source "
                "{count:,} times since.",
                date=day_of(written),
                count=self.work.count(written, self.work.now),
            )
            no_end = DEPRECATION_NOTICE.known(False, note=why, citations=cited)
        return [no_end, SUCCESSOR.not_applicable(message("The project does not announce its end."))]

    def hint(self, text: str, path: str) -> Notice | None:
        """The first sentence that may announce the end, and that little work has followed."""
        for hint in _hints(text, path, self.project)[:_MAX_NOTICES]:
            written = self._written(path, hint, _hints)
            if written is None or not self.work.went_on_after(written):
                return hint
        return None

    def _belied_since(self, path: str, notice: Notice) -> int | None:
        if notice.force is Force.FINAL or not self.work.is_steady:
            return None
        written = self._written(path, notice, _notices)
        grace = 0 if notice.force is Force.PLAIN else _LONGEST_WARNING
        return written if written and self.work.belies(written, grace) else None

    def _written(
        self, path: str, notice: Notice, find: Callable[[str, str, Project], list[Notice]]
    ) -> int | None:
        def holds_notice(text: str, name: str) -> bool:
            return any(each.claim == notice.claim for each in find(text, name, self.project))

        try:
            return written_at(self.tree, path, holds_notice)
        except GitError:  # the clone lacks old trees
            return None


def _possible(path: str, hint: Notice | None) -> Fact:
    if hint is None:
        return POSSIBLE_NOTICE.not_applicable(message("The README leaves no doubt about this."))
    return POSSIBLE_NOTICE.known(quotation(hint.quote, _QUOTE_CHARS), citations=_cite(path, hint))


def _successor(notice: Notice, cited: list[Citation]) -> Fact:
    if notice.successor:
        return SUCCESSOR.known(quotation(notice.successor, _QUOTE_CHARS), citations=cited)
    return SUCCESSOR.not_applicable(message("The notice names no successor."))


def _cite(path: str, notice: Notice) -> list[Citation]:
    return [Citation(path=path, line=notice.line, quote=quotation(notice.quote, _QUOTE_CHARS))]
