"""Follows what only points to a licence's text: a manifest's field, a symbolic link or a short note."""

import posixpath
import re
from fnmatch import fnmatchcase
from urllib.parse import unquote

from workers.collectors.git.repository import Tree
from workers.collectors.licence.files import is_licence_file

LONGEST_POINTER_CHARS = 1500
_MAX_HOPS = 5
_FILE_ON_A_FORGE = re.compile(r"https?://(?:raw\.[^/]+/[^/]+/[^/]+|[^?#]+?/(?:blob|raw|tree))/[^/]+/([^?#]+)")


def linked_files(tree: Tree) -> dict[str, str | None]:
    """The licence files at the top that are symbolic links, each with the tree's file that it leads to."""
    links = [path for path in tree.links if "/" not in path and is_licence_file(path)]
    return {link: _through_links(tree, link) for link in links[:_MAX_HOPS]}


def files_meant(tree: Tree, manifest: str, target: str) -> list[str]:
    """The tree's files that a path, pattern or URL in a manifest stands for. Nothing is downloaded."""
    if on_forge := _FILE_ON_A_FORGE.match(target):
        return [path for path in [unquote(on_forge[1])] if path in tree.files]
    if "://" in target:
        return []
    relative = target.replace("\\", "/")
    path = posixpath.normpath(posixpath.join(posixpath.dirname(manifest), relative))
    if "*" in path or "[" in path:
        return [each for each in tree.files if fnmatchcase(each, path)]
    if found := _through_links(tree, path):
        return [found]
    # A build often copies the file in from the top, and a renamed one is often not renamed in the manifest.
    stems = {_stem(path), _stem(posixpath.basename(path))}
    return [each for each in tree.files if _stem(each) in stems][:1]


def file_named_in(text: str, tree: Tree) -> str | None:
    """The first file below the top that a licence file sends its reader to."""
    words = (word.strip("./") for word in re.findall(r"[\w./-]+", text[:LONGEST_POINTER_CHARS]))
    return next((word for word in words if "/" in word and word in tree.files), None)


def _stem(path: str) -> str:
    return re.sub(r"\.(?:md|txt|rst)$", "", path.lower())


def _through_links(tree: Tree, path: str) -> str | None:
    for _ in range(_MAX_HOPS):
        if path in tree.files:
            return path
        if path.startswith(("/", ".")) and path.partition("/")[0] in ("", ".", ".."):
            return None
        target = next(tree.repository.blobs([f"{tree.commit}:{path}"]))
        if not target or b"\0" in target:  # nothing, or a folder
            return None
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), target.decode(errors="replace")))
    return None
