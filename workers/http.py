"""HTTP calls with a total deadline and a bounded reply."""

import os
import ssl
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import httpx
from pydantic_core import from_json, to_json
from socksio import SOCKSError

from schemas.chat import LostCallError, OverdueCallError
from schemas.errors import PermanentError, TransientError
from schemas.messages import Text, message
from workers.network.certificates import ssl_context, untrusted_certificate
from workers.network.errors import NetworkSetupError
from workers.network.proxies import Proxy, proxy_for, route
from workers.network.retry_after import retry_after_seconds

MAX_REPLY_BYTES = 32 * 2**20
CONNECT_SECONDS = 10
_WRITE_BYTES = 2**14
_HEADERS = {"user-agent": "repovet", "accept": "*/*", "accept-encoding": "gzip"}
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
# How httpcore words the refusals of an HTTP and of a SOCKS proxy.
_PROXY_REFUSALS = ("401", "403", "407", "Invalid username/password", "Requested ")

# One transport shared by hundreds of threads scans its pool in quadratic time, so each call borrows its own.
_idle_transports: defaultdict[tuple[Proxy | None, ssl.SSLContext], list[httpx.HTTPTransport]] = defaultdict(
    list
)
os.register_at_fork(after_in_child=_idle_transports.clear)

_deadline: ContextVar[float] = ContextVar("deadline")
_parsed = lru_cache(maxsize=64)(httpx.URL)


@dataclass(frozen=True)
class HttpReply:
    url: httpx.URL
    status: int
    headers: httpx.Headers
    text: str

    def json(self) -> Any:
        try:
            return from_json(self.text)
        except ValueError as error:
            raise LostCallError(
                message("{host} answered {status} with broken JSON", host=self.url.host, status=self.status)
            ) from error

    def retry_after_seconds(self) -> float | None:
        return retry_after_seconds(self.headers)


def client_options(library: Any, proxy: Proxy | None) -> dict[str, Any]:
    """What a client of httpx or httpx2 needs to take our route and trust our authorities."""
    options: dict[str, Any] = {"verify": ssl_context(), "trust_env": False}
    if proxy:
        is_tls = proxy.url.startswith("https:")
        options["proxy"] = library.Proxy(proxy.url, ssl_context=ssl_context() if is_tls else None)
    return options


def setup_error(error: BaseException, host: Text, proxy: Proxy | None) -> NetworkSetupError | None:
    """The fault of this machine's certificates or proxy that lies behind an error, if there is one."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return untrusted_certificate(host, cause.verify_message)
        if proxy and type(cause).__name__ == "ProxyError" and str(cause).startswith(_PROXY_REFUSALS):
            return proxy.refusal(host, str(cause)[:100].rstrip(". "))
        cause = cause.__cause__ or cause.__context__
    return None


@contextmanager
def _exchange(outgoing: httpx.Request, proxy: Proxy | None) -> Iterator[httpx.Response]:
    """A client would add cookies and redirects, which we do not want, and a third to the cost."""
    idle = _idle_transports[proxy, ssl_context()]
    try:
        transport = idle.pop()
    except IndexError:
        transport = httpx.HTTPTransport(**client_options(httpx, proxy))
    try:
        with closing(transport.handle_request(outgoing)) as response:
            response.request = outgoing
            yield response
    finally:
        idle.append(transport)


def _outgoing(
    method: str, url: httpx.URL, headers: Mapping[str, str], json: Any, seconds: float
) -> httpx.Request:
    kind = {} if json is None else {"content-type": "application/json"}
    timeouts = {"connect": min(seconds, CONNECT_SECONDS), "read": seconds, "write": seconds, "pool": seconds}
    outgoing = httpx.Request(
        method,
        url,
        headers=_HEADERS | kind | {name.lower(): value for name, value in headers.items()},
        content=None if json is None else to_json(json),
        extensions={"timeout": timeouts, "trace": _bound_new_connections},
    )
    return next(httpx.BasicAuth(url.username, url.password).auth_flow(outgoing)) if url.userinfo else outgoing


def _seconds_left() -> float:
    seconds = _deadline.get() - time.monotonic()
    if seconds <= 0:
        raise httpx.ReadTimeout("the deadline has passed")
    return seconds


def _bound_new_connections(event: str, info: dict[str, Any]) -> None:
    """Give each read and write only the time that is left. httpx alone restarts its timeout at every byte."""
    if not event.endswith((".connect_tcp.complete", ".start_tls.complete")):
        return
    stream = info["return_value"]
    read, write = stream.read, stream.write

    def write_in_pieces(buffer: bytes, timeout: float | None = None) -> None:
        for start in range(0, len(buffer), _WRITE_BYTES):
            write(buffer[start : start + _WRITE_BYTES], _seconds_left())

    stream.read = lambda max_bytes, timeout=None: read(max_bytes, _seconds_left())
    stream.write = write_in_pieces


def _read_body(response: httpx.Response, max_bytes: int) -> str:
    """Too long a body is refused. That of an error is only cut, since its status says what matters."""
    host, encoding = response.url.host, response.headers.get("content-encoding", "").lower()
    if "," in encoding:
        raise PermanentError(message("{host} sent a reply that is compressed more than once", host=host))
    # httpx would inflate each chunk whole, to a thousand times its size, before that could be checked.
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB) if encoding in ("gzip", "deflate") else None
    body = bytearray()
    for chunk in response.iter_raw():
        try:
            body += inflater.decompress(chunk, max_bytes + 1 - len(body)) if inflater else chunk
        except zlib.error as error:
            raise httpx.DecodingError(str(error)) from error
        if max(len(body), response.num_bytes_downloaded) > max_bytes:
            if response.is_success:
                raise PermanentError(
                    message("{host} sent a reply of more than {limit:,} bytes", host=host, limit=max_bytes)
                )
            break
    return body.decode("utf-8-sig", errors="replace")


def request(
    method: str,
    url: str,
    *,
    deadline: float,
    headers: Mapping[str, str] | None = None,
    params: Mapping[str, str | int] | None = None,
    json: Any = None,
    max_bytes: int = MAX_REPLY_BYTES,
) -> HttpReply:
    """Send one request and return the reply, whatever its status. Redirects are not followed.

    Network faults and a passed `deadline` (on the `time.monotonic` clock) raise TransientError: its
    subclass LostCallError once the request may have arrived. Only the system's name look-up, and trying
    a host's further addresses, can outlast the deadline.
    """
    try:
        address = httpx.URL(url, params=params) if params else _parsed(url)
        host = address.host
    except (httpx.InvalidURL, UnicodeError) as error:
        raise PermanentError(message("Cannot call a malformed address: {cause}", cause=error)) from None
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise TransientError(message("No time was left to call {host}", host=host))
    _deadline.set(deadline)
    proxy = proxy_for(url)
    try:
        with _exchange(_outgoing(method, address, headers or {}, json, seconds), proxy) as response:
            text = _read_body(response, max_bytes)
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, SOCKSError) as error:
        unreached = message("Cannot reach {route}: {cause}", route=route(host, proxy), cause=error)
        raise setup_error(error, host, proxy) or TransientError(unreached) from error
    except httpx.TimeoutException as error:
        raise OverdueCallError(message("{host} did not finish answering in time", host=host)) from error
    except (httpx.LocalProtocolError, UnicodeEncodeError):
        # Their messages quote the header, which may hold a key.
        raise PermanentError(
            message("The key or token for {host} has characters that HTTP forbids", host=host)
        ) from None
    except httpx.UnsupportedProtocol:
        raise PermanentError(
            message("Cannot call an address that does not start with http:// or https://")
        ) from None
    except httpx.HTTPError as error:
        raise LostCallError(
            message("{host} broke off its answer: {cause}", host=host, cause=error)
        ) from error
    if proxy and response.status_code == 407:
        raise proxy.refusal(host, 407)
    return HttpReply(response.url, response.status_code, response.headers, text)
