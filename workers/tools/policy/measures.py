"""What the policy table can read: the known facts, and a few measures derived from them."""

from collections.abc import Iterator, Mapping
from datetime import date
from fnmatch import fnmatchcase
from typing import Any, NamedTuple, get_args

from orchestrator.reports.escaping import shorten
from orchestrator.reports.wording import amount, format_value, listed
from schemas.diligence.facts import Fact
from schemas.policy import Policy, Severity
from workers.tools.licence.families import FAMILIES, UNCLASSIFIED, choices, family_of
from workers.tools.licence.spdx import NO_LICENCE

_SEVERITIES = get_args(Severity)
_QUOTE_CHARACTERS = 140


class Measure(NamedTuple):
    value: Any
    text: str  # as it reads in a sentence
    facts: tuple[str, ...]  # what it traces to


def measures(facts: Mapping[str, Fact], policy: Policy, as_of: date) -> dict[str, Measure]:
    """Whatever is not known is absent."""
    known = {fact_id: fact for fact_id, fact in facts.items() if fact.status == "known"}
    found = {fact_id: Measure(fact.value, format_value(fact), (fact_id,)) for fact_id, fact in known.items()}
    found.update(_flaws(known, policy))
    if "first_commit_date" in known:
        days = (as_of - date.fromisoformat(known["first_commit_date"].value)).days
        found["age_days"] = Measure(days, amount(days, "days"), ("first_commit_date",))
    if "deprecation_notice" in known:
        quotes = [citation.quote for citation in known["deprecation_notice"].citations if citation.quote]
        if quotes:
            found["notice"] = Measure(
                True,
                shorten(quotes[0].replace("**", "").strip("#>*_= "), _QUOTE_CHARACTERS),
                ("deprecation_notice",),
            )
    if "own_advisories" in known:
        undecided = [flaw for flaw in known["own_advisories"].value if flaw["affects"] is None]
        found["undecided_flaws"] = _names(undecided, "id", "own_advisories")
    if "license_conflicts" in known:
        found["conflicting_files"] = _names(known["license_conflicts"].value, "path", "license_conflicts")
    if "license" in known and (terms := _terms(known["license"].value, policy)) != UNCLASSIFIED:
        found["terms"] = Measure(terms, terms, ("license",))
    return found


def _names(records: list[dict[str, Any]], key: str, fact_id: str) -> Measure:
    names = list(dict.fromkeys(record[key] for record in records))
    return Measure(names, listed(names), (fact_id,))


def _flaws(known: Mapping[str, Fact], policy: Policy) -> Iterator[tuple[str, Measure]]:
    counted: dict[str, int] = {}
    for fact_id, key, bar, serious_name, lesser_name in (
        ("own_advisories", "id", policy.serious_own_severity, "serious_own_flaws", "lesser_own_flaws"),
        (
            *("vulnerable_dependencies", "package", policy.serious_dependency_severity),
            *("seriously_flawed_packages", "flawed_packages"),
        ),
    ):
        if fact_id in known:
            flaws = [flaw for flaw in known[fact_id].value if flaw.get("affects", True)]
            serious = _SEVERITIES[_SEVERITIES.index(bar) :]
            counted[fact_id] = len(flaws)
            yield serious_name, _names([f for f in flaws if f.get("severity") in serious], key, fact_id)
            yield lesser_name, _names([f for f in flaws if f.get("severity") not in serious], key, fact_id)
    if counted:
        yield "flaw_count", Measure(sum(counted.values()), "", tuple(counted))


def _terms(expression: str, policy: Policy) -> str:
    """The family of the best choice that the team has not denied, unless its lists settle the matter."""
    if expression == NO_LICENCE:
        return "none"  # no list can grant what the authors withhold
    usable = [
        choice
        for choice in choices(expression)
        if not any(_is_listed(term, policy.denied_licenses) for term in choice)
    ]
    if not usable:
        return "denied"
    if any(all(_is_listed(term, policy.allowed_licenses) for term in choice) for choice in usable):
        return "allowed"
    return min((family_of(" AND ".join(choice)) for choice in usable), key=FAMILIES.index)


def _is_listed(term: str, patterns: list[str]) -> bool:
    """`GPL-3.0` in a list stands for its -only and -or-later forms too, with or without an exception."""
    licence = term.lower().partition(" with ")[0]
    bare = licence.removesuffix("-only").removesuffix("-or-later").removesuffix("+")
    spellings = {term.lower(), licence, bare} | ({f"{bare}-only"} if licence == bare else set())
    return any(fnmatchcase(name, pattern.strip().lower()) for name in spellings for pattern in patterns)
