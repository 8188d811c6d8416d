"""The sentences that the terminal, Markdown and HTML summaries share. All are plain, unescaped text."""

import json
from collections import Counter
from functools import cache, lru_cache
from typing import get_args

from orchestrator.diligence.summary.entries import Assessed, Entry, Summary
from orchestrator.diligence.summary.knowledge import Point, is_about_missing_data
from orchestrator.diligence.wording import money, odds, sentences, value_name
from orchestrator.reports.escaping import shorten, terminal_text
from schemas.diligence.catalogue.history import BUS_FACTOR, LAST_COMMIT_DATE
from schemas.diligence.catalogue.licence import LICENSE
from schemas.diligence.catalogue.maintenance import MAINTENANCE, SILENCE_CHANCE
from schemas.diligence.package_urls import package_url
from schemas.diligence.report import Digest
from schemas.diligence.rows import Row
from schemas.language import Language, current_language, say

TOP = 10
_MENDED_BY_TRYING_AGAIN = ("services_unchecked", "recent_flaws_unchecked")
_NAMED_CAUSES = 3
_CAUSE_CHARACTERS = 400


def headline(summary: Summary) -> str:
    """One outage can make a whole lock file need attention, which must not bury what was found."""
    unchecked = sum(one.needs_attention and not one.has_finding for one in summary.assessed)
    is_told = unchecked and len(summary.assessed) > 1
    cause = say("For {count:,}, the only cause is a missed check.", count=unchecked) if is_told else ""
    return sentences([_attention(summary), cause])


def _attention(summary: Summary) -> str:
    total, count = len(summary.assessed), sum(one.needs_attention for one in summary.assessed)
    if not total:
        return say("No repository was assessed.")
    if count == 0 and (summary.unassessed or summary.stale_inputs or partly_checked(summary)):
        return say("Nothing that could be checked needs attention.")
    if _has_only_packages(summary):
        return _headline_of_packages(count, total)
    if total == 1:
        return say("The repository needs attention.") if count else say("The repository needs no attention.")
    if count == 0:
        return say("None of the {total:,} repositories assessed needs attention.", total=total)
    if count == 1:
        return say("1 of {total:,} repositories needs attention.", total=total)
    return say("{count:,} of {total:,} repositories need attention.", count=count, total=total)


def _has_only_packages(summary: Summary) -> bool:
    return all(one.entries[0].row.package for one in summary.assessed)


def _headline_of_packages(count: int, total: int) -> str:
    if total == 1:
        return say("The package needs attention.") if count else say("The package needs no attention.")
    if count == 0:
        return say("None of the {total:,} packages assessed needs attention.", total=total)
    if count == 1:
        return say("1 of {total:,} packages needs attention.", total=total)
    return say("{count:,} of {total:,} packages need attention.", count=count, total=total)


def ranking_names(summary: Summary) -> tuple[str, str]:
    """The heading of the whole ranking, and that of its column of names."""
    if _has_only_packages(summary):
        return say("All packages"), say("Package")
    return say("All repositories"), say("Repository")


def partly_checked(summary: Summary) -> int:
    digests = (one.digest for one in summary.assessed)
    return sum(
        "unknown" in each.risks.values() or any(map(is_about_missing_data, each.rules)) for each in digests
    )


def reasons(one: Assessed) -> str:
    """The main reason, and each check that was missed."""
    main = one.digest.main_reason
    if not one.missed_checks:
        return main
    return sentences(
        [main, *(text for text in dict.fromkeys(one.missed_checks.values()) if text not in main)]
    )


def totals(summary: Summary) -> str:
    rows, missed = summary.row_count, len(summary.unassessed)
    accepted = sum(
        one.is_accepted or bool(one.suppressed and not one.needs_attention) for one in summary.assessed
    )
    parts = [say("1 row.") if rows == 1 else say("{count:,} rows.", count=rows)]
    if missed:
        parts.append(say("{count:,} not assessed.", count=missed))
    if count := partly_checked(summary):
        parts.append(say("{count:,} not fully checked.", count=count))
    if count := sum(_has_lesser_flaws(one) for one in summary.assessed):
        parts.append(say("{count:,} with lesser known flaws.", count=count))
    if accepted:
        parts.append(say("{count:,} accepted by exception.", count=accepted))
    if summary.has_used_a_model:
        parts.append(say("Model cost: {cost}.", cost=money(summary.cost_usd)))
    return sentences([*parts, fallbacks(summary)])


def _has_lesser_flaws(one: Assessed) -> bool:
    """They need no attention, but a summary that names none would read as if there were none."""
    return bool(one.digest.advisories and one.open_advisories) and not (one.has_finding or one.is_accepted)


def fallbacks(summary: Summary) -> str:
    """That rules wrote where a model was named, and why. Empty if they did not."""
    affected = [one.digest.fallback_reasons for one in summary.assessed if one.digest.fallback_reasons]
    if not affected:
        return ""
    causes: Counter[str] = Counter()
    for reasons in affected:
        causes.update(reasons)
    total = len(summary.assessed)
    parts = [
        say("Rules wrote in place of the model.")
        if total == 1
        else say(
            "Rules wrote in place of the model in {count:,} of {total:,} reports.",
            count=len(affected),
            total=total,
        )
    ]
    for reason, count in causes.most_common(_NAMED_CAUSES):
        cause = shorten(reason, _CAUSE_CHARACTERS).rstrip(".")
        parts.append(
            say("1 part: {cause}.", cause=cause)
            if count == 1
            else say("{count:,} parts: {cause}.", count=count, cause=cause)
        )
    if len(causes) > _NAMED_CAUSES:
        parts.append(say("The reports name further causes."))
    return sentences(parts)


def point_name(point: Point) -> str:
    return {
        "verdict": say("verdict"),
        "license": say("licence"),
        "advisory": say("advisories"),
        "deprecation": say("deprecation"),
        "key_maintainer": say("key maintainers"),
    }[point]


def uncompared_names(compared: list[Point]) -> list[str]:
    return [point_name(point) for point in get_args(Point) if point not in compared]


def comparison(summary: Summary) -> str:
    """That nothing changed, if so, and what was not compared. Empty if the changes say it all."""
    if not summary.compared:
        return say("There is no earlier assessment to compare with.") if not summary.changed else ""
    counts = Counter(point for one in summary.assessed for point in one.compared)
    lacking = {point: summary.compared - counts[point] for point in get_args(Point)}
    whole = [point_name(point) for point, count in lacking.items() if not count]
    parts = [] if summary.changed else [_no_change(summary, whole)]
    gaps = [
        say("{point} ({count:,})", point=point_name(point), count=count)
        for point, count in lacking.items()
        if count
    ]
    if gaps:
        parts.append(say("Not compared, for lack of data: {points}.", points=say(", ").join(gaps)))
    return sentences(parts)


def _no_change(summary: Summary, names: list[str]) -> str:
    *others, last = names
    points = say("{items} or {last}", items=say(", ").join(others), last=last) if others else last
    total = len(summary.assessed) + len(summary.unassessed)
    if summary.compared == total:
        return say("No change in {points}.", points=points)
    return say(
        "{count:,} of {total:,} could be compared, and had no change in {points}.",
        count=summary.compared,
        total=total,
        points=points,
    )


def status(entry: Entry) -> str:
    if entry.digest:
        return "done"
    if entry.state == "removed":
        return "removed"
    if entry.row.error:
        return "unresolved"
    return entry.state if entry.state in ("failed", "cancelled") else "unfinished"


def problem(entry: Entry) -> str:
    """Why a row has no assessment."""
    if error := entry.row.error or entry.error:
        return error
    if entry.state == "failed":
        return say("The assessment failed.")
    return say("Cancelled.") if entry.state == "cancelled" else say("Not finished yet.")


def use(row: Row) -> str:
    """How a dependency is used, where the input says."""
    return _use(row.direct, row.scope, current_language())


@cache
def _use(is_direct: bool | None, scope: str | None, language: Language) -> str:
    directness = {True: say("direct"), False: say("transitive"), None: ""}[is_direct]
    return say(", ").join(filter(None, (directness, scope_name(scope))))


def scope_name(scope: str | None) -> str:
    names = {"runtime": say("runtime"), "development": say("development"), "example": say("example")}
    return names.get(scope or "", "")


def origin(row: Row, shown: tuple[str | None, ...] = ()) -> str:
    """A row as the user gave it: its text (unless `shown` already), place, use and other columns."""
    columns = (say("{name}: {value}", name=name, value=value) for name, value in row.columns.items() if value)
    text = "" if row.text in shown else row.text
    return " · ".join(filter(None, (text, row.place, use(row) if row.package else "", *columns)))


def outlook(digest: Digest) -> str:
    """Empty for a project that has ended, whose commits may still look lively."""
    chance = digest.fact(SILENCE_CHANCE)
    if chance is None or digest.fact(MAINTENANCE) == "deprecated":
        return ""
    return say("chance of going silent {odds}", odds=odds(chance))


def key_facts(digest: Digest) -> list[str]:
    language = current_language()
    named = (digest.fact(LICENSE), digest.fact(MAINTENANCE))
    shown = [_value_name(value, language) for value in named if value]
    if chance := outlook(digest):
        shown.append(chance)
    if (bus_factor := digest.fact(BUS_FACTOR)) is not None:
        shown.append(say("bus factor {count}", count=bus_factor))
    if last_commit := digest.fact(LAST_COMMIT_DATE):
        shown.append(say("last commit {day}", day=last_commit))
    return shown


@lru_cache(maxsize=1000)
def _value_name(value: str, language: Language) -> str:
    return value_name(value)


def exception_draft(one: Assessed) -> str:
    """A line for the exceptions file. It is refused until someone fills in the reason and the date."""
    fields: dict[str, object] = {
        **_subject(one),
        "reason": "",
        "expires": "YYYY-MM-DD",
        "rules": [rule for rule in one.open_rules if not is_about_missing_data(rule)]
        + [rule for rule in one.missed_checks if rule not in _MENDED_BY_TRYING_AGAIN],
    } | ({"advisories": one.open_advisories} if one.open_advisories else {})
    fields |= {"owner": "", "approved_by": "", "ticket": ""}
    pairs = (f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items())
    return terminal_text(f"- {{{', '.join(pairs)}}}")


def _subject(one: Assessed) -> dict[str, str]:
    """A package keeps its name on a night on which its repository is not found."""
    package = one.entries[0].row.package
    purl = package_url(package) if package else None
    name = one.digest.repository_name + one.name.removeprefix(one.digest.name)
    return {"package": purl} if purl else {"repository": name}
