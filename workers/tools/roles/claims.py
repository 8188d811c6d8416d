"""Checks of what a model wrote against what it was given. Each problem is worded as feedback to the model."""

import re
from collections.abc import Collection, Iterable

from schemas.diligence.code import Passage
from schemas.diligence.facts import Citation
from workers.tools.roles.given import LINE_PREFIX, GivenText

SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<! vs\.)(?=\s)|(?<=[。！？\n])")
_SHORTEST_QUOTE = 8


def drop_unconfirmed(prose: str, given_text: str | GivenText) -> tuple[str, list[str]]:
    """`prose` without the sentences that hold an unconfirmed claim, and one problem for each of them."""
    given = GivenText(given_text) if isinstance(given_text, str) else given_text
    kept, problems = [], []
    for sentence in SENTENCE_END.split(prose):
        if claims := given.unconfirmed(sentence):
            listed = ", ".join(f'"{claim}"' for claim in claims)
            problems.append(f"The input does not hold {listed}. Use only what it gives; compute nothing.")
        else:
            kept.append(sentence)
    return "".join(kept).strip(), problems


def known_facts(cited: Iterable[str], given: Collection[str]) -> tuple[list[str], list[str]]:
    """The cited fact ids that were given, each once, and one problem for each of the others."""
    ids = list(dict.fromkeys(cited))
    problems = [f'The input has no fact "{fact_id}".' for fact_id in ids if fact_id not in given]
    return [fact_id for fact_id in ids if fact_id in given], problems


def issue_problem(number: int, given: Collection[int]) -> str | None:
    return None if number in given else f"The input has no issue #{number}."


def cite(path: str, passages: Iterable[Passage], line: int, quote: str) -> Citation | None:
    """Where `quote` stands in what the model read, or None. The citation holds the file's own line.

    Spacing is ignored. Models miscount, so a quotation may start up to three lines from `line`.
    """
    wanted = "".join(LINE_PREFIX.sub("", quote).split())
    for passage in passages:
        lines = passage.text.split("\n")
        for offset in (0, 1, -1, 2, -2, 3, -3):
            index = line + offset - passage.start_line
            if not 0 <= index < len(lines):
                continue
            first, *rest = ("".join(text.split()) for text in lines[index : index + 8])
            telling = len(wanted) >= _SHORTEST_QUOTE or (wanted == first and any(map(str.isalpha, first)))
            if telling and 0 <= (first + "".join(rest)).find(wanted) < len(first):
                return Citation(path=path, line=line + offset, quote=lines[index].strip()[:200])
    return None
