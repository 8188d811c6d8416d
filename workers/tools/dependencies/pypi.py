"""Python manifests: requirements files, pyproject.toml, Pipfile, setup.cfg and setup.py."""

import ast
import re
import warnings
from collections.abc import Iterator
from configparser import ConfigParser
from typing import Any

import rtoml
from packaging.requirements import InvalidRequirement, Requirement

from schemas.language import say
from workers.tools.dependencies.manifest import Manifest

_DEVELOPMENT_WORD = re.compile(
    r"(?<![a-z])(?:dev|devel|develop|development|tests?|testing|docs?|documentation|lint|linting|typing|ci"
    r"|build|release|bench|benchmarks?|coverage|style|mypy|tox)(?![a-z])"
)
_COMMENT_OR_OPTION = re.compile(r"(?:^|\s)#|\s--[a-z]|\s-C")
_EDITABLE = re.compile(r"^(?:-e|--editable)[\s=]*")
_INCLUDE = re.compile(r"-[rc]|--requirement|--constraint")
_EXACT = re.compile(r"(?:={0,3})\s*(\d[\w.!+-]*)")
_LONG_BLANK = re.compile(r"[^\S\n]{40,}")  # costs configparser quadratic time
_EGG = re.compile(r"[#&]egg=([\w.-]+)")


def names_development(label: str) -> bool:
    """Whether a file, group or extra is named for working on the project."""
    return bool(_DEVELOPMENT_WORD.search(label.lower()))


def exact_version(requirement: str) -> str | None:
    match = _EXACT.fullmatch(requirement.strip())
    return match[1] if match else None


def read_requirements(file: Manifest) -> None:
    development = names_development("/".join(file.path.split("/")[-2:]))
    file.is_list = True
    reasons: list[str] = []  # pip-compile's "# via" comments on the latest entry
    comments: dict[int, list[str]] = {}
    for number, row in _logical_rows(file.text):
        entry = _EDITABLE.sub("", _COMMENT_OR_OPTION.split(row.strip(), 1)[0].strip())
        if _INCLUDE.match(entry):
            why = say("It includes another file. Give that file too.")
            file.skip(entry, number, why, is_local=True)
        elif entry and not entry.startswith(("--", "-i", "-f")):
            reasons = comments[number] = []
            _add_requirement(file, entry, number, development=development, direct=None)
        if "#" in row and (entry or row[0].isspace()):
            reasons.append(row.partition("#")[2].strip())
    for dependency in file.dependencies:
        via = " ".join(comments[dependency.line or 0])
        if via.startswith("via "):
            dependency.direct = "-r " in via or "(" in via


def _logical_rows(text: str) -> Iterator[tuple[int, str]]:
    parts: list[str] = []
    for number, row in enumerate([*text.split("\n"), ""], 1):
        parts.append(row.rstrip().removesuffix("\\"))
        if not row.rstrip().endswith("\\") or row.lstrip().startswith("#"):
            yield number - len(parts) + 1, "".join(parts)
            parts = []


def _add_requirement(file: Manifest, entry: str, line: int | None, **details: Any) -> None:
    if entry.startswith("git+"):
        egg = _EGG.search(entry)
        folder = entry.partition("#")[0].split("/", 3)[-1].partition("@")[0].rstrip("/").rpartition("/")[2]
        file.add(egg[1] if egg else folder.removesuffix(".git"), None, line, git=entry, **details)
        return
    if entry.startswith((".", "/", "file:", "http:", "https:")) or entry.endswith((".whl", ".tar.gz")):
        file.skip_local(entry, line)
        return
    try:
        parsed = Requirement(entry)
    except InvalidRequirement:
        file.skip_unreadable(entry, line)
        return
    url = parsed.url or ""
    if url and not url.startswith("git+"):
        file.skip_local(entry, line)
        return
    pins = (exact_version(str(clause)) for clause in parsed.specifier)
    version = next(filter(None, pins), None)
    file.add(parsed.name, version, line, git=url, requirement=str(parsed.specifier), **details)


def _add_list(file: Manifest, heading: str, entries: list[Any], *, development: bool) -> None:
    file.seek(f"\n{heading} =", f"\n{heading}=", heading)
    for entry in entries:
        if isinstance(entry, str):
            line = file.seek(*(opening + entry.partition(";")[0] for opening in "\"' \t="))
            _add_requirement(file, entry, line, development=development, direct=True)


def _add_table(file: Manifest, heading: str, table: dict[str, Any], *, development: bool) -> None:
    """Poetry's and Pipenv's form: a name, then a range or a table."""
    if table:
        file.seek(f"{heading}]")
    for name, value in table.items():
        line = file.seek(f"\n{name} ", f"\n{name}=", f'"{name}"', name)
        for choice in value if isinstance(value, list) else [value]:
            details = {"version": choice} if isinstance(choice, str) else choice
            wanted = details.get("version", "")
            if details.keys() & {"path", "url", "file"}:
                file.skip_local(name, line)
            elif name != "python":
                origin: dict[str, Any] = {"git": details.get("git"), "requirement": wanted, "direct": True}
                file.add(name, exact_version(wanted), line, development=development, **origin)


def read_pyproject(file: Manifest) -> None:
    data = rtoml.loads(file.text)
    project, tools = data.get("project", {}), data.get("tool", {})
    poetry = tools.get("poetry", {})
    _add_list(file, "dependencies", project.get("dependencies", []), development=False)
    for extra, entries in project.get("optional-dependencies", {}).items():
        _add_list(file, extra, entries, development=names_development(extra))
    groups = [
        *data.get("dependency-groups", {}).items(),
        *tools.get("pdm", {}).get("dev-dependencies", {}).items(),
        ("dev-dependencies", tools.get("uv", {}).get("dev-dependencies", [])),
    ]
    for group, entries in groups:
        _add_list(file, group, entries, development=True)
    _add_table(file, "poetry.dependencies", poetry.get("dependencies", {}), development=False)
    _add_table(file, "poetry.dev-dependencies", poetry.get("dev-dependencies", {}), development=True)
    for group, table in poetry.get("group", {}).items():
        _add_table(file, f"{group}.dependencies", table.get("dependencies", {}), development=group != "main")
    if "dependencies" in project.get("dynamic", []) and not poetry:
        _skip_computed(file, "dynamic")
    about = poetry | project
    is_private = any(text.startswith("Private ::") for text in about.get("classifiers", []))
    if not is_private and poetry.get("package-mode", True) and tools.get("uv", {}).get("package", True):
        _publish(file, about)


def _skip_computed(file: Manifest, key: str) -> None:
    file.computes_dependencies = True
    file.skip(
        key, file.seek(key), say("The dependencies are computed when the package is built."), is_local=True
    )


def _publish(file: Manifest, about: dict[str, Any]) -> None:
    file.publish(about.get("name"), about.get("version"))
    # Project templates give applications a name too, but only a package for PyPI describes itself to it.
    file.is_library = bool(about.keys() & {"classifiers", "urls", "url", "project_urls", "repository"})


def read_pipfile(file: Manifest) -> None:
    data = rtoml.loads(file.text)
    _add_table(file, "[packages", data.get("packages", {}), development=False)
    _add_table(file, "[dev-packages", data.get("dev-packages", {}), development=True)


def read_setup_cfg(file: Manifest) -> None:
    config = ConfigParser(interpolation=None, strict=False)
    config.read_string(_LONG_BLANK.sub(" ", file.text))
    rows = config.get("options", "install_requires", fallback="").splitlines()
    entries = [entry for row in rows if (entry := row.partition("#")[0].strip())]
    if entries and entries[0].startswith("file:"):
        _skip_computed(file, "install_requires")
    else:
        _add_list(file, "install_requires", entries, development=False)
    if config.has_section("metadata"):
        about = dict(config["metadata"])
        _publish(file, about | {"version": exact_version(about.get("version", ""))})


def read_setup_py(file: Manifest) -> None:
    """Read the literal arguments of `setup(...)`. The file is parsed, never run."""
    with warnings.catch_warnings(action="ignore"):
        nodes = list(ast.walk(ast.parse(file.text)))
    assigned = {
        node.targets[0].id: node.value
        for node in nodes
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
    }
    about: dict[str, Any] = {}
    for node in nodes:
        if isinstance(node, ast.Call) and "setup" in (
            getattr(node.func, part, "") for part in ("id", "attr")
        ):
            for keyword in node.keywords:
                about[keyword.arg or ""] = _literal(
                    assigned.get(getattr(keyword.value, "id", ""), keyword.value)
                )
    entries = about.get("install_requires", None if "install_requires" in file.text else [])
    if isinstance(entries, list | tuple):
        _add_list(file, "install_requires", list(entries), development=False)
    else:
        _skip_computed(file, "install_requires")
    _publish(file, about)


def _literal(node: ast.expr) -> object:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return None
