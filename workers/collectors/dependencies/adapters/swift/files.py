"""Package.resolved, and the literal declarations of Package.swift, which is never run."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from schemas.diligence.forges import OPEN_SOURCE_HOSTS
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.parsing import read_beside
from workers.collectors.dependencies.tokens import (
    SLASH_COMMENTS,
    Token,
    Tokens,
    TokenShape,
    flattened,
    labelled,
    split,
    syntax,
    tokenize,
    written,
)
from workers.collectors.forges.addresses import repository_url

_SWIFT = syntax(SLASH_COMMENTS)
_VERSION = re.compile(r"\d+\.\d+\.\d+[\w.+-]*")
_IN_XCODE_PROJECT = re.compile(r"[^/]*\.(?:xcodeproj|xcworkspace)/.*")


def _calls(tokens: Tokens) -> Iterator[tuple[str, Token]]:
    """The last name and the brackets of each call, at any depth."""
    for before, token in pairwise([Token(TokenShape.MARK, "", 0), *tokens]):
        if before.word and token.bracket == "(":
            yield before.word.rpartition(".")[2], token
        yield from _calls(token.inner)


def _literal(tokens: Tokens) -> str:
    return tokens[0].string if len(tokens) == 1 and "\\(" not in tokens[0].text else ""


def _add(file: Manifest, address: str, version: str | None, line: int | None, **details: Any) -> None:
    """OSV names a package by its repository. One on a host of its own is left a git dependency."""
    name = (repository_url(address) or "").partition("://")[2]
    if not name:
        file.skip_unreadable(address, line, development=details["development"])
        return
    details["development"] |= file.kind.adapter.is_tool(name)
    is_release = version is not None or details.get("requirement")
    is_public = name.partition("/")[0].endswith(OPEN_SOURCE_HOSTS)
    file.add(name, version, line, git=None if is_release and is_public else address, **details)


def read_package_swift(file: Manifest) -> None:
    if "PackageDescription" not in file.text:  # a source file about packages of another kind
        return
    tokens = tokenize(file.text, _SWIFT)
    calls = list(_calls(tokens))
    for_tests = _named_only_by_tests(tokens, [call for name, call in calls if name == "testTarget"])
    for name, call in calls:
        arguments = labelled(call.inner)
        if name == "package":
            _add_wanted(file, call, for_tests)
        elif name == "binaryTarget":
            address = _literal(arguments.get("url", ()))
            file.skip_local(written(arguments.get("name", ())), call.line, address or "binary.zip")
    products = {name for name, _ in calls}
    file.is_library = "library" in products
    file.is_program = "executable" in products and not file.is_library


def _named_only_by_tests(tokens: Tokens, test_targets: list[Token]) -> set[str]:
    in_tests = Counter(token.string.lower() for token in flattened(test_targets))
    anywhere = Counter(token.string.lower() for token in flattened(tokens))
    return {name for name, count in in_tests.items() if anywhere[name] == count}


def _add_wanted(file: Manifest, call: Token, for_tests: set[str]) -> None:
    arguments = labelled(call.inner)
    address = _literal(arguments.get("url") or arguments.get("path") or arguments.get("id", ()))
    development = address.rstrip("/").rpartition("/")[2].removesuffix(".git").lower() in for_tests
    if not address:
        file.skip_computed(written(call.inner), call.line)
    elif "path" in arguments:
        file.skip_local(address, call.line, address, development=development)
    elif "id" in arguments:
        file.add(address, None, call.line, development=development, registry="registry", direct=True)
    else:
        rule = "".join(written(part) for part in split(call.inner) if part[0].word not in ("name", "url"))
        versions = _VERSION.findall(rule)
        is_exact = "exact" in rule and versions
        requirement = None if is_exact or not versions else _range(rule, versions)
        version = versions[0] if is_exact else None
        _add(file, address, version, call.line, development=development, requirement=requirement, direct=True)


def _range(rule: str, versions: list[str]) -> str:
    if len(versions) > 1:
        return f">={versions[0]} {'<' if '..<' in rule else '<='}{versions[1]}"
    if "upToNextMinor" in rule:
        return f"~{versions[0]}"
    return f">={versions[0]} <{int(versions[0].partition('.')[0]) + 1}.0.0"


def read_package_resolved(file: Manifest) -> None:
    data = json.loads(file.text)
    manifest = read_beside(file, "Package.swift")
    shipped = manifest.names("runtime") if manifest else set()
    for_tests = manifest.names("development") - shipped if manifest else set()
    for pin in data.get("object", data)["pins"]:
        address = pin.get("location") or pin.get("repositoryURL") or ""
        identity = pin.get("identity") or pin.get("package") or ""
        line = file.seek(f'"{identity}"', address)
        version = pin["state"].get("version")
        if pin.get("kind") == "registry":
            file.add(identity, version, line, registry="registry")
        elif pin.get("kind") == "localSourceControl" or address.startswith(("/", ".", "file:")):
            file.skip_local(identity, line, address)
        else:
            _add(
                file,
                address,
                version,
                line,
                development=False,
                checksums=[("commit", pin["state"].get("revision"))],
            )
    file.classify(shipped, for_tests)
    # It has no graph, so a package that the product needs may need one of the tests' too.
    for entry in file.dependencies:
        if file.key(entry.name) in for_tests and entry.scope == "runtime":
            entry.scope, entry.may_ship = "development", True
    if _is_of_librarys_workspace(file):
        file.scope = "development"


def _is_of_librarys_workspace(file: Manifest) -> bool:
    """Xcode keeps a lock file of its own, for a library's examples and tests too."""
    if not _IN_XCODE_PROJECT.search(file.path[-500:]):
        return False
    path = _IN_XCODE_PROJECT.sub("Package.swift", file.path)
    return ".library(" in (file.sources.text(path) or "")
