"""A lock file that is given by itself learns from its project's manifests what its packages are for."""

from posixpath import basename, dirname, relpath

from schemas.errors import PermanentError
from workers.collectors.dependencies.adapter import Form
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.parsing import kind_of, read_manifest
from workers.collectors.dependencies.places import ancestors, scope_of
from workers.collectors.dependencies.scopes import join_lock
from workers.collectors.dependencies.sources import decode

_MAX_MANIFESTS = 3000


def learn_from_manifests(lock: Manifest) -> None:
    """Unless all of them can be read, the lock file stays as it is: a missing one may ship anything."""
    if not lock.is_lock or _states_its_uses(lock):
        return
    manifests = members_of(lock)
    if manifests is None:
        return
    if lock.supply and not lock.outside_links:  # some lock files do not say where a folder is
        lock.skipped += [link for each in manifests for link in each.outside_links]
    lock.has_borrowed_scopes = all(entry.scope == "runtime" for entry in lock.dependencies)
    scope_by_place(manifests, dirname(lock.path))
    join_lock(lock, manifests)
    lock.own = lock.own or next((each.own for each in manifests if _is_beside(each, lock)), None)


def _states_its_uses(lock: Manifest) -> bool:
    if any(entry.direct is None for entry in lock.dependencies):
        return False
    return not lock.has_graph or any(entry.scope != "runtime" for entry in lock.dependencies)


def _is_beside(manifest: Manifest, lock: Manifest) -> bool:
    return dirname(manifest.path) == dirname(lock.path)


def members_of(lock: Manifest) -> list[Manifest] | None:
    """Those beside and under it that have no lock file of their own, and the packages that they link to."""
    home = dirname(lock.path)
    if not manifest_paths(lock, lock.sources.files_in(home)):
        return None
    paths = lock.sources.files_under(home)
    if paths is None:
        return None
    others = {dirname(path) for path in paths if _is_of(lock, path, Form.LOCK)} - {home}
    pending = [path for path in manifest_paths(lock, paths) if others.isdisjoint(ancestors(path))]
    found: list[Manifest] = []
    while pending:
        if len(found) + len(pending) > _MAX_MANIFESTS or (read := _read(lock, pending)) is None:
            return None
        found += read
        linked = {folder for each in (lock, *read) for folder in each.linked_folders}
        linked -= {dirname(each.path) for each in found}
        in_each = [manifest_paths(lock, lock.sources.files_in(folder)) for folder in sorted(linked)]
        if not all(in_each):
            return None
        pending = [path for paths in in_each for path in paths]
    lacks_members = all(_is_beside(each, lock) for each in found) and any(each.has_members for each in found)
    return None if lacks_members else found


def _is_of(lock: Manifest, path: str, form: Form) -> bool:
    kind = kind_of(basename(path))
    return kind is not None and kind.adapter is lock.kind.adapter and kind.form is form


def manifest_paths(lock: Manifest, paths: list[str]) -> list[str]:
    return sorted(path for path in paths if _is_of(lock, path, Form.MANIFEST))


def _read(lock: Manifest, paths: list[str]) -> list[Manifest] | None:
    texts = {path: decode(content) for path, content in lock.sources.scan(paths)}
    for path, text in texts.items():
        lock.sources.keep(path, text)
    found = []
    for path in paths:
        try:
            manifest = read_manifest(path, texts[path], lock.sources) if path in texts else None
        except PermanentError:
            manifest = None
        if manifest:
            found.append(manifest)
        elif _place_scope(path, dirname(lock.path)) == "runtime":  # fixtures are often broken on purpose
            return None
    return found


def _place_scope(path: str, home: str) -> str:
    return scope_of(relpath(f"/{path}", f"/{home}").replace("../", ""))


def scope_by_place(manifests: list[Manifest], home: str) -> None:
    """A member among the tools or examples ships only if another one needs it."""
    folders = {folder for each in manifests for folder in each.linked_folders}
    names = {name for each in manifests for name in (*each.linked_names, *each.names("runtime"))}
    for each in manifests:
        is_needed = dirname(each.path) in folders or (each.own and each.key(each.own.name) in names)
        if is_needed:
            each.scope = "runtime"
        elif _place_scope(each.path, home) != "runtime":
            each.scope = "development"
