"""Aligns a text with a licence's reference wording, word by word and in linear time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from workers.collectors.licence.references import BLANK, Reference, references

_SURE_WORDS = 6  # a shorter run counts only where it carries on from the run before
_NEAR_WORDS = 4
_LONGEST_INSERTION = 400
_CLAUSE_WORDS = 7
_SLACK_WORDS = 2
_LEAST_FIT_WORDS = 16  # more than the opening words that relatives share


class Difference(NamedTuple):
    """What stands between two runs that follow each other in the reference."""

    added: range  # positions in the text
    removed: list[str]
    has_blank: bool


@dataclass
class Alignment:
    agreeing: set[int] = field(default_factory=set)  # positions in the text
    differences: list[Difference] = field(default_factory=list)
    lost_opening: list[str] = field(default_factory=list)  # of the reference, before the first run


class _Run(NamedTuple):
    start: int
    end: int
    first_place: int
    last_place: int


class _Fit(NamedTuple):
    licence: str
    explained: int  # words of the text
    missing: int  # words of the reference, between others that are there


def align(words: Sequence[str], reference: Reference) -> Alignment:
    """`words` are in lower case. The text may hold the licence, or parts of it, several times."""
    alignment = Alignment()
    last: _Run | None = None
    position = 0
    while position < len(words) - 1:
        run, skipped = _best_run(words, position, reference, last)
        if run is None:
            position += 1
            continue
        if last is None:
            alignment.lost_opening = reference.between(0, run.first_place) or []
        elif skipped is not None:
            removed = [word for word in skipped if word != BLANK]
            alignment.differences.append(Difference(range(last.end, run.start), removed, BLANK in skipped))
        alignment.agreeing.update(range(run.start, run.end))
        last, position = run, run.end
    return alignment


@lru_cache(maxsize=512)  # each version of a long file of notices repeats hundreds of texts
def best_fit(words: tuple[str, ...], relatives: tuple[str, ...]) -> str | None:
    """Which of several related licences the words follow: the first, unless another fits clearly better."""
    best, *others = (_fit(words, licence) for licence in relatives)
    for other in others:
        gain = other.explained - best.explained
        has_further_clause = gain >= _CLAUSE_WORDS
        lacks_same_clause = gain >= -_SLACK_WORDS and best.missing - other.missing >= _CLAUSE_WORDS
        best = other if has_further_clause or lacks_same_clause else best
    return best.licence if best.explained >= _LEAST_FIT_WORDS else None


def _fit(words: Sequence[str], licence: str) -> _Fit:
    reference = references(licence)[0]
    differences = align(words, reference).differences
    explained = {at for each in differences if each.has_blank for at in each.added[:_SURE_WORDS]}
    # Clauses may be reordered or cut short, so here any three words in a row count.
    position = 0
    while position < len(words) - 1:
        end = max((run.end for run in _runs(words, position, reference)), default=position)
        explained.update(range(position, end) if end - position > 2 else ())
        position = max(end - 2, position + 1)
    return _Fit(licence, len(explained), sum(len(each.removed) for each in differences))


def _best_run(
    words: Sequence[str], start: int, reference: Reference, last: _Run | None
) -> tuple[_Run | None, list[str] | None]:
    """The run that starts here, with the reference's words since the last run if it carries on from that."""
    if (words[start], words[start + 1]) not in reference.starts:
        return None, None
    runs = sorted(_runs(words, start, reference), key=lambda run: -run.end)
    longest = runs[0].end - start
    if last and start - last.end <= _LONGEST_INSERTION:
        for run in runs:
            length = run.end - start
            if length < longest and longest >= _SURE_WORDS:
                break
            reach = _LONGEST_INSERTION if length >= _SURE_WORDS else _NEAR_WORDS * (length - 1)
            if start - last.end > reach or run.first_place <= last.last_place:
                continue
            skipped = reference.between(last.last_place, run.first_place)
            if skipped is not None and len(skipped) <= reach:
                return run, skipped
    return runs[0] if longest >= _SURE_WORDS else None, None


def _runs(words: Sequence[str], start: int, reference: Reference) -> Iterator[_Run]:
    """From each place in the reference that has the next two words, as far as text and reference agree."""
    for first in reference.starts.get((words[start], words[start + 1]), ()):
        places: tuple[int, ...] = (first,)
        end = start + 1
        while end < len(words) and (further := reference.onward(places).get(words[end])):
            places, end = further, end + 1
        yield _Run(start, end, first, places[0])
