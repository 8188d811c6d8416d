"""Most tools install what a manifest asks for, even where its lock file was not brought up to date."""

from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename, dirname

from schemas.diligence.dependencies import Dependency
from schemas.messages import message
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.members import members_of, scope_by_place
from workers.collectors.dependencies.parsing import read_beside
from workers.collectors.dependencies.supply import Doubt


def note_unlocked(lock: Manifest) -> None:
    """Record a doubt for each entry of its manifests that no locked package meets."""
    if lock.supply is None or lock.kind.follows is None:
        return
    manifests = _followed(lock, lock.kind.follows)
    own = {lock.key(each.own.name) for each in manifests if each.own}
    own |= {lock.key(name) for name in (*lock.local_names, *(entry.text for entry in lock.skipped))}
    locked = defaultdict(list)
    for entry in lock.dependencies:
        locked[lock.key(entry.name)].append(entry)
    for name, entry in _demanded(lock, manifests):
        if name in locked:
            is_met = any(_meets(lock, each, entry) for each in locked[name])
        else:
            is_met = entry.name in lock.resolved_names
        if not is_met and name not in own:
            wanted = "git" if entry.checkout else entry.version or entry.requirement or "*"
            why = message(
                "The manifest asks for it ({wanted}), and the lock file does not hold that. "
                "Update the lock file.",
                wanted=wanted[:100],
            )
            lock.supply.doubts.append(Doubt(entry.name, why, entry.path, entry.line))


def _followed(lock: Manifest, name: str) -> list[Manifest]:
    """The manifest beside the lock file, and in a workspace those below it."""
    root = read_beside(lock, name)
    if root is None:
        return []
    if not root.has_members and len(lock.member_roots) < 2:
        return [root]
    below = [
        each for each in members_of(lock) or () if basename(each.path) == name and each.path != root.path
    ]
    scope_by_place(below, dirname(lock.path))
    return [root, *below]


def _demanded(lock: Manifest, manifests: list[Manifest]) -> Iterator[tuple[str, Dependency]]:
    for file in manifests:
        if _is_member(lock, file) and not file.only_shares_versions:
            for entry in file.dependencies:
                if entry.name not in file.conditional_names:
                    yield file.key(entry.name), entry


def _is_member(lock: Manifest, file: Manifest) -> bool:
    """Where the lock file does not tell, examples and fixtures are taken to be none."""
    folder = dirname(file.path)
    if lock.member_roots:
        return folder == dirname(lock.path) or folder in lock.member_roots
    return file.scope == "runtime"


def _meets(lock: Manifest, locked: Dependency, wanted: Dependency) -> bool:
    if locked.version is None or wanted.checkout:
        return locked.version is None
    requirement = wanted.requirement or wanted.version
    try:
        return not requirement or lock.kind.adapter.allows(requirement, locked.version)
    except ValueError:  # such as a tag's name
        return True
