"""An assessment as single findings, so that each can be new, old or accepted on its own."""

from collections.abc import Iterator
from dataclasses import dataclass

from orchestrator.diligence.policy.table import rules_by_id
from orchestrator.diligence.summary.entries import Assessed
from orchestrator.diligence.summary.exceptions import Suppression
from schemas.diligence.counted_flaws import CountedFlaw
from schemas.diligence.report import VERDICTS, Digest, Verdict, worst_verdict

# Stands for a verdict that no rule accounts for, as when a model went below the policy.
WHOLE_VERDICT = "verdict"
_MALWARE_RULES = ("malware", "malicious_dependency")
# These checks are missed for the way a project is laid out or hosted, whichever version is in use.
_LASTING_GAPS = ("dependency_files_unchecked", "version_unchecked", "clone_unchecked")
_SAY_NOTHING_OF_MALWARE = ("exploitation_unchecked", "license_unchecked", "license_look_ups_unchecked")


@dataclass(frozen=True, slots=True)
class GateFinding:
    """One known flaw, or one rule that holds the verdict down for another reason."""

    rule: str  # of a flaw, the weightiest that it triggers
    ceiling: Verdict  # the best verdict that it allows
    flaw: CountedFlaw | None = None
    suppression: Suppression | None = None
    is_missed_check: bool = False

    @property
    def is_malware(self) -> bool:
        """Malware that comes with installing the package, unlike that among its own development tools."""
        return self.rule in _MALWARE_RULES

    @property
    def is_lasting_gap(self) -> bool:
        return self.rule in _LASTING_GAPS

    @property
    def is_missed_for_good(self) -> bool:
        """Trying again may not help, so a team needs an exception to live with it."""
        return self.rule in (*_LASTING_GAPS, "source_unchecked")

    @property
    def may_be_malware(self) -> bool:
        """A look-up that was missed could have shown some."""
        if not self.is_missed_check:
            return self.is_malware
        if self.flaw:
            return self.flaw.malware
        return self.rule not in (*_LASTING_GAPS, *_SAY_NOTHING_OF_MALWARE)


def findings_of(one: Assessed) -> list[GateFinding]:
    """The weightiest first."""
    digest = one.digest
    found = [*_of_flaws(one), *_of_rules(one)]
    if digest.verdict and all(each.ceiling != digest.verdict for each in found):
        found.append(GateFinding(WHOLE_VERDICT, digest.verdict, suppression=_of_whole(one)))
    return sorted(found, key=lambda each: -VERDICTS.index(each.ceiling))


def _of_whole(one: Assessed) -> Suppression | None:
    return one.exception.acceptance if one.exception and one.is_accepted else None


def _ceiling(rule_id: str, digest: Digest) -> Verdict:
    """A stored digest may name a rule that the table no longer has."""
    rule = rules_by_id().get(rule_id)
    return rule.ceiling if rule else digest.verdict or VERDICTS[0]


def _of_flaws(one: Assessed) -> Iterator[GateFinding]:
    for flaw in one.digest.flaws or ():
        if flaw.rules:
            ceilings = {rule: _ceiling(rule, one.digest) for rule in flaw.rules}
            worst = worst_verdict(*ceilings.values())
            rule = next(rule for rule, ceiling in ceilings.items() if ceiling == worst)
            is_missed = rule in one.missed_checks
            suppression = (
                None if is_missed else one.suppression_of_flaw(flaw.id, flaw.dependency) or _of_whole(one)
            )
            yield GateFinding(rule, worst, flaw, suppression, is_missed)


def _of_rules(one: Assessed) -> Iterator[GateFinding]:
    digest = one.digest
    of_flaws = {rule for flaw in digest.flaws or () for rule in flaw.rules}
    holding = [rules_by_id()[rule] for rule in digest.rules if rule in rules_by_id()]
    repeated = {covered for rule in holding for covered in rule.covers} - digest.missed_checks.keys()
    for rule in dict.fromkeys((*digest.rules, *digest.missed_checks)):
        if rule not in of_flaws and rule not in repeated:
            is_missed = rule in one.missed_checks
            suppression = None if is_missed else one.suppression_of_rule(rule) or _of_whole(one)
            yield GateFinding(
                rule, _ceiling(rule, digest), suppression=suppression, is_missed_check=is_missed
            )
