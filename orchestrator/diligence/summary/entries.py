"""What a summary is made from, and what it holds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Literal

from orchestrator.diligence.gate.terms import GateTerms
from orchestrator.diligence.policy.table import rules, rules_that_need_attention
from orchestrator.diligence.summary.changes import Change
from orchestrator.diligence.summary.exceptions import Acceptance, Suppression
from orchestrator.diligence.summary.knowledge import Point, compared_points
from orchestrator.diligence.summary.register import RegisterEntry
from orchestrator.ledger.records import RunState
from schemas.diligence.catalogue.history import VERSION_IN_USE
from schemas.diligence.counted_flaws import CountedFlaw
from schemas.diligence.report import Digest, Report, Verdict, worst_verdict
from schemas.diligence.request import Package
from schemas.diligence.rows import Row
from schemas.language import Language
from schemas.stale_input import StaleInput
from schemas.usage import Usage


@dataclass(frozen=True, slots=True)
class Entry:
    """A row and what came of it. Rows that share an assessment share its `run_id`."""

    row: Row
    run_id: str | None = None  # None for a row with an error
    state: RunState | Literal["removed"] | None = None
    error: str | None = None
    digest: Digest | None = None
    usage: Usage | None = None
    stem: str | None = None  # the report's file name without its suffix
    changes: Sequence[Change] = ()
    earlier: Sequence[Digest] = ()  # the assessments that it was compared with, the last one first

    @property
    def version(self) -> str | None:
        stated = self.row.package.version if self.row.package else None
        return stated or (self.digest.fact(VERSION_IN_USE) if self.digest else None)


@dataclass(frozen=True, slots=True)
class ExceptionStatus:
    """How an exception bears on an assessment."""

    acceptance: Acceptance
    state: Literal["accepted", "expired", "new_reason"]
    text: str
    is_news: bool = False  # it ceased to hold through time or a change in the facts


FlawKey = tuple[str, str | None, str | None]


def flaw_key(flaw_id: str, dependency: Package | None) -> FlawKey:
    return (flaw_id, dependency.name, dependency.version) if dependency else (flaw_id, None, None)


@dataclass
class Assessed:
    """One finished assessment, with every row that led to it."""

    digest: Digest
    entries: list[Entry]
    changes: list[Change] = field(default_factory=list)  # without alarm where an exception accepts them
    exception: ExceptionStatus | None = None
    acceptances: Sequence[Acceptance] = ()  # those for the row as a whole that have not expired
    suppressed: dict[FlawKey, Suppression] = field(default_factory=dict)  # flaws that are excused one by one
    missed_checks: dict[str, str] = field(default_factory=dict)  # those that no exception lists
    rank: int = 0

    @property
    def name(self) -> str:
        version = self.entries[0].version
        return f"{self.digest.name}@{version}" if version else self.digest.name

    @property
    def title(self) -> str:
        """The name, led by the package where that is called otherwise."""
        if self.digest.repository:
            return f"{self.name} ({self.digest.repository})"
        package = next((entry.row.package for entry in self.entries if entry.row.package), None)
        repository = self.digest.name
        if package is None or package.name.lower().endswith(repository.lower()):
            return self.name
        if package.name.lower() == repository.rpartition("/")[2].lower():
            return self.name
        return f"{package.name}{self.name.removeprefix(repository)} ({repository})"

    @property
    def is_accepted(self) -> bool:
        return self.exception is not None and self.exception.state == "accepted"

    @property
    def open_flaws(self) -> list[CountedFlaw]:
        """Those that are not excused one by one."""
        flaws = self.digest.flaws or ()
        return [flaw for flaw in flaws if flaw_key(flaw.id, flaw.dependency) not in self.suppressed]

    @property
    def open_advisories(self) -> list[str]:
        gone = {flaw_id for flaw_id, *_ in self.suppressed} - {flaw.id for flaw in self.open_flaws}
        return [flaw_id for flaw_id in self.digest.advisories or () if flaw_id not in gone]

    @property
    def open_rules(self) -> list[str]:
        """Without those that only excused flaws trigger."""
        if not self.suppressed:
            return self.digest.rules
        gone = {rule for flaw in self.digest.flaws or () for rule in flaw.rules}
        gone -= {rule for flaw in self.open_flaws for rule in flaw.rules}
        return [rule for rule in self.digest.rules if rule not in gone]

    @property
    def open_verdict(self) -> Verdict | None:
        """The verdict without what is excused. None if the row is accepted as a whole, or has no verdict."""
        verdict = self.digest.verdict
        if self.is_accepted or verdict is None:
            return None
        # Nothing tells which reasons made a model go below the policy.
        if not self.suppressed or verdict != self.digest.best_allowed_verdict:
            return verdict
        ceilings = {rule.id: rule.ceiling for rule in rules()}
        return worst_verdict("strongly_recommend", *(ceilings.get(rule, verdict) for rule in self.open_rules))

    def suppression_of_flaw(self, flaw_id: str, dependency: Package | None = None) -> Suppression | None:
        """What stands for this one flaw, whatever else holds the row back."""
        key = flaw_key(flaw_id, dependency)
        if key in self.suppressed or not self.acceptances:
            return self.suppressed.get(key)
        flaw = next((each for each in self.digest.flaws or () if each.id == flaw_id), CountedFlaw(id=flaw_id))
        return next((each for each in self.acceptances if each.covers(flaw)), None)

    def suppression_of_rule(self, rule: str) -> Suppression | None:
        """What stands for this one rule, whatever else holds the row back."""
        if self.suppressed and rule not in self.open_rules:
            flaws = (flaw for flaw in self.digest.flaws or () if rule in flaw.rules)
            if flaw := next(flaws, None):
                return self.suppressed[flaw_key(flaw.id, flaw.dependency)]
        return next((each for each in self.acceptances if rule in each.listed), None)

    @property
    def has_unaccepted_risk(self) -> bool:
        return self.open_verdict in ("caution", "not_recommended")

    @cached_property
    def has_finding(self) -> bool:
        """Something that needs attention was found, and not only left unchecked. Apply exceptions first."""
        is_flagged = not (self.is_accepted or rules_that_need_attention().isdisjoint(self.open_rules))
        return self.has_unaccepted_risk or is_flagged

    @property
    def needs_attention(self) -> bool:
        return self.has_finding or bool(self.missed_checks)

    @cached_property
    def compared(self) -> list[Point]:
        return compared_points(self.entries[0].earlier, self.digest)

    @property
    def inputs(self) -> int:
        return len({entry.row.source for entry in self.entries})

    @property
    def most_exposed(self) -> Row:
        if len(self.entries) == 1:
            return self.entries[0].row
        return max((entry.row for entry in self.entries), key=exposure)


def exposure(row: Row) -> tuple[bool, int]:
    """What ships comes first, then what is used directly. A repository named outright is both."""
    directness = {True: 2, None: 1 if row.package else 2, False: 0}[row.direct]
    return row.ships, directness


@dataclass(frozen=True, slots=True)
class Changed:
    title: str
    changes: Sequence[Change]
    assessed: Assessed | None = None  # None for a row that has left, or has no assessment

    @property
    def has_alarm(self) -> bool:
        return any(change.alarm for change in self.changes)


@dataclass(frozen=True)
class Summary:
    batch_name: str
    today: date
    language: Language
    assessed: list[Assessed]  # what needs attention most comes first
    unassessed: list[Entry]  # in the order given
    user_columns: list[str]
    verdicts: dict[Verdict | None, int]  # assessments, the worst verdict first
    compared: int  # assessments that have an earlier one
    cost_usd: float | None  # None when a model's price is unknown
    departed: Sequence[Entry] = ()  # the rows of the batch before that this one lacks
    previous_batch_id: str | None = None
    register: Sequence[RegisterEntry] = ()  # those that need someone to act come first
    stale_inputs: Sequence[StaleInput] = ()
    gate: GateTerms = field(default_factory=GateTerms)
    paths: Mapping[str, str] = field(default_factory=dict)  # of the rows' files, from their checkout's root
    report_of: Callable[[str], Report | None] = lambda run_id: None  # reads the ledger, so ask sparingly

    @property
    def has_used_a_model(self) -> bool:
        entries = (*self.unassessed, *(one.entries[0] for one in self.assessed))
        return any(entry.usage.model_calls or entry.usage.cached_calls for entry in entries if entry.usage)

    @property
    def row_count(self) -> int:
        return len(self.unassessed) + sum(len(one.entries) for one in self.assessed)

    @property
    def changed(self) -> list[Changed]:
        """Those with an alarm first."""
        changed = [Changed(one.title, one.changes, one) for one in self.assessed if one.changes]
        changed += [
            Changed(one.row.text, one.changes) for one in (*self.unassessed, *self.departed) if one.changes
        ]
        return sorted(changed, key=lambda one: not one.has_alarm)
