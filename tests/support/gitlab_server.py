"""GitLab on loopback. Like the real one, it keeps notes and most project settings from anonymous callers."""

import time
from urllib.parse import unquote

from tests.support.forge_data import newest_first, stamp
from tests.support.forge_server import Answer, ForgeServer


class GitLabServer(ForgeServer):
    """`environment` makes it the API of gitlab.com; `environment_for(url)`, of another host."""

    kind, api_path = "gitlab", "/api/v4"

    def __init__(self, **options):
        super().__init__(**options)
        self.users = set()  # owners that are no group
        self._paths = []  # a project's id is its place here

    @property
    def environment(self):
        return self.environment_for("https://gitlab.com")

    def token_of(self, call):
        return call.headers.get("private-token")

    def over_limit(self, call, reset):
        return Answer("Retry later\n", 429, {"retry-after": max(1, round(reset - time.time()))})

    def route(self, call, authorised):
        section, name, *rest = map(unquote, call.path.removeprefix("/api/v4/").split("/"))
        if section != "projects":
            return self._listing(call, section, name, authorised)
        project = self.find(self._paths[int(name)] if name.isdigit() else name, authorised)
        if project is None:
            return Answer({"message": "404 Project Not Found"}, 404)
        if name in self.renamed:
            return Answer("Moved", 301, {"location": f"{self.url}/api/v4/projects/{self._id(project)}"})
        if not rest:
            return Answer(self._project(project, authorised))
        if rest[-1] == "notes" and not authorised:
            return Answer({"message": "401 Unauthorized"}, 401)
        body = _part(project, rest, call.query)
        return self.page(call, body, 20) if isinstance(body, list) else Answer(body)

    def _id(self, project):
        with self._lock:
            if project.path not in self._paths:
                self._paths.append(project.path)
            return self._paths.index(project.path)

    def _project(self, project, authorised):
        basic = {
            "id": self._id(project),
            "path_with_namespace": project.path,
            "description": project.description,
            "default_branch": "main",
            "star_count": project.stars,
        }
        settings = {
            "visibility": "private" if project.private else "public",
            "archived": bool(project.archived),
            "mirror": project.mirror,
            "issues_access_level": "enabled" if project.has_issues else "disabled",
            "merge_requests_access_level": "enabled",
            "open_issues_count": sum(not issue.closed for issue in project.issues),
        }
        return basic | settings if authorised else basic

    def _listing(self, call, section, owner, authorised):
        projects = self.owned_by(owner, authorised)
        if not projects or (section == "users") != (owner in self.users):
            return Answer({"message": "404 Not Found"}, 404)
        if call.query.get("include_subgroups") != "true":
            projects = [project for project in projects if project.path.rpartition("/")[0] == owner]
        answer = self.page(call, [{"path_with_namespace": project.path} for project in projects], 20)
        following = int(call.query.get("page", 1)) + 1 if answer.headers else ""
        return Answer(answer.body, headers={"x-next-page": following})


def _part(project, path, query):
    tickets = project.issues if path[0] == "issues" else project.pulls
    match path:
        case ["repository", "branches", "main"]:
            return {"commit": {"committed_date": project.pushed.isoformat()}}
        case ["releases"]:
            return [_release(*release) for release in project.releases]
        case ["issues" | "merge_requests"]:
            ordered = newest_first(
                tickets, {"created_at": "opened", "updated_at": "updated"}[query["order_by"]]
            )
            early = [
                each
                for each in map(_ticket, ordered)
                if each["created_at"] <= query.get("created_before", "9")
            ]
            return [each for each in early if each["state"] == query["state"]]
        case ["issues", number, "notes"]:
            [issue] = [each for each in tickets if each.number == int(number)]
            notes = [_note("keeper", issue.opened, system=True), *(_note(*each) for each in issue.comments)]
            return notes if query.get("sort") == "asc" else notes[::-1]
        case ["merge_requests", number, "approvals"]:
            [pull] = [each for each in tickets if each.number == int(number)]
            return {"approved_by": [{"user": _user(login)} for login, _ in pull.comments]}
    raise LookupError(path)


def _user(login):
    return {"username": "project_7_bot_0a1b" if (login or "").endswith("[bot]") else login or "ghost"}


def _note(login, at, system=False):
    return {"author": _user(login), "created_at": stamp(at), "system": system}


def _release(at, files):
    links = [{"name": name, "url": f"https://example.org/{name}"} for name in files]
    return {"released_at": stamp(at), "author": _user("keeper"), "assets": {"links": links}}


def _ticket(ticket):
    state = "merged" if ticket.merged else "closed" if ticket.closed else "opened"
    return {
        "iid": ticket.number,
        "state": state,
        "title": ticket.title,
        "description": ticket.body,
        "labels": ["bug"],
        "author": _user(ticket.author),
        "created_at": stamp(ticket.opened),
        "updated_at": stamp(ticket.updated),
        "closed_at": stamp(ticket.closed) if state == "closed" else None,
        "closed_by": _user(ticket.closer) if state == "closed" else None,
        "merged_at": stamp(ticket.closed) if ticket.merged else None,
        "merge_user": _user(ticket.closer) if ticket.merged else None,
        "user_notes_count": len(ticket.comments),
    }
