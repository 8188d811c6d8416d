"""The summary as a Markdown or HTML page."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup, escape

from orchestrator.reports.batch import phrases
from orchestrator.reports.batch.entries import Assessed, Summary
from orchestrator.reports.escaping import markdown_text, terminal_text
from orchestrator.reports.templating import html_environment, markdown_environment, tidy_markdown
from orchestrator.reports.wording import action_name, level_name, money, percent, risk_name, verdict_name
from schemas.diligence.report import RISK_CLASSES, RiskLevel
from schemas.language import say

_TEMPLATES = Path(__file__).with_name("templates")


class _Shown(NamedTuple):
    """One assessment, worded and escaped."""

    rank: int
    name: Markup
    link: Markup  # to its report; empty where there is none
    tone: Markup
    verdict: Markup
    action: Markup
    reason: Markup
    levels: tuple[RiskLevel, ...]
    facts: Markup
    completeness: Markup
    cost: Markup
    origins: list[Markup]
    exception: Markup


def write_page(summary: Summary, suffix: str) -> bytes:
    for_html = suffix == "html"
    # Most of a large batch's words repeat, so each is worded and escaped once.
    text = cache(lambda words: escape(terminal_text(words)) if for_html else Markup(markdown_text(words)))
    show = _shower(text, suffix)
    environment = (html_environment if for_html else markdown_environment)(_TEMPLATES)
    page = environment.get_template(f"summary.{suffix}.j2").render(
        summary=summary,
        phrases=phrases,
        show=show,
        text=text,
        once=cache,
        risk_names=[risk_name(risk) for risk in RISK_CLASSES],
        level_name=level_name,
        urgent=[one for one in summary.assessed[: phrases.TOP] if one.needs_attention],
    )
    return (page if for_html else tidy_markdown(page)).encode()


def _shower(text: Callable[[str], Markup], suffix: str) -> Callable[[Assessed], _Shown]:
    verdicts, actions = cache(verdict_name), cache(action_name)

    def show(one: Assessed) -> _Shown:
        digest, first = one.digest, one.entries[0]
        return _Shown(
            rank=one.rank,
            name=text(one.name),
            link=Markup(quote(f"{first.stem}.{suffix}", safe="") if first.stem else ""),
            tone=Markup(digest.verdict or "none"),
            verdict=text(verdicts(digest.verdict)),
            action=text(actions(digest.next_step.action) if digest.next_step else ""),
            reason=text(digest.main_reason),
            levels=tuple(digest.risks.get(risk, "unknown") for risk in RISK_CLASSES),
            facts=text(" · ".join(phrases.key_facts(digest))),
            completeness=text(percent(digest.completeness)),
            cost=text(money(first.usage.cost_usd) if first.usage else say("Unknown")),
            origins=[text(phrases.origin(entry.row)) for entry in one.entries],
            exception=text(one.standing.text if one.standing else ""),
        )

    return show
