"""What the report's templates ask of a report. One view serves all formats, and works each thing out once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from orchestrator.diligence.policy.maintenance import activity_sentences
from orchestrator.diligence.report import links
from orchestrator.diligence.report.code_map import CodeMap, code_map
from orchestrator.diligence.report.credits import Credit, data_credits
from orchestrator.diligence.report.third_party import ThirdPartyView
from orchestrator.diligence.report.tracing import TracedSentence, spans_in, traced
from orchestrator.diligence.wording import (
    amount,
    fact_label,
    format_value,
    listed,
    nearest_tenths,
    package_link,
    percent,
    score_name,
    sentences,
)
from orchestrator.reports.charts import Outlook
from orchestrator.reports.escaping import shorten, terminal_text
from schemas.diligence.catalogue import CATALOGUE
from schemas.diligence.catalogue.advisories import (
    OWN_ADVISORIES,
    PACKAGE_LINKS,
    VULNERABLE_OTHER_DEPENDENCIES,
    DependencyFlaw,
    KnownFlaw,
    OwnFlaw,
)
from schemas.diligence.catalogue.debt import CODE_AREAS
from schemas.diligence.catalogue.forge import STARS_BY_WEEK
from schemas.diligence.catalogue.history import COMMITS_BY_MONTH, KEY_PEOPLE
from schemas.diligence.catalogue.maintenance import SILENCE_CHANCE
from schemas.diligence.facts import Citation, Fact
from schemas.diligence.report import RISK_LEVELS, Reason, Report, ReviewedFile, RiskClass, Span
from schemas.language import say
from schemas.statements import Place

_PEOPLE_SHOWN = 6


class Figure(NamedTuple):
    id: str
    label: str
    value: str
    url: str | None  # where it can be traced


class Bar(NamedTuple):
    label: str
    share: float | None  # of the full width
    text: str


@dataclass(frozen=True)
class ReportView:
    report: Report
    evidence_url: Callable[[Fact], str] | None = None
    step_url: Callable[[str | None], str] | None = None
    completeness_url: str | None = None
    page_url: str | None = None
    _figures: dict[str, Figure] = field(default_factory=dict, init=False)  # by fact
    _spans: dict[str, list[tuple[str, Figure | None]]] = field(default_factory=dict, init=False)  # by text

    @cached_property
    def third_party(self) -> ThirdPartyView:
        return ThirdPartyView(self.report)

    def value(self, fact_id: str) -> object:
        """None unless the fact is known."""
        return CATALOGUE[fact_id].of(self.report.facts)

    def figures(self, *fact_ids: str) -> list[Figure]:
        """The known ones among these facts."""
        facts = (self.report.facts.get(name) for name in fact_ids if name in CATALOGUE)
        return [self.figure(fact) for fact in facts if fact and fact.value is not None]

    def figure(self, fact: Fact) -> Figure:
        if fact.id not in self._figures:
            value = format_value(fact, with_unit=False)
            self._figures[fact.id] = Figure(fact.id, fact_label(fact.id), value, self.trace(fact))
        return self._figures[fact.id]

    def spans(self, text: str) -> list[tuple[str, Figure | None]]:
        """`text` in pieces, each paired with the fact that it states, if any."""
        if text not in self._spans:
            self._spans[text] = self._split(text)
        return self._spans[text]

    def _split(self, text: str) -> list[tuple[str, Figure | None]]:
        spans = spans_in(text, self._traced_sentences)
        figures = {each.id: each for each in self.figures(*(span.fact for span in spans if span.fact))}
        # Between marks, so that a piece keeps the spaces at its ends.
        return [(terminal_text(f"|{span.text}|")[1:-1], figures.get(span.fact or "")) for span in spans]

    @cached_property
    def _traced_sentences(self) -> list[TracedSentence]:
        risks = (*self.report.risks.values(), *self.report.license_by_use.values())
        of_reasons = [_spans_of(reason) for risk in risks for reason in risk.reasons]
        of_activity = activity_sentences(self.report.facts).items()
        every = [*of_reasons, *([Span(text=text, fact=fact.id)] for fact, text in of_activity)]
        return [sentence for sentence in map(traced, every) if sentence.figures]

    def trace(self, fact: Fact) -> str | None:
        return self.evidence_url(fact) if self.evidence_url else None

    def fact_trace(self, fact_id: str) -> str | None:
        return self.trace(self.report.facts[fact_id]) if fact_id in self.report.facts else None

    def step_trace(self, step: str | None = None) -> str | None:
        return self.step_url(step) if self.step_url else None

    def gaps(self) -> dict[str, str]:
        """What is missing, by the reason why, so that no reason is given twice."""
        groups: dict[str, list[str]] = {}
        for gap in self.report.missing:
            groups.setdefault(str(gap.why), []).append(str(gap.what))
        return {why: " · ".join(whats) for why, whats in groups.items()}

    @cached_property
    def unsettled(self) -> dict[str, str]:
        """The labels of the facts that have no value, by the reason why."""
        groups: dict[str, list[Fact]] = {}
        for fact in self.report.facts.values():
            if fact.status != "known":
                groups.setdefault(str(fact.note or format_value(fact)), []).append(fact)
        return {why: listed([fact_label(f.id) for f in facts], len(facts)) for why, facts in groups.items()}

    def further_concerns(self) -> list[tuple[RiskClass, Reason]]:
        """The faults that the first screen has no room for, the worst first."""
        further = [(name, reason) for name, risk in self.report.risks.items() for reason in risk.reasons[1:]]
        faults = [(name, reason) for name, reason in further if reason.level not in {"low", "unknown"}]
        return sorted(faults, key=lambda fault: -RISK_LEVELS.index(fault[1].level or "medium"))

    def own_flaws(self) -> list[OwnFlaw]:
        """Those of the assessed version."""
        return [flaw for flaw in OWN_ADVISORIES.of(self.report.facts) or [] if flaw.affects]

    def flawed_packages(self, *scopes: str) -> str:
        """Among the dependencies that are listed apart."""
        flaws = VULNERABLE_OTHER_DEPENDENCIES.of(self.report.facts) or []
        names = (flaw.package for flaw in flaws if flaw.scope in scopes and not flaw.may_ship)
        return listed(list(dict.fromkeys(names)), 5)

    def title(self) -> str:
        """The repository, led by the package in use."""
        if self.report.repository:
            return f"{self.report.name} ({self.report.repository})"
        packages = list(dict.fromkeys(each.name for each in PACKAGE_LINKS.of(self.report.facts) or []))
        return f"{listed(packages)} ({self.report.name})" if packages else self.report.name

    def package_links(self) -> list[str]:
        linked = PACKAGE_LINKS.of(self.report.facts) if self.report.commit else None  # else unchecked
        return [package_link(each) for each in linked or []]

    def commits_by_month(self) -> list[tuple[str, int]]:
        return _worth_a_chart(
            [(each.month, each.commits) for each in COMMITS_BY_MONTH.of(self.report.facts) or []]
        )

    def outlook(self) -> Outlook | None:
        """The chance of silence, to be drawn after the commits."""
        chance = SILENCE_CHANCE.of(self.report.facts)
        if chance is None:
            return None
        tenths = nearest_tenths(chance)
        # A forecast is never certain.
        count = {0: "<1", 10: ">9"}.get(tenths, tenths)
        return Outlook(
            tenths,
            headline=say("{count} in 10", count=count),
            words=say("go silent"),
            ticks=[say("Year {number}", number=number) for number in (1, 2, 3)],
            caption=say("The cells are ten projects like this. Nobody commits to the filled ones in year 3."),
            figure=say("The chance is {chance}.", chance=percent(chance)),
            url=self.fact_trace(SILENCE_CHANCE.id),
        )

    @cached_property
    def code_map(self) -> CodeMap:
        return code_map(CODE_AREAS.of(self.report.facts) or [])

    def stars_by_week(self) -> list[tuple[str, int]]:
        return _worth_a_chart(
            [(str(each.week), each.stars) for each in STARS_BY_WEEK.of(self.report.facts) or []]
        )

    def citations(self, fact_id: str) -> list[Citation]:
        return self.report.facts[fact_id].citations if fact_id in self.report.facts else []

    def place(self, citation: Citation) -> tuple[str, str | None]:
        return links.citation_label(citation), links.citation_url(self.report, citation)

    def lines_at(self, place: Place) -> tuple[str, str | None]:
        last = f"-{place.end_line}" if place.end_line > place.start_line else ""
        return f"{place.path}:{place.start_line}{last}", links.file_url(
            self.report, place.path, place.start_line
        )

    def after_sentences(self) -> str:
        """What code added to a model's summary."""
        intent = self.report.intent
        return (
            intent.summary.removeprefix(sentences(each.text for each in intent.sentences)).strip()
            if intent
            else ""
        )

    def file_url(self, path: str, line: int | None = None) -> str | None:
        return links.file_url(self.report, path, line)

    def commit_url(self, commit: str | None) -> str | None:
        return links.commit_url(self.report, commit)

    def score_bars(self) -> list[Bar]:
        scores = self.report.review.scores
        return [Bar(score_name(name), score / 5, f"{score:.1f}") for name, score in scores if score]

    def people_bars(self) -> list[Bar]:
        bars = []
        for person in (KEY_PEOPLE.of(self.report.facts) or [])[:_PEOPLE_SHOWN]:
            text = percent(person.share)
            if not person.active:
                text = say("{share}, last seen {date}", share=text, date=f"{person.last_commit:%Y-%m}")
            bars.append(Bar(shorten(person.name, 40), person.share, text))
        rest = 1 - sum(bar.share or 0 for bar in bars)
        return [*bars, Bar(say("Everyone else"), rest, percent(rest))] if rest >= 0.01 else bars

    @staticmethod
    def flaw_text(flaw: KnownFlaw) -> str:
        summary = shorten(flaw.summary, 140)
        if not isinstance(flaw, DependencyFlaw):
            return summary
        return f"{' → '.join([*flaw.via, flaw.package])} {flaw.version}: {summary}"

    @staticmethod
    def fix_of(flaw: OwnFlaw | DependencyFlaw) -> str:
        if isinstance(flaw, OwnFlaw):
            return flaw.fixed_in or say("No known fix")
        fix = say("After {version}", version=flaw.last_affected) if flaw.last_affected else flaw.fixed_in
        if fix and flaw.via and not flaw.shared_by:
            return say("{fix}; upgrade {direct}", fix=fix, direct=flaw.via[0])
        return fix or say("No known fix")

    @staticmethod
    def exploitation_of(flaw: KnownFlaw) -> str:
        if flaw.exploited_since:
            return say("Exploited (in KEV since {day})", day=flaw.exploited_since)
        return "–" if flaw.epss is None else say("{chance} within 30 days", chance=percent(flaw.epss))

    def credits(self) -> list[Credit]:
        return data_credits(self.report.facts)

    @staticmethod
    def mean_score(file: ReviewedFile) -> str:
        scores = [score for _, score in file.scores if score]
        return f"{fmean(scores):.1f}" if scores else "–"

    @staticmethod
    def extent_read(file: ReviewedFile) -> str:
        read = sum(end - start + 1 for start, end in file.lines_read)
        if read >= file.lines or not file.lines_read:
            return say("all {lines}", lines=amount(file.lines, None))
        return say("{read} of {lines}", read=amount(read, None), lines=amount(file.lines, None))

    @staticmethod
    def outline(content: dict[str, Any]) -> list[tuple[str, list[str]]]:
        """An added role's output, of any shape, as labelled lines."""
        return [(name.replace("_", " ").capitalize(), list(_lines(value))) for name, value in content.items()]


def _spans_of(reason: Reason) -> list[Span]:
    """One without spans, as in a report of an earlier release, links as a whole if it has a single fact."""
    return reason.spans or [Span(text=reason.text, fact=reason.facts[0] if len(reason.facts) == 1 else None)]


def _worth_a_chart(points: list[tuple[str, int]]) -> list[tuple[str, int]]:
    return points if len(points) > 1 and any(count for _, count in points) else []


def _lines(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _lines(item)
    elif isinstance(value, dict):
        yield "; ".join(
            f"{name}: {', '.join(_lines(item))}" for name, item in value.items() if item is not None
        )
    elif isinstance(value, bool):
        yield say("Yes") if value else say("No")
    elif value is not None:
        yield str(value)
