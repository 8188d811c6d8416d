"""Licence files that only lead to another file of the same tree."""

import posixpath
import re

from workers.tools.git.repository import Tree
from workers.tools.licence.files import is_licence_file

LONGEST_POINTER_CHARS = 1500


def linked_files(tree: Tree) -> list[str]:
    """The targets of licence files that are symbolic links, where they are files of the same tree."""
    entries = [entry.split(maxsplit=3) for entry in tree.repository.records("ls-tree", "-z", tree.commit)]
    links = [entry[2] for entry in entries if entry[0] == "120000" and is_licence_file(entry[-1])]
    targets = (
        posixpath.normpath((link or b"").decode(errors="replace")) for link in tree.repository.blobs(links)
    )
    return [path for path in dict.fromkeys(targets) if path in tree.files]


def file_named_in(text: str, tree: Tree) -> str | None:
    """The first file below the top that a licence file sends its reader to."""
    words = (word.strip("./") for word in re.findall(r"[\w./-]+", text[:LONGEST_POINTER_CHARS]))
    return next((word for word in words if "/" in word and word in tree.files), None)
