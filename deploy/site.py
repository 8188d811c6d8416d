"""The folder of a one-machine fleet: its data, its logs, and the files through which it is steered."""

import fcntl
import json
import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from schemas.errors import UsageError


def default_folder() -> Path:
    # Postgres runs as `nobody` for root, and cannot enter root's home.
    if os.geteuid() == 0:
        return Path("/var/lib/repovet-fleet")
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "repovet-fleet"


@dataclass(frozen=True)
class Site:
    folder: Path

    def claim(self) -> None:
        """Become the folder's one fleet, until this process ends."""
        try:
            self.folder.mkdir(mode=0o711, parents=True, exist_ok=True)
            (self.folder / "logs").mkdir(mode=0o700, exist_ok=True)
            lock = os.open(self.folder / "lock", os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            raise UsageError(f"Cannot use {self.folder}: {error.strerror}. Pass another --dir.") from error
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            raise UsageError(f"A fleet already runs in {self.folder}. See `./run fleet status`.") from None
        self.write("supervisor", {"pid": os.getpid()})

    def supervisor(self) -> int | None:
        """The id of the process that runs the fleet, if one does."""
        try:
            with (self.folder / "lock").open("rb") as lock:
                fcntl.lockf(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except FileNotFoundError:
            return None
        except BlockingIOError:
            return int(self.read("supervisor")["pid"])
        except PermissionError:
            raise UsageError(f"The fleet in {self.folder} belongs to another user.") from None
        return None

    def read(self, name: str) -> dict[str, Any]:
        path = self.folder / f"{name}.json"
        return dict(json.loads(path.read_text())) if path.exists() else {}

    def write(self, name: str, content: Mapping[str, Any]) -> None:
        self._replace(f"{name}.json", json.dumps(content))

    def write_environment(self, variables: Mapping[str, str]) -> Path:
        lines = (f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
        return self._replace("env", "".join(lines))

    def _replace(self, name: str, text: str) -> Path:
        draft = self.folder / f"{name}.{os.getpid()}"
        draft.touch(mode=0o600)
        draft.write_text(text)
        return draft.replace(self.folder / name)
