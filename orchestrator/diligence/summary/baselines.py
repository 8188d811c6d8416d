"""Reads as many earlier assessments as a comparison needs: mostly one."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from pydantic import ValidationError

from orchestrator.diligence.summary.changes import Change, changes
from orchestrator.diligence.summary.events import Events, StoredEvidence
from orchestrator.diligence.summary.knowledge import MAX_LOOK_BACK, POINTS, Knew, knew_verdict, without_gaps
from orchestrator.ledger.lineage import Lineage, StoredDigest
from schemas.diligence.catalogue.package import REPOSITORY_UNREAD
from schemas.diligence.report import Digest

_RUNS_AT_A_TIME = 500

_Questions = list[tuple[Knew, Digest]]  # each open point, with the assessment that needs it
_Parse = Callable[[StoredDigest], Digest | None]


class _Night(NamedTuple):
    run_id: str
    batch_id: str
    digest: Digest
    answers: bool  # it knew a point that no later night did


@dataclass(slots=True)
class _LookBack:
    """One run's way back through the assessments before it. It ends when no question is open."""

    run_id: str
    digest: Digest
    questions: _Questions
    nights: list[_Night] = field(default_factory=list)  # newest first
    is_unchanged: bool = False  # as on most nights

    @property
    def reached(self) -> str:
        return self.nights[-1].run_id if self.nights else self.run_id

    def step_back(self, previous: StoredDigest | None, parse: _Parse) -> None:
        if not (previous and (before := parse(previous))):
            self.questions = []
            return
        if not self.nights and self.digest.differs_only_in_day(before):
            self.nights = [_Night(previous.run_id, previous.batch_id, before, answers=True)]
            self.questions, self.is_unchanged = [], True
            return
        answers = any(after is self.digest and knew(before, after) for knew, after in self.questions)
        self.nights.append(_Night(previous.run_id, previous.batch_id, before, answers))
        self.questions = _still_open(self.questions, before)
        if any(knew is knew_verdict for knew, _ in self.questions):
            self.questions += _questions(before)  # to tell what that night reported


class RunChanges(NamedTuple):
    earlier: Sequence[Digest] = ()  # those that were needed, the last one first
    changes: Sequence[Change] = ()


def changes_of(
    lineage: Lineage, digests: Mapping[str, Digest], baselines: Mapping[str, str]
) -> dict[str, RunChanges]:
    """For each of these runs that has earlier ones.

    `baselines` names the run to start from, where that is not the last one about the same subject.
    """
    found = {}
    looks = (_LookBack(run_id, digest, _questions(digest)) for run_id, digest in digests.items())
    for look in _carry_out(lineage, looks, baselines):
        changed = []
        if not look.is_unchanged:
            earlier = [StoredEvidence(lineage, night.run_id, night.digest) for night in look.nights]
            changed = changes_between(earlier, StoredEvidence(lineage, look.run_id, look.digest))
        found[look.run_id] = RunChanges([night.digest for night in look.nights], changed)
    return found


def changes_between(earlier: Sequence[StoredEvidence], after: StoredEvidence) -> list[Change]:
    upgrades = {
        id(one.digest): Events(one, after) for one in earlier if one.digest.method != after.digest.method
    }
    return changes([one.digest for one in earlier], after.digest, lambda before: upgrades.get(id(before)))


def batches_read(lineage: Lineage, runs: Iterable[StoredDigest]) -> set[str]:
    """The batches that the changes of these runs depend on."""
    parse = lru_cache(maxsize=2 * _RUNS_AT_A_TIME)(_parsed)  # most are also the previous run of another
    looks = (_LookBack(run.run_id, digest, _questions(digest)) for run in runs if (digest := parse(run)))
    return {night.batch_id for look in _carry_out(lineage, looks, {}, parse) for night in look.nights}


def batches_to_be_read(lineage: Lineage, runs: Iterable[StoredDigest]) -> set[str]:
    """The batches back to the last that knew what these runs could not tell. The next runs will need them."""
    looks = (_for_the_next_run(run.run_id, digest) for run in runs if (digest := _parsed(run)))
    needed: set[str] = set()
    for look in _carry_out(lineage, looks, {}):
        depth = max((count for count, night in enumerate(look.nights, 1) if night.answers), default=0)
        needed.update(night.batch_id for night in look.nights[:depth])
    return needed


def _for_the_next_run(run_id: str, digest: Digest) -> _LookBack:
    coming = without_gaps(digest)
    return _LookBack(run_id, coming, _still_open(_questions(coming), digest))


def _parsed(stored: StoredDigest) -> Digest | None:
    try:
        return Digest.model_validate_json(stored.json)
    except ValidationError:
        return None  # of another flow


def _missed_its_repository(stored: StoredDigest) -> bool:
    digest = _parsed(stored)
    return digest is not None and digest.fact(REPOSITORY_UNREAD) == "unreadable"


def _questions(digest: Digest) -> _Questions:
    return [(knew, digest) for knew in POINTS]


def _still_open(questions: _Questions, before: Digest) -> _Questions:
    return [(knew, after) for knew, after in questions if not knew(before, after)]


def _carry_out(
    lineage: Lineage, looks: Iterator[_LookBack], baselines: Mapping[str, str], parse: _Parse = _parsed
) -> Iterator[_LookBack]:
    """Those that found an earlier assessment. Many take each step together, with one query."""
    while some := list(islice(looks, _RUNS_AT_A_TIME)):
        starts = {look.run_id: baselines[look.run_id] for look in some if look.run_id in baselines}
        stored = {run.run_id: run for run in lineage.among(set(starts.values()))} if starts else {}
        # A night on which a package's link could not be followed says less than its repository's last.
        stored = {run_id: run for run_id, run in stored.items() if not _missed_its_repository(run)}
        first_steps = {run_id: stored[start] for run_id, start in starts.items() if start in stored}
        for _ in range(MAX_LOOK_BACK):
            if not (unfinished := [look for look in some if look.questions]):
                break
            previous = lineage.previous({look.reached for look in unfinished}) | first_steps
            for look in unfinished:
                look.step_back(previous.get(look.reached), parse)
        yield from (look for look in some if look.nights)
