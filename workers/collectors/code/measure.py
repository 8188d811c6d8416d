"""A file's functions, and its lines of code and of comment."""

import re
from collections.abc import Iterable

from schemas.diligence.code import FileMetrics, Function
from workers.collectors.syntax.outline import find_function_definitions

COMPLEX = 15  # the threshold at which lizard warns

_HASH = ("#",)
_SLASHES = ("//",)
_LINE_COMMENTS = {
    **dict.fromkeys(("Python", "Ruby", "Shell", "Perl", "R", "Elixir", "Julia", "Nim", "Crystal"), _HASH),
    **dict.fromkeys(("PowerShell", "CoffeeScript", "Cython", "GDScript", "Nix", "Tcl", "HCL"), _HASH),
    **dict.fromkeys(("Lua", "Haskell", "Elm", "Ada", "VHDL", "PureScript", "Lean"), ("--",)),
    **dict.fromkeys(("Clojure", "Common Lisp", "Emacs Lisp", "Scheme", "Racket", "Assembly"), (";",)),
    "LiveScript": _HASH,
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
_LEGAL = re.compile(r"copyright|licen[sc]e", re.IGNORECASE)


def comment_flags(lines: Iterable[str], language: str) -> list[bool]:
    """For each line, whether it holds only a comment or a docstring."""
    starts = _LINE_COMMENTS.get(language, _SLASHES)
    blocks = _BLOCK_COMMENTS.get(language, {"/*": "*/"})
    openers = tuple(blocks)
    first_characters = {mark[0] for mark in (*starts, *openers)}
    has_long_strings = blocks is _DOCSTRINGS
    flags = []
    closer, in_comment = "", False
    for line in map(str.strip, lines):
        if closer:
            closer = "" if closer in line else closer
        elif line[:1] not in first_characters and not has_long_strings:  # most lines, so it is quick
            in_comment = False
        elif line.startswith(openers):
            opener = next(filter(line.startswith, openers))
            closer = "" if blocks[opener] in line[len(opener) :] else blocks[opener]
            in_comment = True
        else:
            in_comment = line.startswith(starts)
            # The end of a long string must not open a docstring.
            if has_long_strings and ('"""' in line or "'''" in line):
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


def find_functions(path: str, lines: list[str]) -> list[Function] | None:
    """None without a grammar, or if the parser passed its limits."""
    definitions = find_function_definitions(path, "\n".join(lines))
    if definitions is None:
        return None
    return [
        Function(
            name=each.name,
            start_line=each.start_line,
            end_line=each.end_line,
            complexity=each.complexity,
            parameters=each.parameters,
            first_line=lines[each.start_line - 1].strip()[:120],
        )
        for each in definitions
    ]
