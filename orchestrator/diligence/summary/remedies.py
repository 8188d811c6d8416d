"""What would remove each open risk of an assessment, and the direct dependency at which to do it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from orchestrator.diligence.policy.table import rules_by_id
from orchestrator.diligence.summary.entries import Assessed
from orchestrator.diligence.summary.projects import project_of
from schemas.diligence.catalogue.advisories import LOWEST_FIXED_VERSION
from schemas.diligence.counted_flaws import CountedFlaw
from schemas.diligence.report import Verdict
from schemas.diligence.rows import Row

RemedyKind = Literal["remove", "upgrade", "unfixed", "replace", "update", "legal_review", "investigate"]

_KIND_OF_ACTION: dict[str | None, RemedyKind] = {
    "replace": "replace",
    "upgrade": "update",
    "legal_review": "legal_review",
}
_SEVERITY_WEIGHTS = {"critical": 10, "high": 5, None: 5, "medium": 2, "low": 1}
_CERTAIN_EXPLOIT_FACTOR = 10  # by which an EPSS of 1 multiplies a flaw's weight
_VERDICT_WEIGHTS: dict[Verdict | None, int] = {"not_recommended": 20, "caution": 6}
_LEAST_WEIGHT = 2


@dataclass(frozen=True, slots=True)
class Remedy:
    """For one flaw or fault of one package or repository, in one project."""

    kind: RemedyKind
    ecosystem: str  # empty for a repository
    name: str
    direct: str  # the direct dependency that alone brings it in, or else itself
    project: str
    place: str  # where to find it
    ships: bool
    weight: float
    assessed: Assessed
    flaw: CountedFlaw | None = None
    version: str | None = None  # that fixes the flaw
    reason: str = ""
    shared_by: Sequence[str] = ()


def remedies_of(one: Assessed) -> Iterator[Remedy]:
    if one.is_accepted or not (one.digest.flaws or one.needs_attention):
        return
    is_package = one.entries[0].row.package is not None
    # A package's own lock file is not the user's to change. Its rule then stands for such a flaw.
    flaws = [flaw for flaw in one.open_flaws if flaw.is_certain and not (is_package and flaw.dependency)]
    fault = _fault(one, {rule for flaw in flaws for rule in flaw.rules})
    flaws = [flaw for flaw in flaws if not one.suppression_of_flaw(flaw.id, flaw.dependency)]
    if one.has_finding and one.exception and not (fault or flaws):
        fault = "investigate", one.digest.verdict, one.exception.text
    yield from (_of_dependency(one, flaw) for flaw in flaws if flaw.dependency)
    own = [flaw for flaw in flaws if not flaw.dependency]
    free_of_all = one.digest.fact(LOWEST_FIXED_VERSION)
    for entry in one.entries:
        for flaw in own:
            version = flaw.fixed_in and (free_of_all or flaw.fixed_in)
            yield _of_row(one, entry.row, _kind_of(flaw), _weight_of(flaw), flaw=flaw, version=version)
        if fault:
            kind, verdict, reason = fault
            yield _of_row(one, entry.row, kind, _VERDICT_WEIGHTS.get(verdict, _LEAST_WEIGHT), reason=reason)


def _fault(one: Assessed, of_flaws: set[str]) -> tuple[RemedyKind, Verdict | None, str] | None:
    """The weightiest thing besides its flaws that makes it need attention."""
    digest, known = one.digest, rules_by_id()
    held = (known[rule] for rule in one.open_rules if rule in known and rule not in of_flaws)
    faults = [
        rule
        for rule in held
        if (rule.ceiling in _VERDICT_WEIGHTS or rule.needs_attention) and not one.suppression_of_rule(rule.id)
    ]
    if rule := next((each for each in faults if each.action == "replace"), faults[0] if faults else None):
        kind = _KIND_OF_ACTION.get(rule.action, "investigate")
        return kind, rule.ceiling, digest.concerns.get(rule.id, digest.main_reason)
    if one.has_unaccepted_risk and (
        digest.verdict != digest.best_allowed_verdict or not (of_flaws or one.acceptances)
    ):
        return "investigate", digest.verdict, digest.main_reason
    return None


def _kind_of(flaw: CountedFlaw) -> RemedyKind:
    if flaw.malware:
        return "remove"
    return "upgrade" if flaw.fixed_in else "unfixed"


def _weight_of(flaw: CountedFlaw) -> float:
    return _SEVERITY_WEIGHTS[flaw.severity] * (1 + (_CERTAIN_EXPLOIT_FACTOR - 1) * (flaw.epss or 0))


def _of_row(
    one: Assessed,
    row: Row,
    kind: RemedyKind,
    weight: float,
    flaw: CountedFlaw | None = None,
    version: str | None = None,
    reason: str = "",
) -> Remedy:
    name = row.package.name if row.package else one.digest.name
    return Remedy(
        kind=kind,
        ecosystem=row.package.ecosystem if row.package else "",
        name=name,
        direct=row.via[0] if row.via and not row.shared_by else name,
        shared_by=row.shared_by,
        project=project_of(row),
        place=row.included_by or row.source or "",
        ships=row.ships,
        weight=weight,
        assessed=one,
        flaw=flaw,
        version=version,
        reason=reason,
    )


def _of_dependency(one: Assessed, flaw: CountedFlaw) -> Remedy:
    assert flaw.dependency, "the caller has picked these"
    return Remedy(
        kind=_kind_of(flaw),
        ecosystem=flaw.dependency.ecosystem,
        name=flaw.dependency.name,
        direct=flaw.via[0] if flaw.via and not flaw.shared_by else flaw.dependency.name,
        shared_by=flaw.shared_by,
        project=one.digest.name,
        place=one.digest.name,
        ships=True,
        weight=_weight_of(flaw),
        assessed=one,
        flaw=flaw,
        version=flaw.fixed_in,
    )
