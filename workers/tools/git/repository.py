"""Reading git objects from a bare repository of our own."""

import os
import subprocess
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from schemas.errors import PermanentError

MAX_FILE_BYTES = 2**20
_BATCH_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Repository:
    git_dir: Path
    deadline: float  # on the `time.monotonic` clock

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}
        try:
            done = subprocess.run(
                ["git", f"--git-dir={self.git_dir}", *arguments],
                input=stdin,
                capture_output=True,
                env=environment,
                timeout=self.deadline - time.monotonic(),
            )
        except subprocess.TimeoutExpired as error:
            raise PermanentError(f"git {arguments[0]} passed the step's time limit") from error
        if done.returncode:
            raise PermanentError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def blobs(self, names: Iterable[str]) -> Iterator[bytes | None]:
        """The contents of object ids or `commit:path` names, in order. None for a missing one."""
        output = self.git("cat-file", "--batch", stdin="".join(f"{name}\n" for name in names).encode())
        position = 0
        while position < len(output):
            header_end = output.index(b"\n", position)
            size = output[position:header_end].rpartition(b" ")[2]
            position = header_end + 1
            if size.isdigit():
                yield output[position : position + int(size)]
                position += int(size) + 1
            else:
                yield None


@dataclass(frozen=True, slots=True)
class TreeFile:
    oid: str
    size: int | None  # None when the clone lacks the blob


class Tree:
    """The regular files of one commit. Symbolic links and submodules are left out."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self.repository = repository
        self.commit = commit

    @cached_property
    def files(self) -> dict[str, TreeFile]:
        files = {}
        listing = self.repository.git("ls-tree", "-rlz", self.commit).decode(errors="replace")
        for entry in listing.split("\0")[:-1]:
            details, _, path = entry.partition("\t")
            mode, _, oid, size = details.split()
            if mode.startswith("100"):
                files[path] = TreeFile(oid, int(size) if size.isdigit() else None)
        return files

    def contents(self, paths: Iterable[str], max_bytes: int = MAX_FILE_BYTES) -> Iterator[tuple[str, bytes]]:
        """Each path with its bytes, in bounded memory. Absent and oversized files are skipped."""
        batch: list[str] = []
        batch_bytes = 0
        for path in paths:
            file = self.files.get(path)
            if file is None or file.size is None or file.size > max_bytes:
                continue
            batch.append(path)
            batch_bytes += file.size
            if batch_bytes > _BATCH_BYTES:
                yield from self._read(batch)
                batch, batch_bytes = [], 0
        if batch:
            yield from self._read(batch)

    def texts(self, paths: Iterable[str], max_bytes: int = MAX_FILE_BYTES) -> Iterator[tuple[str, str]]:
        """Like `contents`, decoded. Secrets are not masked yet."""
        for path, content in self.contents(paths, max_bytes):
            yield path, content.decode("utf-8-sig", errors="replace")

    def _read(self, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        blobs = self.repository.blobs(self.files[path].oid for path in paths)
        return ((path, blob) for path, blob in zip(paths, blobs, strict=True) if blob is not None)
