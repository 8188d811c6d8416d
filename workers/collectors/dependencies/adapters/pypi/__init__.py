"""Python: pip, setuptools, Poetry, PDM, uv, Pipenv and conda."""

import re
from collections.abc import Sequence
from itertools import pairwise
from posixpath import basename

from schemas.diligence.ecosystems import PYPI
from workers.collectors.dependencies.adapter import Adapter, DependencyFileKind, Form, Lazy
from workers.collectors.dependencies.install_commands import InstallCommand
from workers.collectors.dependencies.manifest_fields import (
    ASSIGNED_FILE_CONTENT,
    ASSIGNED_FILES,
    ASSIGNED_LICENCE,
    FILE_LINE,
    FILES_LINES,
    LICENCE_LINE,
    EndMark,
    InstallHook,
    LicenceFields,
)
from workers.collectors.dependencies.ranges import semantic_range_allows

_CLASSIFIER = r"License :: OSI Approved :: ([^\"'\n]{1,120})"
_INACTIVE = EndMark(r"^[^#\n]{0,40}Development Status :: 7 - Inactive")
# Alone, after other short options, or joined to its value.
_LIST_OPTION = re.compile(r"^(?:-[UIqv]*r|--requirement=?)")
_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.-]*(?:\[[\w, .-]*\])? *(?:(?:[=~!<>]=|[<>]) *\d|@ *\w+[+:])")
_VALUE_OPTIONS = (
    "-r", "-Ur", "--requirement", "-c", "--constraint", "-e", "--editable", "-f", "--find-links", "-t",
    "--target", "-i", "--index-url", "--trusted-host", "--prefix", "--root", "--src", "--python", "-p",
    "--platform", "--python-version", "--implementation", "--abi", "--timeout", "--default-timeout",
    "--retries", "--no-binary", "--only-binary", "--upgrade-strategy", "--progress-bar", "--root-user-action",
    "--use-feature", "--use-deprecated", "--group", "--extra", "--cache-dir", "--exists-action", "--log",
    "--cert", "--report", "-C", "--config-settings", "--global-option", "--index-strategy", "--link-mode",
)  # fmt: skip


def _holds_requirements(head: str) -> bool:
    """More of its lines name a version than may name a repository."""
    lines = [line for line in head.split("\n") if line[:1].isalnum()]
    versioned = sum(bool(_REQUIREMENT.match(line)) for line in lines)
    return versioned > sum("/" in line and "git+" not in line for line in lines)


def _allows(requirement: str, version: str) -> bool:
    from packaging.specifiers import SpecifierSet

    if re.match(r"[*^\d]|~(?!=)", requirement):  # Poetry's
        return semantic_range_allows(requirement, version)
    return SpecifierSet(requirement).contains(version, prereleases=True)


def _installed_lists(words: Sequence[str]) -> list[str] | None:
    program = basename(words[0])
    is_pip = (program.startswith("pip") and program != "pipenv") or "pip" in words[:2]
    if not is_pip:
        return None
    parts = [part for word in words for part in _LIST_OPTION.sub("-r ", word, count=1).split()]
    return [name for option, name in pairwise(parts) if option in ("-r", "sync")]


ADAPTER = Adapter(
    PYPI,
    [
        DependencyFileKind(
            "requirements.txt",
            Lazy("pypi.requirements:read_requirements"),
            Form.LIST,
            pattern=r"(?:.*[-_.])?requirements.*\.(?:txt|in|lock|pip)",
            folders=("requirements", "requirements.d", "reqs"),
            suffixes=(".txt", ".in", ".pip"),
            mark=_holds_requirements,
        ),
        DependencyFileKind(
            "environment.yml",
            Lazy("pypi.conda:read_environment"),
            Form.LIST,
            pattern=r"(?!.*conda-lock)(?:.*environment|(?:conda|env|environment)(?:[-_.].*)?)\.ya?ml",
            mark=r"^channels:|^dependencies:\n(?:[ \t]*+(?:#.*+|- .*+)\n){0,500}?"
            r"[ \t]*+- (?:(?:python|pip)\b(?![-/])|[\w.-]++ ?[=<>])",
            has_common_names=True,
            is_environment=True,
        ),
        DependencyFileKind(
            "setup.py",
            Lazy("pypi.setup_py:read_setup_py"),
            mark=r"^(?:from|import) (?:setuptools|distutils)",
            end_mark=_INACTIVE,
        ),
        DependencyFileKind(
            "setup.cfg", Lazy("pypi.manifests:read_setup_cfg"), mark=r"^\[options\]", end_mark=_INACTIVE
        ),
        DependencyFileKind(
            "Pipfile",
            Lazy("pypi.manifests:read_pipfile"),
            mark=r"^\[(?:dev-)?packages\]",
            installers=("pipenv",),
        ),
        DependencyFileKind(
            "pyproject.toml",
            Lazy("pypi.manifests:read_pyproject"),
            mark=r"^\[(?:project|build-system|tool\.poetry|dependency-groups)[\].]",
            installers=("uv", "poetry", "pdm"),
            end_mark=_INACTIVE,
        ),
        DependencyFileKind(
            "Pipfile.lock",
            Lazy("pypi.locks:read_pipfile_lock"),
            Form.LOCK,
            follows="Pipfile",
            mark=r'"pipfile-spec"\s*:',
        ),
        DependencyFileKind(
            "pylock.toml",
            Lazy("pypi.locks:read_pylock"),
            Form.LOCK,
            pattern=r"pylock\.(?:[^.]+\.)?toml",
            mark=r"^lock-version = ",
        ),
        DependencyFileKind(
            "uv.lock",
            Lazy("pypi.locks:read_uv_lock"),
            Form.LOCK,
            follows="pyproject.toml",
            mark=r"^source = \{ (?:registry|editable|virtual|git) ",
        ),
        DependencyFileKind(
            "poetry.lock",
            Lazy("pypi.locks:read_poetry_lock"),
            Form.LOCK,
            mark=r"@generated by Poetry|^python-versions = ",
        ),
        DependencyFileKind(
            "pdm.lock", Lazy("pypi.locks:read_pdm_lock"), Form.LOCK, mark=r"@generated by PDM"
        ),
    ],
    allows=_allows,
    manifests_name_registries=True,
    launchers=("uvx", r"python[\d.]*"),
    installed_lists=_installed_lists,
    other_publishers=Lazy("pypi.publishers:computing_scripts"),
    licence_fields=[
        LicenceFields(
            ("pyproject.toml",),
            names=("project.license", "tool.poetry.license"),
            pointers=("project.license.file",),
            lists=("project.license-files", "tool.setuptools.license-files"),
            label=_CLASSIFIER,
        ),
        LicenceFields(
            ("setup.py",), (ASSIGNED_LICENCE,), (ASSIGNED_FILE_CONTENT,), (ASSIGNED_FILES,), _CLASSIFIER
        ),
        LicenceFields(("setup.cfg",), (LICENCE_LINE,), (FILE_LINE,), (FILES_LINES,), _CLASSIFIER),
    ],
    install_hooks=[
        InstallHook("setup.py", r"""["'](?:install|develop|egg_info)["']\]? {0,9}[:=] {0,9}[A-Za-z_]""")
    ],
    tools=r"(?:mkdocs|sphinx|pytest|flake8|poetry|setuptools|tox|ansible-lint|python-semantic-release)(?:[-_].*)?"
    r"|pip|pip-tools|pipenv|pipx|uv|pdm|hatch|hatchling|flit|wheel|build|twine|virtualenv|maturin|cython|nox"
    r"|black|ruff|mypy|pylint|isort|pre[-_]commit|codespell|yamllint|cpplint|clang-format|coverage|gcovr"
    r"|breathe|mike|towncrier|commitizen|bump2version|cmake|ninja|meson|conan",
    install_commands=[
        InstallCommand(
            r"(?:uv )?pip[\d.]* install|pipx install|uv tool install",
            r"(?P<name>[A-Za-z0-9][\w.-]*)(?:\[[\w, -]*\])?(?:==(?P<version>\d[\w.!+-]*)|[=<>~!].*)?",
            _VALUE_OPTIONS,
        )
    ],
)
