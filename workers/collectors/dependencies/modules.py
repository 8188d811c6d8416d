"""A build file that is given by itself stands for the modules that it builds too."""

from posixpath import basename, dirname

from schemas.errors import PermanentError
from schemas.messages import message
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.members import scope_by_place
from workers.collectors.dependencies.parsing import kind_of, read_manifest


def add_modules(root: Manifest) -> None:
    """Each entry once, however many modules inherit it. A module that cannot be read is a skipped entry."""
    if root.kind.passes_down:
        below = root.sources.files_under(dirname(root.path)) or ()
        root.modules = sorted(
            path for path in below if basename(path).startswith(root.kind.name) and kind_of(path) is root.kind
        )
    if not set(root.modules) - {root.path}:
        return
    files = _read_all(root)
    own = {file.key(file.own.name) for file in files if file.own}
    scope_by_place(files, dirname(root.path))
    for file in files:
        for entry in file.dependencies if file.scope != "runtime" else ():
            entry.scope = file.scope
    entries = (entry for file in files for entry in file.dependencies if file.key(entry.name) not in own)
    shipping_last = sorted(entries, key=lambda entry: entry.scope == "runtime")
    root.dependencies = [
        *{(each.path, each.line, each.name, each.version): each for each in shipping_last}.values()
    ]
    skipped = (entry for file in files for entry in file.skipped if file.key(entry.text) not in own)
    root.own_links = [link for file in files for link in file.own_links]
    root.skipped = [*{(each.path, each.line, each.text): each for each in skipped}.values()]


def _read_all(root: Manifest) -> list[Manifest]:
    files, seen = [root], {root.path}
    for file in files:  # which grows
        for path in file.modules:
            if path not in seen:
                seen.add(path)
                files += _read(path, file)
    return files


def _read(path: str, parent: Manifest) -> list[Manifest]:
    try:
        text = parent.sources.text(path)
        module = (
            None
            if text is None
            else read_manifest(path, text, parent.sources, kind=parent.kind, supply=parent.supply)
        )
    except (PermanentError, ValueError) as error:  # the last for too many files
        parent.skip(path, None, message("The file is malformed ({cause}).", cause=error))
        return []
    if module is None:
        parent.skip(path, None, parent.sources.why_missing())
    return [module] if module else []
