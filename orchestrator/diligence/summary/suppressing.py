"""Applies the team's exceptions and VEX statements to each assessment."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property

from orchestrator.diligence.summary.changes import Change
from orchestrator.diligence.summary.entries import Assessed, Entry, ExceptionStatus, flaw_key
from orchestrator.diligence.summary.exceptions import NOT_ASSESSED, Acceptance, Suppression
from orchestrator.diligence.summary.knowledge import is_about_missing_data
from orchestrator.diligence.summary.names import SubjectName, names_in, names_of_package, names_of_row
from orchestrator.diligence.summary.openvex import VexStatement
from orchestrator.diligence.summary.vex_matching import VexIndex
from orchestrator.diligence.wording import listed
from schemas.diligence.counted_flaws import CountedFlaw
from schemas.diligence.report import RiskClass
from schemas.diligence.rows import Row
from schemas.language import say

_RISK_OF_CHANGE: dict[str, RiskClass] = {"license": "license", "key_maintainer": "community"}


class Suppressions:
    """One batch's exceptions, which remember the assessments that they bore on."""

    def __init__(self, exceptions: Iterable[Suppression], entries: Sequence[Entry], today: date) -> None:
        # Of what is said twice the last stays, since the order of statements counts.
        distinct = {each.model_dump_json(): each for each in [*exceptions][::-1]}
        self.exceptions = [*distinct.values()][::-1]
        self.today = today
        self._entries = entries
        self._uses: dict[int, dict[int, Assessed]] = defaultdict(dict)  # both by `id`
        self._acceptances: dict[SubjectName, list[Acceptance]] = defaultdict(list)
        for each in self.exceptions:
            if isinstance(each, Acceptance):
                for name in names_in(each.subject):
                    self._acceptances[name].append(each)

    @cached_property
    def _names(self) -> dict[int, set[SubjectName]]:
        return {id(entry): names_of_row(entry.row, entry.digest, entry.version) for entry in self._entries}

    def names_of(self, entries: Iterable[Entry]) -> set[SubjectName]:
        return {name for entry in entries for name in self._names[id(entry)]}

    @cached_property
    def vex(self) -> VexIndex:
        statements = (each for each in self.exceptions if isinstance(each, VexStatement))
        return VexIndex(statements)

    def uses_of(self, exception: Suppression) -> list[Assessed]:
        """The assessments with a rule or a flaw that it lists, whether or not it still holds."""
        return list(self._uses[id(exception)].values())

    def unassessed_rows_of(self, exception: Suppression) -> list[Row]:
        """Those that it accepts without an assessment, whether or not it still holds."""
        if not isinstance(exception, Acceptance) or NOT_ASSESSED not in exception.listed:
            return []
        keys = [exception.registry] if exception.registry else names_in(exception.subject)
        return list({id(row): row for key in keys for row in self._refused_rows.get(key, ())}.values())

    @cached_property
    def _refused_rows(self) -> dict[SubjectName | str, list[Row]]:
        """By name and by registry. A run that failed is not among them, as it can be tried again."""
        rows: dict[SubjectName | str, list[Row]] = defaultdict(list)
        for entry in self._entries:
            if entry.row.error:
                for name in self._names[id(entry)]:
                    rows[name].append(entry.row)
                if entry.row.registry:
                    rows[entry.row.registry.lower()].append(entry.row)
        return rows

    def apply(self, one: Assessed) -> None:
        if self.exceptions:
            names = self.names_of(one.entries)
            matching = self._named(names)
            lapses = [self._suppress(one, flaw, names) for flaw in one.digest.flaws or ()]
            for each in matching:
                if _bears_on(each, one):
                    self._uses[id(each)][id(one)] = one
            whole = [each for each in matching if not each.is_for_flaws_alone]
            one.acceptances = [each for each in whole if each.expires >= self.today]
            one.exception = _status(one, whole) or next(filter(None, lapses), None)
        # An accepted risk does not excuse a missed check, which could hide a new one.
        missed = one.digest.missed_checks.items()
        one.missed_checks = {rule: text for rule, text in missed if not one.suppression_of_rule(rule)}
        one.changes = [_calmed(change, one) for change in one.entries[0].changes]

    def _named(self, names: set[SubjectName]) -> list[Acceptance]:
        in_order = sorted(names & self._acceptances.keys(), key=str)
        return list({id(each): each for name in in_order for each in self._acceptances[name]}.values())

    def _suppress(self, one: Assessed, flaw: CountedFlaw, names: set[SubjectName]) -> ExceptionStatus | None:
        """Note what excuses this one flaw. If an exception only used to, return why it has ceased."""
        candidates = [each for each in self._named(names) if each.is_for_flaws_alone]
        candidates += self._named(names_of_package(flaw.dependency)) if flaw.dependency else []
        listing = [each for each in candidates if each.lists(flaw)]
        statement = self.vex.suppression(flaw, [entry.row for entry in one.entries], names)
        for each in filter(None, (*listing, statement)):
            self._uses[id(each)][id(one)] = one
        current = [each for each in listing if each.expires >= self.today]
        covering = (each for each in current if each.covers(flaw))
        if suppression := statement or max(covering, key=lambda each: each.expires, default=None):
            one.suppressed[flaw_key(flaw.id, flaw.dependency)] = suppression
            return None
        if current:
            return _outgrown(current[0], flaw.rules, _has_gained(one, flaw.rules))
        return _expired(listing) if listing else None


def _bears_on(acceptance: Acceptance, one: Assessed) -> bool:
    digest, accepted = one.digest, acceptance.listed
    reasons = (*digest.rules, *digest.missed_checks, *(digest.advisories or ()))
    if not accepted:  # it can only be meant for a verdict that missing data holds down
        return digest.verdict in ("caution", "not_recommended")
    return any(each.lower() in accepted for each in reasons) or any(map(acceptance.lists, digest.flaws or ()))


def _uncovered(acceptance: Acceptance, one: Assessed) -> list[str]:
    """The rules and advisories that it does not accept. Missing data is no new reason."""
    accepted = acceptance.listed
    accepted |= {flaw.id.lower() for flaw in one.digest.flaws or () if not accepted.isdisjoint(flaw.names)}
    reasons = [rule for rule in one.open_rules if not is_about_missing_data(rule)] + one.open_advisories
    return [reason for reason in reasons if reason.lower() not in accepted]


def _status(one: Assessed, matching: list[Acceptance]) -> ExceptionStatus | None:
    if not matching:
        return None
    current = sorted(one.acceptances, key=lambda each: each.expires)
    if not current:
        return _expired(matching)
    # Several exceptions may each accept a part. Together they hold until the first of them ends.
    first = next((each for each in current[::-1] if not _uncovered(each, one)), current[0])
    others = [set(_uncovered(each, one)) for each in current]
    if new := [reason for reason in _uncovered(first, one) if all(reason in left for left in others)]:
        return _outgrown(first, new, len(current) < len(matching) or _has_gained(one, new))
    return ExceptionStatus(
        first, "accepted", say("Accepted until {day}: {why}", day=first.expires, why=first.reason)
    )


def _expired(acceptances: list[Acceptance]) -> ExceptionStatus:
    last = max(acceptances, key=lambda each: each.expires)
    return ExceptionStatus(last, "expired", say("Its exception expired on {day}.", day=last.expires), True)


def _outgrown(acceptance: Acceptance, new: list[str], is_news: bool) -> ExceptionStatus:
    text = say("Its exception does not cover {new}.", new=listed(new, 5))
    return ExceptionStatus(acceptance, "new_reason", text, is_news)


def _has_gained(one: Assessed, reasons: list[str]) -> bool:
    """Whether one of the reasons came since the last assessment, and not with an upgrade."""
    if not (earlier := one.entries[0].earlier):
        return True
    is_new = not {*earlier[0].rules, *(earlier[0].advisories or ())}.issuperset(reasons)
    return is_new and earlier[0].method == one.digest.method


def _calmed(change: Change, one: Assessed) -> Change:
    if change.kind == "exploitation":  # whoever excused the flaw did not know this
        return change
    is_expected = _is_foreseen(change, one) if one.is_accepted else _is_of_suppressed_flaws(change, one)
    return replace(change, alarm=False) if is_expected else change


def _is_foreseen(change: Change, one: Assessed) -> bool:
    """An exception speaks for rules. A licence or a maintainer that went without moving one is still news."""
    risk = _RISK_OF_CHANGE.get(change.kind)
    return not (risk and change.since and change.since.risks.get(risk) == one.digest.risks.get(risk))


def _is_of_suppressed_flaws(change: Change, one: Assessed) -> bool:
    if not one.suppressed:
        return False
    if change.kind == "advisory" and change.since:
        return set(one.open_advisories) <= set(change.since.advisories or ())
    if change.kind == "concern":
        concerns = one.digest.concerns.items()
        return any(text in change.text for rule, text in concerns if rule not in one.open_rules)
    return change.kind in ("verdict", "arrival") and not one.has_unaccepted_risk
