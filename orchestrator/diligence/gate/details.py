"""The sentence for each finding of one assessment."""

from functools import cached_property

from orchestrator.diligence.gate.findings import WHOLE_VERDICT, GateFinding
from orchestrator.diligence.gate.phrases import flaw_name
from orchestrator.diligence.policy.table import placeholders, rules_by_id
from orchestrator.diligence.summary.entries import Assessed, FlawKey, Summary, flaw_key
from orchestrator.diligence.wording import sentences, translated
from schemas.diligence.catalogue.advisories import (
    OWN_ADVISORIES,
    VULNERABLE_DEPENDENCIES,
    VULNERABLE_OTHER_DEPENDENCIES,
    KnownFlaw,
)
from schemas.diligence.counted_flaws import CountedFlaw
from schemas.diligence.report import Report
from schemas.language import say


class Details:
    """What a digest leaves to its report, which is read when it is first needed."""

    def __init__(self, summary: Summary, one: Assessed) -> None:
        self._summary, self._one = summary, one

    @cached_property
    def report(self) -> Report | None:
        return self._summary.report_of(self._one.entries[0].run_id or "")

    @cached_property
    def _flaws(self) -> dict[FlawKey, KnownFlaw]:
        facts = self.report.facts if self.report else {}
        found: dict[FlawKey, KnownFlaw] = {
            flaw_key(own.id, None): own for own in OWN_ADVISORIES.of(facts) or ()
        }
        for fact in (VULNERABLE_DEPENDENCIES, VULNERABLE_OTHER_DEPENDENCIES):
            for flaw in fact.of(facts) or ():
                found.setdefault((flaw.id, flaw.package, flaw.version), flaw)
        return found

    def record_of(self, flaw: CountedFlaw) -> KnownFlaw | None:
        return self._flaws.get(flaw_key(flaw.id, flaw.dependency))

    def sentence(self, finding: GateFinding) -> str:
        if finding.flaw:
            return self._of_flaw(finding.flaw)
        digest = self._one.digest
        if finding.rule == WHOLE_VERDICT:
            return digest.conclusion
        if text := (digest.concerns | digest.missed_checks).get(finding.rule):
            return text
        risks = self.report.risks.values() if self.report else ()
        stated = (each.text for risk in risks for each in risk.reasons if each.rule == finding.rule)
        rule = rules_by_id().get(finding.rule)
        plain = (translated(each) for each in (rule.reasons if rule else ()) if not placeholders(each))
        return next(stated, "") or next(plain, digest.main_reason)

    def _of_flaw(self, flaw: CountedFlaw) -> str:
        name = flaw_name(flaw)
        record = self.record_of(flaw)
        what = record.summary.strip().rstrip(".") if record else ""
        return sentences(
            [
                say("{flaw}: {summary}.", flaw=name, summary=what) if what else say("{flaw}.", flaw=name),
                say("It is known to be exploited.") if flaw.exploited_since else "",
                "" if flaw.is_certain else say("It may or may not apply."),
                say("Fixed in {version}.", version=flaw.fixed_in) if flaw.fixed_in else "",
            ]
        )
