"""The fields with which a package manifest tells its registry that the package has ended."""

import re

from workers.tools.maintenance.notices import Notice

_INACTIVE = r"^[^#\n]{0,40}Development Status :: 7 - Inactive"
_MARKS = {
    # A comment counts only where it is attached to the module line; elsewhere it is about a dependency.
    "go.mod": r"^// ?Deprecated:.*\n(?://.*\n){0,9}module\b|^module \S+ +// ?Deprecated:.*",
    "composer.json": r'"abandoned": ?(?:true|"[\w.-]+/[^"\n]{1,200}"|"https?:[^"\n]{1,200}")',
    "Cargo.toml": r'^(?:maintenance ?= ?\{ ?|\[badges\.maintenance\]\n)status ?= ?"deprecated"',
    "pyproject.toml": _INACTIVE,
    "setup.py": _INACTIVE,
    "setup.cfg": _INACTIVE,
}
MANIFESTS = tuple(_MARKS)


def find_mark(path: str, lines: list[str]) -> Notice | None:
    """`path` is one of MANIFESTS."""
    text = "\n".join(line.rstrip() for line in lines)
    match = re.search(_MARKS[path], text, re.MULTILINE)
    return Notice(text.count("\n", 0, match.start()) + 1, match[0]) if match else None
