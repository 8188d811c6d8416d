"""The bus factor: how many people must leave before most of the code has nobody who knows it well."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

from schemas.diligence.catalogue.history import (
    BUS_FACTOR,
    KEY_PEOPLE,
    KNOWLEDGE_GONE,
    STOPPED_AUTHORS,
    KeyPerson,
    StoppedAuthor,
)
from schemas.diligence.facts import Fact
from schemas.messages import message
from workers.collectors.history.commits import History, Person
from workers.collectors.history.dates import YEAR, day_of
from workers.collectors.history.periphery import OCCASIONAL_SHARE, carrying_files

HALF_LIFE = YEAR
FULL_CREDIT_FILES = 20  # a wider commit spreads the credit of this many files
MASS_COMMIT_FILES = 100  # an import, a squash or a reformat, which earns none
EXPERT_RATIO = 2 / 3
REGULAR_COMMITS = 20
REGULAR_KNOWLEDGE = 0.4  # of the leading author's
KNOWING_COMMITS = 3  # fewer make a large share only where little else happens
LEFT_AFTER = 2 * YEAR
STOPPED_AFTER = YEAR
_FACTS = (BUS_FACTOR, KEY_PEOPLE, KNOWLEDGE_GONE, STOPPED_AUTHORS)
_MAX_NAMED = 15
_MAIN_AUTHORS = 50


@dataclass(frozen=True, slots=True)
class _File:
    weight: float
    knowledge: dict[Person, float]

    def experts(self) -> set[Person]:
        least = EXPERT_RATIO * max(self.knowledge.values())
        return {person for person, credit in self.knowledge.items() if credit >= least}


class _Team(NamedTuple):
    last_seen: dict[Person, int]
    present: set[Person]
    shares: dict[Person, float]
    ranked: list[Person]  # the largest share first
    keepers: list[Person]  # the people of the bus factor
    is_gone: bool


def knowledge_facts(history: History, now: int) -> list[Fact]:
    if not history.source_files:
        return [declared.not_applicable(message("The repository has no source code.")) for declared in _FACTS]
    files = _credit(history, now)
    if not files:
        why = message("The source came in bulk or from bots, so the history does not show who knows it.")
        return [declared.unknown(why) for declared in _FACTS]

    last_seen, present, shares, ranked, keepers, is_gone = _team(history, files, now)
    named = {*keepers, *([person for person in ranked if person not in present][:3] if is_gone else [])}
    key_people = [
        KeyPerson(
            name=person.name,
            share=round(shares[person], 2),
            last_commit=day_of(last_seen[person]),
            active=person in present,
        )
        for person in ranked
        if person in named
    ]
    # Namesakes count as one, since a reader of two reports has only the name to go by.
    committing = {person.name for person, time in last_seen.items() if now - time < STOPPED_AFTER}
    silent = [person for person in ranked[:_MAIN_AUTHORS] if person.name not in committing]
    # A year's silence may have taken a person out of the bus factor already.
    is_recent = any(now - last_seen[person] < LEFT_AFTER for person in silent)
    were_key = _keepers_on(history, now - STOPPED_AFTER) if is_recent else []
    stopped = [
        StoppedAuthor(name=person.name, last_commit=day_of(last_seen[person]), was_key=person in were_key)
        for person in silent
    ]
    note = message("Those who know most of the code have not committed for two years.") if is_gone else None
    return [
        BUS_FACTOR.known(len(keepers), sample_size=len(files), note=note),
        KEY_PEOPLE.known(key_people[:_MAX_NAMED]),
        KNOWLEDGE_GONE.known(is_gone, note=note),
        STOPPED_AUTHORS.known(stopped),
    ]


def present_people(history: History, now: int) -> set[Person]:
    return {
        person for commit in history.commits if now - commit.time < LEFT_AFTER for person in commit.people
    }


def _team(history: History, files: list[_File], now: int) -> _Team:
    last_seen: dict[Person, int] = {}
    for commit in history.commits:
        for person in commit.people:
            if commit.time >= last_seen.get(person, 0):
                last_seen[person] = commit.time
    present = present_people(history, now)
    kept = [(file.weight, experts) for file in files if (experts := file.experts() & present)]
    is_gone = sum(weight for weight, _ in kept) < sum(file.weight for file in files) / 2

    shares = _shares(files)
    ranked = sorted(shares, key=lambda person: (-shares[person], person.name))
    # Passers-by are not a team, and in an orphaned project everyone is one.
    regulars = _regulars(history, shares)
    keepers = [] if is_gone else [person for person in _keepers(kept) if person in regulars]
    keepers = keepers or [person for person in ranked if person in present][:1]
    return _Team(last_seen, present, shares, ranked, keepers, is_gone)


def _keepers_on(history: History, then: int) -> list[Person]:
    """Of the files that there are today."""
    past = replace(history, commits=[commit for commit in history.commits if commit.time <= then])
    files = _credit(past, then)
    return _team(past, files, then).keepers if files else []


def _credit(history: History, now: int) -> list[_File]:
    sizes = carrying_files(history)
    knowledge: defaultdict[str, defaultdict[Person, float]] = defaultdict(lambda: defaultdict(float))
    for commit in history.commits:
        if not commit.is_work or len(commit.changed) >= MASS_COMMIT_FILES:
            continue
        credit = min(1, FULL_CREDIT_FILES / len(commit.changed)) / len(commit.people)
        credit *= 0.5 ** ((now - commit.time) / HALF_LIFE)
        for path in commit.changed:
            if sizes.get(path):
                for person in commit.people:
                    knowledge[path][person] += credit
    return [_File(math.sqrt(sizes[path]), people) for path, people in knowledge.items()]


def _regulars(history: History, shares: dict[Person, float]) -> set[Person]:
    """Those who commit often, and those who have made a few commits and know a good part of the code."""
    commits = Counter(person for commit in history.commits if commit.is_work for person in commit.people)
    often = max(2, min(REGULAR_COMMITS, OCCASIONAL_SHARE * max(commits.values())))
    least_share = REGULAR_KNOWLEDGE * max(shares.values())
    return {
        person
        for person, share in shares.items()
        if commits[person] >= often or (commits[person] >= KNOWING_COMMITS and share >= least_share)
    }


def _keepers(files: list[tuple[float, set[Person]]]) -> list[Person]:
    """Given weights and experts, those whose leaving, the most knowing first, orphans most of the code."""
    known_files: defaultdict[Person, list[int]] = defaultdict(list)
    for index, (_, experts) in enumerate(files):
        for person in experts:
            known_files[person].append(index)
    weights = [weight for weight, _ in files]
    experts_left = [len(experts) for _, experts in files]
    reach = {person: sum(weights[index] for index in indexes) for person, indexes in known_files.items()}
    total = sum(weights)

    keepers, lost = [], 0.0
    for person in sorted(reach, key=lambda person: (-reach[person], person.name)):
        keepers.append(person)
        for index in known_files[person]:
            experts_left[index] -= 1
            lost += 0 if experts_left[index] else weights[index]
        # Exactly half is not yet most: two people with a half each are a bus factor of two.
        if lost > total / 2 and not math.isclose(lost, total / 2):
            break
    return keepers


def _shares(files: list[_File]) -> dict[Person, float]:
    total = sum(file.weight for file in files)
    shares: defaultdict[Person, float] = defaultdict(float)
    for file in files:
        scale = file.weight / total / sum(file.knowledge.values())
        for person, credit in file.knowledge.items():
            shares[person] += credit * scale
    return shares
