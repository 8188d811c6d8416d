"""Loads table.toml, the one table from facts to risk levels and verdicts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from string import Formatter
from types import CodeType
from typing import Any

import rtoml

from schemas.diligence.report import Action, RiskClass, RiskLevel, Verdict, worst_verdict

BEST_VERDICT_AT: dict[RiskLevel, Verdict] = {
    "low": "strongly_recommend",
    "unknown": "recommend",
    "medium": "recommend",
    "high": "caution",
    "critical": "not_recommended",
}


@dataclass(frozen=True)
class Rule:
    id: str
    level: RiskLevel
    when: str
    reasons: tuple[str, ...]
    risk: RiskClass | None = None
    at_best: Verdict = "strongly_recommend"
    remedy: str | None = None
    action: Action | None = None
    covers: Sequence[str] = ()
    is_need: bool = False
    is_by_agents: bool = False
    needs_attention: bool = False
    is_flaw: bool = False
    is_commonplace: bool = False
    missed_check: bool | str = False  # or the name of the measure that decides it

    @cached_property
    def ceiling(self) -> Verdict:
        return worst_verdict(self.at_best, BEST_VERDICT_AT[self.level])

    @property
    def names(self) -> tuple[str, ...]:
        """What the condition reads."""
        return self._condition.co_names

    @cached_property
    def _needs(self) -> frozenset[str]:
        return frozenset(self.names)

    @cached_property
    def _condition(self) -> CodeType:
        """A Python expression. Only the table that ships with repovet supplies these."""
        return compile(self.when, self.id, "eval")

    def applies(self, values: Mapping[str, Any]) -> bool:
        is_known = values.keys() >= self._needs
        return is_known and bool(eval(self._condition, {"__builtins__": {}}, values))

    def misses_a_check(self, values: Mapping[str, Any]) -> bool:
        return bool(values[self.missed_check] if isinstance(self.missed_check, str) else self.missed_check)


@cache
def placeholders(sentence: str) -> tuple[str, ...]:
    return tuple(name for _, name, _, _ in Formatter().parse(sentence) if name)


@cache
def rules() -> tuple[Rule, ...]:
    rows = rtoml.loads(Path(__file__).with_name("table.toml").read_text("utf-8"))
    loaded = []
    for rule_id, row in rows.items():
        reason = row.pop("reason")
        loaded.append(Rule(rule_id, reasons=(reason,) if isinstance(reason, str) else tuple(reason), **row))
    return tuple(loaded)


@cache
def rules_by_id() -> dict[str, Rule]:
    return {rule.id: rule for rule in rules()}


def rules_on_agents_findings() -> set[str]:
    return {rule.id for rule in rules() if rule.is_need or rule.is_by_agents}


@cache
def rules_that_need_attention() -> frozenset[str]:
    return frozenset(rule.id for rule in rules() if rule.needs_attention)
