"""The forges that repovet knows. These are also the hosts that an untrusted URL may name."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pydantic import SecretStr

from schemas.settings.forges import ConfiguredForge, ForgeKind, ForgeSettings

_API_PATHS = {"github": "/api/v3", "gitlab": "/api/v4", "gitea": "/api/v1"}
_DATA_RESIDENCY_HOST = re.compile(r"[a-z0-9-]+\.ghe\.com")
_SCP_HOST = re.compile(r"[^/@:]+@([^/@:]+):")


@dataclass(frozen=True)
class ForgeHost:
    kind: ForgeKind
    web_url: str  # no trailing slash
    api_url: str  # the REST root
    token: str | None = field(default=None, repr=False)
    token_variable: str | None = None  # None where the token belongs in the `forges` setting

    @property
    def name(self) -> str:
        return self.web_url.partition("://")[2]


def find_host(host_or_url: str, settings: ForgeSettings) -> ForgeHost | None:
    """The forge that a host name, a web URL or an SSH address belongs to.

    A web URL must agree with the forge in port and path prefix. An SSH address has neither, so its host
    name decides.
    """
    if scp := _SCP_HOST.match(host_or_url):
        host_or_url = scp[1]
    try:
        parts = urlsplit(host_or_url if "://" in host_or_url else f"//{host_or_url}")
        hostname, port = parts.hostname or "", parts.port
    except ValueError:
        return None
    if "\\" in parts.netloc:  # URL parsers disagree about which host this names
        return None
    on_web = parts.scheme in ("http", "https") or (not parts.scheme and bool(port or parts.path.strip("/")))
    if not on_web or port == (80 if parts.scheme == "http" else 443):
        port = None
    for forge in sorted(settings.forges, key=lambda forge: -len(forge.url)):
        own = urlsplit(forge.url)
        inside = own.port == port and f"{parts.path}/".startswith(f"{own.path}/")
        if own.hostname == hostname and (inside or not on_web):
            return _configured(forge, settings)
    return None if port else _built_in(hostname.removeprefix("www."), settings)


def _built_in(hostname: str, settings: ForgeSettings) -> ForgeHost | None:
    url = f"https://{hostname}"
    if hostname == "github.com":
        return ForgeHost("github", url, settings.github_api_url, _text(settings.github_token), "GITHUB_TOKEN")
    if hostname == "gitlab.com":
        return ForgeHost("gitlab", url, f"{url}/api/v4", _text(settings.gitlab_token), "GITLAB_TOKEN")
    if hostname == "codeberg.org":
        return ForgeHost("gitea", url, f"{url}/api/v1", _text(settings.codeberg_token), "CODEBERG_TOKEN")
    if _DATA_RESIDENCY_HOST.fullmatch(hostname):
        # Each of these belongs to another company, so none gets GITHUB_TOKEN.
        return ForgeHost("github", url, f"https://api.{hostname}")
    return None


def _configured(forge: ConfiguredForge, settings: ForgeSettings) -> ForgeHost:
    kind = "gitea" if forge.kind == "forgejo" else forge.kind
    usual = _built_in(forge.url.removeprefix("https://"), settings) or ForgeHost(
        kind, forge.url, forge.url + _API_PATHS[kind]
    )
    api_url = forge.api_url or usual.api_url
    if forge.token:
        return ForgeHost(kind, forge.url, api_url, _text(forge.token))
    return ForgeHost(kind, forge.url, api_url, usual.token, usual.token_variable)


def _text(token: SecretStr | None) -> str | None:
    return token.get_secret_value() if token else None
