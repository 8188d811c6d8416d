"""What the policy makes of the facts, and what the Risk Analyst adds to that."""

from typing import Literal

from pydantic import Field

from schemas.authorship import Authorship
from schemas.base import Contract
from schemas.diligence.facts import Fact, Gap
from schemas.diligence.report import NextStep, Reason, Risk, RiskClass, Verdict
from schemas.policy import Use


class Judgement(Contract):
    best_allowed_verdict: Verdict | None  # None where there is nothing to judge
    conclusion: str
    risks: dict[RiskClass, Risk]
    license_by_use: dict[Use, Risk]
    held_down_by: list[Reason]  # every rule that forbids the best verdict, the weightiest first
    to_improve: list[Reason]  # what would lift the verdict by one step
    next_step: NextStep | None


class Evidence(Contract):
    facts: dict[str, Fact]
    gaps: list[Gap]
    coverage: float  # the share of the deciding facts that could be established
    judgement: Judgement


class RaisedRisk(Contract):
    risk: RiskClass
    level: Literal["medium", "high", "critical"]
    reason: str = Field(description="One sentence.")
    facts: list[str] = Field([], description="Ids of the facts that it rests on.")


class AnalystReply(Contract):
    raised_risks: list[RaisedRisk] = Field([], description="Only risks that the policy rates too low.")
    verdict: Verdict
    conclusion: str = Field(description="One sentence of at most 35 words that says why.")
    reasoning: str = Field(description="At most 150 words.")
    facts: list[str] = Field([], description="Ids of the facts that the reasoning rests on.")


class AnalystOutput(Contract):
    verdict: Verdict | None
    conclusion: str
    reasoning: str  # empty where the risk table says it all
    facts: list[str] = []
    raised_risks: list[RaisedRisk] = []
    written_by: Authorship | None = None
