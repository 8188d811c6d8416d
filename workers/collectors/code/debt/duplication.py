"""Runs of lines that stand twice in a tree, found by their hashes. Indentation is ignored; names are not."""

import re
import zlib
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, count
from typing import NamedTuple

from pydantic import with_config

from workers.collectors.code.debt.code_lines import CodeLines

RUN_LINES = 10
# Closing brackets, `end`, imports and rows of numbers repeat without anybody's copying them.
_TELLS = re.compile(r"(?!(?:import|from|use|using|require|#include) |end$|\W*+\d)[^A-Za-z]*+[A-Za-z]")


class Duplicate(NamedTuple):
    start_line: int
    end_line: int
    lines: int  # of code
    other_path: str
    other_line: int


@with_config(ser_json_bytes="base64", val_json_bytes="base64")
@dataclass(frozen=True, slots=True)
class Fingerprints:
    """A file's runs, each under the index of its first line. Packed, since there is one for most lines."""

    packed_hashes: bytes
    is_telling: bytes  # for each line of code
    packed_numbers: bytes  # of each line of code


class _Runs:
    def __init__(self, fingerprints: Fingerprints) -> None:
        self._is_telling = fingerprints.is_telling
        self.hashes = array("q", fingerprints.packed_hashes).tolist()
        self.numbers = array("I", fingerprints.packed_numbers)

    @cached_property
    def positions(self) -> list[int]:
        """Of each telling line among the lines of code."""
        return list(compress(count(), self._is_telling))


def take_fingerprints(code: CodeLines) -> Fingerprints:
    stripped = list(map(str.strip, code.lines))
    is_telling = bytes(map(bool, map(_TELLS.match, stripped)))
    # The hash of a string differs between processes, and that of a tuple of numbers does not.
    telling = list(map(zlib.crc32, map(str.encode, compress(stripped, is_telling))))
    runs = zip(*(telling[offset:] for offset in range(RUN_LINES)), strict=False)
    return Fingerprints(array("q", map(hash, runs)).tobytes(), is_telling, array("I", code.numbers).tobytes())


def find_duplicates(fingerprints: dict[str, Fingerprints]) -> dict[str, list[Duplicate]]:
    """Each place of a repeated run counts, the first too: nothing tells which is the original."""
    files = {path: _Runs(each) for path, each in fingerprints.items()}
    counts = Counter(chain.from_iterable(file.hashes for file in files.values()))
    repeated = {run for run, times in counts.items() if times > 1}
    places: dict[int, list[tuple[str, int]]] = {run: [] for run in repeated}
    starts = {}
    for path, file in files.items():
        starts[path] = list(compress(range(len(file.hashes)), map(repeated.__contains__, file.hashes)))
        for index in starts[path]:
            known = places[file.hashes[index]]
            # A run that overlaps itself is a table of like rows.
            if not known or (len(known) == 1 and (known[0][0] != path or index - known[0][1] >= RUN_LINES)):
                known.append((path, index))

    copies: dict[str, list[Duplicate]] = {path: [] for path in files}
    for path, file in files.items():
        for first, last in _stretches([each for each in starts[path] if len(places[file.hashes[each]]) > 1]):
            one, other = places[file.hashes[first]]
            other_path, other_index = other if one == (path, first) else one
            start, end = file.positions[first], file.positions[last]
            twin = files[other_path]
            other_line = twin.numbers[twin.positions[other_index]]
            copy = Duplicate(file.numbers[start], file.numbers[end], end - start + 1, other_path, other_line)
            copies[path].append(copy)
    return copies


def _stretches(starts: list[int]) -> Iterator[tuple[int, int]]:
    """The first and the last line of each group of runs that overlap."""
    first = 0
    for position, start in enumerate(starts):
        if position + 1 == len(starts) or starts[position + 1] >= start + RUN_LINES:
            yield starts[first], start + RUN_LINES - 1
            first = position + 1
