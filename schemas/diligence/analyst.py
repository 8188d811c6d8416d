"""What the Risk Analyst sees, writes and returns."""

from typing import Literal

from pydantic import Field, computed_field

from schemas.authorship import Authorship
from schemas.base import Contract
from schemas.diligence.agents import CodeReviewOutput, HealthOutput, ReconOutput, one_line
from schemas.diligence.judgement import Evidence
from schemas.diligence.report import RiskClass, Verdict


class AnalystInput(Contract):
    """The computed fields are the lines that the prompt shows, and so all that can confirm a claim."""

    evidence: Evidence
    recon: ReconOutput | None
    health: HealthOutput | None
    code_review: CodeReviewOutput | None
    summary_characters: int = 1200  # lowered for a model with a small context

    @computed_field  # type: ignore[prop-decorator]
    @property
    def fact_lines(self) -> list[str]:
        """Lists of records reach the analyst through the policy's reasons."""
        return [
            one_line(f"{fact.id}: {fact.value}", 120)
            for fact in self.evidence.facts.values()
            if isinstance(fact.value, str | int | float) or fact.value == []
        ]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def policy_lines(self) -> list[str]:
        risks = [
            one_line(f"{name} is {risk.level}. {' '.join(reason.text for reason in risk.reasons)}", 600)
            for name, risk in self.evidence.judgement.risks.items()
        ]
        return risks + [one_line(f"Missing: {gap.what}", 100) for gap in self.evidence.gaps[:6]]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary_lines(self) -> list[str]:
        lines = []
        if self.recon:
            lines.append(f"Purpose: {self.recon.summary}")
            if self.recon.fit:
                lines.append(f"Meets the need: {self.recon.fit}. {self.recon.fit_reason or ''}")
        if self.health:
            lines.append(f"Health: {self.health.text}")
        if review := self.code_review:
            scores = ", ".join(f"{name} {score}" for name, score in review.scores if score)
            lines.append(f"Code scores, 5 is best: {scores or 'none'}")
            for title, findings in (("Code risks", review.risks), ("Code strengths", review.strengths)):
                lines.append(
                    f"{title}: " + " ".join(f"{each.citation.path}: {each.text}" for each in findings)
                )
        return [one_line(line, self.summary_characters) for line in lines]


class RaisedRisk(Contract):
    risk: RiskClass
    level: Literal["medium", "high", "critical"]
    reason: str = Field(max_length=280)
    facts: list[str] = Field(max_length=6)


class AnalystReply(Contract):
    raised_risks: list[RaisedRisk] = Field(max_length=5)
    verdict: Verdict
    conclusion: str = Field(max_length=300)
    reasoning: str = Field(max_length=1500)
    facts: list[str] = Field(max_length=16)


class AnalystOutput(Contract):
    verdict: Verdict | None
    conclusion: str
    reasoning: str  # empty where the risk table says it all
    facts: list[str] = []
    raised_risks: list[RaisedRisk] = []
    written_by: Authorship | None = None
