"""What the Recon, File Review, Code Review and Health agents see, write and return.

An input holds exactly what its prompt shows, so that claims are checked against what the model was given.
"""

from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field, field_validator

from schemas.authorship import Authorship
from schemas.base import Contract
from schemas.diligence.code import CoreFile
from schemas.diligence.facts import Fact
from schemas.diligence.forge import Issue
from schemas.diligence.report import Finding, Intent, Prose, Scores
from schemas.diligence.snapshot import Readme

README_CHARACTERS = 12_000
ISSUES_OF_EACH_STATE = 20
TOP_RISKS = 5
TOP_STRENGTHS = 3
HEALTH_FACTS = (
    *("maintenance", "archived", "mirror", "first_commit_date", "last_commit_date", "days_since_activity"),
    *("commits_90d", "commits_365d", "commits_previous_365d", "activity_trend", "contributors"),
    *("contributors_365d", "contributors_new", "contributors_retained", "contributors_departed"),
    *("top_author_share", "top_organisation_share", "bus_factor", "knowledge_gone", "releases"),
    *("latest_release", "days_since_release", "releases_365d", "release_interval_days", "breaking_releases"),
    *("stars", "star_growth_6m", "open_issues", "first_response_hours", "unanswered_issue_share"),
    *("days_since_maintainer_reply", "pr_turnaround_hours"),
)


def one_line(text: str, characters: int = 300) -> str:
    """Text without line breaks cannot close the fence that a prompt puts around it."""
    return " ".join(text.split())[:characters]


Line = Annotated[str, AfterValidator(one_line)]
Score = Annotated[int, Field(ge=1, le=5)]


class ReconInput(Contract):
    name: Line
    need: str | None = None
    readme: Readme | None = None
    description: Line | None = None
    issues: list[Issue] = []

    @field_validator("readme")
    @classmethod
    def _start_of_readme(cls, readme: Readme | None) -> Readme | None:
        if readme is None:
            return None
        # A line break other than \n would get no line number, and so could close the fence.
        lines = (" ".join(line.splitlines()) for line in readme.text[:README_CHARACTERS].split("\n"))
        return Readme(path=readme.path, text="\n".join(lines))

    @field_validator("issues")
    @classmethod
    def _short_issues(cls, issues: list[Issue]) -> list[Issue]:
        return [
            issue.model_copy(
                update={
                    "title": one_line(issue.title, 160),
                    "body": one_line(issue.body, 240),
                    "labels": [one_line(label, 30) for label in issue.labels[:4]],
                }
            )
            for state in ("open", "closed")
            for issue in [each for each in issues if each.state == state][:ISSUES_OF_EACH_STATE]
        ]


class IssueNote(Contract):
    number: int
    why: str = Field(max_length=240)


class ReconReply(Contract):
    summary: str = Field(max_length=1800)
    notable_issues: list[IssueNote] = Field(max_length=5)
    fit: Literal["yes", "partly", "no", "unknown"]
    fit_reason: str = Field(max_length=400)


class ReconOutput(Intent):
    written_by: Authorship | None = None  # type: ignore[assignment]


class HealthInput(Contract):
    facts: list[Fact]

    @field_validator("facts", mode="before")
    @classmethod
    def _listed(cls, facts: object) -> object:
        return list(facts.values()) if isinstance(facts, dict) else facts

    @field_validator("facts")
    @classmethod
    def _about_health(cls, facts: list[Fact]) -> list[Fact]:
        by_id = {fact.id: fact for fact in facts}
        return [by_id[fact_id] for fact_id in HEALTH_FACTS if fact_id in by_id]


class HealthReply(Contract):
    text: str = Field(max_length=1000)
    facts: list[str] = Field(max_length=16)


class HealthOutput(Prose):
    written_by: Authorship | None = None  # type: ignore[assignment]


class FileReviewInput(Contract):
    file: CoreFile


class Remark(Contract):
    line: int
    quote: str = Field(max_length=200)
    text: str = Field(max_length=280)


class FileReviewReply(Contract):
    # Findings come first, so that the scores follow from them.
    risks: list[Remark] = Field(max_length=3)
    highlights: list[Remark] = Field(max_length=2)
    architecture: Score
    naming: Score
    tests: Score
    docs: Score
    complexity: Score


class RankedFinding(Finding):
    model_config = ConfigDict(from_attributes=True)

    topic: str = "model"  # the rule that found it
    weight: float = 1.0  # how much it matters beside the findings of other files


class FileReviewOutput(Contract):
    path: str
    lines: int
    lines_read: list[tuple[int, int]]
    scores: Scores
    findings: list[RankedFinding]
    written_by: Authorship | None = None


class CodeReviewInput(Contract):
    reviews: list[FileReviewOutput | None]  # None for a file whose review failed

    @field_validator("reviews")
    @classmethod
    def _by_path(cls, reviews: list[FileReviewOutput | None]) -> list[FileReviewOutput | None]:
        """The order of the core files follows their churn, which must not change the prompt."""
        return [*sorted(filter(None, reviews), key=lambda review: review.path)]


class Choice(Contract):
    id: str = Field(max_length=12)
    text: str = Field(max_length=280)


class CodeReviewReply(Contract):
    risks: list[Choice] = Field(max_length=TOP_RISKS)
    strengths: list[Choice] = Field(max_length=TOP_STRENGTHS)


class CodeReviewOutput(Contract):
    scores: Scores
    risks: list[Finding]
    strengths: list[Finding]
    written_by: Authorship | None = None
