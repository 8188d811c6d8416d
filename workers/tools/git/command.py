"""Running git with an argument list, a deadline and none of the machine's git configuration."""

import os
import resource
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from schemas.errors import OperatorError, PermanentError

_CONFIG = {
    "core.hooksPath": os.devnull,
    # A borrowed commit graph could tell another history than the commits do.
    "core.commitGraph": "false",
    # Without these, git maps whole packs into memory.
    "core.packedGitLimit": "128m",
    "core.packedGitWindowSize": "16m",
    "core.bigFileThreshold": "32m",
    "log.mailmap": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
}
# A few nested trees can spell billions of paths. Git then fails, and the machine keeps its memory.
MAX_MEMORY_BYTES = 2 * 2**30
_CHUNK_BYTES = 2**16
_COMPLAINT_BYTES = 2**14


class GitError(PermanentError):
    """Git ended with an error. `complaint` is the end of what it printed."""

    def __init__(self, complaint: str) -> None:
        super().__init__(complaint)
        self.complaint = complaint

    def __str__(self) -> str:
        return f"git failed: {' '.join(self.complaint.split())[-300:]}"


class GitTimeoutError(PermanentError):
    """Git was stopped at the deadline."""


def git_environment(config: Mapping[str, str] | None = None) -> dict[str, str]:
    """An environment that allows no network. Unlike arguments, other users cannot read `config` in it."""
    entries = _CONFIG | dict(config or {})
    environment = {
        "PATH": os.environ.get("PATH", os.defpath),
        "LC_ALL": "C",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
        "GIT_NO_REPLACE_OBJECTS": "1",
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ALLOW_PROTOCOL": "",
        "GIT_FLUSH": "0",
        "GIT_CONFIG_COUNT": str(len(entries)),
    }
    for index, (key, value) in enumerate(entries.items()):
        environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return environment


def stream(
    command: Sequence[str], deadline: float, stdin: bytes = b"", environment: Mapping[str, str] | None = None
) -> Iterator[bytes]:
    """The command's output as it comes. Closing the iterator ends the command.

    Git stays in our process group, so whoever kills the step kills git and its children too.
    """
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        try:
            process = subprocess.Popen(
                command,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=environment or git_environment(),
                cwd="/",
            )
        except FileNotFoundError as error:
            raise OperatorError("git is not on the PATH. Install git 2.31 or later.") from error
        with process:
            try:
                _limit_memory(process.pid)
                yield from _output(process, deadline)
            except BaseException:
                process.kill()
                raise
        if process.returncode:
            errors.seek(max(0, errors.seek(0, os.SEEK_END) - _COMPLAINT_BYTES))
            raise GitError(errors.read().decode(errors="replace"))


def _limit_memory(pid: int) -> None:
    if sys.platform == "linux":
        with suppress(OSError):  # it has ended, or has a lower limit already
            resource.prlimit(pid, resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


def _output(process: subprocess.Popen[bytes], deadline: float) -> Iterator[bytes]:
    assert process.stdout
    readable = select.poll()
    readable.register(process.stdout, select.POLLIN)
    while (seconds_left := deadline - time.monotonic()) > 0 and readable.poll(seconds_left * 1000):
        if not (chunk := os.read(process.stdout.fileno(), _CHUNK_BYTES)):
            return
        yield chunk
    raise GitTimeoutError(
        "git did not finish within the step's time limit. The repository may be too large for this worker."
    )


def run(
    command: Sequence[str], deadline: float, stdin: bytes = b"", environment: Mapping[str, str] | None = None
) -> bytes:
    return b"".join(stream(command, deadline, stdin, environment))
