"""Finds a project's announcement of its own end, and the successor that it names."""

from schemas.diligence.facts import Citation, Collected, Fact, known, not_applicable, unknown
from schemas.language import say
from workers.tools.code.paths import find_readme
from workers.tools.git.repository import Tree
from workers.tools.licence.quotes import quotation
from workers.tools.maintenance.manifests import MANIFESTS, find_mark
from workers.tools.maintenance.notices import Notice, find_maintenance_mode, find_notice
from workers.tools.maintenance.successor import find_successor

_NOTICE_FILES = {"deprecated", "unmaintained", "archived"}
_QUOTE_CHARS = 300


def collect_deprecation(head_tree: Tree, name: str) -> Collected:
    """The facts `deprecation_notice`, `successor` and `maintenance_mode`. `name` is owner/name."""
    readme = find_readme(head_tree)
    paths = [readme] if readme else []
    paths += [path for path in head_tree.files if path.lower().removesuffix(".md") in _NOTICE_FILES]
    pages = {path: text.split("\n") for path, text in head_tree.texts([*paths, *MANIFESTS])}
    if readme and readme not in pages:
        why = say("{path} could not be read.", path=readme)
        return Collected(
            facts=[unknown(each, why) for each in ("deprecation_notice", "successor", "maintenance_mode")]
        )
    mode = find_maintenance_mode(pages[readme], name) if readme else None
    cited = _cite(readme, mode) if readme and mode else []
    return Collected(facts=[*_end(pages, name), known("maintenance_mode", bool(mode), citations=cited)])


def _end(pages: dict[str, list[str]], name: str) -> list[Fact]:
    for path, lines in pages.items():
        if notice := find_mark(path, lines) if path in MANIFESTS else find_notice(lines, name):
            successor = find_successor(lines[notice.line - 1 :], name)
            return [
                known("deprecation_notice", True, citations=_cite(path, notice)),
                known("successor", quotation(successor, _QUOTE_CHARS), citations=_cite(path, notice))
                if successor
                else not_applicable("successor", say("The notice names no successor.")),
            ]
    return [
        known("deprecation_notice", False),
        not_applicable("successor", say("The project does not announce its end.")),
    ]


def _cite(path: str, notice: Notice) -> list[Citation]:
    return [Citation(path=path, line=notice.line, quote=quotation(notice.quote, _QUOTE_CHARS))]
