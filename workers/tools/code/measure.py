"""A file's functions, by lizard, and its lines of code and of comment."""

import re
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from schemas.diligence.code import FileMetrics, Function

COMPLEX = 15  # lizard's own threshold for a warning
# lizard takes about a microsecond a byte, and its patterns are not linear on odd input.
_MAX_CHARACTERS = 120_000
_MAX_TOKENS = 8_000
_TOKENS_A_CHECK = 32
_MAX_CPU_SECONDS = 2.0
_MAX_DEPTH = 50  # its readers recurse
_NESTING = {"(": 1, "{": 1, ")": -1, "}": -1}

_HASH = ("#",)
_SLASHES = ("//",)
_LINE_COMMENTS = {
    **dict.fromkeys(("Python", "Ruby", "Shell", "Perl", "R", "Elixir", "Julia", "Nim", "Crystal"), _HASH),
    **dict.fromkeys(("PowerShell", "CoffeeScript", "Cython", "GDScript", "Nix", "Tcl", "HCL"), _HASH),
    **dict.fromkeys(("Lua", "Haskell", "Elm", "Ada", "VHDL", "PureScript", "Lean"), ("--",)),
    **dict.fromkeys(("Clojure", "Common Lisp", "Emacs Lisp", "Scheme", "Racket", "Assembly"), (";",)),
    "Erlang": ("%",),
    "Fortran": ("!",),
    "Visual Basic": ("'",),
    "Vim Script": ('"',),
}
_DOCSTRINGS = {'"""': '"""', "'''": "'''", 'r"""': '"""'}
_BLOCK_COMMENTS = {
    **dict.fromkeys(("Python", "Cython", "Julia"), _DOCSTRINGS),
    **{language: {"{-": "-}"} for language in ("Haskell", "Elm", "PureScript")},
    **{language: {"(*": "*)"} for language in ("OCaml", "F#", "Pascal")},
    "Elixir": {'@doc """': '"""', '@moduledoc """': '"""'},
    "Ruby": {"=begin": "=end"},
    "Perl": {"=head": "=cut", "=pod": "=cut"},
    "PowerShell": {"<#": "#>"},
    "Lua": {"--[[": "]]"},
    "Shell": {},
}
_STRING = re.compile(r"(\"{3}|'{3}).*?\1|(\"{3}|'{3})|\"[^\"]*\"|'[^']*'|#.*")
_NAME = re.compile(r"[\w$~?!=-]{1,80}")
_LEGAL = re.compile(r"copyright|licen[sc]e", re.IGNORECASE)


def comment_flags(lines: Iterable[str], language: str) -> list[bool]:
    """For each line, whether it holds only a comment or a docstring."""
    starts = _LINE_COMMENTS.get(language, _SLASHES)
    blocks = _BLOCK_COMMENTS.get(language, {"/*": "*/"})
    openers = tuple(blocks)
    flags = []
    closer, in_comment = "", False
    for line in map(str.strip, lines):
        if closer:
            closer = "" if closer in line else closer
        elif line.startswith(openers):
            opener = next(filter(line.startswith, openers))
            closer = "" if blocks[opener] in line[len(opener) :] else blocks[opener]
            in_comment = True
        else:
            in_comment = line.startswith(starts)
            # The end of a long string must not open a docstring.
            if blocks is _DOCSTRINGS and ('"""' in line or "'''" in line):
                closer = next((opened for _, opened in _STRING.findall(line[:300]) if opened), "")
        flags.append(in_comment and bool(line))
    return flags


def legal_header_lines(lines: list[str], comments: list[bool]) -> int:
    """The length of a licence notice at the top, which documents nothing."""
    end = next((index for index, is_comment in enumerate(comments) if not is_comment), len(lines))
    return end if end <= 40 and any(map(_LEGAL.search, lines[:end])) else 0


def line_metrics(lines: list[str], comments: list[bool]) -> FileMetrics:
    code = sum(1 for line, is_comment in zip(lines, comments, strict=True) if not is_comment and line.strip())
    explained = sum(comments[legal_header_lines(lines, comments) :])
    return FileMetrics(lines=len(lines), code_lines=code, comment_lines=explained)


def find_functions(path: str, lines: list[str]) -> tuple[list[Function], int]:
    """The functions, and how many lines from the top were searched: none in a language that lizard lacks."""
    import lizard

    if lizard.get_reader_for(path) is None:
        return [], 0
    text = "\n".join(lines)[:_MAX_CHARACTERS] + "\n"
    bounded_code = _BoundedCode()
    steps = [lizard.preprocessing, bounded_code, lizard.line_counter, lizard.condition_counter]
    try:
        found = lizard.FileAnalyzer(steps).analyze_source_code(path, text).function_list
    except Exception:  # lizard's readers fail in many ways on code that they do not expect
        return [], 0
    searched = bounded_code.stopped_at_line or text.count("\n")
    last_whole_line = len(lines) if searched >= len(lines) else searched - 2
    functions = [
        Function(
            name=_name(each.name),
            start_line=each.start_line,
            end_line=each.end_line,
            complexity=each.cyclomatic_complexity,
            parameters=len(each.parameters),
            first_line=lines[each.start_line - 1].strip()[:120],
        )
        for each in found
        if 1 <= each.start_line <= each.end_line <= last_whole_line and each.name != "*global*"
    ]
    return sorted(functions, key=lambda each: (each.start_line, -each.end_line)), min(searched, len(lines))


class _BoundedCode:
    """In place of lizard's comment step, which lets a comment switch the measuring off."""

    def __init__(self) -> None:
        self.stopped_at_line = 0
        self._started = time.monotonic()
        self._started_cpu = time.thread_time()

    def __call__(self, tokens: Iterable[str], reader: Any) -> Iterator[str]:
        depth, stream = 0, iter(tokens)
        plain: set[str] = set()  # most tokens recur, and need not be looked at again
        for _ in range(_MAX_TOKENS // _TOKENS_A_CHECK):
            self._check_time()
            token = None
            for token in islice(stream, _TOKENS_A_CHECK):
                if token in plain:
                    yield token
                elif token in _NESTING:
                    if (depth := depth + _NESTING[token]) > _MAX_DEPTH:
                        break
                    yield token
                elif reader.get_comment_from_token(token) is None:
                    plain.add(token)
                    yield token
                else:
                    yield from "\n" * token.count("\n")
            if token is None:
                return
            if depth > _MAX_DEPTH:
                break
        self.stopped_at_line = reader.context.current_line

    def _check_time(self) -> None:
        # The CPU clock is dear to read, and cannot have run out before the wall clock has.
        is_late = time.monotonic() - self._started > _MAX_CPU_SECONDS
        if is_late and time.thread_time() - self._started_cpu > _MAX_CPU_SECONDS:
            raise TimeoutError


def _name(qualified: str) -> str:
    """Empty for an anonymous function."""
    name = qualified.rpartition("::")[2].rpartition(".")[2].strip()
    return name if _NAME.fullmatch(name) else ""
