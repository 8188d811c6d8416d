"""Asks a forge's API about a repository, and turns its record into evidence."""

from collections.abc import Collection, Iterator

from schemas.diligence.facts import Gap
from schemas.diligence.forge import ForgeAdvisory, ForgeEvidence, Issue, LookUpOutcome
from schemas.diligence.request import Request
from schemas.messages import Text, joined, message
from workers.collectors.forges.adapters import adapter_of
from workers.collectors.forges.api import Api, checked_shape
from workers.collectors.forges.facts import forge_facts
from workers.collectors.forges.hosts import ForgeHost
from workers.collectors.forges.records import (
    ISSUES_PER_STATE,
    Day,
    RecordPart,
    RepositoryRecord,
)
from workers.collectors.forges.values import excerpt
from workers.context import ToolContext

BODY_CHARACTERS = 500
LABELS = 5


def consult(host: ForgeHost, path: str, request: Request, context: ToolContext) -> ForgeEvidence:
    """Raises UnavailableError if the forge tells nothing."""
    adapter, day = adapter_of(host.software), Day.of(request)
    with checked_shape(host):
        record = Api(host, context).with_or_without_token(lambda api: adapter.read(api, path, day))
        record.note_unasked(message("repovet does not ask {host} for this.", host=host.name))
        context.shortfalls.extend(why for why, _ in _by_reason(record, record.interrupted))
        return _evidence(record, host, day)


def _evidence(record: RepositoryRecord, host: ForgeHost, day: Day) -> ForgeEvidence:
    url = f"{host.web_url}/{record.path}"
    return ForgeEvidence(
        kind=host.software.kind,
        url=url,
        consulted=True,
        lookup=LookUpOutcome.PARTIAL if record.interrupted else LookUpOutcome.ANSWERED,
        advisories_lookup=_advisories_lookup(record),
        public=False if record.private else host.public or None,
        # Today's description may announce what had not happened yet.
        description=None if day.past else excerpt(record.description, 500) or None,
        issues=_issues(record, url, host.api.issue_link, day),
        advisories=_advisories(record, day),
        facts=forge_facts(record, day),
        gaps=_gaps(record, day),
    )


def _issues(record: RepositoryRecord, url: str, issue_link: str, day: Day) -> list[Issue]:
    """Open ones, then closed ones, each newest first, in the state that they had on `day`."""
    found = {issue.number: issue for issue in record.issues.items} if record.issues else {}
    by_state: dict[bool, list[Issue]] = {False: [], True: []}
    for number, issue in sorted(found.items(), reverse=True):
        closed = issue.closed_at is not None and issue.closed_at <= day.end
        if issue.opened_at > day.end or len(by_state[closed]) == ISSUES_PER_STATE:
            continue
        seen_by_then = sum(comment.at <= day.end for comment in issue.comments)
        by_state[closed].append(
            Issue(
                number=number,
                title=excerpt(issue.title, 200),
                state="closed" if closed else "open",
                url=url + issue_link.format(number=number),
                opened_on=issue.opened_at.date(),
                labels=[] if day.past else sorted(excerpt(label, 50) for label in issue.labels[:LABELS]),
                comments=seen_by_then if day.past else issue.comment_count,
                body=excerpt(issue.body, BODY_CHARACTERS),
            )
        )
    return by_state[False] + by_state[True]


def _advisories_lookup(record: RepositoryRecord) -> LookUpOutcome:
    if "advisories" in record.refused:
        return LookUpOutcome.FAILED
    return LookUpOutcome.UNSUPPORTED if record.advisories is None else LookUpOutcome.ANSWERED


def _advisories(record: RepositoryRecord, day: Day) -> list[ForgeAdvisory] | None:
    if record.advisories is None:
        return None
    current = {
        each.advisory.id: each.advisory
        for each in record.advisories
        if not (each.withdrawn_at and each.withdrawn_at <= day.end)
        and not (each.advisory.published_on and each.advisory.published_on > day.end.date())
    }
    return [current[identifier] for identifier in sorted(current)]


def _gaps(record: RepositoryRecord, day: Day) -> list[Gap]:
    names: dict[RecordPart, Text] = {
        "issues": message("Issues"),
        "comments": message("Comments on issues"),
        "pulls": message("Pull requests"),
        "reviews": message("Reviews of pull requests"),
        "releases": message("Releases on the forge"),
        "stars": message("Star history"),
        "advisories": message("Advisories on the forge"),
        "policy": message("Security policy on the forge"),
        "push": message("Last push"),
    }
    gaps = [
        Gap(what=joined(message("; "), [names[part] for part in parts]), why=why)
        for why, parts in _by_reason(record, record.refused)
    ]
    if day.past:
        why = message("The forge gives only its present counts and its newest issues and pull requests.")
        gaps.append(Gap(what=message("Some forge figures for this date"), why=why))
    return gaps


def _by_reason(
    record: RepositoryRecord, parts: Collection[RecordPart]
) -> Iterator[tuple[Text, list[RecordPart]]]:
    """Each reason once, with those of `parts` that are missing for it."""
    reasons = {part: why for part, why in record.refused.items() if part in parts}
    for part, why in reasons.items():
        alike = [other for other in reasons if reasons[other] == why]
        if part == alike[0]:
            yield why, alike
