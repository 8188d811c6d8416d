"""What a project added to a licence's wording or took from it, where that may change the terms."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from hashlib import sha256
from typing import NamedTuple

from schemas.diligence.licences.spdx import MODIFIED, RESTRICTED, akin, choices, ids_in, render
from workers.collectors.cache.results import cached
from workers.collectors.licence.alignment import Difference, align
from workers.collectors.licence.grants import (
    SYNONYMS,
    has_reached_conditions,
    is_grant,
    loses_a_right,
    names_of_things,
)
from workers.collectors.licence.parts import BUNDLED_PART
from workers.collectors.licence.passage import WORD, LicencePassage
from workers.collectors.licence.references import references
from workers.collectors.licence.restrictions import restricts_use
from workers.collectors.licence.sentences import (
    FORBIDS,
    Setting,
    is_no_term,
    is_prose,
    limits_in,
    sets_a_term,
)
from workers.collectors.secrets import mask

_MAX_CHARS = 100_000
_CONTEXT_WORDS = 5
_LONGEST_CUT_WORDS = 12  # more than that is an abridgement
_LONGEST_NAME_WORDS = 8
_SHORTEST_TEXT_WORDS = 80  # fewer make a notice, which the project's own words often break up
_LONGEST_REMARK_WORDS = 150  # a licence file with more words of its own explains itself
_RESPELT = 0.85
_OPENINGS = (["permission"], ["redistribution"])  # "Temporary" before one of these is no name
_COPYRIGHT = re.compile(r"^\W*(?:portions )?(?:copyright|版权)|©|\d \(c\)|\(c\) \d", re.IGNORECASE)
_GRANTS_NOTHING = re.compile(r"warrant|liab|damages|endorse|advertising|must obey|should have received")
_PRICE = re.compile(r"[$€£¥] ?\d|\d ?[$€£¥]")
_GRANTS_MORE = re.compile(r"\b(?:as an? (?:\w+ )?exception|exception is added)\b|\badditional permission")


class TextEdit(NamedTuple):
    line: int
    passage: str  # the project's own sentence, or changed words amid the licence's
    removed: str = ""

    @property
    def words(self) -> str:
        return " ".join(WORD.findall(self.passage.lower()))


@cached
def find_edits(
    text: str, licences: Sequence[str], setting: Setting, own_lines: int | None = None
) -> list[TextEdit]:
    """`licences` are the expressions found in the text. Lines after `own_lines` are about others' code."""
    names = {name for each in licences for licence in ids_in(each) for name in akin(licence)}

    def edits_in(text: str) -> list[TextEdit]:
        comparison = _Comparison(LicencePassage(text[:_MAX_CHARS]), sorted(names), own_lines or _MAX_CHARS)
        return [*comparison.added_sentences(setting), *comparison.rewordings()]

    found = edits_in(text)
    # A passage may start in the middle of a secret, whose rest no pattern would know.
    if found and (masked := mask(text)) != text:
        found = edits_in(masked)
    return sorted({edit.line: edit for edit in reversed(found)}.values())


def with_edits(expression: str, edits: list[TextEdit]) -> str:
    """The id of unclassified edits is made from their words, so a policy can allow just those."""
    if not edits:
        return expression
    words = " ".join(dict.fromkeys(edit.words for edit in edits))
    added = RESTRICTED if restricts_use(words) else f"{MODIFIED}-{sha256(words.encode()).hexdigest()[:8]}"
    return render([[*choice, added] for choice in choices(expression)])


class _Comparison:
    def __init__(self, text: LicencePassage, licences: list[str], own_lines: int) -> None:
        self.text = text
        known = [each for licence in licences for each in references(licence)]
        self.vocabulary = {word for each in known for word in each.vocabulary} | SYNONYMS
        self.agreeing: set[int] = set()
        self.differences: list[Difference] = []
        self.lost_openings: dict[int, list[str]] = {}  # by the position where a whole text starts to agree
        # Relatives share wording, so each passage is judged by the reference that explains the most.
        for each in sorted((align(text.words, one) for one in known), key=lambda one: -len(one.agreeing)):
            if len(each.agreeing) >= _SHORTEST_TEXT_WORDS:
                if (start := min(each.agreeing)) not in self.agreeing:
                    self.lost_openings[start] = each.lost_opening
                self.differences += [one for one in each.differences if one.added.stop not in self.agreeing]
            self.agreeing |= each.agreeing
        self.own = {at for at in range(len(text.words)) if text.line(at) <= own_lines}

    def added_sentences(self, setting: Setting) -> Iterator[TextEdit]:
        """Also takes from `own` what follows a word on others' code, or a wider permission."""
        if len(self.own - self.agreeing) > _LONGEST_REMARK_WORDS:
            setting = max(setting, Setting.STATEMENT)
        for sentence in filter(self._added, self.text.sentences()):
            words = self.text.joined(sentence)
            is_term = self._is_term(sentence, setting if sentence.start in self.own else Setting.ELSEWHERE)
            grants_more = _GRANTS_MORE.search(words) and not FORBIDS.search(words)
            if grants_more or (not is_term and BUNDLED_PART.search(words)):
                self.own -= set(range(sentence.start, self.text.paragraph_end(sentence.start)))
            elif is_term:
                yield TextEdit(
                    self.text.line(sentence.start), self.text.source(self._with_its_list(sentence))
                )

    def rewordings(self) -> Iterator[TextEdit]:
        for difference in [*self._openings(), *self.differences]:
            start, end = difference.added.start, difference.added.stop
            while start in self.own:
                sentence = self.text.sentence_at(start)
                piece = range(start, min(end, sentence.stop))
                if self._changes_terms(piece, sentence, difference):
                    first = max(start - _CONTEXT_WORDS, sentence.start)
                    shown = range(first, min(piece.stop + _CONTEXT_WORDS, sentence.stop))
                    kept = self.text.words[piece.start : piece.stop]
                    lost = " ".join(word for word in difference.removed if word not in kept)
                    yield TextEdit(self.text.line(start), self.text.source(shown), lost)
                if (start := piece.stop) == end:
                    break

    def _openings(self) -> Iterator[Difference]:
        """What stands before the first words of a grant that agree: no run comes before it to differ from."""
        covered = {each.added.stop for each in self.differences}
        for sentence in self.text.sentences() if self.lost_openings else []:
            first = next((at for at in sentence if at in self.agreeing), None)
            if first is None or first in covered or self._is_new(sentence):
                continue
            # A title or a name may cling to the sentence, which itself starts at the last capital.
            capitals = [at for at in range(sentence.start, first + 1) if self.text.spelling(at).istitle()]
            removed = self.lost_openings.get(first, [])
            if capitals and len(removed) <= _LONGEST_CUT_WORDS and is_grant(self._agreed(sentence)):
                yield Difference(range(capitals[-1], first), removed, has_blank=False)

    def _agreed(self, sentence: range) -> str:
        return self.text.joined(at for at in sentence if at in self.agreeing)

    def _is_term(self, sentence: range, setting: Setting) -> bool:
        source = self.text.source(sentence, has_markup=False)
        if _COPYRIGHT.search(source):  # any word may be part of a name
            unnamed = self.text.joined(
                at for at in self._added(sentence) if not self.text.spelling(at).istitle()
            )
            return bool(limits_in(unnamed)) and sets_a_term(source, unnamed, setting)
        if self._is_new(sentence):
            return sets_a_term(source, self.text.joined(sentence), setting)
        return sets_a_term("", self.text.joined(self._added(sentence)), max(setting, Setting.STATEMENT))

    def _changes_terms(self, piece: range, sentence: range, difference: Difference) -> bool:
        added, removed, whole = self._added(piece), difference.removed, self.text.joined(sentence)
        words, source = self.text.joined(added), self.text.source(sentence, has_markup=False)
        so_far = " ".join([*self.text.words[sentence.start : piece.start], *removed[:2]])
        grants = is_grant(self._agreed(sentence)) and not has_reached_conditions(so_far)
        is_aside = _GRANTS_NOTHING.search(whole) or len(removed) > _LONGEST_CUT_WORDS
        # A copyright line may run on into the grant without a full stop.
        shown = words if grants else source
        if (is_aside and not grants) or _COPYRIGHT.search(shown):
            return False
        if self._is_new(sentence):
            return is_prose(source) and not is_no_term(whole)
        if loses_a_right(removed, self.text.joined(piece).split(), in_grant=grants):
            return True
        if grants and added and _PRICE.search(self.text.source(range(max(piece.start - 1, 0), piece.stop))):
            return True
        if SequenceMatcher(None, words.replace(" ", "")[:200], "".join(removed)).ratio() > _RESPELT:
            return False
        if len(limits_in(words)) > len(limits_in(" ".join(removed))) or removed == ["not"]:
            return True
        # In a condition one word may stand for another. In a grant, only for the name of a thing.
        allowed = names_of_things(removed) if grants else max(names_of_things(removed), bool(removed))
        strange = [at for at in added if self._is_strange_word(at)]
        return len(strange) > (_LONGEST_NAME_WORDS if difference.has_blank else allowed)

    def _is_strange_word(self, position: int) -> bool:
        """As opposed to one of the licence's, a name, a number or the letter of a clause."""
        word = self.text.spelling(position)
        if word.istitle() and self.text.words[position + 1 : position + 2] in _OPENINGS:
            word = word.lower() if self.text.spelling(position + 1).islower() else word
        return len(word) > 2 and word.isalpha() and word.islower() and word not in self.vocabulary

    def _is_new(self, sentence: range) -> bool:
        return 2 * len(self._added(sentence)) >= len(sentence)

    def _added(self, positions: range) -> list[int]:
        return [at for at in positions if at not in self.agreeing]

    def _with_its_list(self, sentence: range) -> range:
        goes_on = sentence.stop < len(self.text.words) and sentence.stop not in self.agreeing
        if goes_on and self.text.source(sentence).endswith(":"):
            return range(sentence.start, self.text.paragraph_end(sentence.stop))
        return sentence
