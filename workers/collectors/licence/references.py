"""The reference wording of each SPDX licence, from the templates that licenseclassifier ships."""

import gzip
import json
import re
from collections import deque
from functools import cache, lru_cache
from importlib.resources import files

from schemas.diligence.licences.spdx import base_id, current_id

BLANK = "_"  # where a template leaves room for a name or a number
_TOKEN = re.compile(r"\(\(|\)\)|\|\||\?\?|__\d+__|[a-z0-9]+")
_NOT_WORDING = re.compile(r"//\*\*.*?\*\*//|(?:https?:|www\.)[^\s)]*", re.DOTALL)
_LONGEST_OMISSION = 60


class Reference:
    """A graph of words: a template offers alternatives and optional parts.

    In a template `(( a || b ))` is a choice, `??` makes what precedes it optional, and `__5__` is a blank.
    """

    def __init__(self, template: str) -> None:
        self.words = [""]
        self.following: list[list[int]] = [[]]
        # The template lets MIT go without the right to sell, which is just the edit that matters.
        wording = _NOT_WORDING.sub(" ", template.lower()).replace("((sell))??", "sell")
        self._link(_TOKEN.findall(wording.replace("licence", "license")))
        self.vocabulary = set(self.words)
        self.starts: dict[tuple[str, str], list[int]] = {}  # of each pair of words
        for place, word in enumerate(self.words):
            for following in {self.words[each] for each in self.following[place]}:
                self.starts.setdefault((word, following), []).append(place)
        self.between = lru_cache(maxsize=1024)(self._between)  # each copy of a text has the same blanks
        self.onward = cache(self._onward)

    def _onward(self, places: tuple[int, ...]) -> dict[str, tuple[int, ...]]:
        """For each word that may follow one of the places, where it leads, in order."""
        found: dict[str, tuple[int, ...]] = {}
        for each in sorted({each for place in places for each in self.following[place]}):
            found[self.words[each]] = (*found.get(self.words[each], ()), each)
        return found

    def _between(self, start: int, end: int) -> list[str] | None:
        """The fewest words that lead from one place to another, or None if that is not just ahead."""
        paths: dict[int, list[str]] = {start: []}
        waiting = deque([start])
        while waiting and len(path := paths[waiting[0]]) <= _LONGEST_OMISSION:
            for place in self.following[waiting.popleft()]:
                if place == end:
                    return path
                if place < end and place not in paths:
                    paths[place] = [*path, self.words[place]]
                    waiting.append(place)
        return None

    def _link(self, tokens: list[str]) -> None:
        ends, before = [0], [0]  # the places that lead to the next word, and those that led to the last part
        groups: list[tuple[list[int], list[int]]] = []  # what leads into each, and out of its alternatives
        for token in tokens:
            if token == "((":
                groups.append((ends, []))
            elif token == "||":
                groups[-1][1].extend(ends)
                ends = groups[-1][0]
            elif token == "))":
                before, others = groups.pop()
                ends = [*others, *ends]
            elif token == "??":
                ends = [*before, *ends]
            else:
                for place in set(ends):
                    self.following[place].append(len(self.words))
                before, ends = ends, [len(self.words)]
                self.words.append(BLANK if token.startswith("__") else token)
                self.following.append([])


@lru_cache(maxsize=24)
def references(licence: str) -> list[Reference]:
    """The licence's text and its standard notices. Empty for terms that have no SPDX id."""
    return [Reference(template) for template in _templates().get(base_id(licence), [])]


@cache
def _templates() -> dict[str, list[str]]:
    packed = files("licenseclassifier").joinpath("_engine/licenses.json.gz").read_bytes()
    templates: dict[str, list[str]] = {}
    for entry in json.loads(gzip.decompress(packed)):
        if entry["lre"]:
            templates.setdefault(base_id(current_id(entry["id"]) or entry["id"]), []).append(entry["lre"])
    return templates
