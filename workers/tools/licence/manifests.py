"""The licence that a package manifest declares."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import rtoml

from workers.tools.licence.names import expression_of
from workers.tools.licence.spdx import PROPRIETARY, choices, render
from workers.tools.licence.texts import Found

_JSON = (
    "package.json",
    "composer.json",
    "bower.json",
    "deno.json",
    "elm.json",
    "META.json",
    "dub.json",
    "vcpkg.json",
)
_TOML = ("Cargo.toml", "pyproject.toml")
_TOML_TABLES = ("package", "workspace.package", "project", "tool.poetry")
_QUOTED = re.compile(r"""["']([^"'\n]{2,120})["']""")
_ASSIGNED = re.compile(
    r"""\blicen[sc]es?["']?\s{0,40}(?:=>?|:=?|,)\s{0,9}(\[[^\[\]]{1,200}\]|["'][^"'\n]{1,120}["'])""",
    re.IGNORECASE,
)
_FIELD = re.compile(r"^licen[sc]e[ \t]*[:=][ \t]*(\S.{0,120})", re.IGNORECASE | re.MULTILINE)
_CLASSIFIER = re.compile(r"License :: OSI Approved :: ([^\"'\n]{1,120})")
# Manifests that are programs are searched, never run.
_PATTERNS = {
    (
        "setup.py",
        ".gemspec",
        ".podspec",
        "mix.exs",
        ".rockspec",
        ".nimble",
        ".app.src",
        "meson.build",
        "conanfile.py",
    ): _ASSIGNED,
    ("setup.cfg", ".cabal", "DESCRIPTION", "package.yaml", "shard.yml", "dist.ini"): _FIELD,
    ("pom.xml",): re.compile(r"<license>\s{0,80}<name>([^<]{1,120})<"),
    (".csproj", "Directory.Build.props"): re.compile(r"<PackageLicenseExpression>([^<]{1,120})<"),
    ("project.clj",): re.compile(r':license\s{1,9}\{:name\s{1,9}"([^"]{1,200})"'),
}


def is_manifest(path: str) -> bool:
    return path.endswith((*_JSON, *_TOML)) or any(map(path.endswith, _PATTERNS))


def declared_licence(path: str, text: str) -> Found | None:
    """None where the manifest is broken, silent or too vague ("BSD"). Several entries are a choice."""
    names = declared_names(path, text)
    expressions = [
        PROPRIETARY if name.lower() in {"unlicensed", "proprietary"} else expression_of(name)
        for name in names
    ]
    if not names or not all(expressions):
        return None
    line = text.count("\n", 0, max(text.find(names[0], max(text.lower().find("licen"), 0)), 0)) + 1
    return Found(render([choice for each in expressions for choice in choices(str(each))]), line)


def declared_names(path: str, text: str) -> list[str]:
    return (list(filter(None, _names(path, text))) or _CLASSIFIER.findall(text))[:8]


def _names(path: str, text: str) -> Iterator[str]:
    with suppress(ValueError, RecursionError):
        if path.endswith(_JSON):
            manifest = json.loads(text)
            yield from _strings(_at(manifest, "license") or _at(manifest, "licenses"))
        elif path.endswith(_TOML):
            manifest = rtoml.loads(text)
            yield from _strings([_at(manifest, f"{table}.license") for table in _TOML_TABLES])
    for endings, pattern in _PATTERNS.items():
        if path.endswith(endings):
            for value in pattern.findall(text):
                yield from _QUOTED.findall(value) or [value.strip()]


def _at(table: Any, dotted_key: str) -> Any:
    for key in dotted_key.split("."):
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str) and len(value) <= 300:
        yield value
    elif isinstance(value, dict):
        yield from _strings(value.get("type") or value.get("text"))
    elif isinstance(value, list):
        for entry in value:
            yield from _strings(entry)
