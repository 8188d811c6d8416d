"""A file's definitions and imports. The parsing happens in `parser_process`."""

import atexit
import pickle
import subprocess
import sys
import threading
from functools import cache
from typing import Any

from workers.collectors.cache.failures import do_not_keep
from workers.collectors.code.paths import language_of
from workers.collectors.syntax.definitions import Definition
from workers.collectors.syntax.grammars import grammars
from workers.collectors.syntax.imports import Import, importing_part

_lock = threading.Lock()


def find_definitions(path: str, text: str) -> list[Definition] | None:
    """In the file's order, outer before inner. None without a grammar, or if the parser passed its limits."""
    found: list[Definition] | None = _ask("definitions", path, text)
    return found


def find_function_definitions(path: str, text: str) -> list[Definition] | None:
    """The same for functions alone."""
    found: list[Definition] | None = _ask("functions", path, text)
    return found


def find_imports(path: str, text: str) -> set[Import]:
    """Empty where the language's record has no query for imports."""
    return _ask("imports", path, text) or set()


def has_grammar(path: str, text: str) -> bool:
    return _grammar_of(path, text) is not None


def _grammar_of(path: str, text: str) -> str | None:
    suffix = "." + path.rpartition(".")[2].lower()
    for name, marks in _candidates(suffix) if language_of(path) else ():
        if not marks or any(mark in text for mark in marks):
            return name
    return None


@cache
def _candidates(suffix: str) -> list[tuple[str, list[str]]]:
    special = [(name, each.suffixes[suffix]) for name, each in grammars().items() if suffix in each.suffixes]
    return special + [
        (name, []) for name, each in grammars().items() if language_of(suffix) in each.languages
    ]


def _ask(wanted: str, path: str, text: str) -> Any:
    grammar = _grammar_of(path, text)
    if grammar is None:
        return None
    if wanted == "imports" and not (text := importing_part(grammars()[grammar], text)):
        return None
    with _lock:
        if _process().poll() is not None:
            _stop()
        process = _process()
        assert process.stdin
        assert process.stdout
        try:
            pickle.dump((wanted, grammar, text), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            complaint = _stop()
    # A signal or a lack of memory is the file's doing. Anything else would spoil every file unnoticed.
    if process.returncode > 0 and "MemoryError" not in complaint:
        raise RuntimeError(f"The parser failed on {path}: {complaint[-500:]}")
    do_not_keep()
    return None


@cache
def _process() -> "subprocess.Popen[bytes]":
    # -P keeps the working directory off the import path. The process ends when its input does.
    command = [sys.executable, "-P", "-m", "workers.collectors.syntax.parser_process"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


@atexit.register
def _stop() -> str:
    """What the process wrote to its standard error."""
    if not _process.cache_info().currsize:
        return ""
    process = _process()
    _process.cache_clear()
    return process.communicate()[1].decode(errors="replace")
