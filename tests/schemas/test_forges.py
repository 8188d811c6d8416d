"""A forge is named in its record and its adapter, and nowhere else."""

import ast
import re
from pathlib import Path

import pytest

from schemas.diligence.forges import FORGES
from workers.collectors.forges.adapters import adapter_of

ROOT = Path(__file__).parents[2]
RECORDS = [forge for kind, forge in FORGES.items() if kind == forge.kind != "git"]
# The same words with another meaning.
OTHER_THINGS = re.compile(
    r"\.github\b"  # a folder of a repository
    r"|(?:github|gitea|forgejo)[- ]?action"  # CI systems
    r"|github_rest_calls",  # a documented setting
    re.IGNORECASE,
)
# These read what others wrote, whichever forge holds the repository.
READERS = {
    "workers/collectors/practices/": "CI systems",
    "workers/collectors/code/ci.py": "CI systems",
    "workers/collectors/maintenance/hints.py": "a README's words",
    "workers/collectors/secret_formats.py": "tokens",
    "workers/collectors/history/bots.py": "committers",
    "workers/collectors/history/people.py": "committers",
    "workers/collectors/dependencies/adapters/cargo/files.py": "a package manager's own syntax",
    "workers/collectors/dependencies/adapters/hex/": "a package manager's own syntax",
    "workers/collectors/dependencies/adapters/npm/": "a package manager's own syntax",
    "workers/collectors/dependencies/adapters/rubygems/": "a package manager's own syntax",
    "orchestrator/web/shapes.py": "an example for users",
}


def words_of_code(source):
    """Names and strings. Comments and docstrings may say which forge is the reason for something."""
    tree = ast.parse(source)
    docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if id(node) not in docstrings:
            yield from (value for _, value in ast.iter_fields(node) if isinstance(value, str))


def names_of(forge):
    sites = [host.name.split(".")[-2] for host in forge.hosts]
    return {forge.kind, *forge.other_kinds, *sites}


def named_in(source):
    text = OTHER_THINGS.sub("", "\n".join(words_of_code(source))).lower()
    return {forge.kind for forge in RECORDS if any(name in text for name in names_of(forge))}


def owner_of(path):
    found = re.match(r"(?:schemas/diligence/forges|workers/collectors/forges/adapters)/([a-z]+)", path)
    return found and found[1]


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("if kind == 'gitlab': pass", {"gitlab"}),
        ("from adapters import github_rest", {"github"}),
        ("url = f'https://codeberg.org/{path}'", {"gitea"}),
        ("'As on GitHub.'\nfolder = '.github/'  # Bitbucket has none", set()),
    ],
)
def test_names_are_found_in_code(source, named):
    assert named_in(source) == named


def test_no_forge_is_named_outside_its_record_and_adapter():
    files = (file for top in ("schemas", "orchestrator", "workers") for file in (ROOT / top).rglob("*.py"))
    sources = {file.relative_to(ROOT).as_posix(): file.read_text("utf-8") for file in files}
    words = re.compile("|".join(name for forge in RECORDS for name in names_of(forge)), re.IGNORECASE)
    strangers = {
        path: others
        for path, source in sources.items()
        if words.search(source) and not path.startswith(tuple(READERS))
        if (others := named_in(source) - {owner_of(path)})
    }
    assert strangers == {}


@pytest.mark.parametrize("forge", [forge for forge in RECORDS if forge.api], ids=lambda forge: forge.kind)
def test_a_forge_with_an_api_has_its_adapter(forge):
    assert adapter_of(forge).read.__module__.endswith(forge.kind)
