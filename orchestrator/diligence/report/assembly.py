"""Puts the steps' outputs together as the report. Pure: the same input gives the same bytes."""

from collections import Counter
from typing import Any

from orchestrator.diligence.audit import as_audited
from orchestrator.diligence.investigation import investigated_facts, share_read
from orchestrator.diligence.policy.clamp import settled
from orchestrator.diligence.policy.completeness import LESSER_LOSS, shortfalls, step_name
from orchestrator.diligence.policy.judge import judge
from orchestrator.diligence.policy.look_ups import with_missed
from orchestrator.diligence.report.digest import digest
from orchestrator.diligence.report.redaction import redacted
from orchestrator.diligence.report.written import Written
from schemas.authorship import Authorship
from schemas.diligence.catalogue.advisories import MISSED_LOOK_UPS
from schemas.diligence.catalogue.package import REPOSITORY_UNREAD
from schemas.diligence.facts import Fact, Gap
from schemas.diligence.judgement import Judgement
from schemas.diligence.report import Rendered, Report, Section
from schemas.diligence.steps import RenderInput
from schemas.language import current_language, say


def assemble(unaudited: RenderInput) -> Rendered:
    given, rulings = as_audited(unaudited), unaudited.rulings
    left_out = [each for each in unaudited.statements if not rulings.supports(each)]
    request, snapshot, written = given.request, given.snapshot, Written(given)
    sections = [_section(title, content) for title, content in given.sections.items() if content is not None]
    authors = _authors(given, sections)
    missing, completeness = _missing(given, sum(map(rulings.left_unread, left_out)), authors)
    facts, judgement = _judged_last(given, completeness)
    outcome = settled(given.risk_analyst, judgement)
    address = request.location.forge
    report = Report(
        run_id=given.run.id,
        target=request.target,
        name=snapshot.member.name if snapshot.member else request.name,
        repository=request.name if snapshot.member else None,
        url=(given.forge and given.forge.url) or (f"{address.web_url}/{address.path}" if address else None),
        forge=given.forge.kind if given.forge else None,
        commit=snapshot.commit,
        version=request.location.ref if REPOSITORY_UNREAD.of(facts) else snapshot.version,
        subfolder=snapshot.subfolder,
        as_of=request.as_of,
        language=current_language(),
        need=request.need,
        requirements=written.requirements,
        verdict=outcome.verdict,
        best_allowed_verdict=judgement.best_allowed_verdict,
        conclusion=outcome.conclusion,
        reasoning=written.reasoning(judgement, outcome.verdict),
        conditions=written.conditions(judgement),
        next_step=outcome.next_step,
        missed_checks=judgement.missed_checks,
        to_improve=judgement.to_improve if outcome.verdict == judgement.best_allowed_verdict else [],
        risks=judgement.risks,
        license_by_use=judgement.license_by_use,
        shipping=request.policy.shipping,
        completeness=completeness,
        missing=missing,
        intent=written.intent(),
        review=written.review(),
        health=written.health(),
        sections=sections,
        facts=facts | ({packages.id: packages} if (packages := given.packages) else {}),
        dropped_claims=len(left_out) + sum(author.dropped_claims for _, author in authors if author),
        usage=given.run.usage,
        seconds=given.run.seconds,
    )
    report = redacted(report)
    short = digest(report, judgement, request.policy, (author for _, author in authors), snapshot.method)
    return Rendered(report=report, digest=short)


def _judged_last(given: RenderInput, completeness: float) -> tuple[dict[str, Fact], Judgement]:
    """With what the agents found, and with the losses that only the run's record shows."""
    evidence, least = given.evidence, given.request.policy.min_completeness
    if evidence.judgement.best_allowed_verdict is None:
        return evidence.facts, evidence.judgement
    found = investigated_facts(given, given.request.requirements)
    missed = with_missed(evidence.facts, [problem.step for problem in given.run.problems])
    facts = evidence.facts | {
        fact.id: fact for fact in (*found, share_read(given.files, given.coverage), missed)
    }
    has_missed_more = MISSED_LOOK_UPS.of(facts) != (MISSED_LOOK_UPS.of(evidence.facts) or [])
    has_lost_more = has_missed_more or completeness < least <= evidence.coverage
    if has_lost_more:
        return facts, judge(facts, completeness, given.request)
    if any(fact.status == "known" for fact in found):
        return facts, judge(facts, evidence.coverage, given.request)
    return facts, evidence.judgement


def _authors(given: RenderInput, sections: list[Section]) -> list[tuple[str, Authorship | None]]:
    outputs = [
        ("recon", given.recon),
        ("health", given.health),
        *(("requirement_check", check) for check in given.requirements or []),
        *(("file_review", review) for review in given.file_reviews or []),
        *(("further_review", review) for review in given.further_reviews),
        *(("verifier", verification) for verification in given.verifications),
        ("code_review", given.code_review),
        ("risk_analyst", given.risk_analyst),
        ("audit", given.audit),
    ]
    own = [(step, output.written_by) for step, output in outputs if output]
    return own + [(section.title, section.written_by) for section in sections]


def _missing(
    given: RenderInput, unread: int, authors: list[tuple[str, Authorship | None]]
) -> tuple[list[Gap], float]:
    gaps = list({(gap.what, gap.why): gap for gap in given.evidence.gaps}.values())
    if unread and "audit" not in given.model_fields_set:
        why = say(
            "This flow has no such step, so they are left out. CHANGELOG.md says how to update the flow."
        )
        gaps.append(Gap(what=step_name("audit"), why=why))
    elif unread and given.audit and given.audit.written_by and given.audit.written_by.by == "model":
        why = say("Sentences that it did not get to, and that are left out: {count}.", count=unread)
        gaps.append(Gap(what=step_name("audit"), why=why))
    failures = shortfalls(given.run, authors)
    repeats = Counter((gap.what, gap.why) for gap, _ in failures)
    missing = [
        Gap(what=what if count == 1 else say("{what} ({count} times)", what=what, count=count), why=why)
        for (what, why), count in repeats.items()
    ]
    share = given.evidence.coverage * (1 - LESSER_LOSS) ** len(gaps)
    for _, loss in failures:
        share *= 1 - loss
    return missing + gaps, round(share, 3)


def _section(title: str, output: dict[str, Any]) -> Section:
    content = {name: value for name, value in output.items() if name != "written_by"}
    return Section(title=title, content=content, written_by=output.get("written_by"))
