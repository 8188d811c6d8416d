"""Which of a repository's dependencies reach someone who adopts it."""

import re
from collections import defaultdict
from posixpath import basename, dirname
from typing import TYPE_CHECKING

from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.places import ancestors

if TYPE_CHECKING:  # a lock file that is given by itself has no builds to read
    from workers.collectors.dependencies.builds import Builds

_RANGE = re.compile(r"[\d<>=~^][\w .,<>=~^!|*+-]{0,40}")  # and no address or alias
_MAX_LIMITS = 20


def apply_scopes(files: list[Manifest], builds: "Builds") -> None:
    """Scope all entries by their file, then read each lock file together with its manifests."""
    _scope_by_file(files)
    locks = defaultdict(list)
    for file in filter(_pins_an_environment, files):
        locks[_place(file)].append(file)
    members = defaultdict(list)
    for file in files:
        places = ((file.ecosystem, folder) for folder in ancestors(file.path))
        place = next((place for place in places if place in locks), None)
        if place and not _pins_an_environment(file):
            members[place].append(file)
    for place, manifests in members.items():
        shipped = [file for file in manifests if file.scope == "runtime"]
        is_library = not builds.binds(*place) and _is_library(shipped, builds)
        declared = _Declared(manifests)
        for lock in locks[place]:
            _join(lock, declared, is_library=is_library and lock.path not in builds.lists)
        _drop_locked(manifests, locks[place])
    for file in files:
        file.trace()


def join_lock(lock: Manifest, manifests: list[Manifest]) -> None:
    """For a lock file whose owner installs it as it is."""
    _scope_by_file(manifests)
    declared = _Declared(manifests)
    named = {file.key(entry.name) for file in manifests for entry in file.dependencies}
    # The lock file knows better what is asked for, as when a manifest computes an entry.
    for entry in lock.dependencies:
        if entry.direct and entry.scope == "runtime" and lock.key(entry.name) not in named:
            declared.add_runtime(lock.key(entry.name), lock.key(entry.name, entry.version))
    _join(lock, declared, is_library=False)


def _pins_an_environment(file: Manifest) -> bool:
    return file.is_lock or file.is_list


def _place(file: Manifest) -> tuple[str, str]:
    folder = dirname(file.path)
    return file.ecosystem, dirname(folder) if basename(folder) in file.kind.folders else folder


def _scope_by_file(files: list[Manifest]) -> None:
    inherited = {path for file in files if file.scope == "runtime" for path in file.parents}
    inherited |= {path for file in files for path in file.imports}
    for file in files:
        if file.only_shares_versions or file.path in inherited:  # the projects that use it say what for
            file.dependencies, file.skipped = [], []
        if file.scope != "runtime":
            for entry in file.dependencies:
                entry.scope = file.scope


def _is_library(shipped: list[Manifest], builds: "Builds") -> bool:
    """Whether adopters get the code from a registry, which ignores the repository's lock file."""
    return any(file.is_library for file in shipped) and not any(
        builds.binds(*_place(file)) or file.is_program or file.path.startswith("apps/") for file in shipped
    )


class _Declared:
    """What the manifests under a folder ask for. Read once, since the folder may have many lock files."""

    def __init__(self, manifests: list[Manifest]) -> None:
        self.is_computed = any(
            file.computes_dependencies and not file.kind.adapter.computes_single_entries for file in manifests
        )
        self.ranges: dict[str, str | None] = {}  # of runtime dependencies
        self.registries: dict[str, str] = {}
        self._wanted: dict[bool, set[tuple[str, str]]] = {True: set(), False: set()}
        for file in manifests:
            for entry in file.dependencies:
                name, exact = file.key(entry.name), file.key(entry.name, entry.version or entry.requirement)
                self._wanted[entry.scope == "runtime"].add((name, exact))
                if entry.registry:
                    self.registries[name] = entry.registry
                if entry.scope == "runtime":
                    self.ranges[name] = entry.requirement

    def add_runtime(self, name: str, exact: str) -> None:
        self._wanted[True].add((name, exact))

    def roots(self, lock: Manifest, *, runtime: bool) -> list[str]:
        return [exact if exact in lock.edges else name for name, exact in self._wanted[runtime]]


def _join(lock: Manifest, declared: _Declared, *, is_library: bool) -> None:
    is_computed, ranges = declared.is_computed, declared.ranges
    for entry in lock.dependencies if lock.kind.adapter.manifests_name_registries else ():
        entry.registry = entry.registry or declared.registries.get(lock.key(entry.name))
    if lock.is_lock and not is_computed:
        lock.classify(declared.roots(lock, runtime=True), declared.roots(lock, runtime=False))
    # Computed dependencies are mostly read from the list.
    if not is_library or lock.kind.binds_adopters or (is_computed and lock.is_list):
        return
    limits = _limits(lock)
    for entry in lock.dependencies:
        entry.binding = not entry.version
        if entry.scope == "runtime" and lock.key(entry.name) in limits:
            entry.limits = sorted(limits[lock.key(entry.name)])[:_MAX_LIMITS]
        if entry.direct is not False:
            entry.requirement = ranges.get(lock.key(entry.name))
        if lock.is_list and entry.scope == "runtime" and lock.key(entry.name) not in ranges:
            entry.scope = "development"


def _limits(lock: Manifest) -> dict[str, set[str]]:
    """The ranges that the shipped packages allow each of their dependencies."""
    limits = defaultdict(set)
    for dependent, ranges in lock.limits:
        for name, wanted in ranges.items() if dependent.scope == "runtime" else ():
            if isinstance(wanted, str) and _RANGE.fullmatch(wanted):
                limits[lock.key(name)].add(wanted)
    return limits


def _drop_locked(manifests: list[Manifest], locks: list[Manifest]) -> None:
    """A range says nothing more where a lock file pins the package for the same use."""
    pinned = [(lock.key(entry.name), entry.scope) for lock in locks for entry in lock.dependencies]
    for_any_use = {name for name, _ in pinned}
    for_runtime = {name for name, scope in pinned if scope == "runtime"}
    has_lock_file = any(lock.is_lock for lock in locks)
    frozen = {
        lock.key(entry.name)
        for lock in locks
        if lock.is_lock or lock.lists_indirect
        for entry in lock.dependencies
    }
    frozen |= {lock.key(name) for lock in locks for name in lock.resolved_names}
    local = {lock.key(name) for lock in locks for name in lock.local_names}
    for file in manifests:
        if local and _place(file) == _place(locks[0]):
            file.dependencies = [entry for entry in file.dependencies if file.key(entry.name) not in local]
        shipped = (entry for entry in file.dependencies if entry.scope == "runtime")
        file.lists_indirect |= all(file.key(entry.name) in frozen for entry in shipped)
        is_overruled = file.kind.yields_to_lock and _place(file) == _place(locks[0])
        file.dependencies = [
            entry
            for entry in file.dependencies
            if (entry.version and not is_overruled)
            or file.key(entry.name) not in (for_runtime if entry.scope == "runtime" else for_any_use)
        ]
        if for_runtime and _place(file) == _place(locks[0]) and (has_lock_file or file.computes_dependencies):
            file.skipped = []  # what it hides is in the lock file
