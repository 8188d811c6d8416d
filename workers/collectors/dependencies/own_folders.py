"""A file that is given by itself may install folders of its own project, as `-e .` does."""

from schemas.diligence.dependencies import Dependency, SkippedEntry
from schemas.errors import PermanentError
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.members import manifest_paths
from workers.collectors.dependencies.parsing import read_manifest


def add_own_folders(root: Manifest, *, lists_all: bool) -> None:
    """Such a folder is no third party's, but what it needs is. One that cannot be read stays skipped.

    With `lists_all`, the file has what its folders need already.
    """
    named = {root.key(entry.name) for entry in root.dependencies if entry.scope == "runtime"}
    for_any_use = {root.key(entry.name) for entry in root.dependencies}
    settled: set[int] = set()
    seen = {(root.path, True), (root.path, False)}
    pending = [(link, folder, folder in root.linked_folders) for link, folder in root.own_links]
    for link, folder, ships in pending:  # which grows
        manifests = [] if lists_all else _manifests_in(root, folder)
        if manifests is None:
            continue
        settled.add(id(link))
        for file in manifests:
            if (file.path, ships) in seen:
                continue
            seen.add((file.path, ships))
            for entry in _installed(file, link, ships=ships):
                if root.key(entry.name) not in (named if entry.scope == "runtime" else for_any_use):
                    root.dependencies.append(entry)
            further = [each for each in file.own_links if each[1] in file.linked_folders]
            root.skipped += [entry for entry in file.skipped if entry.is_gap]
            root.skipped += [entry for entry, _ in further]
            pending += [(entry, target, ships) for entry, target in further]
    root.skipped = [entry for entry in root.skipped if id(entry) not in settled]


def _installed(file: Manifest, link: SkippedEntry, *, ships: bool) -> list[Dependency]:
    """What it needs to run, and the extras that are asked for, as in `.[test]`."""
    asked = link.text.partition("[")[2].partition("]")[0].split(",")
    chosen = [entry for name in asked for entry in file.extras.get(file.key(name.strip()), ())]
    optional = [entry for entries in file.extras.values() for entry in entries]
    own = file.own and file.key(file.own.name)
    if any(file.key(entry.name) == own for entry in chosen):  # an extra that brings in others
        chosen = optional
    chosen_ids, optional_ids = set(map(id, chosen)), set(map(id, optional))
    entries = [
        entry
        for entry in file.dependencies
        if id(entry) in chosen_ids or (entry.scope == "runtime" and id(entry) not in optional_ids)
        if file.key(entry.name) != own
    ]
    for entry in () if ships else entries:
        entry.scope = "development"
    return entries


def _manifests_in(root: Manifest, folder: str) -> list[Manifest] | None:
    sources, found = root.sources, []
    for path in manifest_paths(root, sources.files_in(folder)):
        try:
            text = sources.text(path)
            manifest = None if text is None else read_manifest(path, text, sources)
        except (PermanentError, ValueError):  # the last for too many files
            manifest = None
        if manifest is None:
            return None
        found.append(manifest)
    return found or None
