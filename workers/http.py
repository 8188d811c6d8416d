"""HTTP calls with a total deadline and a bounded reply."""

import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx
from pydantic_core import from_json, to_json

from schemas.errors import PermanentError, TransientError

MAX_REPLY_BYTES = 32 * 2**20
CONNECT_SECONDS = 10

# One client shared by hundreds of threads scans its pool in quadratic time, so each call borrows its own.
_idle_clients: list[httpx.Client] = []


@dataclass(frozen=True)
class Reply:
    url: httpx.URL
    status: int
    headers: httpx.Headers
    text: str

    def json(self) -> Any:
        try:
            return from_json(self.text)
        except ValueError as error:
            raise TransientError(f"{self.url.host} answered {self.status} with broken JSON") from error

    def retry_after_seconds(self) -> float | None:
        value = self.headers.get("retry-after", "")
        try:
            if value.replace(".", "", 1).isdigit():
                return float(value)
            return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
        except ValueError:
            return None


@cache
def _ssl_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


@contextmanager
def _borrowed_client() -> Iterator[httpx.Client]:
    try:
        client = _idle_clients.pop()
    except IndexError:
        no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
        client = httpx.Client(verify=_ssl_context(), headers={"user-agent": "repovet"}, cookies=no_cookies)
    try:
        yield client
    finally:
        _idle_clients.append(client)


def request(
    method: str,
    url: str,
    *,
    deadline: float,
    headers: Mapping[str, str] | None = None,
    params: Mapping[str, str | int] | None = None,
    json: Any = None,
    max_bytes: int = MAX_REPLY_BYTES,
) -> Reply:
    """Send one request and return the reply, whatever its status. Redirects are not followed.

    Network faults and a passed `deadline` (on the `time.monotonic` clock) raise TransientError.
    """
    host = httpx.URL(url).host
    late = TransientError(f"{host} did not finish answering in time")
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise late
    body = bytearray()
    try:
        with (
            _borrowed_client() as client,
            client.stream(
                method,
                url,
                headers={**({} if json is None else {"content-type": "application/json"}), **(headers or {})},
                params=params,
                content=None if json is None else to_json(json),
                timeout=httpx.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS)),
            ) as response,
        ):
            # Keep-alive bytes reset httpx's read timeout, so the deadline is checked on every chunk.
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:
                    raise late
                if len(body) > max_bytes:
                    raise PermanentError(f"{host} sent a reply of more than {max_bytes // 2**20} MiB")
    except httpx.TimeoutException as error:
        raise late from error
    except httpx.LocalProtocolError:
        # Its message quotes the header, which may hold a key.
        raise PermanentError(f"The key or token for {host} has characters that HTTP forbids") from None
    except httpx.HTTPError as error:
        raise TransientError(f"Cannot reach {host}: {error}") from error
    return Reply(response.url, response.status_code, response.headers, body.decode(errors="replace"))
