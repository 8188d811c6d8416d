"""Running git with an argument list, a deadline and none of the machine's git configuration."""

import errno
import os
import resource
import select
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

from schemas.errors import OperatorError, PermanentError
from schemas.messages import message
from workers.collectors.cache.failures import do_not_keep
from workers.collectors.git.stalls import process_tree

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
_COMPLAINT_BYTES = 2**15
_WATCH_SECONDS = 0.5
_FROM_THE_SERVER = ("remote:", "fatal: remote error:", "<= Recv")
_NO_SUCH_PATH = ("fatal: Not a valid object name", "' does not exist in '")
_LEAST_FREE_BYTES = 2**20
_FULL_DISK = {
    "No space left on device": errno.ENOSPC,
    "Out of diskspace": errno.ENOSPC,
    "Disk quota exceeded": errno.EDQUOT,
}


class GitError(PermanentError):
    """Git ended with an error. `complaint` is the end of what it printed."""

    def __init__(self, complaint: str) -> None:
        super().__init__(message("git failed: {words}", words=" ".join(complaint.split())[-300:]))
        self.complaint = complaint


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
    command: Sequence[str],
    deadline: float,
    stdin: bytes = b"",
    environment: Mapping[str, str] | None = None,
    watch: Callable[[int], None] | None = None,
) -> Iterator[bytes]:
    """The command's output as it comes. Closing the iterator ends the command.

    `watch` is called with git's process id while git is quiet, and may raise to end it. A full disk raises
    OSError, as our own writes do. Git stays in our process group, so whoever kills the step kills git too.
    """
    try:
        # Pipes, since on a full disk a file would lose the very complaint that says so.
        process = subprocess.Popen(
            command,
            bufsize=0,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env=environment or git_environment(),
            cwd="/",
        )
    except FileNotFoundError as error:
        raise OperatorError(message("git is not on the PATH. Install git 2.31 or later.")) from error
    printed = bytearray()
    with process:
        try:
            _limit_memory(process.pid)
            yield from _output(process, deadline, memoryview(stdin), printed, watch)
        except BaseException:
            # Git's helpers would go on waiting for a silent server.
            for helper in process_tree(process.pid)[1:] if watch else []:
                with suppress(ProcessLookupError):
                    os.kill(helper.pid, signal.SIGKILL)
            process.kill()
            raise
    if process.returncode:
        complaint = printed.decode(errors="replace")
        if not _says_no(process.returncode, complaint):
            do_not_keep()  # many collectors go on without the answer
        raise _failure(complaint)


def _says_no(status: int, complaint: str) -> bool:
    """Whether git has only answered that a name or a path does not exist."""
    return (status == 1 and not complaint) or any(words in complaint for words in _NO_SUCH_PATH)


def _failure(complaint: str) -> Exception:
    for line in complaint.splitlines():
        for ending, number in _FULL_DISK.items():
            if line.endswith(ending) and not line.startswith(_FROM_THE_SERVER):
                return OSError(number, os.strerror(number))
    return GitError(complaint)


def raise_if_full(folder: Path) -> None:
    """For after a failure of git, which names no cause when a small write fails, such as its config's."""
    if shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _limit_memory(pid: int) -> None:
    if sys.platform == "linux":
        with suppress(OSError):  # it has ended, or has a lower limit already
            resource.prlimit(pid, resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


def _output(
    process: subprocess.Popen[bytes],
    deadline: float,
    unsent: memoryview,
    printed: bytearray,
    watch: Callable[[int], None] | None,
) -> Iterator[bytes]:
    """Also feeds git `unsent`, and keeps the last lines of its standard error in `printed`."""
    assert process.stdin and process.stdout and process.stderr  # noqa: PT018
    stdin, stdout, stderr = (pipe.fileno() for pipe in (process.stdin, process.stdout, process.stderr))
    pipes = select.poll()
    for pipe, event in ((stdin, select.POLLOUT), (stdout, select.POLLIN), (stderr, select.POLLIN)):
        os.set_blocking(pipe, False)
        pipes.register(pipe, event)
    while (seconds_left := deadline - time.monotonic()) > 0:
        ready = dict(pipes.poll(min(seconds_left, _WATCH_SECONDS) * 1000))
        if watch and not ready:
            watch(process.pid)
        if stdin in ready and not (unsent := _send(stdin, unsent)):
            pipes.unregister(stdin)
            process.stdin.close()
        if stderr in ready and not _keep_last_lines(stderr, printed):
            pipes.unregister(stderr)
        if stdout in ready:
            if not (chunk := os.read(stdout, _CHUNK_BYTES)):
                process.wait()
                # Not to its end: an ssh that stays on for later connections holds it open.
                _keep_last_lines(stderr, printed)
                return
            yield chunk
    raise GitTimeoutError(
        message(
            "git did not finish within the step's time limit. "
            "The repository may be too large for this worker."
        )
    )


def _send(pipe: int, unsent: memoryview) -> memoryview:
    try:
        return unsent[os.write(pipe, unsent) :]
    except BrokenPipeError:  # git has ended, and says why
        return unsent[:0]


def _keep_last_lines(pipe: int, printed: bytearray) -> bool:
    """False if there was nothing to read."""
    try:
        chunk = os.read(pipe, _CHUNK_BYTES)
    except BlockingIOError:
        return False
    printed += chunk
    if len(printed) > _COMPLAINT_BYTES:
        del printed[: printed.find(b"\n", -_COMPLAINT_BYTES) + 1 or -_COMPLAINT_BYTES]
    return bool(chunk)


def run(
    command: Sequence[str],
    deadline: float,
    stdin: bytes = b"",
    environment: Mapping[str, str] | None = None,
    watch: Callable[[int], None] | None = None,
) -> bytes:
    return b"".join(stream(command, deadline, stdin, environment, watch))
