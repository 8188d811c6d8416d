"""Gemfile.lock, and the literal declarations of a Gemfile or gemspec, which are never run."""

import re

from workers.tools.dependencies.manifest import Manifest

_LOCKED = re.compile(r"( +)([\w.-]+)!?(?: \(([^)]*)\))?!?")
_DECLARED = re.compile(
    r"""(?:gem|\w+\.add_(development_|runtime_)?dependency)[\s(]+(?:["']|%q<)([\w.-]+)["'>](?:\.freeze)?(.*)"""
)
_RANGE = re.compile(r"""["']([~<>=!]{0,2} ?\d[\w.]*)["']""")
_GEM_NAME = re.compile(r"""(?:\.name *= *|Specification\.new[ (]*)["']([\w.-]+)["']""")
_GEM_VERSION = re.compile(r"""\.version *= *["'](\d[\w.]*)["']""")
_ORIGIN = re.compile(r"""\b(git|github|path)(?::| *=>) *["']([^"']*)""")
_OPENS_BLOCK = re.compile(r"^(?:if|unless|case|begin|def)\b|\bdo(?: \|[^|]*\|)?$")
# These build the site or the releases of projects in any language, so they come without a group.
_PROJECT_TOOLS = ("cocoapods", "danger", "fastlane", "github-pages", "jazzy", "jekyll", "xcode", "xcpretty")
_DEVELOPMENT_GROUP = re.compile(r"\b(?:development|test|docs?|lint|rubocop|benchmark)\b")


def read_gemfile_lock(file: Manifest) -> None:
    file.has_graph = True
    section = remote = node = ""
    direct = []
    for line, raw in enumerate(file.text.split("\n"), 1):
        row = raw.rstrip()
        if row.startswith("<<<<<<<"):
            raise ValueError(f"line {line} starts a merge conflict")
        if row[:1].strip():
            section = row
        elif row.startswith("  remote: "):
            remote = row.split()[1]
        elif match := _LOCKED.fullmatch(row):
            indent, name, version = len(match[1]), match[2], (match[3] or "").partition("-")[0]
            if section == "DEPENDENCIES" or (section == "PATH" and indent == 6):
                direct.append(name)
            elif section in ("GEM", "GIT") and indent == 4:
                node = file.add(name, version, line, git=remote if section == "GIT" else None)
            elif section in ("GEM", "GIT"):
                file.edges[node].append(name)
    file.classify(direct, ())


def read_gemfile(file: Manifest) -> None:
    blocks: list[bool] = []  # whether each open block is for development
    for line, raw in enumerate(file.text.split("\n"), 1):
        row = raw.strip()[:500].partition(" #")[0]
        _, in_group, groups = row.partition("group")
        is_development = bool(in_group and _DEVELOPMENT_GROUP.search(groups) and "production" not in groups)
        is_development = is_development or blocks[-1:] == [True]
        if match := _DECLARED.match(row):
            is_development |= row.startswith("gem ") and match[2].startswith(_PROJECT_TOOLS)
            _add(file, match[2], match[3], line, is_development or match[1] == "development_")
        elif row == "end":
            del blocks[-1:]
        elif _OPENS_BLOCK.search(row) and not row.startswith("#"):
            blocks.append(is_development)


def _add(file: Manifest, name: str, arguments: str, line: int, development: bool) -> None:
    origins = dict(_ORIGIN.findall(arguments))
    if "path" in origins:
        file.skip_local(name, line)
        return
    wanted = ", ".join(_RANGE.findall(arguments))
    version = wanted.lstrip("= ") if wanted.lstrip("= ")[:1].isdigit() and "," not in wanted else None
    git = f"github:{origins['github']}" if "github" in origins else origins.get("git")
    file.add(name, version, line, development=development, git=git, requirement=wanted, direct=True)


def read_gemspec(file: Manifest) -> None:
    read_gemfile(file)
    name, version = _GEM_NAME.search(file.text), _GEM_VERSION.search(file.text)
    stem = file.path.rpartition("/")[2].removesuffix(".gemspec")
    file.publish(name[1] if name else stem, version and version[1])
    file.is_library = True
