"""Finds the figures in a report's prose. Each is known by the fact that was worded there."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from schemas.diligence.report import Span

_Figure = tuple[int, int, str]  # its start, its end and its fact


class TracedSentence(NamedTuple):
    text: str
    figures: list[_Figure]


def traced(sentence: Sequence[Span]) -> TracedSentence:
    text, figures = "", []
    for span in sentence:
        if span.fact:
            figures.append((len(text), len(text) + len(span.text), span.fact))
        text += span.text
    return TracedSentence(text, figures)


def spans_in(text: str, sentences: Iterable[TracedSentence]) -> list[Span]:
    """`text` in pieces. Where it holds one of these sentences, the pieces are that sentence's."""
    spans, reached = [], 0
    for start, end, fact_id in sorted(_figures(text, sentences)):
        if start >= reached:
            spans += [Span(text=text[reached:start]), Span(text=text[start:end], fact=fact_id)]
            reached = end
    return [span for span in (*spans, Span(text=text[reached:])) if span.text]


def _figures(text: str, sentences: Iterable[TracedSentence]) -> Iterator[_Figure]:
    for sentence in sentences:
        # A conclusion may quote it as a clause, with its first letter lowered.
        offset = text.find(sentence.text[1:], 1) - 1
        if offset >= 0:
            yield from ((offset + start, offset + end, fact) for start, end, fact in sentence.figures)
