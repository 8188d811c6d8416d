"""Every fact of the forge catalogue, from the neutral records of any forge."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from schemas.diligence.catalogue import declared_in, forge
from schemas.diligence.catalogue.forge import (
    ARCHIVED,
    DAYS_SINCE_MAINTAINER_REPLY,
    FIRST_RESPONSE_HOURS,
    FORGE_SECURITY_POLICY,
    LAST_PUSH_DATE,
    MIRROR,
    OPEN_ISSUES,
    PR_TURNAROUND_HOURS,
    REVIEWED_CHANGES,
    STARS,
    UNANSWERED_ISSUE_SHARE,
)
from schemas.diligence.facts import Fact, FactType, Value
from schemas.diligence.forges import SITE_NAMES
from schemas.messages import Text, message
from workers.collectors.forges.changes import pull_facts, signed_releases_fact
from workers.collectors.forges.records import Day, RepositoryRecord
from workers.collectors.forges.responses import maintainer_reply_fact, response_facts
from workers.collectors.forges.stars import star_facts

_ISSUE_FACTS = (OPEN_ISSUES, FIRST_RESPONSE_HOURS, UNANSWERED_ISSUE_SHARE)
_PULL_FACTS = (PR_TURNAROUND_HOURS, REVIEWED_CHANGES)
_SITES = "|".join(SITE_NAMES)
_SAYS_MIRROR = re.compile(
    r"[\[(](?:mirror|read[- ]only)[\])]|^\W{0,5}mirror(?:ed)? (?:of|from)\b"
    rf"|\b(?:read[- ]only|official|unofficial|{_SITES}|git|source code) mirror(?: of\b| repo| ?[-.,;:)\]]|$)"
    r"|\bthis (?:repo |repository )?is (?:only |just )?a mirror\b",
    re.IGNORECASE,
)


def forge_facts(record: RepositoryRecord, day: Day) -> list[Fact]:
    """In the catalogue's order. Nothing that happened after `day` counts."""
    mirror = _is_mirror(record)
    measured = [
        _archived(record, day),
        _last_push(record, day),
        _present(MIRROR, mirror, day),
        _present(STARS, record.stars, day),
        _present(OPEN_ISSUES, record.open_issues, day, record.refused.get("issues")),
        _present(FORGE_SECURITY_POLICY, record.security_policy, day, _policy_unknown(record)),
        *star_facts(record, day),
        *response_facts(record, day),
        maintainer_reply_fact(record, day),
        *pull_facts(record, day),
        signed_releases_fact(record, day),
    ]
    facts = {fact.id: fact for fact in measured}
    for declared, why in _handled_elsewhere(record, mirror):
        # Today's switches may not be those of a past date.
        facts[declared.id] = declared.unknown(why) if day.past else declared.not_applicable(why)
    return [facts[declared.id] for declared in declared_in(forge)]


def _handled_elsewhere(record: RepositoryRecord, mirror: bool | None) -> Iterator[tuple[FactType[Any], Text]]:
    """The facts that this forge cannot show for this repository, each with the reason."""
    if not record.has_issues:
        yield from product(_ISSUE_FACTS, [message("Issues are switched off on this forge.")])
    if not record.has_pulls:
        yield from product(_PULL_FACTS, [message("Pull requests are switched off on this forge.")])
    if mirror:
        why = message("This is a mirror; issues and reviews are handled elsewhere.")
        yield from product((*_ISSUE_FACTS, *_PULL_FACTS, DAYS_SINCE_MAINTAINER_REPLY), [why])


def _present(
    declared: FactType[Value], value: Value | None, day: Day, why_missing: Text | None = None
) -> Fact:
    """A value that the forge gives only as it is now."""
    if day.past:
        return declared.unknown(message("The forge cannot say this for a past date."))
    if value is None:
        return declared.unknown(why_missing or message("The forge did not say."))
    return declared.known(value)


def _archived(record: RepositoryRecord, day: Day) -> Fact:
    if day.past and record.archived and record.archived_at:
        return ARCHIVED.known(record.archived_at <= day.end)
    # An archived repository takes no push.
    if day.past and (record.archived is False or (record.pushed_at and record.pushed_at > day.end)):
        return ARCHIVED.known(False)
    return _present(ARCHIVED, record.archived, day)


def _last_push(record: RepositoryRecord, day: Day) -> Fact:
    if record.pushed_at is None:
        return LAST_PUSH_DATE.unknown(record.refused.get("push") or message("The forge knows of no push."))
    if day.past and record.pushed_at > day.end:
        return LAST_PUSH_DATE.unknown(message("The forge cannot say this for a past date."))
    return LAST_PUSH_DATE.known(min(record.pushed_at, day.end).date())


def _is_mirror(record: RepositoryRecord) -> bool | None:
    """Most mirrors are pushed to, so the forge does not know. Some that say so merge changes all the same."""
    pulls = record.latest_pulls()
    merges_here = sum(pull.merged for pull in pulls) * 2 > len(pulls)
    return True if _SAYS_MIRROR.search(record.description or "") and not merges_here else record.mirror


def _policy_unknown(record: RepositoryRecord) -> Text:
    return record.refused.get("policy") or message(
        "The forge showed no policy, and whether it takes private reports was not checked."
    )
