"""The process that parses one file after another. Started by `outline`.

The grammars are C code. On odd input some crash, and some take gigabytes for a few kilobytes. So the
kernel ends this process at its limits, and that costs the one file.
"""

import gc
import pickle
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from tree_sitter import Query

from workers.collectors.syntax.definitions import read_definitions, read_functions
from workers.collectors.syntax.grammars import Grammar, grammars
from workers.collectors.syntax.imports import read_imports

MAX_MEMORY_BYTES = 512 * 2**20
LEAST_CPU_SECONDS = 0.15
CPU_SECONDS_A_CHARACTER = 3e-6  # real code takes about a fifteenth of this
_OBJECTS_BETWEEN_COLLECTIONS = 500_000  # a file's matches are many, and form no cycles

# By the name of their query.
_READERS: dict[str, Callable[[Grammar, Query, str], object]] = {
    "definitions": read_definitions,
    "functions": read_functions,
    "imports": read_imports,
}


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # the limit is lower already, or the system has none
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    while True:
        wanted, name, text = pickle.load(sys.stdin.buffer)
        grammar = grammars()[name]
        query = grammar.query(wanted)
        signal.setitimer(signal.ITIMER_PROF, LEAST_CPU_SECONDS + CPU_SECONDS_A_CHARACTER * len(text))
        found = _READERS[wanted](grammar, query, text.replace("\r\n", "\n"))
        signal.setitimer(signal.ITIMER_PROF, 0)
        pickle.dump(found, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
