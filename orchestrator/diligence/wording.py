"""What reports call things, in the current language."""

from collections.abc import Iterable, Sequence, Sized
from typing import Any

from schemas import messages
from schemas.authorship import Authorship
from schemas.diligence.catalogue import CATALOGUE
from schemas.diligence.catalogue.advisories import MISSED_LOOK_UPS, LinkedPackage
from schemas.diligence.catalogue.code import LANGUAGES
from schemas.diligence.catalogue.history import ACTIVITY_TREND
from schemas.diligence.catalogue.licence import LICENSE, LICENSE_FAMILY
from schemas.diligence.catalogue.maintenance import MAINTENANCE
from schemas.diligence.facts import Fact
from schemas.diligence.report import Finding
from schemas.language import current_language, say, translations

_DAYS_A_YEAR = 365.25


def verdict_name(verdict: str | None) -> str:
    return {
        "strongly_recommend": say("Strongly recommend"),
        "recommend": say("Recommend"),
        "caution": say("Caution"),
        "not_recommended": say("Not recommended"),
        None: say("No verdict"),
    }[verdict]


def risk_name(risk: str) -> str:
    return {
        "technical_debt": say("Technical debt"),
        "maintenance": say("Maintenance"),
        "community": say("Community"),
        "license": say("Licence"),
        "security": say("Security"),
    }[risk]


def level_name(level: str | None) -> str:
    """Names a risk level or an advisory's severity."""
    names = {"low": say("Low"), "medium": say("Medium"), "high": say("High"), "critical": say("Critical")}
    return names.get(level or "", say("Unknown"))


def action_name(action: str) -> str:
    return {
        "adopt": say("Adopt"),
        "keep": say("Keep"),
        "upgrade": say("Upgrade"),
        "legal_review": say("Legal review"),
        "replace": say("Replace"),
        "investigate": say("Investigate"),
    }[action]


def use_name(use: str) -> str:
    return {
        "internal": say("Internal use"),
        "saas": say("Hosted service (SaaS)"),
        "distributed": say("Distributed to customers"),
    }[use]


def score_name(score: str) -> str:
    return {
        "architecture": say("Architecture"),
        "naming": say("Naming"),
        "tests": say("Tests"),
        "docs": say("Documentation"),
        "complexity": say("Simplicity"),  # 5 is best, as for the other four
    }[score]


def fit_name(fit: str | None) -> str:
    return {"yes": say("Yes"), "partly": say("Partly"), "no": say("No")}.get(fit or "", say("Unknown"))


def status_name(status: str) -> str:
    """Of a requirement."""
    return {
        "met": say("Met"),
        "partly": say("Partly met"),
        "not_met": say("Not met"),
        "claimed": say("Only claimed"),
        "unknown": say("Unknown"),
    }[status]


def verdict_tone(verdict: str | None, missed_checks: Sized) -> str:
    """A recommendation is not green while a missed check could overturn it."""
    is_in_doubt = verdict in ("recommend", "strongly_recommend") and len(missed_checks)
    return "medium" if is_in_doubt else verdict or "none"


def status_tone(status: str) -> str:
    """The risk level whose colour a requirement's status takes."""
    return {"met": "low", "partly": "medium", "claimed": "medium", "not_met": "high"}.get(status, "unknown")


def finding_label(finding: Finding) -> str:
    """Empty for what code measured."""
    if finding.status is None:
        return ""
    status = say("Confirmed") if finding.status == "confirmed" else say("Unproven")
    category = {"security": say("security"), "correctness": say("correctness"), "design": say("design")}
    return say(
        "{status}, {severity}, {category}",
        status=status,
        severity=level_name(finding.severity).lower(),
        category=category[finding.category or "design"],
    )


def signal_name(kind: str) -> str:
    return {
        "end_of_life": say("End of life"),
        "successor": say("Successor"),
        "call_for_maintainers": say("Call for maintainers"),
        "recurring_complaint": say("Recurring complaint"),
    }[kind]


def package_link(linked: LinkedPackage) -> str:
    """How it is known that a package in use comes from the repository."""
    how = {
        "attestation": say("Its registry has verified that it was published from this repository."),
        "module_path": say("Its name is this repository's address, from which it is fetched."),
        "git_source": say("Your file installs it straight from this repository."),
        "manifest": say("It links to this repository, whose {path} publishes that name.", path=linked.path),
        "registry": say(
            "Only its publisher's link leads to this repository. No manifest here publishes that name."
        ),
        "listed": say("Only your list leads to this repository. No manifest here publishes that name."),
    }[linked.link]
    package = " ".join(filter(None, (linked.name, linked.version)))
    return sentences([say("{package}, from {ecosystem}.", package=package, ecosystem=linked.ecosystem), how])


def author_name(author: Authorship) -> str:
    if author.by == "model":
        return author.model or say("a model")
    return {"rules": say("fixed rules"), "person": say("a person")}[author.by]


def fact_label(fact_id: str) -> str:
    defined = CATALOGUE.get(fact_id)
    return translated(defined.label) if defined else fact_id


def translated(text: str) -> str:
    """For text that is data, such as a fact's source, and so is no `str.format` template."""
    return translations(current_language()).get(text, text)


def listed(items: Sequence[str], limit: int = 3) -> str:
    return str(messages.listed(items, limit)) if items else ""


def sentences(parts: Iterable[str]) -> str:
    return str(messages.sentences(parts))


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def nearest_tenths(chance: float) -> int:
    return int(chance * 10 + 0.5)


def odds(chance: float) -> str:
    """As coarse as a forecast is."""
    tenths = nearest_tenths(chance)
    if tenths == 0:
        return say("fewer than 1 in 20")
    return say("more than 9 in 10") if tenths == 10 else say("about {tenths} in 10", tenths=tenths)


def money(usd: float | None) -> str:
    if usd is None:
        return say("Unknown")
    return f"${usd:.4f}" if 0 < usd < 1 else f"${usd:,.2f}"


def amount(number: float, unit: str | None) -> str:
    """A number with its unit. Long spans of time are given in the unit that a reader would use."""
    if unit == "share":
        return percent(number)
    if unit == "hours" and number >= 72:
        number, unit = round(number / 24), "days"
    if unit == "days" and number >= 2 * _DAYS_A_YEAR:
        number, unit = round(number / _DAYS_A_YEAR, 1), "years"
    n = f"{number:,.{2 if number < 1 or unit == 'ratio' else 1}f}".rstrip("0").rstrip(".")
    if n == "0" and number > 0:
        n = f"{number:.1g}"
    words = {
        "commits": lambda: say("1 commit") if n == "1" else say("{n} commits", n=n),
        "people": lambda: say("1 person") if n == "1" else say("{n} people", n=n),
        "seconds": lambda: say("1 second") if n == "1" else say("{n} seconds", n=n),
        "hours": lambda: say("1 hour") if n == "1" else say("{n} hours", n=n),
        "days": lambda: say("1 day") if n == "1" else say("{n} days", n=n),
        "years": lambda: say("1 year") if n == "1" else say("{n} years", n=n),
        "releases": lambda: say("1 release") if n == "1" else say("{n} releases", n=n),
        "files": lambda: say("1 file") if n == "1" else say("{n} files", n=n),
        "findings": lambda: say("1 finding") if n == "1" else say("{n} findings", n=n),
    }.get(unit or "")
    return words() if words else n


def format_value(fact: Fact | None, *, with_unit: bool = True) -> str:
    """A fact's value in a few words. A list of records is counted; reports give its details apart."""
    if fact is None or fact.status == "unknown":
        return say("Unknown")
    if fact.status == "not_applicable":
        return say("Not applicable")
    value = fact.value
    if isinstance(value, bool):
        return say("Yes") if value else say("No")
    if isinstance(value, int | float):
        # Beside its label a count needs no unit, but a share or a time still does.
        return amount(
            value, fact.unit if with_unit or fact.unit in {"share", "hours", "days", "ratio"} else None
        )
    if isinstance(value, list | dict):
        return _collection(fact.id, value)
    if fact.id in {MAINTENANCE.id, ACTIVITY_TREND.id, LICENSE_FAMILY.id, LICENSE.id}:
        return value_name(str(value))
    return say("None") if value is None else str(value)


def _collection(fact_id: str, value: Any) -> str:
    if not value:
        return say("None")
    if isinstance(value, dict):
        return listed([str(item) for item in value.values() if item])
    if fact_id == LANGUAGES.id:
        main = [each for each in LANGUAGES.read(value) or [] if each.share >= 0.01]
        return listed([f"{each.name} {percent(each.share)}" for each in main], 4)
    if all(isinstance(item, str) for item in value):
        return listed([value_name(item) for item in value] if fact_id == MISSED_LOOK_UPS.id else value, 4)
    return say("1 entry") if len(value) == 1 else say("{n} entries", n=len(value))


def value_name(value: str) -> str:
    """The words for a maintenance state, a trend, a licence family or a look-up. Other text stays."""
    return {
        "active": say("Active"),
        "stable": say("Stable"),
        "abandoned": say("Abandoned"),
        "deprecated": say("Deprecated"),
        "rising": say("Rising"),
        "steady": say("Steady"),
        "slowing": say("Slowing"),
        "dormant": say("Dormant"),
        "permissive": say("Permissive"),
        "weak_copyleft": say("Weak copyleft"),
        "strong_copyleft": say("Strong copyleft"),
        "network_copyleft": say("Network copyleft"),
        "source_available": say("Source-available, not open source"),
        "forge": say("forge"),
        "registry": say("package registry"),
        "advisories": say("security advisories"),
        "none": say("None"),
        "NONE": say("None: all rights reserved"),
    }.get(value, value)
