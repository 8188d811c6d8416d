"""Who contributes, who came and went, and how much hangs on one person or one organisation."""

from collections import Counter, defaultdict

from schemas.diligence.catalogue.history import (
    CONTRIBUTORS,
    CONTRIBUTORS_365D,
    CONTRIBUTORS_DEPARTED,
    CONTRIBUTORS_NEW,
    CONTRIBUTORS_RETAINED,
    TOP_AUTHOR_SHARE,
    TOP_ORGANISATION_SHARE,
)
from schemas.diligence.facts import Fact
from schemas.messages import message
from workers.collectors.history.commits import Commit, History, Person
from workers.collectors.history.dates import YEAR
from workers.collectors.samples import sampled


def community_facts(history: History, now: int) -> list[Fact]:
    commits = [commit for commit in history.commits if commit.people and not commit.is_merge]
    recent = [commit for commit in commits if now - commit.time < YEAR]
    current = _people(recent)
    earlier = _people([commit for commit in commits if now - commit.time >= YEAR])
    year_before = _people([commit for commit in commits if YEAR <= now - commit.time < 2 * YEAR])
    facts = [
        CONTRIBUTORS.known(len(current | earlier)),
        CONTRIBUTORS_365D.known(len(current)),
        CONTRIBUTORS_NEW.known(len(current - earlier)),
        CONTRIBUTORS_RETAINED.known(len(current & earlier)),
        CONTRIBUTORS_DEPARTED.known(len(year_before - current)),
    ]
    if not recent:
        why = message("No person committed in the last year.")
        return [
            *facts,
            *(declared.not_applicable(why) for declared in (TOP_AUTHOR_SHARE, TOP_ORGANISATION_SHARE)),
        ]

    credit: defaultdict[Person, float] = defaultdict(float)
    for commit in recent:
        for person in commit.people:
            credit[person] += 1 / len(commit.people)
    top_share = round(max(credit.values()) / len(recent), 2)
    return [
        *facts,
        sampled(TOP_AUTHOR_SHARE, top_share, len(recent)),
        _organisation_share(recent, credit),
    ]


def _people(commits: list[Commit]) -> set[Person]:
    return {person for commit in commits for person in commit.people}


def _organisation_share(recent: list[Commit], credit: dict[Person, float]) -> Fact:
    domains: defaultdict[Person, Counter[str]] = defaultdict(Counter)
    for commit in recent:
        if commit.organisation:
            domains[commit.people[0]][commit.organisation] += 1
    members: defaultdict[str, list[Person]] = defaultdict(list)
    for person, used in domains.items():
        members[used.most_common(1)[0][0]].append(person)
    # One person's own domain is not an organisation.
    totals = [(sum(credit[p] for p in people), name) for name, people in members.items() if len(people) > 1]
    if not totals:
        why = message("No two of the last year's authors write from the same organisation's domain.")
        return TOP_ORGANISATION_SHARE.not_applicable(why)
    total, domain = max(totals)
    note = message("Authors who write from {domain}.", domain=domain)
    return sampled(TOP_ORGANISATION_SHARE, round(total / len(recent), 2), len(recent), note)
