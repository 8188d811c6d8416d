"""Merges what the collectors found, and lets the policy judge it."""

from orchestrator.diligence.policy.completeness import coverage
from orchestrator.diligence.policy.judge import judge, nothing_to_judge
from orchestrator.diligence.policy.look_ups import failed_steps, with_missed
from orchestrator.diligence.policy.maintenance import maintenance_state
from orchestrator.diligence.policy.outlook import weighed_forecast
from schemas.diligence.catalogue import CATALOGUE, declared_in, investigation
from schemas.diligence.catalogue.advisories import MISSED_LOOK_UPS, OWN_ADVISORIES
from schemas.diligence.catalogue.forge import FORGE_SECURITY_POLICY
from schemas.diligence.catalogue.maintenance import MAINTENANCE, SILENCE_CHANCE
from schemas.diligence.catalogue.package import (
    PACKAGE_DEPRECATION,
    PACKAGE_EXISTS,
    PACKAGE_LICENSE,
    REPOSITORY_UNREAD,
)
from schemas.diligence.catalogue.practices import SECURITY_POLICY
from schemas.diligence.facts import Collected, Fact, Facts, Gap
from schemas.diligence.judgement import Evidence
from schemas.diligence.request import Request, Unread
from schemas.diligence.steps import EvidenceInput
from schemas.errors import PermanentError
from schemas.language import say
from schemas.messages import Message, holds_messages, worded


def weigh(given: EvidenceInput) -> Evidence:
    """Pure. The result holds every fact of the catalogue, in its order, as unknown where need be.

    Raises PermanentError for a package of which nothing is known.
    """
    collected = [_in_words(each) for each in (given.snapshot, given.forge, given.advisories) if each]
    absent = say("It was not collected.")
    found = {fact.id: fact for each in collected for fact in each.facts}
    facts = {
        name: found.get(name) or declared.unknown(absent) for name, declared in CATALOGUE.items()
    } | found
    facts |= {each.id: each.not_applicable(say("No model was used.")) for each in declared_in(investigation)}
    facts[SECURITY_POLICY.id] = _security_policy(facts)
    facts[MISSED_LOOK_UPS.id] = with_missed(facts, failed_steps(given.forge, given.advisories))
    facts[MAINTENANCE.id] = maintenance = maintenance_state(facts, given.snapshot.date_is_confirmed)
    facts[SILENCE_CHANCE.id] = weighed_forecast(facts, given.snapshot.date_is_confirmed)

    gaps = [gap for each in collected for gap in each.gaps]
    if given.snapshot.commit is None and given.request.packages:
        unread = given.request.unread or Unread(cause="unreadable", why=str(given.snapshot.gaps[0].why))
        return _of_package(given.request, unread, facts, gaps)
    facts[REPOSITORY_UNREAD.id] = REPOSITORY_UNREAD.not_applicable(say("The repository was read."))
    if given.snapshot.commit is None:
        return Evidence(facts=facts, gaps=gaps, coverage=0, judgement=nothing_to_judge())
    if maintenance.status == "unknown":
        gaps.append(Gap(what=say("Maintenance"), why=maintenance.note or absent))
    covered = coverage(facts)
    return Evidence(facts=facts, gaps=gaps, coverage=covered, judgement=judge(facts, covered, given.request))


def weigh_package(request: Request, collected: Collected) -> Evidence:
    """For a request without a repository. The result holds only the facts that a package has."""
    assert request.unread
    found = _in_words(collected)
    gaps = [Gap(what=say("Code and history"), why=request.unread.why), *found.gaps]
    return _of_package(request, request.unread, {fact.id: fact for fact in found.facts}, gaps)


def _of_package(request: Request, unread: Unread, facts: dict[str, Fact], gaps: list[Gap]) -> Evidence:
    """Raises PermanentError if nothing is known, since any verdict would then read as an all-clear."""
    flaws = OWN_ADVISORIES.of(facts)
    is_listed = any(flaw.affects is not False for flaw in flaws or ())
    is_described = any(each.of(facts) for each in (PACKAGE_LICENSE, PACKAGE_DEPRECATION))
    is_doubted = PACKAGE_EXISTS.of(facts) is False  # no database lists a misspelt name
    if not is_listed and (is_doubted or (flaws is None and not is_described)):
        raise PermanentError(_why_unknown(unread, facts))
    facts[REPOSITORY_UNREAD.id] = REPOSITORY_UNREAD.known(unread.cause, note=unread.why)
    covered = coverage(facts)
    return Evidence(facts=facts, gaps=gaps, coverage=covered, judgement=judge(facts, covered, request))


def _why_unknown(unread: Unread, facts: Facts) -> str:
    if OWN_ADVISORIES.of(facts) is None:
        miss = OWN_ADVISORIES.note(facts)
        return say("{cause} (Known flaws could not be ruled out: {miss})", cause=unread.why, miss=miss)
    return str(PACKAGE_EXISTS.note(facts)) if PACKAGE_EXISTS.of(facts) is False else unread.why


def _in_words(collected: Collected) -> Collected:
    """In this run's language, whichever run stored it."""
    gaps = [Gap(what=str(gap.what), why=str(gap.why)) for gap in collected.gaps]
    return Collected(facts=list(map(_fact_in_words, collected.facts)), gaps=gaps)


def _fact_in_words(fact: Fact) -> Fact:
    if holds_messages((fact.value, fact.citations)):
        return Fact.model_validate(worded(fact.model_dump()))
    return fact.model_copy(update={"note": str(fact.note)}) if isinstance(fact.note, Message) else fact


def _security_policy(facts: Facts) -> Fact:
    if SECURITY_POLICY.of(facts) or not FORGE_SECURITY_POLICY.of(facts):
        return facts[SECURITY_POLICY.id]
    on_forge = facts[FORGE_SECURITY_POLICY.id]
    return SECURITY_POLICY.known(
        True, note=on_forge.note, citations=on_forge.citations, origin=FORGE_SECURITY_POLICY.origin
    )
