"""The loopback server, faults, rate limit and paging that the GitHub and GitLab test servers share."""

import json
import math
import random
import threading
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode

from tests.support.forge_data import healthy_project

TOKEN = "test-token-0123456789abcdef"


@dataclass
class Call:
    path: str
    query: dict
    headers: dict
    body: dict | None

    @property
    def resource(self):
        return "graphql" if self.path.endswith("/graphql") else "rest"


@dataclass
class Answer:
    body: object  # text is sent as it is, anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay_seconds: float = 0


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        path, _, query = self.path.partition("?")
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = self.server.forge.answer(
            Call(path, dict(parse_qsl(query)), headers, json.loads(sent or "null"))
        )
        self.server.forge.stopping.wait(answer.delay_seconds)
        body = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        for name, value in (answer.headers | {"content-length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class _Listener(ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, request, client_address):
        pass  # clients are killed on purpose; faults of our own go to `problems`


class ForgeServer:
    """A context manager. A name that is not in `projects` gets a healthy project, unless `any_name` is off.

    `fault_rate` of the calls fail, by `seed`. `limit` is the calls allowed in each `window_seconds`, for each
    API and caller. `scripted` maps the end of a path to answers that are given first, one a call.
    `counts` has "graphql", "rest", "faults" and "refused"; `calls` has the latest requests.
    """

    kind = api_path = None

    def __init__(
        self, *, any_name=True, fault_rate=0, seed=0, hang_seconds=2, limit=None, window_seconds=1, port=0
    ):
        self.any_name, self.fault_rate, self.hang_seconds = any_name, fault_rate, hang_seconds
        self.limit, self.window_seconds = limit, window_seconds
        self.token = TOKEN
        self.projects, self.renamed, self.scripted = {}, {}, {}
        self.counts, self.calls, self.problems = Counter(), [], []
        self.stopping = threading.Event()
        self._random, self._lock = random.Random(seed), threading.Lock()
        self._used = defaultdict(Counter)
        self._listener = _Listener(("127.0.0.1", port), _Handler)
        self._listener.forge = self
        self.url = f"http://127.0.0.1:{self._listener.server_port}"

    def __enter__(self):
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self._listener.shutdown()
        self._listener.server_close()
        assert not self.problems, self.problems[0]

    def as_forge(self, web_url):
        """The `forges` entry that makes this the API of `web_url`, such as a loopback git server."""
        api_url = self.url + self.api_path
        return {"url": web_url, "kind": self.kind, "api_url": api_url, "token": self.token, "public": True}

    def environment_for(self, web_url):
        return {"REPOVET_FORGES": json.dumps([self.as_forge(web_url)]), **self._pace()}

    def _pace(self):
        per_minute = self.limit * 60 / self.window_seconds if self.limit else 1e9
        return {"REPOVET_FORGE_REQUESTS_PER_MINUTE": str(per_minute), "REPOVET_FORGE_CONCURRENCY": "1000"}

    def add(self, project):
        self.projects[project.path.lower()] = project
        return project

    def find(self, path, authorised):
        path = self.renamed.get(path, path)
        project = self.projects.get(path.lower()) or (healthy_project(path) if self.any_name else None)
        return project if project and (authorised or not project.private) else None

    def owned_by(self, owner, authorised):
        paths = [path for path in self.projects if path.startswith(f"{owner.lower()}/")]
        return [project for path in paths if (project := self.find(path, authorised))]

    def answer(self, call):
        token = self.token_of(call)
        with self._lock:
            self.counts[call.resource] += 1
            self.calls[:] = [*self.calls[-199:], call]
            if interruption := self._interruption(call, token):
                return interruption
        if token not in (None, self.token):
            return Answer({"message": f"Bad credentials: {token}"}, 401)
        try:
            return self.route(call, authorised=token is not None)
        except Exception as error:
            self.problems.append(f"{call.path}: {error!r}"[:2000])
            return Answer({"message": "The test server found a problem"}, 400)

    def _interruption(self, call, token):
        for ending, answers in self.scripted.items():
            if answers and call.path.endswith(ending):
                return answers.pop(0)
        if self.limit is not None:
            window = math.floor(time.time() / self.window_seconds)
            self._used[window][call.resource, token] += 1
            if self._used[window][call.resource, token] > self.limit:
                self.counts["refused"] += 1
                return self.over_limit(call, math.ceil((window + 1) * self.window_seconds))
        if self._random.random() >= self.fault_rate:
            return None
        self.counts["faults"] += 1
        return self._random.choice(
            [
                Answer("Too many requests", 429, {"retry-after": 1}),
                Answer("Server error", 500),
                Answer("Bad gateway", 502),
                Answer('{"data": {"repos'),
                Answer("Unavailable", 503, delay_seconds=self.hang_seconds),
            ]
        )

    def page(self, call, items, usual_size):
        """One page, with a `next` link and never a `last` one."""
        size, number = min(int(call.query.get("per_page", usual_size)), 100), int(call.query.get("page", 1))
        following = f"{self.url}{call.path}?{urlencode(call.query | {'page': number + 1})}"
        headers = {"link": f'<{following}>; rel="next"'} if number * size < len(items) else {}
        return Answer(items[(number - 1) * size : number * size], headers=headers)
