"""Links into a repository at the assessed commit."""

from urllib.parse import quote

from schemas.diligence.facts import Citation
from schemas.diligence.report import Report

_FILE_ROUTES = {"github": "blob", "gitlab": "-/blob", "gitea": "src/commit"}
_COMMIT_ROUTES = {"github": "commit", "gitlab": "-/commit", "gitea": "commit"}
# Forges show these as formatted pages, which have no line anchors, unless asked for the source.
_FORMATTED = (".md", ".markdown", ".rst", ".adoc", ".rdoc", ".org")
_AS_SOURCE = {"github": "?plain=1", "gitlab": "?plain=1", "gitea": "?display=source"}


def commit_url(report: Report, commit: str | None) -> str | None:
    if not (report.url and report.forge and commit):
        return None
    return f"{report.url}/{_COMMIT_ROUTES[report.forge]}/{commit}"


def file_url(report: Report, path: str, line: int | None = None, commit: str | None = None) -> str | None:
    commit = commit or report.commit
    if not (report.url and report.forge and commit) or ".." in path.split("/"):
        return None
    url = f"{report.url}/{_FILE_ROUTES[report.forge]}/{commit}/{quote(path, errors='replace')}"
    if line is None:
        return url
    return f"{url}{_AS_SOURCE[report.forge] if path.lower().endswith(_FORMATTED) else ''}#L{line}"


def citation_url(report: Report, citation: Citation) -> str | None:
    if citation.url:
        return citation.url
    if citation.path:
        return file_url(report, citation.path, citation.line, citation.commit)
    return commit_url(report, citation.commit)


def citation_label(citation: Citation) -> str:
    if citation.path:
        return f"{citation.path}:{citation.line}" if citation.line else citation.path
    return (citation.commit or "")[:10] or citation.url or ""
