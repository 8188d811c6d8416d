"""The files around one that was given by its path, for the includes and parents that it names."""

import os
from pathlib import Path
from posixpath import join, normpath

from schemas.messages import Text, message
from workers.collectors.dependencies.sources import (
    MAX_FILE_BYTES,
    NearbyFiles,
    TreeFiles,
    is_outside,
    is_own_folder,
)
from workers.collectors.git.repository import Tree

_PROJECT_FOLDERS = (".mvn", ".github", ".ci")
_PROJECT_FILES = (".cargo/config.toml", ".cargo/config")  # the rest of that folder may hold credentials
_MAX_LISTED = 200_000


class Neighbours(NearbyFiles):
    """The file may come from a stranger's change, so it reaches no further than its own project."""

    def __init__(self, file: Path, working_folder: Path) -> None:
        super().__init__()
        folder = file.parent.resolve()
        checkout = (each for each in (folder, *folder.parents) if (each / ".git").exists())
        # Outside a checkout, one folder up is where Maven and pip layouts keep what they share.
        roots = [*checkout, *({working_folder.resolve()} & set(folder.parents)), folder.parent]
        too_wide = (Path.home(), *Path.home().parents)
        self._root = next((root for root in roots if root not in too_wide), folder)
        self.path = (folder / file.name).relative_to(self._root).as_posix()

    def has(self, path: str) -> bool:
        if is_outside(path):
            return False
        try:
            file = (self._root / path).resolve()
            *folders, name = file.relative_to(self._root).parts
            if "/".join([*folders[-1:], name]) in _PROJECT_FILES:
                folders.pop()
            is_hidden = any(each.startswith(".") and each not in _PROJECT_FOLDERS for each in folders)
            # A link must not give a hidden file, such as one with credentials, another name.
            is_disguised = name.startswith(".") and name != Path(path).name
            return (
                not is_hidden
                and not is_disguised
                and file.is_file()
                and file.stat().st_size <= MAX_FILE_BYTES
            )
        except (OSError, RuntimeError, ValueError):  # the last for a link that leads out
            return False

    def files_in(self, folder: str) -> list[str]:
        walk = () if is_outside(folder) else os.walk(self._root / folder)
        _, _, names = next(iter(walk), ("", [], []))
        return [join(folder, name) for name in names]

    def files_under(self, folder: str) -> list[str] | None:
        found: list[str] = []
        for count, (place, folders, names) in enumerate(os.walk(self._root / folder)):
            folders[:] = filter(is_own_folder, folders)
            prefix = Path(place).relative_to(self._root).as_posix()
            found += (normpath(join(prefix, name)) for name in names)
            if count + len(found) > _MAX_LISTED:
                return None
        return found

    def why_missing(self) -> Text:
        return message("It includes a file that is missing, or outside the project's folder.")

    def _load(self, path: str) -> bytes | None:
        try:
            return (self._root / path).read_bytes() if self.has(path) else None
        except OSError:
            return None


class TreeNeighbours(TreeFiles):
    """Those of a file in a repository."""

    def __init__(self, tree: Tree, path: str) -> None:
        super().__init__(tree)
        self.path = path
