"""Gemfile.lock, and the literal declarations of a Gemfile or gemspec, which are never run."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from posixpath import basename

from schemas.diligence.request import Package
from schemas.messages import message
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.places import names_development
from workers.collectors.dependencies.publishers import MAX_OPENED
from workers.collectors.dependencies.registries import mark_singled_out, private_host
from workers.collectors.dependencies.sources import beside, is_outside
from workers.collectors.git.repository import Tree

_LOCKED = re.compile(r"( +)([\w.-]+)!?(?: \(([^)]*)\))?!?")
_CHECKSUM = re.compile(r"^  ([\w.-]+) \(([^)-]+)([^)]*)\) sha256=(\w+)", re.MULTILINE)
_CALL = re.compile(
    r"(?:^|[{;|] *)(gem|\w+\.add_(?:development_|runtime_)?dependency)[\s(]+(?![\s(=]|\w+ [\w-])(.*)"
)
_NAME = re.compile(r"""(?:["']|%q[<{(])([\w.-]+)["'>})](?:\.freeze)?(.*)""")
_STRING = re.compile(r"""["']([^"']*)["']""")
_RANGE = re.compile(r"""["']([~<>=!]{0,2} ?\d[\w.]*)["']""")
_GEM_NAME = re.compile(r"""(?:\.name *= *|Specification\.new[ (]*)(?:["']|%q[<{(])([\w.-]+)""")
_GEM_VERSION = re.compile(r"""\.version *= *["'](\d[\w.]*)["']""")
# These are options of `gem`, and blocks around it.
_ORIGIN = re.compile(r"""(?:^|[ ,(:])(git|github|path|source)(?::| *=>|\(| ) *["']([^"']*)""")
_GROUPS = re.compile(
    r"""(?:^group\b|\bgroups?(?::| *=>)) *(%[iw].[\w ]*|\[[^\]]*|(?:[(, ]*[:"'][\w-]++["']?(?! *=>))+)"""
)
_FREE_TEXT = re.compile(r"""<<[-~]?["']?([A-Z_]+)\b|^=begin""")
_INCLUDE = re.compile(r"(?:eval_gemfile|instance_eval|eval)\b")
_OPENS_BLOCK = re.compile(r"(?:^|= )(?:if|unless|case|begin|def|while)\b|\bdo(?: \|[^|]*\|)?$")


def read_gemfile_lock(file: Manifest) -> None:
    file.has_graph = True
    section = node = revision = ""
    remotes: list[str] = []  # of the section. Old files have several, and do not say which served a gem
    registries, direct = [], []
    sums = _checksums(file.text) if file.supply else {}
    for line, raw in enumerate(file.text.split("\n"), 1):
        row = raw.rstrip()
        if row.startswith("<<<<<<<"):
            raise ValueError(message("line {line} starts a merge conflict", line=line))
        if row[:1].strip():
            section, remotes = row, []
        elif row.startswith("  remote: "):
            remotes.append(row.split()[1])
            registries += remotes[-1:] if section == "GEM" else []
            _note_shared_remotes(file, remotes)
        elif row.startswith("  revision: "):
            revision = row.split()[1]
        elif match := _LOCKED.fullmatch(row):
            indent, name, version = len(match[1]), match[2], (match[3] or "").partition("-")[0]
            remote = remotes[0] if len(remotes) == 1 else None
            if section == "DEPENDENCIES" or (section == "PATH" and indent == 6):
                direct.append(name)
            elif section == "PATH" and remote:
                _note_folder(file, name, line, remote)
            elif section in ("GEM", "GIT") and indent == 4 and not version:
                file.skip_unreadable(row, line)
            elif section in ("GEM", "GIT") and indent == 4:
                git = remote if section == "GIT" else None
                node = file.add(
                    name,
                    version,
                    line,
                    git=git,
                    revision=revision,
                    origin=remote,
                    checksums=sums.get((name, version), ()),
                )
            elif section in ("GEM", "GIT"):
                file.edges[node].append(name)
                file.limit({name: match[3]})
    file.resolved_names.update(direct)
    file.classify(direct, ())
    mark_singled_out(file.origins, unused=registries)


def _note_folder(file: Manifest, name: str, line: int, folder: str) -> None:
    file.use_folder(name, line, folder)
    if not is_outside(beside(file.path, folder)):
        file.local_names.add(name)


def _note_shared_remotes(file: Manifest, remotes: list[str]) -> None:
    for url in remotes if len(remotes) > 1 else ():
        file.use_registry(url)


def _checksums(text: str) -> dict[tuple[str, str], list[tuple[str, str]]]:
    """By gem and version, one for each platform."""
    found = defaultdict(list)
    for name, version, platform, digest in _CHECKSUM.findall(text):
        found[name, version].append((platform, digest))
    return found


@dataclass(frozen=True)
class _Block:
    development: bool = False
    is_conditional: bool = False
    origin: tuple[str, str] = ("", "")  # such as ("git", URL)

    def narrowed(self, row: str) -> "_Block":
        """With what a block's first line, or a gem's options, add."""
        stated = _GROUPS.search(row)
        groups = re.findall(r"(?<![%\w])[\w-]+", stated[1]) if stated else []
        return replace(
            self,
            development=all(map(names_development, groups)) if groups else self.development,
            is_conditional=self.is_conditional or bool(re.search(r"\b(?:if|unless|each)\b", row)),
            origin=next(iter(_ORIGIN.findall(row)), self.origin),
        )


def read_gemfile(file: Manifest) -> None:
    _Gemfile(file).read(file.path, file.text, _Block())


class _Gemfile:
    def __init__(self, file: Manifest) -> None:
        self._file = file
        self._seen = {file.path}
        self._default_source = ""

    def read(self, path: str, text: str, outer: _Block) -> None:
        blocks = [outer]
        for line, row in _statements(text):
            if call := _CALL.search(row):
                development = blocks[-1].development or "development_" in call[1]
                self._add(call[1], call[2], replace(blocks[-1], development=development), path, line)
            elif (_INCLUDE.match(row) and "Gemfile" in (row + path)) or row.startswith("eval_gemfile"):
                self._include(row, blocks[-1].narrowed(row), path, line)
            elif re.match(r"end\b", row):
                blocks = blocks[:-1] or blocks
            elif _OPENS_BLOCK.search(row) and not row.endswith(" end"):
                blocks.append(blocks[-1].narrowed(row))
            elif row.startswith("source"):
                self._default_source = _Block().narrowed(row).origin[1]
                self._file.use_registry(self._default_source, line, path)

    def _include(self, row: str, block: _Block, path: str, line: int) -> None:
        file = self._file
        name = "/".join(_STRING.findall(row.partition(" if ")[0])).replace("#{__dir__}", ".")
        target = beside(
            path, name.removeprefix("../") if "expand_path" in row and "__FILE__" in row else name
        )
        text = file.sources.text(target)
        if text is None and not block.is_conditional:  # else it is a developer's own additions
            file.skip(row, line, file.sources.why_missing(), development=block.development, path=path)
        elif text is not None and target not in self._seen:
            self._seen.add(target)
            file.sources.spend(text.count("\n"))
            self.read(target, text, block)

    def _add(self, method: str, arguments: str, outer: _Block, path: str, line: int) -> None:
        file = self._file
        named = _NAME.match(arguments)
        if not named:
            if not outer.development:
                file.skip_computed(arguments, line, path=path)
            return
        name, block = named[1], outer.narrowed(named[2])
        # Tools serve projects in any language, so they come without a group.
        development = block.development or (method == "gem" and file.kind.adapter.is_tool(name))
        kind, address = block.origin
        if kind == "path":
            file.skip_local(name, line, address, development=development, path=path)
            return
        if block.is_conditional:
            file.conditional_names.add(name)
        wanted = ", ".join(_RANGE.findall(re.split(r"\w: |=>| if | unless ", named[2])[0]))
        is_exact = wanted.lstrip("= ")[:1].isdigit() and "," not in wanted
        file.add(
            name,
            wanted.lstrip("= ") if is_exact else None,
            line,
            development=development,
            git={"git": address, "github": f"github:{address}"}.get(kind),
            registry=private_host(address, self._default_source or address) if kind == "source" else None,
            requirement=wanted,
            direct=True,
            path=path,
        )


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Lines without comments and here-documents, joined where one ends in a comma."""
    start, joined, terminator = 1, "", None
    for line, raw in enumerate(text.split("\n"), 1):
        row = f" {raw.strip()[:500]}".partition(" #")[0].strip()
        if terminator:
            terminator = None if row == terminator else terminator
            continue
        if opener := _FREE_TEXT.search(row):
            terminator = opener[1] or "=end"
        start = start if joined else line
        joined = f"{joined} {row}".strip()[:500]
        if not row.endswith(","):
            yield start, joined
            joined = ""


def read_gemspec(file: Manifest) -> None:
    read_gemfile(file)
    name, version = _GEM_NAME.search(file.text), _GEM_VERSION.search(file.text)
    stem = file.path.rpartition("/")[2].removesuffix(".gemspec")
    file.publish(name[1] if name else stem, version and version[1])
    file.is_library = True


def publishing_rakefiles(tree: Tree, paths: list[str], package: Package) -> Iterator[str]:
    """Hoe and Jeweler write the gemspec at release time."""
    stated = re.compile(rf"""(?:Hoe\.spec|Hoe\.new|\.name *=)[ (]*["']{re.escape(package.name)}["']""")
    rakefiles = [path for path in paths if basename(path) == "Rakefile"][:MAX_OPENED]
    return (path for path, text in tree.texts(rakefiles) if stated.search(text))
