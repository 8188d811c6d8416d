"""The licence facts of one commit."""

from schemas.diligence.facts import Citation, Collected, Fact, Gap, known, not_applicable, unknown
from schemas.diligence.snapshot import Release
from schemas.language import say
from workers.tools.git.command import GitError
from workers.tools.git.repository import Tree
from workers.tools.licence.changes import HistoryUnreadableError, licence_changes
from workers.tools.licence.families import UNCLASSIFIED, family_of
from workers.tools.licence.quotes import quotation
from workers.tools.licence.resolve import Located
from workers.tools.licence.spdx import NO_LICENCE, base_ids
from workers.tools.licence.survey import Survey, survey
from workers.tools.licence.terms import quoted_terms

_MAX_CITATIONS = 6
_QUOTE_CHARS = 200


def collect_licence(tree: Tree, releases: list[Release]) -> Collected:
    """The licence facts of one commit. `releases` serve to name the last one under an old licence."""
    found = survey(tree)
    expression = found.resolution.expression
    bundled = known("bundled_licenses", _listed(found.resolution.bundled))
    if expression is None and found.unrecognised:
        why = say(
            "The licence in {path} could not be identified. Someone has to read it.",
            path=found.unrecognised[0],
        )
        dependent = ("license", "license_family", "license_terms", "license_conflicts", "license_changes")
        facts = [*(unknown(fact_id, why) for fact_id in dependent), bundled]
        return Collected(facts=facts, gaps=[Gap(what=say("Licence"), why=why)])
    if expression is None:
        expression = NO_LICENCE
        licence = known(
            "license",
            NO_LICENCE,
            note=say(
                "None: all rights reserved. No licence file, manifest, README or source header grants any."
            ),
        )
    else:
        licence = known("license", expression, citations=_citations(found.resolution.evidence, found))
    conflicts = [(path, each) for path, each in found.declared if _disagrees(each.licence, expression)]
    changes = _changes(tree, expression, releases)
    return Collected(
        facts=[
            licence,
            _family(expression),
            _terms(found),
            known("license_conflicts", _listed(conflicts), citations=_citations(conflicts, found)),
            bundled,
            changes,
        ],
        gaps=[Gap(what=say("Licence changes"), why=changes.note)] if changes.note else [],
    )


def later_licence(head: Tree | None, licence: str | None) -> Fact:
    """`head` is the default branch, if another version is in use. An upgrade may cross a relicensing."""
    later = survey(head).resolution.expression if head and licence else None
    if later is None or later == licence:
        return not_applicable("later_license", say("No later version is known to have another licence."))
    return known("later_license", later)


def _disagrees(declared: str, expression: str) -> bool:
    """A manifest may name one of several choices, but not hide terms that bind."""
    return not base_ids(declared) <= base_ids(expression) or (
        " AND " in expression and family_of(declared) != family_of(expression)
    )


def _family(expression: str) -> Fact:
    family = family_of(expression)
    if family == UNCLASSIFIED:
        return unknown("license_family", say("{licence} belongs to no known family.", licence=expression))
    note = say("This is not an open-source licence.") if family == "source_available" else None
    return known("license_family", family, note=note)


def _terms(found: Survey) -> Fact:
    for path, each in found.resolution.evidence:
        if family_of(each.licence) == family_of(str(found.resolution.expression)) == "source_available":
            terms = quoted_terms(found.texts[path], each.line)
            return known("license_terms", terms, citations=_citations([(path, each)], found))
    return not_applicable("license_terms", say("The licence is not a source-available one."))


def _changes(tree: Tree, expression: str, releases: list[Release]) -> Fact:
    try:
        changes = licence_changes(tree, expression, releases)
    except (HistoryUnreadableError, GitError):  # a treeless clone lacks old trees too
        return unknown("license_changes", say("The clone lacks earlier versions of the licence files."))
    return known(
        "license_changes", changes, citations=[Citation(commit=change["commit"]) for change in changes]
    )


def _listed(located: list[Located]) -> list[dict[str, str]]:
    pairs = dict.fromkeys((path, found.licence) for path, found in located)
    return [{"path": path, "license": licence} for path, licence in pairs]


def _citations(located: list[Located], found: Survey) -> list[Citation]:
    first_lines = {(path, each.licence): each.line for path, each in reversed(located)}
    places = sorted({(path, line) for (path, _), line in first_lines.items()})[:_MAX_CITATIONS]
    return [
        Citation(
            path=path,
            line=line,
            quote=quotation(found.texts[path].split("\n")[line - 1], _QUOTE_CHARS) or None,
        )
        for path, line in places
    ]
