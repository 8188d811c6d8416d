"""Other tests trust this server's counts, so they are checked here."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from schemas.settings import Settings
from tests.support.model_server import ModelServer
from workers import http
from workers.providers.model import Model


def post(url, body):
    return http.request("POST", url, json=body, deadline=time.monotonic() + 60)


def test_it_counts_calls_in_flight_and_repeats(server, chat):
    model = Model("deepseek:deepseek-flash", Settings())
    server.hold()
    with ThreadPoolExecutor(100) as pool:
        replies = [pool.submit(post, model.url, model.encode(chat)) for _ in range(100)]
        while server.stats.in_flight < 100 and not any(reply.done() for reply in replies):
            time.sleep(0.01)
        server.release()
    assert {reply.result().status for reply in replies} == {200}
    assert (server.stats.peak_in_flight, server.stats.repeated) == (100, 99)


def test_it_enforces_its_rate_limit_and_the_output_limit(server, chat):
    model = Model("openai:local", Settings())
    server.requests_per_minute, server.script = 1, ["word " * 1000]
    first, second = (post(model.url, model.encode(chat)) for _ in range(2))
    assert model.decode(first.text).output_tokens == server.stats.output_tokens == 300
    assert (second.status, server.stats.refusals) == (429, 1)
    assert 0 < second.retry_after_seconds() <= 60


def test_a_request_that_a_provider_would_reject_fails_the_test(chat):
    body = Model("anthropic:m", Settings()).encode(chat) | {"temperature": 0}
    with pytest.raises(AssertionError, match="sampling"), ModelServer() as server:
        post(f"{server.url}/v1/messages", body)


def test_it_runs_as_its_own_process(chat):
    command = [sys.executable, "-m", "tests.support.model_server", "--fault-rate=1", "--faults=OVERLOADED"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[3]) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            assert post(f"{url}/api/chat", Model("ollama:m", Settings()).encode(chat)).status == 503
            stats = http.request("GET", f"{url}/stats", deadline=time.monotonic() + 10).json()
            assert stats["faults"] == {"OVERLOADED": 1}
        finally:
            process.terminate()
