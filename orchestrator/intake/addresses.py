"""Turns any spelling of a remote repository into where it is and what it is called."""

import re
from dataclasses import dataclass
from urllib.parse import SplitResult, quote, unquote, urlsplit

from orchestrator.intake.listed import RowError
from schemas.diligence.request import ForgeAddress, Location
from schemas.language import say
from schemas.settings import Settings
from workers.tools.forges.hosts import ForgeHost, find_host

SLUG = re.compile(r"(?![nN]/[aA]$|\d+/\d+$)\w[\w-]*/[\w.-]+/?(?:@\S+)?", re.ASCII)
SCP = re.compile(r"([\w.-]+@[\w.-]+|[\w-]+(?:\.[\w-]+)+):(?!\d+/|//)(\S+)")
SCHEMELESS = re.compile(r"(?:[\w-]+(?:\.[\w-]+)+|localhost)(?::\d+)?/\S+")
SHORTHANDS = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}
_DEFAULT_PORTS = {"http": 80, "https": 443, "ssh": 22, "git": 9418}
_HOST = re.compile(r"\w[\w.-]*|[0-9a-f:.]+")
_FORGE_NAME = re.compile(r"(?!\.\.?$)[\w.-]+", re.ASCII)
_REF = re.compile(r"[^\s\x00-\x1f\x7f~^:?*\[\\-][^\s\x00-\x1f\x7f~^:?*\[\\]*")
_PLAIN_GITHUB = re.compile(
    r"(?:https://github\.com/|(?=[^\W\d][\w-]))(?!orgs?/|users/)(\w[\w-]*/\w[\w-]*)", re.ASCII
)
_PAGES = {"tree", "blob", "src", "issues", "pull", "pulls", "merge_requests", "commit", "commits", "releases"}


@dataclass(frozen=True, slots=True)
class Address:
    identity: str  # the same for every spelling; without ref or folder
    name: str
    location: Location


@dataclass(frozen=True, slots=True)
class Owner:
    """An organisation, a user or a group."""

    web_url: str
    path: str


def parse_address(text: str, settings: Settings, *, trusted: bool) -> Address | Owner:
    """Understand a URL, an SSH address or `owner/name`, with any `@REF`. Raises RowError.

    Text that is not `trusted` must name a known forge, and is fetched only from that forge's web address.
    """
    if (plain := _PLAIN_GITHUB.fullmatch(text)) and (github := find_host("github.com", settings)):
        return _on_forge(github, plain[1], None, {})  # most rows of most lists, so worth a short cut
    url, scp = _as_url(text)
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018 - reading it checks it
    except ValueError:
        raise not_understood() from None
    if parts.scheme not in _DEFAULT_PORTS:
        raise RowError(say("Only http, https, ssh and git URLs can be fetched."))
    if not _HOST.fullmatch(parts.hostname or "") or parts.netloc.startswith("-") or "\\" in url:
        raise not_understood()
    path, ref = _split_ref(parts.path)
    segments = [unquote(segment) for segment in path.split("/") if segment]
    if {".", ".."} & set(segments) or not "".join(segments).isprintable():
        raise not_understood()
    host = find_host(url, settings)
    if host is None and not trusted:
        raise RowError(
            say("{host} is not an allowed forge. Add it to the `forges` setting.", host=parts.hostname)
        )
    if host and parts.scheme.startswith("http"):
        segments = segments[host.web_url.count("/") - 2 :]
    if host and (owner := _owner(host, segments)):
        return owner
    names, page = _split_page(segments, host)
    if not names or (host and not all(map(_FORGE_NAME.fullmatch, names))):
        raise not_understood()
    where = _pointed_at(page) | _from_fragment(text, parts) | ({"ref": ref} if ref else {})
    if "ref" in where:
        check_ref(where["ref"])
    fetched = _clone_url(parts, names, scp)
    path = "/".join(names).removesuffix(".git")
    if host is None:
        port = "" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
        name = "/".join(path.split("/")[-2:])
        return Address(f"{parts.hostname}{port}/{path}", name, Location(url=fetched, **where))
    own_transport = parts.scheme == "ssh" or (parts.scheme == "git" and parts.port)
    return _on_forge(host, path, fetched if trusted and own_transport else None, where)


def _on_forge(host: ForgeHost, path: str, url: str | None, where: dict[str, str]) -> Address:
    forge = ForgeAddress(web_url=host.web_url, path=path)
    location = Location(url=url or f"{host.web_url}/{path}.git", forge=forge, **where)
    return Address(f"{host.name}/{path}".lower(), path, location)


def not_understood() -> RowError:
    return RowError(
        say("Not understood. Write owner/name, a git URL, a local path or a package such as pkg:pypi/flask.")
    )


def check_ref(ref: str) -> None:
    if not _REF.fullmatch(ref) or ".." in ref:
        raise RowError(say("{ref} cannot be the name of a tag, a branch or a commit.", ref=ref))


def _as_url(text: str) -> tuple[str, bool]:
    """The text as a URL, and whether it was written in scp's style."""
    if any(map(str.isspace, text)):
        raise not_understood()
    text = text.removeprefix("scm:").removeprefix("git+")
    if text.startswith(("git:git", "git:http", "git:ssh")):  # Maven's scm:git:URL
        text = text[4:]
    if "://" in text:
        # npm writes ssh://git@host:owner/name, where the colon starts no port.
        return re.sub(r"^(ssh://[^/:\[]+):(?!\d*/)", r"\1/", text), False
    prefix, _, rest = text.partition(":")
    if prefix in SHORTHANDS:
        return f"https://{SHORTHANDS[prefix]}/{rest}", False
    if scp := SCP.fullmatch(text):
        return f"ssh://{scp[1]}/{scp[2]}", True
    if SCHEMELESS.fullmatch(text):
        return f"https://{text}", False
    if SLUG.fullmatch(text):
        return f"https://github.com/{text}", False
    raise not_understood()


def _split_ref(path: str) -> tuple[str, str | None]:
    """Split at `@`, unless that is part of a page's address, as in /tag/core@1.0 or /packages/@scope."""
    found = re.search(r"(?<!/)@", path)
    if not found:
        return path, None
    before = path[: found.start()].split("/")
    if len(before) > 4 and (before[-2] in ("tag", "tags", "tree", "blob") or before[-2].startswith("@")):
        return path, None
    return path[: found.start()], unquote(path[found.end() :]).rstrip("/") or None


def _owner(host: ForgeHost, segments: list[str]) -> Owner | None:
    names = segments[: segments.index("-")] if "-" in segments else segments
    if host.kind == "gitlab" and names[:1] in (["groups"], ["users"]):
        names = names[1:] if names[0] == "groups" else names[1:2]
    elif host.kind != "gitlab" and names[:1] in (["orgs"], ["org"], ["users"]) and len(names) > 1:
        names = names[1:2] if host.kind == "github" and names[0] != "org" else []
    elif len(names) > 1:
        return None
    return Owner(host.web_url, "/".join(names)) if names and all(map(_FORGE_NAME.fullmatch, names)) else None


def _split_page(segments: list[str], host: ForgeHost | None) -> tuple[list[str], list[str]]:
    """The segments that name the repository, and those that name a page of it."""
    if host and host.kind != "gitlab":
        return segments[:2], segments[2:]
    if "-" in segments:
        cut = segments.index("-")
        return segments[:cut], segments[cut + 1 :]
    for index, segment in enumerate(segments):
        if segment.endswith(".git"):
            return segments[: index + 1], segments[index + 1 :]
    if len(segments) > 3 and segments[2] in _PAGES:
        return segments[:2], segments[2:]
    return segments, []


def _pointed_at(page: list[str]) -> dict[str, str]:
    match page:
        case ["src", "branch" | "tag" | "commit", *rest] | ["tree", *rest] if rest:
            return {"tree_path": "/".join(rest)}
        case ["commit", commit]:
            return {"ref": commit}
        case ["releases", "tag", *rest] | ["tags", *rest] if rest:
            return {"ref": "/".join(rest)}
    return {}


def _from_fragment(text: str, parts: SplitResult) -> dict[str, str]:
    """pip writes #subdirectory=FOLDER, and npm and Cargo write #REF. On a web page it is only an anchor."""
    if folder := re.search(r"(?:^|&)subdirectory=([^&]+)", parts.fragment):
        return {"subfolder": unquote(folder[1]).strip("/")}
    for_git = text.startswith(("git+", "git:", "github:", "gitlab:")) or parts.path.endswith(".git")
    if (
        for_git
        and _REF.fullmatch(parts.fragment)
        and "=" not in parts.fragment
        and parts.fragment != "readme"
    ):
        return {"ref": parts.fragment}
    return {}


def _clone_url(parts: SplitResult, names: list[str], scp: bool) -> str:
    if scp:  # without a slash after the colon, the path is relative to the user's home
        return f"{parts.netloc}:{'/' if parts.path.startswith('//') else ''}{'/'.join(names)}"
    return f"{parts.scheme}://{parts.netloc}/{quote('/'.join(names), safe='/~+@')}"
