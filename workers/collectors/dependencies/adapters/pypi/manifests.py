"""Python manifests: pyproject.toml, Pipfile and setup.cfg."""

import configparser
import re
from typing import Any

import rtoml

from schemas.messages import message
from workers.collectors.dependencies.adapters.pypi.requirements import (
    add_requirement,
    exact_version,
    include_requirements,
)
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.places import names_development, names_production
from workers.collectors.dependencies.registries import private_host
from workers.collectors.dependencies.sources import beside

_LONG_BLANK = re.compile(r"[^\S\n]{40,}")  # costs configparser quadratic time
_PIPFILE_SETTINGS = ("source", "requires", "scripts", "pipenv")

# The private indexes of a file by their names.
_Indexes = dict[str, str | None]


def _add_list(file: Manifest, heading: str, entries: list[Any], *, development: bool) -> None:
    file.seek(f"\n{heading} =", f"\n{heading}=", heading)
    for entry in entries:
        if isinstance(entry, str):
            line = file.seek(*(opening + entry.partition(";")[0] for opening in "\"' \t="))
            add_requirement(file, entry, line, development=development, direct=True)


def _add_files(file: Manifest, names: str | list[str], *, development: bool) -> None:
    for name in [names] if isinstance(names, str) else names:
        if not include_requirements(file, beside(file.path, name.strip()), development=development):
            file.skip(name, file.seek(name), file.sources.why_missing(), development=development)


def _add_table(
    file: Manifest, heading: str, table: dict[str, Any], indexes: _Indexes, *, development: bool
) -> None:
    """Poetry's and Pipenv's form: a name, then a range or a table."""
    if table:
        file.seek(f"{heading}]")
    for name, value in table.items():
        line = file.seek(f"\n{name} ", f"\n{name}=", f'"{name}"', name)
        for choice in value if isinstance(value, list) else [value]:
            details = {"version": choice} if isinstance(choice, str) else choice
            wanted = details.get("version", "")
            if target := details.get("path") or details.get("url") or details.get("file"):
                file.skip_local(name, line, target, development=development)
            elif name != "python":
                file.add(
                    name,
                    exact_version(wanted),
                    line,
                    development=development,
                    git=details.get("git"),
                    registry=indexes.get(details.get("source") or details.get("index") or ""),
                    requirement=wanted,
                    direct=True,
                )


def _private_indexes(indexes: list[dict[str, Any]], defaults: list[dict[str, Any]]) -> _Indexes:
    default = next((index.get("url") for index in defaults), None)
    return {index.get("name", "?"): private_host(index.get("url"), default) for index in indexes}


def read_pyproject(file: Manifest) -> None:
    data = rtoml.loads(file.text)
    project, tools = data.get("project", {}), data.get("tool", {})
    poetry, uv = tools.get("poetry", {}), tools.get("uv", {})
    _add_list(file, "dependencies", project.get("dependencies", []), development=False)
    for extra, entries in project.get("optional-dependencies", {}).items():
        with file.extra(extra):
            _add_list(file, extra, entries, development=names_development(extra))
    flit = tools.get("flit", {}).get("metadata", {})  # before it followed the standard
    _add_list(file, "requires", flit.get("requires", []), development=False)
    groups = [
        *data.get("dependency-groups", {}).items(),
        *tools.get("pdm", {}).get("dev-dependencies", {}).items(),
        ("dev-dependencies", uv.get("dev-dependencies", [])),
    ]
    for group, entries in groups:
        _add_list(file, group, entries, development=not names_production(group))
    _add_dynamic(file, project.get("dynamic", []), tools)
    _apply_uv_sources(file, uv)
    _add_poetry(file, poetry)
    indexes = (*uv.get("index", ()), *poetry.get("source", ()), *tools.get("pdm", {}).get("source", ()))
    for index in indexes:
        if not index.get("explicit") and index.get("priority") != "explicit":
            file.use_registry(index.get("url"))
    for url in (uv.get("index-url"), *uv.get("extra-index-url", ())):
        file.use_registry(url)
    about = flit | {"name": flit.get("dist-name") or flit.get("module")} | poetry | project
    is_private = any(text.startswith("Private ::") for text in about.get("classifiers", []))
    publish(
        file, about, is_public=not is_private and poetry.get("package-mode", True) and uv.get("package", True)
    )
    _add_pixi(file, tools.get("pixi", {}))


def _add_pixi(file: Manifest, pixi: dict[str, Any]) -> None:
    """Its default environment. Installing a library ignores that, but it may be how the project is run."""
    count = len(file.dependencies)
    _add_table(
        file, "pixi.pypi-dependencies", pixi.get("pypi-dependencies", {}), {}, development=file.is_library
    )
    file.doubt(file.dependencies[count:])
    if pixi.get("dependencies", {}).keys() - {"python"}:
        why = message("repovet does not read this kind of file ({tool}).", tool="Pixi")
        file.skip("tool.pixi.dependencies", file.seek("pixi.dependencies"), why, development=file.is_library)


def _add_dynamic(file: Manifest, dynamic: list[str], tools: dict[str, Any]) -> None:
    """The lists that setuptools, or Hatch's plug-in for requirements files, reads at build time."""
    setuptools = tools.get("setuptools", {}).get("dynamic", {})
    hatch = tools.get("hatch", {}).get("metadata", {}).get("hooks", {}).get("requirements_txt", {})
    names = setuptools.get("dependencies", {}).get("file") or hatch.get("files") or hatch.get("filename")
    # setuptools leaves them to its own files, which are read by themselves.
    is_elsewhere = "poetry" in tools or any(
        file.sources.has(beside(file.path, name)) for name in ("setup.py", "setup.cfg")
    )
    if names:
        _add_files(file, names, development=False)
    elif "dependencies" in dynamic and not is_elsewhere:
        file.skip_computed("dynamic", file.seek("dynamic"))
    extras = {extra: table["file"] for extra, table in setuptools.get("optional-dependencies", {}).items()}
    for extra, names in (extras | hatch.get("optional-dependencies", {})).items():
        with file.extra(extra):
            _add_files(file, names, development=names_development(extra))


def _apply_uv_sources(file: Manifest, uv: dict[str, Any]) -> None:
    """`tool.uv.sources` takes a package from elsewhere than the default index."""
    indexes = uv.get("index", [])
    private = _private_indexes(indexes, [index for index in indexes if index.get("default")])
    sources = {file.key(name): source for name, source in uv.get("sources", {}).items()}
    entries, file.dependencies = file.dependencies, []
    for entry in entries:
        source = sources.get(file.key(entry.name))
        source = source if isinstance(source, dict) else {}  # a list chooses by platform
        development = entry.scope != "runtime"
        if "path" in source:
            file.skip_local(entry.name, entry.line, source["path"], development=development)
        elif "git" in source:
            file.add(entry.name, None, entry.line, development=development, git=source["git"], direct=True)
        elif not source.get("workspace"):
            entry.registry = entry.registry or private.get(source.get("index", ""))
            file.dependencies.append(entry)
        elif not development:
            file.linked_names.add(file.key(entry.name))


def _add_poetry(file: Manifest, poetry: dict[str, Any]) -> None:
    sources = poetry.get("source", [])
    primary = [
        source
        for source in sources
        if source.get("priority", "primary") in ("default", "primary") and not source.get("secondary")
    ]
    indexes = _private_indexes(sources, primary)
    _add_table(file, "poetry.dependencies", poetry.get("dependencies", {}), indexes, development=False)
    _add_table(file, "poetry.dev-dependencies", poetry.get("dev-dependencies", {}), indexes, development=True)
    for group, table in poetry.get("group", {}).items():
        entries = table.get("dependencies", {})
        _add_table(file, f"{group}.dependencies", entries, indexes, development=not names_production(group))
    # An optional dependency is installed only with an extra that names it.
    extras: dict[str, bool] = {}
    for extra, names in poetry.get("extras", {}).items():
        for name in map(file.key, names):
            extras[name] = extras.get(name, True) and names_development(extra)
    for name, value in poetry.get("dependencies", {}).items():
        if not (isinstance(value, dict) and value.get("optional")):
            extras.pop(file.key(name), None)
    optional = [entry for entry in file.dependencies if file.key(entry.name) in extras]
    for entry in optional:
        if extras[file.key(entry.name)]:
            entry.scope = "development"
    for extra, names in poetry.get("extras", {}).items():
        named = set(map(file.key, names))
        file.extras[file.key(extra)] += [entry for entry in optional if file.key(entry.name) in named]


def publish(file: Manifest, about: dict[str, Any], *, is_public: bool = True) -> None:
    file.publish(about.get("name"), about.get("version"), is_public=is_public)
    # Project templates give applications a name too, but only a package for PyPI describes itself to it.
    described = about.keys() & {"classifiers", "urls", "url", "project_urls", "repository"}
    file.is_library = is_public and bool(described)


def read_pipfile(file: Manifest) -> None:
    data = rtoml.loads(file.text)
    indexes = _private_indexes(data.get("source", []), data.get("source", []))
    for source in data.get("source", [])[:1]:
        file.use_registry(source.get("url"))
    for category, table in data.items():
        if category not in _PIPFILE_SETTINGS:
            development = category != "packages" and not names_production(category)
            _add_table(file, f"[{category}", table, indexes, development=development)


def read_setup_cfg(file: Manifest) -> None:
    config = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        config.read_string(_LONG_BLANK.sub(" ", file.text))
    except configparser.Error as error:
        raise ValueError(error) from error
    lists = {"install_requires": config.get("options", "install_requires", fallback="")}
    if config.has_section("options.extras_require"):
        lists |= config["options.extras_require"]
    for heading, value in lists.items():
        entries = [entry for row in value.splitlines() if (entry := row.partition("#")[0].strip())]
        with file.extra("" if heading == "install_requires" else heading):
            if entries and entries[0].startswith("file:"):
                names = "".join(entries).removeprefix("file:").split(",")
                _add_files(file, names, development=names_development(heading))
            else:
                # `%(name)s` repeats another list.
                entries = [entry for entry in entries if not entry.startswith("%(")]
                _add_list(file, heading, entries, development=names_development(heading))
    if config.has_section("metadata"):
        about = dict(config["metadata"])
        publish(file, about | {"version": exact_version(about.get("version", ""))})
