"""go.mod, with go.work, and with go.sum or vendor/modules.txt where it lists too little."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from posixpath import splitext
from typing import NamedTuple

from schemas.messages import message
from workers.collectors.dependencies.adapters.go.imports import scope_by_imports
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.sources import beside

_OTHER_DIRECTIVES = {"toolchain", "godebug", "retract", "ignore"}
_FIRST_COMPLETE = (1, 17)  # from this version on, go.mod lists every module of the build
_VERSION = re.compile(r"v(\d{1,9})\.(\d{1,9})\.(\d{1,9})(?:-([^+]*))?")


class _Required(NamedTuple):
    version: str | None
    line: int
    is_direct: bool
    path: str | None = None


@dataclass
class _ModuleFile:
    """go.mod or go.work, which share their grammar."""

    name: str | None = None
    go: tuple[int, ...] = ()
    go_line: int | None = None
    required: dict[str, _Required] = field(default_factory=dict)
    replaced: dict[tuple[str, ...], list[str]] = field(default_factory=dict)
    excluded: set[tuple[str, ...]] = field(default_factory=set)
    tools: list[str] = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    unreadable: list[tuple[str, int]] = field(default_factory=list)


def read_go_mod(file: Manifest) -> None:
    module = _parse(file.text)
    file.publish(module.name)
    for text, line in module.unreadable:
        file.skip_unreadable(text, line)
    # Go passes over an excluded version, for the next that another module asks for.
    required = {
        name: entry._replace(version=None) if (name, entry.version) in module.excluded else entry
        for name, entry in module.required.items()
    }
    file.lists_indirect = module.go >= _FIRST_COMPLETE
    if required and not (file.lists_indirect and all(entry.version for entry in required.values())):
        _add_unlisted(file, module, required)
    replaced = _replacements(file, module)
    imported_as = []
    sums = _checksums(file) if file.supply else {}
    for name, (version, line, is_direct, path) in required.items():
        target = replaced.get((name, version or "")) or replaced.get((name,))
        if target and len(target) == 1:
            file.skip_local(f"{name} => {target[0]}", line, target[0], path=path)
        else:
            module_name, selected = target or (name, version)
            checksums = sums.get((module_name, selected or ""), ())
            file.add(module_name or name, selected, line, direct=is_direct, path=path, checksums=checksums)
            imported_as.append(name)
    scope_by_imports(file, dict(zip(imported_as, file.dependencies, strict=True)), module.tools)


def _add_unlisted(file: Manifest, module: _ModuleFile, required: dict[str, _Required]) -> None:
    found = _vendored(file) or _downloaded(file, module)
    if found is None:
        if module.go and not file.lists_indirect:
            why = message("Before Go 1.17, indirect modules are listed only in go.sum, which is not at hand.")
            file.skip("go.sum", module.go_line, why)
        return
    replacements = {target[0] for source, target in module.replaced.items() if target[0] != source[0]}
    for name, entry in found.items():
        if name in required:
            required[name] = required[name] if required[name].version else entry
        elif not file.lists_indirect and name not in replacements and name != module.name:
            required[name] = entry
    # go.sum knows a replaced module only by its replacement.
    for (name, *version), target in module.replaced.items():
        if name not in required and target[0] in found and not file.lists_indirect:
            required[name] = found[target[0]]._replace(version=next(iter(version), None))
    file.lists_indirect = True


def _vendored(file: Manifest) -> dict[str, _Required]:
    """The modules that have a package in the vendor folder."""
    path = beside(file.path, "vendor/modules.txt")
    found, heading, heading_line = {}, [""], 0
    for line, row in enumerate((file.sources.text(path) or "").split("\n"), 1):
        if row.startswith("# "):
            heading, heading_line = row.split()[1:], line
        elif row and not row.startswith("#") and heading[1:] and heading[1] != "=>":
            found[heading[0]] = _Required(heading[1], heading_line, False, path)
    return found


def _downloaded(file: Manifest, module: _ModuleFile) -> dict[str, _Required] | None:
    """The highest version of each module whose code go.sum vouches for. A `/go.mod` line vouches for none."""
    path = f"{splitext(file.path)[0]}.sum"
    text = file.sources.text(path)
    if text is None:
        return None
    found: dict[str, _Required] = {}
    for line, row in enumerate(text.split("\n"), 1):
        name, version, *_ = [*row.split(), "", ""]
        is_code = version.startswith("v") and not version.endswith("/go.mod")
        is_highest = name not in found or _order(version) > _order(found[name].version or "")
        if is_code and is_highest and (name, version) not in module.excluded:
            found[name] = _Required(version, line, False, path)
    return found


def _checksums(file: Manifest) -> dict[tuple[str, str], list[tuple[str, str]]]:
    """By module and version, those of its code and of its go.mod."""
    found = defaultdict(list)
    for row in (file.sources.text(f"{splitext(file.path)[0]}.sum") or "").split("\n"):
        name, version, digest, *_ = [*row.split(), "", "", ""]
        found[name, version.removesuffix("/go.mod")].append((version, digest))
    return found


def _order(version: str) -> tuple[object, ...]:
    match = _VERSION.match(version)
    if not match:
        return ()
    parts = (match[4] or "").split(".")
    suffix = [(False, len(part), part) if part.isdigit() else (True, 0, part) for part in parts]
    return *map(int, match.groups()[:3]), match[4] is None, suffix


def _replacements(file: Manifest, module: _ModuleFile) -> dict[tuple[str, ...], list[str]]:
    """A workspace's replacements win over a member's, and its members stand for their modules."""
    path = next(file.sources.above(file.path, "go.work"), "")
    workspace = file.sources.parsed(path, _parse) or _ModuleFile()
    members = [beside(path, f"{folder}/go.mod") for folder in workspace.members]
    if file.path not in members:
        return module.replaced
    file.sources.spend(len(members))
    to_root = "../" * file.path.count("/")
    shared = {
        source: target if target[1:] else [to_root + beside(path, target[0])]
        for source, target in workspace.replaced.items()
    }
    for member in members:
        if (parsed := file.sources.parsed(member, _parse)) and parsed.name:
            shared[parsed.name,] = [to_root + beside(member, ".")]
    return {source: target for source, target in module.replaced.items() if source[:1] not in shared} | shared


def _parse(text: str) -> _ModuleFile:
    module = _ModuleFile()
    for line, directive, words, comment in _statements(text):
        match directive, words:
            case "module", [name]:
                module.name = name
            case "go", [version]:
                module.go = tuple(map(int, re.findall(r"\d{1,9}", version)[:2]))
                module.go_line = line
            case "require", [name, version]:
                # Of two lines for one module, Go selects the higher version.
                earlier = module.required.get(name)
                if not earlier or _order(version) > _order(earlier.version or ""):
                    module.required[name] = _Required(
                        version, line, not comment.strip().startswith("indirect")
                    )
            case "replace", _ if "=>" in words[1:-1] and len(words) - words.index("=>") <= 3:
                arrow = words.index("=>")
                module.replaced[tuple(words[:arrow])] = words[arrow + 1 :]
            case "exclude", [_, _]:
                module.excluded.add(tuple(words))
            case "tool", [package]:
                module.tools.append(package[:500])
            case "use", [folder]:
                module.members.append(folder)
            case _ if directive not in _OTHER_DIRECTIVES:
                module.unreadable.append((" ".join([directive, *words]), line))
    return module


def _statements(text: str) -> Iterator[tuple[int, str, list[str], str]]:
    block: list[str] = []
    for line, row in enumerate(text.split("\n"), 1):
        code, _, comment = row.partition("//")
        words = [word.strip('"`') for word in code.replace("(", " ( ").split()]
        if words[1:2] == ["("]:
            block = [] if words[-1] == ")" else words[:1]
        elif words == [")"]:
            block = []
        elif words:
            directive, *arguments = block + words
            yield line, directive, arguments, comment
    if block:
        raise ValueError(message("its {name} block is never closed", name=block[0][:20]))
