"""Applies the policy table to the facts. Pure."""

from collections.abc import Iterable, Iterator, Mapping
from string import Formatter
from typing import Any, NamedTuple, get_args

from orchestrator.diligence.policy.measure import Measure
from orchestrator.diligence.policy.measures import measures
from orchestrator.diligence.policy.next_step import next_step
from orchestrator.diligence.policy.table import Rule, placeholders, rules
from orchestrator.diligence.wording import sentences, translated
from schemas.diligence.catalogue import CATALOGUE
from schemas.diligence.catalogue.advisories import OWN_ADVISORIES
from schemas.diligence.catalogue.maintenance import MAINTENANCE
from schemas.diligence.catalogue.package import REPOSITORY_UNREAD
from schemas.diligence.facts import Facts
from schemas.diligence.judgement import Judgement
from schemas.diligence.policy import Use
from schemas.diligence.report import (
    RISK_CLASSES,
    RISK_LEVELS,
    VERDICTS,
    Reason,
    Risk,
    RiskClass,
    Span,
    Verdict,
)
from schemas.diligence.request import Request
from schemas.language import say


class _Applied(NamedTuple):
    rule: Rule
    reason: Reason


def judge(facts: Facts, coverage: float, request: Request) -> Judgement:
    measured = measures(facts, request)
    values = request.policy.model_dump() | {name: measure.value for name, measure in measured.items()}
    # Every project has a maintenance state, so only a known one will do.
    inapplicable = {fact.id for fact in facts.values() if fact.status == "not_applicable"} - {MAINTENANCE.id}
    # One row stands for all that only a repository could have told.
    expected = {OWN_ADVISORIES.id} if REPOSITORY_UNREAD.of(facts) else CATALOGUE.keys()
    values |= {"coverage": coverage, "unknown": {*expected, "terms"} - measured.keys() - inapplicable}

    applied = _apply(rules(), values | {"use": request.policy.shipping or "any"}, measured)
    verdict = applied[0].rule.ceiling
    holding = [each for each in applied if each.rule.ceiling != VERDICTS[0]]
    deciding = [each for each in holding if each.rule.ceiling == verdict]
    remedies = {
        translated(each.rule.remedy).format_map(values): each.reason for each in deciding if each.rule.remedy
    }
    risks = {risk: _risk(risk, applied) for risk in RISK_CLASSES}
    shown = {reason.rule for risk in risks.values() for reason in risk.reasons}
    on_licence = [rule for rule in rules() if rule.risk == "license"]
    missed = [each.reason for each in applied if each.rule.misses_a_check(values)]
    return Judgement(
        best_allowed_verdict=verdict,
        conclusion=_conclusion(verdict, applied, measured),
        risks=risks,
        reasons={
            each.rule.id: each.reason for each in applied if each.rule.id in shown or not each.rule.risk
        },
        license_by_use={
            use: _risk("license", _apply(on_licence, values | {"use": use}, measured))
            for use in get_args(Use)
        },
        held_down_by=[each.reason for each in holding],
        to_improve=[reason.reworded(text) for text, reason in remedies.items()],
        next_step=next_step(
            verdict, [each.rule for each in holding], facts, request, has_missed=bool(missed)
        ),
        missed_checks=missed,
    )


def nothing_to_judge() -> Judgement:
    why = say("The repository has no commits by this date, so there is nothing to judge.")
    return Judgement(
        best_allowed_verdict=None,
        conclusion=why,
        risks={risk: _unrated() for risk in RISK_CLASSES},
        license_by_use={},
        held_down_by=[],
        to_improve=[],
        next_step=None,
        missed_checks=[Reason(rule="verdict_unknown", text=why)],
    )


def _apply(
    rows: Iterable[Rule], values: Mapping[str, Any], measured: Mapping[str, Measure]
) -> list[_Applied]:
    """The rows that apply, the weightiest first."""
    applying = [rule for rule in rows if rule.applies(values)]
    applying.sort(key=_weight, reverse=True)
    return [_Applied(rule, _reason(rule, measured)) for rule in applying]


def _weight(rule: Rule) -> tuple[int, bool, bool, int, bool]:
    is_lacking = rule.is_need and rule.level != "unknown"
    level = RISK_LEVELS.index(rule.level)
    return VERDICTS.index(rule.ceiling), is_lacking, rule.is_flaw, level, not rule.is_commonplace


def _reason(rule: Rule, measured: Mapping[str, Measure]) -> Reason:
    sentence = next(each for each in rule.reasons if all(name in measured for name in placeholders(each)))
    shown = placeholders(sentence)
    spans = list(_spans(translated(sentence), measured))
    traced = (fact for name in (*shown, *rule.names) if name in measured for fact in measured[name].facts)
    return Reason(
        rule=rule.id,
        text="".join(span.text for span in spans),
        facts=list(dict.fromkeys(traced)),
        level=rule.level,
        spans=spans if any(span.fact for span in spans) else [],
    )


def _spans(sentence: str, measured: Mapping[str, Measure]) -> Iterator[Span]:
    """A measure that draws on several facts states none of them."""
    for words, name, _, _ in Formatter().parse(sentence):
        if words:
            yield Span(text=words)
        if name:
            measure = measured[name]
            yield Span(text=measure.text, fact=measure.facts[0] if len(measure.facts) == 1 else None)


def _risk(risk: RiskClass, applied: list[_Applied]) -> Risk:
    own = [each for each in applied if each.rule.risk == risk]
    if not own:
        return _unrated()
    level = max((each.rule.level for each in own), key=RISK_LEVELS.index)
    covered = {rule_id for each in own for rule_id in each.rule.covers}
    # Reassurance beside a fault would read as a contradiction.
    shown = [
        each for each in own if each.rule.id not in covered and (each.rule.level == "low") == (level == "low")
    ]
    return Risk(level=level, reasons=[each.reason for each in shown])


def _unrated() -> Risk:
    return Risk(
        level="unknown", reasons=[Reason(rule="unrated", text=say("Too little is known to rate this."))]
    )


def _conclusion(verdict: Verdict, applied: list[_Applied], measured: Mapping[str, Measure]) -> str:
    """What decided the verdict, and how the need stands."""
    first = applied[0]
    on_need = next((each.reason.text for each in applied if each.rule.is_need), "")
    others = [each for each in applied if not each.rule.is_need]
    if verdict in {"caution", "not_recommended"}:
        grave = (each for each in others if first.rule.is_need and each.rule.level in {"high", "critical"})
        return sentences(
            dict.fromkeys([first.reason.text, on_need, next((each.reason.text for each in grave), "")])
        )
    warnings = [
        each
        for each in others
        if each.rule.is_by_agents and (each.rule.missed_check or each.rule.needs_attention)
    ]
    rest = [each for each in others if each not in warnings]
    favourable = sentences(
        [*(each.reason.text for each in warnings[:1]), _in_favour(verdict, rest, measured)]
    )
    is_need_first = first.rule.is_need and first.rule.level != "unknown"
    return sentences([on_need, favourable] if is_need_first else [favourable, on_need])


def _in_favour(verdict: Verdict, applied: list[_Applied], measured: Mapping[str, Measure]) -> str:
    if applied[0].rule.is_flaw:
        return sentences([applied[0].reason.text, say("What could be checked shows no serious risk.")])
    if REPOSITORY_UNREAD.id in measured:
        return _of_package(applied)
    upkeep = _upkeep(measured)
    if verdict == "strongly_recommend":
        return say("{upkeep}, and all five risks are low.", upkeep=upkeep)
    if any(each.rule.level == "unknown" for each in applied):
        finding = say("{upkeep}, and what could be checked shows no serious risk", upkeep=upkeep)
    else:
        finding = say("{upkeep}, with no serious risk found", upkeep=upkeep)
    watched = next((each.reason.text for each in applied if each.rule.level == "medium"), None)
    if watched is None:
        return say("{finding}.", finding=finding)
    return say("{finding}, though {reservation}", finding=finding, reservation=_as_clause(watched))


def _of_package(applied: list[_Applied]) -> str:
    """The weightiest reservation, what the advisories say, and that the repository was not read."""
    reservations = (each for each in applied if each.rule.level == "medium" or each.rule.missed_check is True)
    clear = (each for each in applied if each.rule.risk == "security" and each.rule.level == "low")
    leading = next(reservations, None) or next(clear, None)
    unread = say("Its repository was not read.")
    return sentences([leading.reason.text, unread]) if leading else unread


def _upkeep(measured: Mapping[str, Measure]) -> str:
    if measured[MAINTENANCE.id].value == "active":
        return say("It is actively maintained")
    if measured["looked_after"].value:
        return say("It is stable and still looked after")
    return say("It is stable")


def _as_clause(sentence: str) -> str:
    """Lower the first letter, unless it starts a name such as GPL-2.0."""
    first_word = sentence.partition(" ")[0]
    return sentence[0].lower() + sentence[1:] if first_word.isalpha() and first_word.istitle() else sentence
