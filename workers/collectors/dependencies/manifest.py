"""One manifest or lock file, and what its parser found in it."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from schemas.diligence.dependencies import Dependency, Scope, SkippedEntry
from schemas.diligence.request import Package
from schemas.messages import Text, message
from workers.collectors.dependencies.adapter import DependencyFileKind, Form
from workers.collectors.dependencies.chains import chains_by_use, sharers_by_use
from workers.collectors.dependencies.sources import NearbyFiles, beside, is_outside
from workers.collectors.dependencies.supply import Doubt, NamedRegistry, Supply, checksums_of
from workers.collectors.forges.addresses import repository_url

# Looking for entries out of order is quadratic. Past this much of it, they get no line.
_MAX_SCANNED_CHARACTERS = 200_000_000
_CREDENTIAL = re.compile(r"(?<=//)[^/\s]*@|\?\S*")
_ARCHIVES = (".whl", ".egg", ".zip", ".tar.gz", ".tgz", ".tar.bz2")


@dataclass
class Manifest:
    path: str
    text: str
    kind: DependencyFileKind
    sources: NearbyFiles
    scope: Scope = "runtime"  # of the file as a whole
    supply: Supply | None = None  # filled in where it is given
    dependencies: list[Dependency] = field(default_factory=list)
    skipped: list[SkippedEntry] = field(default_factory=list)
    origins: list[tuple[Dependency, str]] = field(default_factory=list)  # registries, where it names them
    limits: list[tuple[Dependency, Mapping[str, object]]] = field(default_factory=list)
    extras: defaultdict[str, list[Dependency]] = field(default_factory=lambda: defaultdict(list))  # by name
    own: Package | None = None  # what it builds
    package: Package | None = None  # the same, if it is published
    may_be_published: bool = False  # `own`, if only by a way that the file does not show
    parents: set[str] = field(default_factory=set)  # the projects whose entries it inherits
    imports: set[str] = field(default_factory=set)  # the same for files that are no project by themselves
    compiled_from: str | None = None  # the manifest whose lock file this list is, if there is one
    linked_folders: set[str] = field(default_factory=set)  # the tree's own packages that it needs to run
    linked_names: set[str] = field(default_factory=set)  # the same, where it gives no path
    own_links: list[tuple[SkippedEntry, str]] = field(default_factory=list)  # for any use, with the folder
    outside_links: list[SkippedEntry] = field(default_factory=list)  # to what lies outside the tree
    exact_links: set[str] = field(default_factory=set)  # the names of those that it pins when it is published
    local_names: set[str] = field(default_factory=set)  # what a lock file takes from folders of the tree
    resolved_names: set[str] = field(default_factory=set)  # what it was made for, even if not for all systems
    conditional_names: set[str] = field(default_factory=set)  # what a lock file made from it may leave out
    is_library: bool = False
    is_program: bool = False
    lists_indirect: bool = False  # a manifest that needs no lock file
    computes_dependencies: bool = False  # only running the build would tell them
    may_inherit_more: bool = False  # from a parent that is not at hand
    modules: list[str] = field(default_factory=list)  # the manifests of the other projects that it builds
    has_borrowed_scopes: bool = False  # a lock file that learnt them from its manifests
    has_members: bool = False  # the root of a workspace
    only_shares_versions: bool = False  # a workspace's table of versions for its members
    # A lock file's graph. A node is NAME@VERSION; a bare name or NAME@RANGE leads to the nodes it may mean.
    edges: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    has_graph: bool = False  # whether `edges` shows all that a manifest's entry brings along
    # The nodes that each member of a workspace needs to run, by its folder, where the lock file tells.
    member_roots: dict[str, list[str]] = field(default_factory=dict)
    # The nodes that the project itself asks for, to run and for development, where that is known.
    roots: tuple[set[str], set[str]] | None = None
    _position: int = 0
    _line: int = 1
    _scanned: int = 0

    @property
    def ecosystem(self) -> str:
        return self.kind.ecosystem

    @property
    def is_lock(self) -> bool:
        return self.kind.is_lock

    @property
    def is_list(self) -> bool:
        return self.kind.form is Form.LIST

    def seek(self, *needles: str) -> int | None:
        """The line of the next needle, by the first that occurs. Linear if entries are sought in order."""
        for start in (self._position, 0):
            for needle in needles:
                if self._scanned > _MAX_SCANNED_CHARACTERS:
                    return None
                found = self.text.find(needle, start)
                self._scanned += (found if found >= 0 else len(self.text)) - start
                if found >= 0:
                    self._position = found + len(needle)
                    self._line = (self._line if start else 1) + self.text.count("\n", start, self._position)
                    return self._line
        return None

    def key(self, name: str, version: str | None = None) -> str:
        name = self.kind.adapter.ecosystem.canonical_name(name)
        return f"{name}@{version}" if version else name

    def add(
        self,
        name: str,
        version: str | None,
        line: int | None,
        *,
        development: bool = False,
        git: str | None = None,
        revision: object = None,
        requires: Iterable[str] = (),
        origin: str | None = None,
        path: str | None = None,
        checksums: Iterable[tuple[object, object]] = (),
        **details: Any,
    ) -> str:
        """Record a dependency and return its node. A git checkout has no registry version.

        `path` is the included file that holds the entry, and `origin` the registry that a lock file names.
        `revision` is the checkout's commit or ref, where its address does not hold that.
        """
        # Hashed, since the address may hold a credential.
        checkout = sha256(ascii((git, revision, version)).encode()).hexdigest()[:16] if git else None
        version = None if git else version or None
        self.dependencies.append(
            Dependency(
                ecosystem=self.ecosystem,
                name=name,
                version=version,
                path=path or self.path,
                line=line,
                scope="development" if development else "runtime",
                source_url=repository_url(git) if git else None,
                checkout=checkout,
                **details,
            )
        )
        if origin and not git:
            self.origins.append((self.dependencies[-1], origin))
        if self.supply and version:
            self.supply.checksums[id(self.dependencies[-1])] += checksums_of(checksums)
        node = self.key(name, version)
        if self.is_lock:
            self.edges[self.key(name)].append(node)
            self.edges[node].extend(requires)
        return node

    def pin(
        self, name: str, version: str | None, line: int | None, *, development: bool, path: str | None = None
    ) -> None:
        """Record a version that installs nothing, but holds if another package brings this one in."""
        if self.supply and version and (name, version) not in self.supply.pins:
            self.supply.pins[name, version] = Dependency(
                ecosystem=self.ecosystem,
                name=name,
                version=version,
                path=path or self.path,
                line=line,
                scope="development" if development else "runtime",
                direct=False,
            )

    def use_registry(self, url: object, line: int | None = None, path: str | None = None) -> None:
        """Record a registry that may serve any of the file's packages."""
        if self.supply and isinstance(url, str):
            if line is None and path is None and url in self.text:
                line = self.text.count("\n", 0, self.text.index(url)) + 1
            self.supply.registries.append(NamedRegistry(url, path or self.path, line))

    def use_archive(self, name: str, line: int | None, address: str | None) -> None:
        """Record that a package is installed from this file or URL, where there is one."""
        if self.supply and address:
            why = message(
                "It is installed from {address}, which may hold other code than the registry's release.",
                address=_CREDENTIAL.sub("", address[:1000])[:200],
            )
            self.supply.doubts.append(Doubt(name, why, self.path, line))

    def names(self, scope: Scope) -> set[str]:
        return {self.key(entry.name) for entry in self.dependencies if entry.scope == scope}

    def limit(self, ranges: Mapping[str, object]) -> None:
        """Record the ranges that the package added last allows its own dependencies."""
        self.limits += [(entry, dict(ranges)) for entry in self.dependencies[-1:]]

    def doubt(self, entries: Iterable[Dependency]) -> None:
        """Record that these may reach adopters, whatever scope they are given."""
        for entry in entries:
            entry.may_ship = True

    def publish(self, name: str | None, version: object = None, *, is_public: bool = True) -> None:
        if name and " " not in name:
            stated = version if isinstance(version, str) else None
            self.own = Package(ecosystem=self.ecosystem, name=name, version=stated)
            self.package = self.own if is_public else None
            self.may_be_published = is_public

    def skip(
        self, text: str, line: int | None, reason: Text, *, development: bool = False, path: str | None = None
    ) -> None:
        """Record an entry that could not be read. Unless it is for development, that is a gap."""
        shown = _CREDENTIAL.sub("", text.strip()[:1000])[:200]
        entry = SkippedEntry(
            path=path or self.path, line=line, text=shown, reason=reason, is_gap=not development
        )
        self.skipped.append(entry)

    def skip_local(
        self, text: str, line: int | None, target: str, *, development: bool = False, path: str | None = None
    ) -> None:
        """Record an entry that points to `target`. A folder of the same tree has its own manifest."""
        folder = beside(self.path, target.removeprefix("file:"))
        is_own = "://" not in target and not is_outside(folder) and not folder.endswith(_ARCHIVES)
        if is_own and not development:
            self.linked_folders.add(folder)
        why = message("It points to a file or folder, not to a registry.")
        self.skip(text, line, why, development=development or is_own, path=path)
        if is_own:
            self.own_links.append((self.skipped[-1], folder))
        elif is_outside(folder):
            self.outside_links.append(self.skipped[-1])

    def use_folder(self, name: str, line: int | None, target: str) -> None:
        """Record a locked folder. What it needs is locked too, but code outside the tree goes unreviewed."""
        if self.supply and is_outside(beside(self.path, target)):
            self.skip_local(name, line, target)

    @contextmanager
    def extra(self, name: str) -> Iterator[None]:
        """What is added meanwhile is installed only with this extra. An empty name is none."""
        count = len(self.dependencies)
        yield
        if name:
            self.extras[self.key(name)] += self.dependencies[count:]

    def skip_unreadable(self, text: str, line: int | None, **where: Any) -> None:
        self.skip(text, line, message("It is not a package name with an optional version."), **where)

    def skip_computed(self, text: str, line: int | None, **where: Any) -> None:
        self.computes_dependencies = True
        self.skip(text, line, message("The dependencies are computed when the package is built."), **where)

    def skip_version(self, name: str, line: int | None, **where: Any) -> None:
        self.skip(
            name, line, message("The version of {name} is set in no file at hand.", name=name[:200]), **where
        )

    def classify(self, runtime_roots: Iterable[str], development_roots: Iterable[str]) -> None:
        """Mark what the roots name as direct, and what only development roots reach as development."""
        runtime, development = set(runtime_roots), set(development_roots)
        roots = runtime | development
        if not roots:
            return
        if self.has_graph or self.roots is None:
            self.roots = (runtime, development)
        nodes = {self.key(entry.name, entry.version) for entry in self.dependencies}
        direct = roots | {node for root in roots - nodes for node in self.edges.get(root, ())}
        for_development = self.reach(development) if self.has_graph else set()
        # What no root explains may serve a manifest that we did not see, so it counts as runtime.
        development_only = for_development - self.reach(runtime | (nodes - for_development))
        for entry in self.dependencies:
            node = self.key(entry.name, entry.version)
            if entry.direct is None:
                entry.direct = node in direct
            if node in development_only:
                entry.scope = "development"

    def trace(self) -> None:
        """Give each entry the chain that brings it in. Its scope and directness must be settled."""
        if not self.edges:
            return
        entries = [(self.key(entry.name, entry.version), entry) for entry in self.dependencies]
        names = {node: entry.name for node, entry in entries}
        shipped = {node for node, entry in entries if entry.scope == "runtime"}
        indirect = names.keys() - {node for node, entry in entries if entry.direct is not False}
        if self.roots:
            runtime, development = (self._first_packages(roots, names) - indirect for roots in self.roots)
        else:
            stated = {node for node, entry in entries if entry.direct}
            runtime = (stated & shipped) | (self._unneeded(shipped, names) - indirect)
            development = stated | (self._unneeded(set(names), names) - indirect)
        chains = chains_by_use(self.edges, names, runtime, development, names.keys() - shipped)
        sharers = sharers_by_use(self.edges, names, runtime, development, names.keys() - shipped)
        for node, entry in entries:
            entry.via = chains.get(node, [])
            entry.shared_by = sharers.get(node, []) if entry.via else []

    def _unneeded(self, nodes: set[str], names: Mapping[str, str]) -> set[str]:
        """What no other of these packages needs is there because the project asks for it."""
        children = {child for node in nodes for child in self.edges.get(node, ()) if child != node}
        return nodes - self._first_packages(children, names)

    def _first_packages(self, roots: set[str], names: Mapping[str, str]) -> set[str]:
        return self.reach(roots, stop_at=names) & names.keys()

    def reach(self, roots: set[str], stop_at: Container[str] = ()) -> set[str]:
        reached, pending = set(roots), list(roots)
        while pending:
            node = pending.pop()
            fresh = set() if node in stop_at else set(self.edges.get(node, ())) - reached
            reached |= fresh
            pending.extend(fresh)
        return reached
