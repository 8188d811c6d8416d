"""Draws up the register. That an exception matches nothing is a claim too, and needs a whole batch."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property

from orchestrator.diligence.policy.table import rules
from orchestrator.diligence.summary.entries import Assessed, Entry
from orchestrator.diligence.summary.exceptions import Acceptance, Suppression
from orchestrator.diligence.summary.knowledge import is_about_missing_data, unchecked
from orchestrator.diligence.summary.names import SubjectName, names_in
from orchestrator.diligence.summary.openvex import VexStatement
from orchestrator.diligence.summary.register import STATES, RegisterEntry, state_in_force
from orchestrator.diligence.summary.suppressing import Suppressions
from schemas.diligence.report import Digest
from schemas.language import say


def register_of(
    suppressions: Suppressions, entries: Sequence[Entry], is_whole_list: bool
) -> list[RegisterEntry]:
    """Call it once `suppressions` has been applied to every assessment."""
    gaps = _Gaps(suppressions, entries, is_whole_list)
    found = filter(None, (_entry(each, suppressions, gaps) for each in suppressions.exceptions))
    return sorted(found, key=lambda entry: (STATES.index(entry.state), entry.expires or date.max))


def _entry(exception: Suppression, suppressions: Suppressions, gaps: "_Gaps") -> RegisterEntry | None:
    """None for a statement that accepts nothing, or that another has overruled."""
    uses = suppressions.uses_of(exception)
    unassessed = suppressions.unassessed_rows_of(exception)
    titles = [one.title for one in uses] + [row.text for row in unassessed]
    if isinstance(exception, Acceptance) and exception.expires < suppressions.today:
        return RegisterEntry(exception, "expired", titles)
    if shortfall := next(filter(None, (_shortfall(exception, one) for one in uses)), None):
        return RegisterEntry(exception, "insufficient", titles, shortfall, unassessed)
    if titles:
        return RegisterEntry(
            exception, state_in_force(exception, suppressions.today), titles, unassessed=unassessed
        )
    if isinstance(exception, VexStatement) and (
        not exception.suppresses or id(exception) in suppressions.vex.matched
    ):
        return None
    if id(exception) in suppressions.vex.of_other_products and not gaps.rows_of_product(exception):
        remark = say("Its subcomponent has the flaw, but no list or row is known to be its product.")
        return RegisterEntry(exception, "unmatched" if gaps.is_whole else "unchecked", remark=remark)
    if doubt := gaps.doubt_about(exception):
        return RegisterEntry(exception, "unchecked", remark=doubt)
    if gaps.rows_named_by(exception):
        return RegisterEntry(exception, "unmatched", remark=say("What it accepts was not found there."))
    return RegisterEntry(exception, "unmatched", remark=say("No row has this name and version."))


def _shortfall(exception: Suppression, one: Assessed) -> str | None:
    status = one.exception
    if status and status.state == "new_reason" and exception in (status.acceptance, *one.acceptances):
        return status.text
    return None


class _Gaps:
    """What the batch could not see, and so what an exception might have matched."""

    def __init__(self, suppressions: Suppressions, entries: Sequence[Entry], is_whole_list: bool) -> None:
        self._suppressions, self._entries, self._is_whole_list = suppressions, entries, is_whole_list

    @cached_property
    def _rows(self) -> dict[SubjectName, list[Entry]]:
        rows: dict[SubjectName, list[Entry]] = {}
        for entry in self._entries:
            for name in self._suppressions.names_of([entry]):
                rows.setdefault(name, []).append(entry)
        return rows

    def rows_named_by(self, exception: Suppression) -> list[Entry]:
        return [entry for name in _names(exception) for entry in self._rows.get(name, ())]

    def rows_of_product(self, exception: Suppression) -> list[Entry]:
        names = names_in(exception.product) if isinstance(exception, VexStatement) else ()
        return [entry for name in names for entry in self._rows.get(name, ())]

    @property
    def is_whole(self) -> bool:
        """Whether every row is known by all its names."""
        return self._is_whole_list and not (self._has_unread_rows or self._has_failed_repositories)

    @cached_property
    def _has_failed_repositories(self) -> bool:
        return any(entry.digest is None and not entry.row.package for entry in self._entries)

    def doubt_about(self, exception: Suppression) -> str | None:
        if not self._is_whole_list:
            return say("Not all of today's list was assessed.")
        named = self.rows_named_by(exception)
        if any(entry.digest is None for entry in named):
            return say("Its row was not assessed.")
        if any(entry.digest and _may_hide(entry.digest, exception) for entry in named):
            return say("Its row was not fully checked.")
        if self._has_unread_rows:
            return say("It may be meant for a row that could not be read.")
        names = _names(exception)
        if not named and not any(name.is_package for name in names) and self._has_unknown_repositories:
            return say("It may be meant for a row whose repository is not known.")
        is_for_flaws = isinstance(exception, VexStatement) or exception.advisories
        if is_for_flaws and any(name.is_package for name in names) and self._has_unknown_dependencies:
            return say("It may be meant for a repository whose dependencies were not checked.")
        return None

    @cached_property
    def _has_unread_rows(self) -> bool:
        """Such as an organisation that was not listed, or an included file that is missing."""
        return any(entry.row.error and not entry.row.package for entry in self._entries)

    @cached_property
    def _has_unknown_repositories(self) -> bool:
        """A package that no public registry has never leads to one, unlike one whose look-up failed."""
        return any(
            not (entry.digest.url or entry.digest.commit) if entry.digest else entry.row.package
            for entry in self._entries
            if not entry.row.error
        ) or any(map(_is_unnamed_clone, self._entries))

    @cached_property
    def _has_unknown_dependencies(self) -> bool:
        repositories = (entry.digest for entry in self._entries if not entry.row.package)
        return any(each is None or each.flaws is None or _lacks_flaws(each) for each in repositories)


def _names(exception: Suppression) -> list[SubjectName]:
    texts = [exception.subject]
    if isinstance(exception, VexStatement):
        texts = [exception.product, exception.subcomponent or ""]
    return [name for text in texts if text for name in names_in(text)]


def _is_unnamed_clone(entry: Entry) -> bool:
    """A clone is named after its origin, which only its assessment tells."""
    return entry.digest is None and entry.row.text.startswith((".", "/", "~", "file:"))


def _lacks_flaws(digest: Digest) -> bool:
    return bool(unchecked(digest) or digest.missed_checks)


def _may_hide(digest: Digest, exception: Suppression) -> bool:
    """Whether the assessment lacked the data for something that the exception accepts."""
    if isinstance(exception, VexStatement) or exception.is_for_flaws_alone:
        is_for_a_dependency = isinstance(exception, VexStatement) and exception.subcomponent
        lacks_own = digest.advisories is None or "flaws_unchecked" in digest.rules or digest.missed_checks
        may_be_a_dependency = is_for_a_dependency or not _names(exception)[0].is_package
        return digest.flaws is None or bool(_lacks_flaws(digest) if may_be_a_dependency else lacks_own)
    accepted = exception.listed
    risks = {rule.risk for rule in rules() if rule.id in accepted}
    lacking = {rule.risk for rule in rules() if rule.id in digest.rules and is_about_missing_data(rule.id)}
    lacking |= {risk for risk, level in digest.risks.items() if level == "unknown"}
    return bool(digest.missed_checks or risks & lacking)
