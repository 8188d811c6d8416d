"""Measuring each source file, with the parser only where it is needed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import filterfalse
from typing import NamedTuple

from schemas.diligence.basis import FileTotals
from schemas.diligence.code import CoreFile, Function
from workers.collectors.cache.failures import do_not_keep
from workers.collectors.code.debt.code_lines import read_code_lines
from workers.collectors.code.debt.duplication import (
    Duplicate,
    Fingerprints,
    find_duplicates,
    take_fingerprints,
)
from workers.collectors.code.debt.long_blocks import parts_to_parse
from workers.collectors.code.debt.long_functions import LONG_LINES, OwnFunction, with_own_lines
from workers.collectors.code.measure import COMPLEX, find_functions
from workers.collectors.code.source_texts import per_text
from workers.collectors.secrets import mask
from workers.collectors.syntax.outline import has_grammar

MAX_FAILED_PARSES = 5  # each costs a process, and the CPU up to its limit


class Parsing(Enum):
    NOT_NEEDED = auto()
    DONE = auto()
    NO_GRAMMAR = auto()
    FAILED = auto()


@dataclass(slots=True)
class FileDebt:
    path: str
    code_lines: int
    parsing: Parsing = Parsing.NOT_NEEDED
    long_functions: list[OwnFunction] = field(default_factory=list)
    most_complex: Function | None = None
    copies: list[Duplicate] = field(default_factory=list)

    @property
    def is_measured(self) -> bool:
        return self.parsing in (Parsing.NOT_NEEDED, Parsing.DONE)

    @property
    def long_lines(self) -> int:
        return sum(each.lines for each in self.long_functions)

    @property
    def complex_lines(self) -> int:
        return sum(each.lines for each in self.long_functions if each.function.complexity > COMPLEX)

    @property
    def duplicated_lines(self) -> int:
        return sum(copy.lines for copy in self.copies)

    @property
    def totals(self) -> FileTotals:
        lines = self.long_lines, self.complex_lines, self.duplicated_lines
        return FileTotals(self.path, self.code_lines, self.is_measured, *lines)


class _Functions(NamedTuple):
    parsing: Parsing
    long: list[OwnFunction]
    most_complex: Function | None = None


class _Measures(NamedTuple):
    code_lines: int
    fingerprints: Fingerprints
    functions: _Functions


def measure_files(
    texts: Mapping[str, str],
    core_files: Sequence[CoreFile],
    paths: Sequence[str] | None = None,
) -> list[FileDebt]:
    """Those in `paths`, or all. The core files have been through the parser already."""
    measures = dict(_Measuring(core_files).each(texts, paths or list(texts)))
    copies = find_duplicates({path: each.fingerprints for path, each in measures.items()})
    return [FileDebt(path, each.code_lines, *each.functions, copies[path]) for path, each in measures.items()]


def most_complex(functions: Sequence[Function]) -> Function | None:
    return max(functions, key=lambda function: function.complexity, default=None)


class _Measuring:
    def __init__(self, core_files: Sequence[CoreFile]) -> None:
        self._core = {file.path: file for file in core_files}
        self._failures = 0

    def each(self, texts: Mapping[str, str], paths: Sequence[str]) -> Iterator[tuple[str, _Measures]]:
        core = per_text(self._of_core, texts, filter(self._core.__contains__, paths), is_masked=True)
        rest = per_text(self._of_other, texts, filterfalse(self._core.__contains__, paths), is_masked=True)
        for path in paths:
            _, measures = next(core if path in self._core else rest)
            is_spared = path not in self._core and self._failures >= MAX_FAILED_PARSES
            if is_spared and measures.functions.parsing is Parsing.DONE:  # by an earlier run
                measures = measures._replace(functions=_Functions(Parsing.FAILED, []))
            self._failures += measures.functions.parsing is Parsing.FAILED
            yield path, measures

    def _of_core(self, path: str, text: str) -> _Measures:
        core = self._core[path]
        if not core.is_parsed:
            if has_grammar(path, text):
                do_not_keep()
            return _measure(path, text, may_parse=False)
        code = read_code_lines(path, text)
        return _Measures(len(code.lines), take_fingerprints(code), _notable(core.functions, code.numbers))

    def _of_other(self, path: str, text: str) -> _Measures:
        return _measure(path, text, may_parse=self._failures < MAX_FAILED_PARSES)


def _measure(path: str, text: str, *, may_parse: bool) -> _Measures:
    code = read_code_lines(path, text)
    if not has_grammar(path, text):
        functions = _Functions(Parsing.NO_GRAMMAR, [])
    elif (lines := parts_to_parse(text, code)) is None:
        functions = _Functions(Parsing.NOT_NEEDED, [])
    elif may_parse and (parsed := find_functions(path, lines)) is not None:
        functions = _notable(parsed, code.numbers_left_in(lines))
    else:
        do_not_keep()
        functions = _Functions(Parsing.FAILED, [])
    return _Measures(len(code.lines), take_fingerprints(code), functions)


def _notable(functions: list[Function], numbers: list[int]) -> _Functions:
    long = [each for each in with_own_lines(functions, numbers) if each.lines > LONG_LINES]
    worst = most_complex(functions)
    return _Functions(
        Parsing.DONE,
        [OwnFunction(unquoted(each.function), each.lines) for each in long],
        worst and unquoted(worst),
    )


def unquoted(function: Function) -> Function:
    """The text that was parsed is not masked."""
    return function.model_copy(update={"name": mask(function.name), "first_line": ""})
