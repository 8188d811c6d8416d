"""Which of a repository's dependencies reach someone who adopts it."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from posixpath import basename, dirname, join

from schemas.diligence.dependencies import Scope
from workers.tools.code.paths import is_example, is_test
from workers.tools.dependencies.manifest import Manifest

# Folders with a manifest of their own that serve the work on a project.
_TOOLING = re.compile(
    r"(?:^|/)(?:\.[^/]+|_?(?:docs?|documentation|website|site|www|tools?|tooling|scripts?|hack|ci|dev|devtools"
    r"|bench|benches|benchmarks?|fuzz|fuzzing|e2e|xtask|playground|templates?|buildSrc)"
    r"|[^/]*[-_.](?:tests?|benchmarks?|docs|fuzz)|(?:tests?|docs)[-_][^/]*)/",
    re.IGNORECASE,
)


def scope_of(path: str) -> Scope:
    if _TOOLING.search(path) or is_test(path):
        return "development"
    return "example" if is_example(path) else "runtime"


def ancestors(path: str) -> Iterator[str]:
    """The folders that hold `path`, nearest first, ending with the root as an empty string."""
    while path:
        path = dirname(path)
        yield path


def apply_scopes(files: list[Manifest], paths: Container[str]) -> None:
    """Read each lock file together with its manifests, then scope all entries by where their file is."""
    for file in files:
        # The projects that use a shared version name it again, and say what for.
        file.dependencies = [] if file.only_shares_versions else file.dependencies
        if (scope := scope_of(file.path)) != "runtime":
            for entry in file.dependencies:
                entry.scope = scope
    locks = defaultdict(list)
    for file in files:
        if file.is_lock or "requirements" in file.path:
            locks[file.ecosystem, dirname(file.path).removesuffix("requirements").rstrip("/")].append(file)
    members = defaultdict(list)
    for file in files:
        places = ((file.ecosystem, folder) for folder in ancestors(file.path))
        place = next((place for place in places if place in locks), None)
        if place and not file.is_lock and "requirements" not in file.path:
            members[place].append(file)
    for place, manifests in members.items():
        is_library = _is_library(place[1], manifests, paths)
        for lock in locks[place]:
            _join(lock, manifests, is_library)
        locked = {lock.key(entry.name) for lock in locks[place] for entry in lock.dependencies}
        for file in manifests:
            file.dependencies = [
                entry for entry in file.dependencies if entry.version or file.key(entry.name) not in locked
            ]


def _join(lock: Manifest, manifests: list[Manifest], is_library: bool) -> None:
    runtime, development = [], []
    ranges = {}
    for file in manifests:
        for entry in file.dependencies:
            exact = lock.key(entry.name, entry.version or entry.requirement)
            root = exact if exact in lock.edges else lock.key(entry.name)
            if entry.scope == "runtime":
                runtime.append(root)
                ranges[lock.key(entry.name)] = entry.requirement
            else:
                development.append(root)
    if lock.is_lock:
        lock.classify(runtime, development)
    # npm publishes a shrinkwrap file with the package and installs what it says.
    if is_library and basename(lock.path) != "npm-shrinkwrap.json":
        for entry in lock.dependencies:
            entry.binding = not entry.version
            if entry.direct is not False:
                entry.requirement = ranges.get(lock.key(entry.name))


def _is_library(folder: str, manifests: list[Manifest], paths: Container[str]) -> bool:
    """Whether adopters get the code from a registry, which ignores the lock file in `folder`."""
    shipped = [file for file in manifests if scope_of(file.path) == "runtime"]
    if join(folder, "Dockerfile") in paths or not any(file.is_library for file in shipped):
        return False
    crates = [file for file in shipped if file.ecosystem == "crates.io" and file.package]
    return all(file.is_library and join(dirname(file.path), "src/main.rs") not in paths for file in crates)
