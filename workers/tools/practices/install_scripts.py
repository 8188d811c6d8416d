"""Code of the project that a package manager runs on the machine of whoever installs it."""

import re
from collections.abc import Iterator

from pydantic_core import from_json

from schemas.diligence.facts import Citation, Fact, known
from workers.tools.git.repository import Tree
from workers.tools.practices.reading import MAX_CITATIONS, cite, is_own, select

_NPM_HOOKS = ("preinstall", "install", "postinstall")
_HOOKS = {
    "setup.py": re.compile(r"""["'](?:install|develop|egg_info)["']\]? {0,9}[:=] {0,9}[A-Za-z_]"""),
    ".gemspec": re.compile(r"\.extensions {0,40}(?:<<|\+?=(?! {0,9}\[\]))"),
    "composer.json": re.compile(r'"type" {0,9}: {0,9}"composer-plugin"'),
}
# Files that run by being there, beside the manifest that makes their folder a package.
_IMPLICIT = {"build.rs": "Cargo.toml", "binding.gyp": "package.json"}


def install_scripts(tree: Tree) -> Fact:
    paths = [
        path for path in tree.files if path.endswith((*_HOOKS, *_IMPLICIT, "package.json")) and is_own(path)
    ]
    found = [
        citation
        for path, text in tree.texts(select(tree, paths).paths)
        for citation in _hooks(tree, path, text)
    ]
    return known("install_scripts", len(found), citations=found[:MAX_CITATIONS])


def _hooks(tree: Tree, path: str, text: str) -> Iterator[Citation]:
    name = path.rpartition("/")[2]
    if name == "package.json":
        yield from _npm_hooks(path, text)
    elif name in _IMPLICIT:
        if path.removesuffix(name) + _IMPLICIT[name] in tree.files:
            yield Citation(path=path)
    elif (pattern := _HOOKS.get(".gemspec" if name.endswith(".gemspec") else name)) and (
        found := cite(path, text, pattern)
    ):
        yield found


def _npm_hooks(path: str, text: str) -> Iterator[Citation]:
    try:
        manifest = from_json(text)
        # A private package is never published, so its hooks run only for its own developers.
        hooks = (
            [] if manifest.get("private") else [each for each in _NPM_HOOKS if manifest["scripts"].get(each)]
        )
    except (ValueError, KeyError, AttributeError):
        return
    for hook in hooks:
        yield cite(path, text, re.compile(f'"{hook}"')) or Citation(path=path)
