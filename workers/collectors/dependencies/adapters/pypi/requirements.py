"""pip's requirements files, with what they include and constrain."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from posixpath import basename
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

from schemas.diligence.dependencies import Dependency
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.places import names_development
from workers.collectors.dependencies.registries import host_of
from workers.collectors.dependencies.sources import beside
from workers.collectors.dependencies.supply import by_algorithm

_COMMENT_OR_OPTION = re.compile(r"(?:^|\s)#|\s--[a-z]|\s-C")
_EDITABLE = re.compile(r"^(?:-e|--editable)[\s=]*")
_INCLUDE = re.compile(r"(--requirement|--constraint|-r|-c)[\s=]*(.*)")
_EXACT = re.compile(r"(?:={0,3})\s*(\d[\w.!+-]*)")
_INDEX = re.compile(r"(?:--(?:extra-)?index-url|--find-links|-i|-f)[\s=]*[\"']?([^\s\"']+)")
_HASH = re.compile(r"--hash[= ](\S+)")
_EGG = re.compile(r"[#&]egg=([\w.-]+)")
# In pip-compile's "# via" comments: an input file, a project's own manifest, or another package.
_REASON = re.compile(r"-([rc]) (\S++)|[\w.-]++ \(([^()]*+)\)|([\w.-]++)")

_Rows = Iterable[tuple[int, str]]  # each with its line


def exact_version(requirement: str) -> str | None:
    match = _EXACT.fullmatch(requirement.strip())
    return match[1] if match else None


def read_requirements(file: Manifest) -> None:
    if file.path.endswith(".txt"):  # pip-compile writes its output beside its input
        file.compiled_from = file.path.removesuffix(".txt") + ".in"
    read_rows(file, _logical_rows(file.text), development=names_development(basename(file.path)))
    file.lists_indirect = all(entry.version for entry in file.dependencies if not entry.source_url)
    file.only_shares_versions = "constraint" in basename(file.path)


def read_rows(file: Manifest, rows: _Rows, *, development: bool) -> None:
    _List(file).read(file.path, rows, development=development)


def include_requirements(file: Manifest, path: str, *, development: bool) -> bool:
    """Add a list that a manifest takes its dependencies from. False if it is not at hand."""
    text = file.sources.text(path)
    if text is not None:
        start = len(file.dependencies)
        _List(file).read(path, _logical_rows(text), development=development)
        for entry in file.dependencies[start:]:
            entry.direct = True
    return text is not None


@dataclass
class _List:
    file: Manifest
    seen: set[tuple[str, bool]] = field(default_factory=set)
    constraints: Manifest = field(init=False)

    def read(self, path: str, rows: _Rows, *, development: bool) -> None:
        file = self.file
        self.constraints = Manifest(path, "", file.kind, file.sources)
        self.seen.add((path, False))
        self._read(file, path, rows, development)
        file.skipped += self.constraints.skipped
        if self.constraints.dependencies:
            self._constrain(development=development)

    def _read(self, into: Manifest, path: str, rows: _Rows, development: bool) -> None:
        added = []  # each entry with its comments
        comments: list[str] = []
        for number, row in rows:
            entry = _EDITABLE.sub("", _COMMENT_OR_OPTION.split(row.strip(), 1)[0].strip())
            if include := _INCLUDE.match(entry):
                target = self.constraints if include[1].lstrip("-")[0] == "c" else into
                if not self._include(target, beside(path, include[2].strip("\"'")), development):
                    into.skip(entry, number, into.sources.why_missing(), development=development, path=path)
            elif entry.startswith(("--", "-i", "-f")):
                for url in _INDEX.findall(row.partition(" #")[0]):
                    self.file.use_registry(url, number, path)
            elif entry:
                comments, count = [], len(into.dependencies)
                add_requirement(into, entry, number, development=development, path=path)
                if into.supply and len(into.dependencies) > count:
                    into.supply.checksums[id(into.dependencies[-1])] += by_algorithm(_HASH.findall(row), ":")
                added += [(dependency, comments) for dependency in into.dependencies[count:]]
            if "#" in row and (entry or row[0].isspace()):
                comments.append(row.partition("#")[2].strip())
        _follow_reasons(into, [(entry, " ".join(comments)) for entry, comments in added])

    def _include(self, into: Manifest, path: str, development: bool) -> bool:
        # A hidden file is no list of packages, and its lines must not reach a report or a registry.
        text = None if basename(path).startswith(".") else into.sources.text(path)
        if text is not None and (key := (path, into is self.constraints)) not in self.seen:
            self.seen.add(key)
            into.sources.spend(text.count("\n"))
            self._read(into, path, _logical_rows(text), development and basename(path) != "requirements.txt")
        return text is not None

    def _constrain(self, *, development: bool) -> None:
        """A constraint installs nothing. It pins what is asked for, and what that is known to bring along."""
        file = self.file
        pins = {file.key(entry.name): entry for entry in self.constraints.dependencies if entry.version}
        for each in pins.values():
            file.pin(each.name, each.version, each.line, development=development, path=each.path)
        asked = {file.key(entry.name) for entry in file.dependencies}
        shipped = {file.key(entry.name) for entry in file.dependencies if entry.scope == "runtime"}
        for entry in file.dependencies:
            pin = pins.get(file.key(entry.name))
            if pin and not entry.version and not entry.source_url:
                entry.version, entry.path, entry.line = pin.version, pin.path, pin.line
        brought = self.constraints.reach(shipped) - asked
        file.dependencies += [
            pin.model_copy(update={"direct": False}) for key, pin in pins.items() if key in brought
        ]


def _follow_reasons(file: Manifest, entries: list[tuple[Dependency, str]]) -> None:
    """A compiled list says why each package is there. What only development asks for does not ship."""
    runtime: set[str] = set()
    development: set[str] = set()
    nodes = {file.key(entry.name): file.key(entry.name, entry.version) for entry, _ in entries}
    for entry, comment in entries:
        name = file.key(entry.name)
        if not comment.startswith("via "):
            runtime.add(name)
            continue
        entry.direct = False
        for option, input_file, project, package in _REASON.findall(comment[4:]):
            if package:
                file.edges[nodes.get(file.key(package), file.key(package))].append(name)
            elif option != "c":
                entry.direct = True
                label = basename(input_file) or project.partition(":")[2]
                (development if names_development(label) else runtime).add(name)
    # The comments name packages, so each name leads on to its pinned node.
    for entry, _ in entries if file.edges else ():
        file.edges[file.key(entry.name)].append(nodes[file.key(entry.name)])
    for_development = file.reach(development)
    unexplained = {file.key(entry.name) for entry, _ in entries} - for_development
    for_development -= file.reach(runtime | unexplained)
    for entry, _ in entries:
        if file.key(entry.name) in for_development:
            entry.scope = "development"
    if file.edges:
        shipping, others = file.roots or (set(), set())
        file.roots = (shipping | runtime, others | development)


def _logical_rows(text: str) -> Iterator[tuple[int, str]]:
    parts: list[str] = []
    for number, row in enumerate([*text.split("\n"), ""], 1):
        parts.append(row.rstrip().removesuffix("\\"))
        if not row.rstrip().endswith("\\") or row.lstrip().startswith("#"):
            yield number - len(parts) + 1, "".join(parts)
            parts = []


def add_requirement(
    file: Manifest, entry: str, line: int | None, *, direct: bool | None = None, **where: Any
) -> None:
    if entry.startswith("git+"):
        egg = _EGG.search(entry)
        folder = entry.partition("#")[0].split("/", 3)[-1].partition("@")[0].rstrip("/").rpartition("/")[2]
        file.add(
            egg[1] if egg else folder.removesuffix(".git"), None, line, git=entry, direct=direct, **where
        )
        return
    if entry.startswith((".", "/", "file:", "http:", "https:")) or (
        entry.endswith((".whl", ".tar.gz")) and "@" not in entry
    ):
        file.skip_local(entry, line, _folder(entry), **where)
        return
    try:
        parsed = Requirement(entry)
    except InvalidRequirement:
        if file.sources.has(beside(file.path, f"{_folder(entry)}/pyproject.toml")) or file.sources.has(
            beside(file.path, f"{_folder(entry)}/setup.py")
        ):
            file.skip_local(entry, line, _folder(entry), **where)
        else:
            file.skip_unreadable(entry, line, **where)
        return
    url = parsed.url or ""
    if url.startswith(("http:", "https:")):
        file.add(parsed.name, None, line, registry=host_of(url), direct=direct, **where)
    elif url and not url.startswith("git+"):
        file.skip_local(entry, line, _folder(url), **where)
    else:
        version = next(filter(None, (exact_version(str(clause)) for clause in parsed.specifier)), None)
        file.add(
            parsed.name, version, line, git=url, requirement=str(parsed.specifier), direct=direct, **where
        )


def _folder(location: str) -> str:
    """Without extras and markers, and without PDM's and Hatch's words for the project's own folder."""
    for root in ("file:///${PROJECT_ROOT}", "{root:uri}", "file://."):
        location = location.replace(root, ".")
    return re.split(r"[\[;#]", location)[0].strip()
