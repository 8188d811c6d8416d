"""The words for a row that the terminal, the comment and SARIF share. All are plain, unescaped text."""

from orchestrator.diligence.gate.decision import GateOutcome, RowDecision
from orchestrator.diligence.policy.flaw_fixes import sharers
from orchestrator.diligence.summary.exceptions import Acceptance, Suppression
from orchestrator.diligence.wording import level_name, listed
from schemas.diligence.counted_flaws import CountedFlaw
from schemas.diligence.rows import Row
from schemas.language import say


def flaw_name(flaw: CountedFlaw) -> str:
    gravity = level_name(flaw.severity).lower() if flaw.severity else say("unrated")
    name = say("{flaw} ({gravity})", flaw=flaw.id, gravity=say("malware") if flaw.malware else gravity)
    if held := flaw.dependency:
        return say("{flaw} in its dependency {package}", flaw=name, package=f"{held.name} {held.version}")
    return name


def row_name(row: Row) -> str:
    package = row.package
    return " ".join(filter(None, (package.name, package.version or row.requirement))) if package else row.text


def suppression(given: Suppression) -> str:
    if isinstance(given, Acceptance):
        return say("Accepted until {day}: {why}", day=given.expires, why=given.reason)
    return given.reason


def route(row: Row) -> str:
    """What brings an indirect package in."""
    packages = sharers(row.shared_by) if row.shared_by else " → ".join(row.via)
    return say("through {packages}", packages=packages) if packages else ""


def change(one: RowDecision) -> str:
    versions = listed([old.version or old.requirement or say("another revision") for old in one.earlier])
    return {
        "added": say("added"),
        "version": say("was {versions}", versions=versions),
        "further_version": say("added beside {versions}", versions=versions),
        "scope": say("now ships"),
        "source": say("from another source"),
        "uncompared": say("not compared"),
    }.get(one.change or "", "")


def outcome_name(outcome: GateOutcome) -> str:
    return {"fails": say("Fails"), "undecided": say("Undecided"), "passes": say("Passes")}[outcome]
