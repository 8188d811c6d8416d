"""The deps.dev API on loopback."""

import re
from urllib.parse import unquote

from tests.support.forge_server import Answer, ForgeServer

_ROUTE = re.compile(r"/(v3|v3alpha)/systems/(\w+)/packages/([^/:@]+)(?:/versions/([^/:]+)(:dependents)?)?")


class DepsDevServer(ForgeServer):
    """A context manager that knows what `publish` gave it. Faults work as for the forges."""

    def __init__(self, **faults):
        super().__init__(**faults)
        self.packages = {}

    def publish(self, system, name, version, *, project=None, links=None, dependents=None):
        """The latest version published is the default. `project` is such as github.com/owner/name."""
        origin = {"relationType": "SOURCE_REPO", "relationProvenance": "UNVERIFIED_METADATA"}
        body = {
            "versionKey": {"system": system.upper(), "name": name, "version": version},
            "links": [{"label": label, "url": url} for label, url in (links or {}).items()],
            "relatedProjects": [{"projectKey": {"id": project}, **origin}] if project else [],
        }
        self.packages.setdefault((system, name), {})[version] = body, dependents

    def token_of(self, call):
        return None

    def route(self, call, authorised):
        api, system, name, version, wants_dependents = _ROUTE.fullmatch(call.path).groups()
        versions = self.packages.get((system, unquote(name)), {})
        if versions and version is None:
            listed = [
                {"versionKey": body["versionKey"], "isDefault": number == list(versions)[-1]}
                for number, (body, _) in sorted(versions.items())
            ]
            return Answer({"versions": listed})
        body, dependents = versions.get(unquote(version or ""), (None, None))
        if wants_dependents:
            body = {"dependentCount": dependents} if api == "v3alpha" and dependents is not None else None
        return Answer(body) if body else Answer("not found", 404)
