"""Compiled programs in the tree, which nobody can review."""

import re
from functools import partial

from schemas.diligence.catalogue.practices import BINARY_ARTIFACTS, TEST_BINARIES
from schemas.diligence.facts import Citation, Fact
from schemas.messages import message
from workers.collectors.cache.results import per_file
from workers.collectors.code.paths import is_example, is_test
from workers.collectors.code.suites import find_test_folders
from workers.collectors.git.repository import Tree
from workers.collectors.practices.reading import MAX_CITATIONS, select, unless_unread

_COMPILED = re.compile(
    r"\.(?:a|aar|apk|class|crx|deb|dex|dll|drv|dylib|efi|elf|exe|iso|jar|lib|msi|node|o|ocx|par|py[cdo]|rpm"
    r"|so(?:\.[0-9.]{1,20})?|war|wasm|whl)$",
    re.IGNORECASE,
)
_LARGE_BYTES = 2**25
_UNTELLING = re.compile(r"(?:^|/)[^./]++$|\.(?:bin|out|bundle)$")
# ELF, Mach-O in its widths and orders, universal binaries and Java classes, WebAssembly, Windows, archives.
_MAGIC = (
    *(b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xfe\xed\xfa", b"\xca\xfe\xba\xbe"),
    *(b"\0asm", b"MZ\x90\0", b"!<arch>\n"),
)


def binary_artifacts(tree: Tree) -> list[Fact]:
    named = {path for path in tree.files if _has_compiled_name(path)}
    unnamed = [path for path in tree.files if _UNTELLING.search(path) and path not in named]
    readable, left_out = select(tree, [*sorted(named), *unnamed], budget_bytes=2**23)
    found = [path for path in left_out if path in named]
    # A program without a telling name is often larger than any text, so large files are opened too.
    others = (path for path in left_out if path not in named)
    large, unread = select(tree, others, budget_bytes=_LARGE_BYTES, max_bytes=_LARGE_BYTES)
    read = partial(tree.contents, max_bytes=_LARGE_BYTES)
    found += [
        path for path, is_program in per_file(_is_program, tree, [*readable, *large], read) if is_program
    ]
    apart = {path for path in found if is_test(path, find_test_folders(tree)) or is_example(path)}
    found.sort(key=lambda path: (path in apart, path))
    in_tests = message("In tests or examples: {count} of {total}.", count=len(apart), total=len(found))
    citations = [Citation(path=path) for path in found[:MAX_CITATIONS]]
    every = unless_unread(
        BINARY_ARTIFACTS, len(found), unread, note=in_tests if apart else None, citations=citations
    )
    return [every, unless_unread(TEST_BINARIES, len(apart), unread)]


def _has_compiled_name(path: str) -> bool:
    return _COMPILED.search(path[-30:]) is not None


def _is_program(path: str, content: bytes) -> bool:
    return content.startswith(_MAGIC) or (_has_compiled_name(path) and b"\0" in content[:1024])
