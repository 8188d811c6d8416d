"""Finds a project's announcement of its own end, and the successor that it names."""

from schemas.diligence.facts import Citation, Collected, known, not_applicable, unknown
from schemas.language import say
from workers.tools.code.paths import find_readme
from workers.tools.git.repository import Tree
from workers.tools.licence.quotes import quotation
from workers.tools.maintenance.notices import find_notice
from workers.tools.maintenance.successor import find_successor
from workers.tools.secrets import mask

_NOTICE_FILES = {"deprecated", "deprecation", "unmaintained", "archived"}
_QUOTE_CHARS = 300


def collect_deprecation(head_tree: Tree, name: str) -> Collected:
    """The facts `deprecation_notice` and `successor`. `name` is owner/name."""
    readme = find_readme(head_tree)
    paths = [readme] if readme else []
    paths += [path for path in head_tree.files if path.lower().removesuffix(".md") in _NOTICE_FILES]
    texts = dict(head_tree.texts(paths))
    for path, text in texts.items():
        lines = mask(text).split("\n")
        if notice := find_notice(lines, name):
            cited = [Citation(path=path, line=notice.line, quote=quotation(notice.quote, _QUOTE_CHARS))]
            successor = find_successor(lines[notice.line - 1 :], name)
            return Collected(
                facts=[
                    known("deprecation_notice", True, citations=cited),
                    known("successor", successor, citations=cited)
                    if successor
                    else not_applicable("successor", say("The notice names no successor.")),
                ]
            )
    if readme and readme not in texts:
        why = say("{path} could not be read.", path=readme)
        return Collected(facts=[unknown("deprecation_notice", why), unknown("successor", why)])
    no_successor = not_applicable("successor", say("The project does not announce its end."))
    return Collected(facts=[known("deprecation_notice", False), no_successor])
