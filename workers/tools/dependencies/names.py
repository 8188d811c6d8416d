"""When two spellings name the same package or repository."""

import re
from urllib.parse import urlsplit

from packaging.utils import canonicalize_name

_SHORTHANDS = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}
_SCP = re.compile(r"^(?:[\w.-]+@)?([\w-]+\.[\w.-]+):(?!\d+/)/?")


def canonical_name(ecosystem: str, name: str) -> str:
    if ecosystem == "PyPI":
        return canonicalize_name(name)
    return name.lower() if ecosystem in ("NuGet", "Packagist") else name


def repository_url(address: str) -> str | None:
    """The web URL of a git address as manifests write it, with no credential or revision."""
    address = address.strip().removeprefix("scm:git:").removeprefix("git+")
    prefix, _, rest = address.partition(":")
    if prefix in _SHORTHANDS:
        address = f"https://{_SHORTHANDS[prefix]}/{rest}"
    try:
        url = urlsplit(_SCP.sub(r"ssh://\1/", address.removeprefix("ssh://"), 1))
        if not url.scheme:
            url = urlsplit(address)
        port = f":{url.port}" if url.port and url.scheme in ("http", "https") else ""
    except ValueError:
        return None
    path = url.path.partition("@")[0].rstrip("/").removesuffix(".git")
    if not url.hostname or not path or url.scheme not in ("http", "https", "git", "ssh"):
        return None
    scheme = "http" if url.scheme == "http" and port else "https"
    return f"{scheme}://{url.hostname.removeprefix('www.')}{port}{path}"
