"""The summary as a Markdown or HTML page."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Environment
from markupsafe import Markup, escape

from orchestrator.diligence.environments import html_environment, markdown_environment
from orchestrator.diligence.summary import action_phrases, phrases, register_phrases
from orchestrator.diligence.summary.entries import Assessed, Summary
from orchestrator.diligence.wording import action_name, money, percent, risk_name, verdict_name, verdict_tone
from orchestrator.reports.escaping import markdown_text, terminal_text
from orchestrator.reports.templating import tidy_markdown
from schemas.diligence.report import RISK_CLASSES, RISK_LEVELS, Action, RiskLevel, Verdict
from schemas.language import say

_TEMPLATES = Path(__file__).with_name("templates")


class _Outcome(NamedTuple):
    """What came of an assessment, worded and escaped. Most of a lock file's packages share theirs."""

    tone: Markup
    verdict: Markup
    action: Markup
    reason: Markup
    risk_cells: Markup
    facts: Markup
    completeness: Markup
    cost: Markup
    exception: Markup


class _Shown(NamedTuple):
    rank: int
    name: Markup
    link: Markup  # to its report; empty where there is none
    origins: list[Markup]
    outcome: _Outcome


def write_page(summary: Summary, suffix: str) -> bytes:
    for_html = suffix == "html"
    # Most of a large batch's words repeat, so each is worded and escaped once.
    text = cache(lambda words: escape(terminal_text(words)) if for_html else Markup(markdown_text(words)))
    environment = (html_environment if for_html else markdown_environment)(_TEMPLATES)
    page = environment.get_template(f"summary.{suffix}.j2").render(
        summary=summary,
        opening=action_phrases.opening(summary),
        phrases=phrases,
        register_phrases=register_phrases,
        show=_presenter(text, suffix, environment),
        text=text,
        cache=cache,
        has_costs=summary.has_used_a_model,
        risk_names=[risk_name(risk) for risk in RISK_CLASSES],
        urgent=[one for one in summary.assessed[: phrases.TOP] if one.needs_attention],
    )
    return (page if for_html else tidy_markdown(page)).encode()


def _presenter(
    text: Callable[[str], Markup], suffix: str, environment: Environment
) -> Callable[[Assessed], _Shown]:
    fact = "<span>{}</span>" if suffix == "html" else "{}"
    cell = environment.get_template(f"risk_cell.{suffix}.j2")
    cells = {
        (risk, level): cell.render(risk=risk, level=level) for risk in RISK_CLASSES for level in RISK_LEVELS
    }

    @cache
    def outcome(
        verdict: Verdict | None,
        tone: str,
        action: Action | None,
        reason: str,
        levels: tuple[RiskLevel | None, ...],
        facts: tuple[str, ...],
        completeness: float,
        cost: str,
        exception: str,
    ) -> _Outcome:
        risks = zip(RISK_CLASSES, levels, strict=True)
        return _Outcome(
            tone=Markup(tone),
            verdict=text(verdict_name(verdict)),
            action=text(action_name(action) if action else ""),
            reason=text(reason),
            risk_cells=Markup("".join(cells[risk, level or "unknown"] for risk, level in risks)),
            facts=Markup(" · ".join(fact.format(text(each)) for each in facts)),
            completeness=text(percent(completeness)),
            cost=text(cost),
            exception=text(exception),
        )

    def show(one: Assessed) -> _Shown:
        digest, first = one.digest, one.entries[0]
        known = (one.name, digest.url)
        return _Shown(
            rank=one.rank,
            name=text(one.title),
            link=Markup(quote(f"{first.stem}.{suffix}", safe="")) if first.stem else text(""),
            origins=[text(phrases.origin(entry.row, known)) for entry in one.entries],
            outcome=outcome(
                digest.verdict,
                verdict_tone(digest.verdict, one.missed_checks),
                digest.next_step.action if digest.next_step else None,
                phrases.reasons(one),
                tuple(map(digest.risks.get, RISK_CLASSES)),
                tuple(phrases.key_facts(digest)),
                digest.completeness,
                money(first.usage.cost_usd) if first.usage else say("Unknown"),
                register_phrases.exception_note(one),
            ),
        )

    return show
