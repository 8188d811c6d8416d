"""The one thing to do after reading a report."""

from collections.abc import Sequence

from orchestrator.diligence.policy.finished import may_be_finished
from orchestrator.diligence.policy.flaw_fixes import dependency_fix, exploited_flaw_fix
from orchestrator.diligence.policy.table import Rule
from orchestrator.diligence.wording import sentences
from schemas.diligence.catalogue.advisories import LOWEST_FIXED_VERSION
from schemas.diligence.catalogue.history import LATEST_RELEASE
from schemas.diligence.catalogue.investigation import UPKEEP_SIGNALS
from schemas.diligence.catalogue.licence import LATER_LICENSE
from schemas.diligence.catalogue.maintenance import SUCCESSOR
from schemas.diligence.facts import Facts
from schemas.diligence.report import NextStep, Verdict
from schemas.diligence.request import Request
from schemas.language import say

_ON_DEPENDENCY_FLAWS = {"exploited_dependency_flaw", "serious_dependency_flaw", "unrated_dependency_flaw"}


def next_step(
    verdict: Verdict, holding: Sequence[Rule], facts: Facts, request: Request, *, has_missed: bool = False
) -> NextStep:
    """`holding` are the rules that hold the verdict down, the weightiest first."""
    step = _step(verdict, holding, facts, request, has_missed)
    is_minor = step.action in ("adopt", "keep") and any(rule.id == "dependency_flaw" for rule in holding)
    if is_minor and (fix := dependency_fix(facts)):
        step.text = sentences([step.text, fix.text])
    if (later := LATER_LICENSE.of(facts)) and step.action != "replace":
        warning = say("Later versions are under {licence}: check that before you upgrade.", licence=later)
        step.text = sentences([step.text, warning])
    return step


def _step(
    verdict: Verdict, holding: Sequence[Rule], facts: Facts, request: Request, has_missed: bool
) -> NextStep:
    in_use = bool(request.packages or request.location.ref)
    # A small remedy must not hide the graver fault that set the verdict.
    deciding = [rule for rule in holding if rule.ceiling == verdict]
    actions = {rule.action for rule in deciding}
    if any(rule.is_flaw and rule.action == "replace" for rule in deciding):
        text = say(
            "Do not install it. Where it was installed, remove it and replace the secrets within its reach."
        )
        return NextStep(action="replace", text=text)
    if deciding and deciding[0].id == "package_unproven":
        text = say("Check the package's name and publisher: this report may describe another project.")
        return NextStep(action="investigate", text=text)
    if "replace" in actions:
        return _replace(deciding, facts, in_use)
    if deciding and deciding[0].id == "requirement_unmet":
        text = say(
            "It does not meet your need: confirm that at the cited lines, or look for another project."
        )
        return NextStep(action="investigate", text=text)
    if deciding and deciding[0].is_need and deciding[0].id != "requirements_unchecked":
        return _check_need()
    if "upgrade" in actions and (step := _upgrade(deciding, facts)):
        return step
    if any(rule.id == "no_license" for rule in deciding):
        text = say("Get its authors' written permission, or choose another project.")
        return NextStep(action="legal_review", text=text)
    if "legal_review" in actions:
        return NextStep(action="legal_review", text=say("Have the licence reviewed before you rely on it."))
    if any(rule.id in _ON_DEPENDENCY_FLAWS for rule in deciding) and (step := dependency_fix(facts)):
        return step
    if [rule.id for rule in deciding] == ["maintenance_unknown"]:
        text = say("Assess it again from its URL, or from a full, fresh clone.")
        return NextStep(action="investigate", text=text)
    if verdict in {"caution", "not_recommended"} or "investigate" in actions:
        return investigate()
    return _go_on({rule.id for rule in holding}, in_use, has_missed)


def _go_on(rule_ids: set[str], in_use: bool, has_missed: bool) -> NextStep:
    """For a project in which nothing serious was found."""
    if rule_ids & {"services_unchecked", "recent_flaws_unchecked", "readings_unchecked", "clone_unchecked"}:
        text = say("Mend the cause under “What is missing”, and assess it again before you rely on it.")
        return NextStep(action="investigate", text=text)
    if "requirement_undecided" in rule_ids:
        return _check_need()
    if rule_ids & {"findings_undecided", "defects_undecided"}:
        text = say("Have an engineer check the unproven findings before you rely on it.")
        return NextStep(action="investigate", text=text)
    if "requirements_unchecked" in rule_ids:
        keep = say("Keep using it, and check that it meets your need.")
        adopt = say("Adopt it only after a check that it meets your need.")
    elif rule_ids & {"flaws_unchecked", "flaws_undecided"}:
        keep = say("Keep using it, and check its security advisories.")
        adopt = say("Adopt it, after a check of its security advisories.")
    elif rule_ids & {
        "dependency_files_unchecked",
        "flawed_dependency_may_ship",
        "images_unchecked",
        "license_policy_unchecked",
        "version_unchecked",
    }:
        keep = say("Keep using it, and check the dependencies that this report could not.")
        adopt = say("Adopt it, after a check of the dependencies that this report could not check.")
    elif has_missed:
        keep = say("Keep using it, and complete the check that was missed.")
        adopt = say("Adopt it, after the check that was missed is made.")
    else:
        keep, adopt = say("Keep using it."), say("Adopt it.")
    return NextStep(action="keep", text=keep) if in_use else NextStep(action="adopt", text=adopt)


def investigate() -> NextStep:
    return NextStep(action="investigate", text=say("Have an engineer weigh this risk before you rely on it."))


def _check_need() -> NextStep:
    text = say("Check the requirements that are not shown to be met before you rely on it.")
    return NextStep(action="investigate", text=text)


def _successor(facts: Facts) -> str | None:
    """A stranger's issue must not send users elsewhere, so only the README's word counts."""
    in_readme = (each.successor for each in UPKEEP_SIGNALS.of(facts) or [] if each.citations[0].path)
    return SUCCESSOR.of(facts) or next(filter(None, in_readme), None)


def _replace(deciding: Sequence[Rule], facts: Facts, in_use: bool) -> NextStep:
    grounds = [rule.id for rule in deciding if rule.action == "replace"]
    if grounds == ["abandoned"] and may_be_finished(facts):
        text = say("Check how widely it is used, and replace it unless many rely on it as it is.")
        return NextStep(action="investigate", text=text)
    if successor := _successor(facts):
        text = say("Use the successor that it names instead: {successor}", successor=successor)
    else:
        text = say("Plan to replace it.") if in_use else say("Choose another project.")
    return NextStep(action="replace", text=text)


def _upgrade(deciding: Sequence[Rule], facts: Facts) -> NextStep | None:
    if any(rule.action == "upgrade" and rule.risk == "security" for rule in deciding):
        if fixed := LOWEST_FIXED_VERSION.of(facts):
            text = say("Upgrade to {version} or later, which fixes its known flaws.", version=fixed)
            return NextStep(action="upgrade", text=text)
        if step := exploited_flaw_fix(facts):
            return step
        text = say("No release fixes all of its known flaws: check whether they affect you.")
        return NextStep(action="investigate", text=text)
    if latest := LATEST_RELEASE.of(facts):
        return NextStep(action="upgrade", text=say("Upgrade to {version}.", version=latest))
    return None
