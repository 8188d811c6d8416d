"""Reading git objects from a bare repository of our own."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from schemas.errors import PermanentError
from workers.tools.git.command import GitError, run, stream

MAX_FILE_BYTES = 2**20
_BATCH_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Repository:
    git_dir: Path
    deadline: float  # on the `time.monotonic` clock

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return run(self._command(arguments), self.deadline, stdin)

    def records(self, *arguments: str) -> Iterator[str]:
        """The NUL-terminated records of a command's output, decoded, without holding all of it."""
        unfinished = bytearray()
        for chunk in stream(self._command(arguments), self.deadline):
            finished, separator, rest = chunk.rpartition(b"\0")
            if separator:
                yield from (unfinished + finished).decode(errors="replace").split("\0")
                unfinished.clear()
            unfinished += rest

    def resolve(self, name: str) -> str | None:
        """The id of the commit that a revision names, if there is one."""
        try:
            found = self.git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        except GitError:
            return None
        return found.decode().strip()

    def has_folder(self, commit: str, folder: str) -> bool:
        try:
            return self.git("cat-file", "-t", f"{commit}:{folder}") == b"tree\n"
        except GitError:
            return False

    @property
    def is_shallow(self) -> bool:
        return (self.git_dir / "shallow").exists()

    def _command(self, arguments: Iterable[str]) -> list[str]:
        return ["git", f"--git-dir={self.git_dir}", *arguments]

    def blobs(self, names: Iterable[str]) -> Iterator[bytes | None]:
        """The contents of object ids or `commit:path` names, in order. None for a missing one."""
        # A line break in a name would ask for two objects. The empty name is reported as missing.
        lines = "".join("\n" if "\n" in name else f"{name}\n" for name in names)
        output = self.git("cat-file", "--batch", "--buffer", stdin=lines.encode())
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

    def __init__(self, repository: Repository, commit: str, max_files: int | None = None) -> None:
        self.repository = repository
        self.commit = commit
        self._max_files = max_files

    @cached_property
    def files(self) -> dict[str, TreeFile]:
        files = {}
        for count, entry in enumerate(self.repository.records("ls-tree", "-rlz", self.commit)):
            if count == self._max_files:
                raise PermanentError(
                    f"The repository has more than {count:,} files. Raise REPOVET_MAX_FILES to assess it."
                )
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
