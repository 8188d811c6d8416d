"""Runs `repovet` commands in forks of a process that has imported everything.

Imports cost the same at every size and would hide how a command grows. The start-up row measures them.
"""

import gc
import importlib
import json
import os
import pkgutil
import subprocess
import sys
from contextlib import contextmanager
from typing import NamedTuple

from tests.benchmarks.rows.bench import ROOT


class Used(NamedTuple):
    cpu_seconds: float
    peak_mb: float | None = None


@contextmanager
def forked_commands():
    """Gives `run(product, arguments)`, which returns what the command used, and its output."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", __name__], cwd=ROOT, **pipes) as parent:

        def run(product, arguments):
            order = [str(product.folder), product.environment, arguments]
            print(json.dumps(order), file=parent.stdin, flush=True)
            status, *used = json.loads(parent.stdout.readline())
            output = (product.folder / "output").read_text(errors="replace")
            assert status in (0, 1, 3), f"repovet {' '.join(arguments)}: {output[-2000:]}"
            return Used(*used), output

        yield run


def _become(folder, environment, arguments):
    from orchestrator.cli.main import main

    os.chdir(folder)
    os.environ.update(environment)
    output = os.open("output", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    for stream in (1, 2):
        os.dup2(output, stream)
    sys.argv[1:] = arguments
    main()


def _serve():
    import orchestrator

    ours = (module.name for module in pkgutil.walk_packages(orchestrator.__path__, "orchestrator."))
    for name in (*ours, "workers.worker", "psycopg", "sqlalchemy.dialects.postgresql"):
        importlib.import_module(name)
    gc.freeze()
    for line in sys.stdin:
        if not (child := os.fork()):
            _become(*json.loads(line))
        _, status, used = os.wait4(child, 0)
        figures = used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
        print(json.dumps([os.waitstatus_to_exitcode(status), *figures]), flush=True)


if __name__ == "__main__":
    _serve()
