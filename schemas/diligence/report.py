"""The published JSON report, and the digest that summaries list."""

from datetime import date
from typing import Annotated, Any, Literal, NamedTuple, get_args

from schemas.authorship import Authorship
from schemas.base import OMITTED_IF_EMPTY, Contract
from schemas.diligence.catalogue.investigation import Category, RequirementStatus
from schemas.diligence.counted_flaws import CountedFlaw
from schemas.diligence.facts import Citation, Fact, FactType, Gap, Value
from schemas.diligence.forges import ForgeKind
from schemas.diligence.policy import Severity, Use
from schemas.language import Language
from schemas.statements import Place
from schemas.usage import Usage

REPORT_FORMAT = 1

Verdict = Literal["strongly_recommend", "recommend", "caution", "not_recommended"]
RiskClass = Literal["technical_debt", "maintenance", "community", "license", "security"]
RiskLevel = Literal["low", "medium", "high", "critical", "unknown"]
Fit = Literal["yes", "partly", "no", "unknown"]
Action = Literal["adopt", "keep", "upgrade", "legal_review", "replace", "investigate"]

# Both run from best to worst. "Could not tell" ranks below a clean result and above a found fault.
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
RISK_LEVELS: tuple[RiskLevel, ...] = ("low", "unknown", "medium", "high", "critical")
RISK_CLASSES: tuple[RiskClass, ...] = get_args(RiskClass)


def worst_verdict(*verdicts: Verdict) -> Verdict:
    return max(verdicts, key=VERDICTS.index)


class Span(Contract):
    """A piece of a sentence."""

    text: str
    fact: Annotated[str | None, OMITTED_IF_EMPTY] = None  # the id of the fact that it states


class Reason(Contract):
    rule: str  # a stable id in every language, which exceptions and change reports compare
    text: str
    facts: list[str] = []
    level: RiskLevel | None = None  # what this reason alone would rate its risk
    spans: Annotated[list[Span], OMITTED_IF_EMPTY] = []  # `text` in pieces, if it states a fact's value

    def reworded(self, text: str) -> "Reason":
        return self.model_copy(update={"text": text, "spans": []})


class Risk(Contract):
    level: RiskLevel
    reasons: list[Reason]  # the main one first


class NextStep(Contract):
    action: Action
    text: str


class Scores(Contract):
    """Each 1 to 5, or null where the evidence supports no score."""

    architecture: float | None = None
    naming: float | None = None
    tests: float | None = None
    docs: float | None = None
    complexity: float | None = None


class Finding(Contract):
    kind: Literal["risk", "highlight"]
    text: str
    citation: Citation
    # These are null for a highlight, and for what code measured.
    severity: Severity | None = None
    category: Category | None = None
    status: Literal["confirmed", "unproven"] | None = None
    evidence: list[Place] = []  # the lines that its verifier cited


class CitedSentence(Contract):
    text: str
    evidence: list[Place]


class Requirement(Contract):
    text: str
    status: RequirementStatus
    evidence: list[Place]
    explanation: list[CitedSentence] = []
    absent_words: list[str] = []  # looked for, and in no code
    leads: list[Place] = []  # where to look, if the status is unknown


class ReviewedFile(Contract):
    path: str
    by: Literal["model", "rules"]
    reason: str  # why it is a core file
    lines: int
    lines_read: list[tuple[int, int]]
    scores: Scores
    findings: list[Finding]


class Review(Contract):
    scores: Scores
    risks: list[Finding]
    strengths: list[Finding]
    files: list[ReviewedFile]  # the core files
    further_files: list[ReviewedFile] = []
    refuted: int = 0  # findings that a verifier refuted, which are left out
    written_by: Authorship | None


class NotableIssue(Contract):
    number: int
    title: str
    url: str
    why: str


class Intent(Contract):
    summary: str
    sentences: list[CitedSentence] = []  # those of `summary`, where a model wrote it
    notable_issues: list[NotableIssue]
    fit: Fit | None  # of all `requirements` together; null when no need was stated
    fit_reason: str | None
    written_by: Authorship


class Prose(Contract):
    text: str
    facts: list[str] = []
    written_by: Authorship
    is_picked: bool = False  # its author chose the points, and code worded them


class Section(Contract):
    """The output of a role that a team added to the flow."""

    title: str
    content: dict[str, Any]
    written_by: Authorship | None = None


class Report(Contract):
    format: int = REPORT_FORMAT
    run_id: str
    target: str
    name: str  # the repository's, or the package's if it is one of several
    repository: str | None = None  # its repository's name, in the second case
    url: str | None
    forge: ForgeKind | None
    commit: str | None
    version: str | None
    subfolder: str | None
    as_of: date
    language: Language
    need: str | None
    requirements: list[Requirement] = []
    verdict: Verdict | None
    best_allowed_verdict: Verdict | None
    conclusion: str
    reasoning: Prose | None
    conditions: list[Reason] = []  # of adoption, each under the rule that calls for it
    next_step: NextStep | None
    missed_checks: list[Reason] = []  # what was due and could not be checked
    to_improve: list[Reason]  # what would have to change for a better verdict
    risks: dict[RiskClass, Risk]
    license_by_use: dict[Use, Risk]
    shipping: Use | None = None  # the use that the verdict is for; null for any
    completeness: float
    missing: list[Gap]
    intent: Intent | None
    review: Review
    health: Prose | None
    sections: list[Section] = []
    facts: dict[str, Fact]
    dropped_claims: int = 0  # a model's citations and sentences that did not pass the checks
    usage: Usage
    seconds: float


class Relicensing(NamedTuple):
    former_license: str
    day: date


class Digest(Contract):
    """A report in a few hundred bytes, stored on its run so that lists need not open the report."""

    name: str
    repository: str | None = None  # as in the report
    url: str | None
    commit: str | None
    as_of: date
    need: str | None = None
    verdict: Verdict | None
    best_allowed_verdict: Verdict | None
    attention: int  # higher needs attention sooner: the verdict, then the risk levels
    conclusion: str
    main_reason: str
    next_step: NextStep | None
    risks: dict[RiskClass, RiskLevel]
    rules: list[str]  # ids of the policy rules that hold the verdict down
    missed_checks: dict[str, str] = {}  # by rule: what was due and could not be checked
    concerns: dict[str, str] = {}  # by rule: the faults that are serious, or bear on security
    policy_hash: str
    key_facts: dict[str, Any]  # id to value: license, maintenance, bus_factor, last_commit_date, ...
    advisories: list[str] | None  # ids that count against the project; null when not checked
    flaws: list[CountedFlaw] | None = None  # those behind `rules`; null in a digest of an earlier release
    key_people: list[str] | None  # names of those still active
    stopped_people: dict[str, date] | None = None  # main authors silent for a year, with their last commit
    former_key_people: list[str] = []  # those of them who were key people a year ago
    method: str = ""  # equal where the same repovet read and judged
    completeness: float
    # Why rules wrote a part although a model was named, with the number of such parts.
    fallback_reasons: dict[str, int] = {}
    denied_parts: dict[str, str] = {}  # what ships under a denied licence: by name or folder, in words
    abandoned_since: date | None = None  # the day on which its last sign of life grew too old

    @property
    def repository_name(self) -> str:
        return self.repository or self.name

    def fact(self, declared: FactType[Value]) -> Value | None:
        """None unless the fact is known, and is one that digests keep."""
        stored = self.key_facts.get(declared.id)
        return None if stored is None else declared.read(stored)

    def knows(self, declared: FactType[Any]) -> bool:
        return self.key_facts.get(declared.id) is not None

    def differs_only_in_day(self, other: "Digest") -> bool:
        return vars(self) | {"as_of": other.as_of} == vars(other)

    @property
    def relicensing(self) -> Relicensing | None:
        """The change that led to today's licence."""
        if since := self.key_facts.get("license_since"):
            return Relicensing(self.key_facts["former_license"], date.fromisoformat(since))
        return None


class Rendered(Contract):
    report: Report
    digest: Digest
