"""Which proxy a call goes through. Libraries read the usual variables each in their own way, so we decide."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies

from schemas.messages import Text, message
from workers.network.errors import NetworkSetupError

_DEFAULT_PORTS = {"http": 80, "https": 443, "socks5h": 1080}
_VARIABLES = [
    spell(f"{key}_proxy") for key in ("http", "https", "all", "no") for spell in (str.lower, str.upper)
]


@dataclass(frozen=True)
class Proxy:
    url: str = field(repr=False)  # with its port, and any password
    variable: str

    @property
    def name(self) -> Text:
        address = self.url.partition("://")[2].rpartition("@")[2]
        return message("the proxy {address} ({variable})", address=address, variable=self.variable)

    def refusal(self, host: Text, status: int | str) -> NetworkSetupError:
        return NetworkSetupError(
            message(
                "The way to {host} is barred by {proxy}, which answered {status}. "
                "Check the user and password in {variable}, or add the host to NO_PROXY.",
                host=host,
                proxy=self.name,
                status=status,
                variable=self.variable,
            )
        )


def route(host: str, proxy: Proxy | None) -> Text:
    return message("{host} through {proxy}", host=host, proxy=proxy.name) if proxy else host


def proxy_for(url: str) -> Proxy | None:
    """None for a direct call. A malformed variable raises NetworkSetupError, and is never passed over."""
    scheme, variables = url.partition("://")[0].lower(), _variables()
    key = scheme if scheme in variables else "all"
    if scheme not in ("http", "https") or key not in variables:
        return None
    exempt = variables.get("no", "").lower().replace(",", " ").split()
    with suppress(ValueError):  # the client will refuse such an address in its own words
        address = urlsplit(url)
        host, port = (address.hostname or "").rstrip("."), address.port or _DEFAULT_PORTS[scheme]
        if any(_covers(entry, host, port) for entry in exempt):
            return None
    return _parsed(variables[key], key)


def configured_proxies() -> list[Proxy]:
    return [
        _parsed(text, key) for key, text in sorted(_variables().items()) if key in ("http", "https", "all")
    ]


def route_requests() -> None:
    """Have `requests` follow `proxy_for`. Apprise and OpenTelemetry call it, and offer no other way in."""
    import requests.sessions

    def proxies(url: str, no_proxy: str | None = None) -> dict[str, str]:
        return {"all": proxy.url} if (proxy := proxy_for(url)) else {}

    vars(requests.sessions).update(
        get_environ_proxies=proxies, resolve_proxies=lambda request, *_: proxies(request.url)
    )


def _variables() -> dict[str, str]:
    return _read_variables(*map(os.environ.get, _VARIABLES))


@lru_cache(maxsize=1)
def _read_variables(*_: str | None) -> dict[str, str]:
    """Again only when one of them has changed, since it reads the whole environment twice."""
    return getproxies()


def _parsed(text: str, key: str) -> Proxy:
    variable, text = f"{key.upper()}_PROXY", text.strip()
    with suppress(ValueError):
        parts = urlsplit(text if "://" in text else f"http://{text}")
        # The proxy looks up names, since a machine behind one often cannot.
        scheme = "socks5h" if parts.scheme in ("socks", "socks5") else parts.scheme
        is_plain = text.isascii() and " " not in text and "@" not in parts.path + parts.query + parts.fragment
        if scheme in _DEFAULT_PORTS and parts.hostname and is_plain:
            port = "" if parts.port else f":{_DEFAULT_PORTS[scheme]}"
            return Proxy(f"{scheme}://{parts.netloc.removesuffix(':')}{port}", variable)
    # The value is not quoted, since it may hold a password.
    raise NetworkSetupError(
        message(
            "{variable} is not the address of a proxy. Write http://HOST:PORT, https://HOST:PORT or "
            "socks5://HOST:PORT, with any USER:PASSWORD@ percent-encoded.",
            variable=variable,
        )
    )


def _covers(entry: str, host: str, port: int) -> bool:
    """Whether an entry of NO_PROXY names the host: by domain, address or network, with or without a port."""
    if entry == "*":
        return True
    try:
        name, named_port = _name_and_port(entry)
    except ValueError:
        return False
    if named_port not in (None, port):
        return False
    try:
        address = ip_address(host)
    except ValueError:
        domain = name.lstrip("*.").rstrip(".")
        return bool(domain) and f".{host}".endswith(f".{domain}")
    with suppress(ValueError):
        return address in ip_network(name, strict=False)
    return False


def _name_and_port(entry: str) -> tuple[str, int | None]:
    entry = entry.rpartition("://")[2].rstrip("/")
    has_port = "]:" in entry or entry.count(":") == 1
    name, _, port = entry.rpartition(":") if has_port else (entry, "", "")
    return name.replace("[", "").replace("]", ""), int(port) if port else None
