"""Credentials whose format proves what they are. Every pattern runs in linear time."""

import binascii
import re
import string
from collections.abc import Iterator
from typing import NamedTuple

PRIVATE_KEY = "private key"
REGISTRY_LOGIN = "registry login"

_TOKEN_PATTERNS = {
    "GitHub token": [
        r"gh[pousr]_[A-Za-z0-9]{36,}",
        r"ghs_\d{1,20}_[\w.-]{30,}(?<!\.)",
        r"ghs_[\w-]{10,2000}+\.[\w-]{10,8000}+\.[\w-]{20,}",
        r"github_pat_\w{60,}",
    ],
    "GitLab token": [r"gl(?:pat|dt|rtr?|ptt|cbt|ft|ffct|imt|agent|oas|soat|wt)-[\w.-]{20,}(?<!\.)"],
    "AWS access key": [r"A(?:KIA|SIA|BIA|CCA)[A-Z2-7]{16}\b"],
    "Slack token": [
        r"xox[abceprs]-\d{8,15}-[A-Za-z0-9-]{20,}",
        r"xoxe(?:\.xox[bp])?-\d-[A-Za-z0-9]{100,}",
        r"xapp-\d-[A-Z0-9]{8,12}-\d{8,15}-[a-z0-9]{32,}",
        r"hooks\.slack\.com/services/T[A-Z0-9]{8,12}/B[A-Z0-9]{8,12}/[A-Za-z0-9]{24}",
    ],
    "Stripe key": [r"sk_live_[A-Za-z0-9]{24,}", r"rk_live_[A-Za-z0-9]{24,}"],
    "model provider key": [
        r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{40,}|[A-Za-z0-9]{32,})",
        *(r"gsk_[A-Za-z0-9]{52}\b", r"xai-[A-Za-z0-9]{70,}", r"pplx-[A-Za-z0-9]{48}\b"),
        *(r"r8_[A-Za-z0-9]{37}\b", r"ABSKQmVkcm9ja0FQSUtleS[A-Za-z0-9+/]{80,}=*", r"AQ\.Ab8RN6[\w-]{44}"),
    ],
    "npm token": [r"npm_[A-Za-z0-9]{36}\b"],
    "PyPI token": [r"pypi-AgE[\w-]{50,}"],
    "RubyGems key": [r"rubygems_[a-f0-9]{48}"],
    "Docker Hub token": [r"dckr_[po]at_[\w-]{27,}"],
    "Artifactory key": [r"AKCp[A-Za-z0-9]{68,70}\b"],
    "Hugging Face token": [r"hf_[A-Za-z0-9]{34}\b"],
    "SendGrid key": [r"SG\.[\w-]{22}\.[\w-]{43}"],
    "Vault token": [r"hv[sb]\.[\w-]{90,}"],
    "1Password token": [r"ops_eyJ[A-Za-z0-9+/]{250,}=*"],
    "Doppler token": [r"dp\.(?:pt|st|sa)\.(?:[\w-]{2,35}\.)?[A-Za-z0-9]{40,}"],
    "DigitalOcean token": [r"do[opr]_v1_[a-f0-9]{64}"],
    "Heroku key": [r"HRKU-AA[\w-]{58}"],
    "Vercel token": [r"vc[aikpr]_[A-Za-z0-9]{56}\b"],
    "Supabase key": [r"sb(?:p_[a-f0-9]{40}|_secret_[\w-]{31})"],
    "Databricks token": [r"dapi[a-f0-9]{32}\b"],
    "Pulumi token": [r"pul-[a-f0-9]{40}"],
    "CircleCI token": [r"CCIPAT_[A-Za-z0-9]{22}_[a-z0-9]{40}"],
    "Grafana token": [r"gl(?:sa_[A-Za-z0-9]{32}_[a-f0-9]{8}|c_eyJ[A-Za-z0-9+/]{40,}=*)"],
    "Sentry token": [r"sntry(?:u_[a-f0-9]{64}|s_eyJ[\w+/=]{60,})"],
    "Shopify token": [r"shp(?:at|ca|pa|ss)_[a-f0-9]{32}"],
    "Linear key": [r"lin_api_[A-Za-z0-9]{40}"],
    "Postman key": [r"PMAK-[a-f0-9]{24}-[a-f0-9]{34}"],
    "age key": [r"AGE-SECRET-KEY-1[A-Z0-9]{58}"],
    "Google OAuth token": [r"ya29\.[\w.-]{60,}(?<!\.)"],
    "Google OAuth client secret": [r"GOCSPX-[\w-]{28}"],
    "Google API key": [r"AIza[\w-]{35}"],
    "JSON web token": [r"eyJ(?<![\w-]eyJ)[\w-]{10,2000}+\.eyJ[\w-]{10,8000}+\.[\w-]{20,}"],
}
_TOKENS = [(kind, re.compile(each, re.ASCII)) for kind, some in _TOKEN_PATTERNS.items() for each in some]
_TOKEN_BYTES = (string.ascii_letters + string.digits + "_.+/=-").encode()
_AS_RUNS = bytes(ord("x") if byte in _TOKEN_BYTES else 32 for byte in range(256))
_LONG_RUN = re.compile(b"x" * 20 + b"x*")

_KEY_HEADER = re.compile(r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----|Private-Lines: \d+")
# A run of the key's base64, after whatever quotes, escapes, comment marks or PEM headers surround its lines.
_KEY_LINE = re.compile(
    r"(?:\\{1,2}[rn]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,100}+|[\s\"'`+,;#*>\\.]"
    r"|//[/!]?(?= )|b[\"']){0,200}+([A-Za-z0-9+/=]++)"
)
_KEY_FOOTER = re.compile(r"-----END|Private-MAC")
# How OpenSSH's keys start, and those of PKCS #1, PKCS #8 and SEC 1: a sequence, a version, the first field.
BINARY_KEY = re.compile(
    rb"openssh-key-v1\0|\x30(?:\x82..|\x81.|[\x2e-\x7f])"
    rb"\x02\x01(?:\0\x02[\x81\x82]|\0\x30.\x06|\x01\x04[ 0B])",
    re.DOTALL,
)
_BASE64_START = re.compile(r"[A-Za-z0-9+/]{26,}+")
_BASE64_LINE = re.compile(r"\\?\r?\n[ \t]{0,80}+([A-Za-z0-9+/]++)(?==*+[\"'\\]?\r?(?:\n|\Z))")
_DOCKER_LOGIN = re.compile(r'"(?:auth|password|identitytoken)\\?"\s{0,9}:\s{0,9}\\?"([^"\\\s]{4,}+)')


class SecretSpan(NamedTuple):
    start: int
    end: int
    kind: str


def long_runs(text: str) -> list[tuple[int, int]]:
    """Where tokens and base64 may be. Little of any source is, so the patterns need not read the rest."""
    return [run.span() for run in _LONG_RUN.finditer(text.encode("ascii", "replace").translate(_AS_RUNS))]


def tokens(text: str, runs: list[tuple[int, int]]) -> Iterator[SecretSpan]:
    candidates = " ".join({text[start:end] for start, end in runs})
    for kind, pattern in _TOKENS if runs else ():
        for match in pattern.finditer(text) if pattern.search(candidates) else ():
            before = text[max(0, match.start() - 3) : match.start()]
            # Inside a longer word it is a piece of base64 or of a name, unless an escape precedes it.
            if not before[-1:].isalnum() or not before.isascii() or before[-2:-1] == "\\" or before[0] == "%":
                yield SecretSpan(*match.span(), kind)


def key_blocks(text: str) -> Iterator[tuple[int, list[SecretSpan]]]:
    """Where each PEM, OpenPGP or PuTTY key starts, with its lines."""
    for header in _KEY_HEADER.finditer(text) if "PRIVATE KEY" in text or "Private-Lines" in text else ():
        lines: list[SecretSpan] = []
        position = header.end()
        while (line := _KEY_LINE.match(text, position)) and len(line[1]) >= 16:
            lines.append(SecretSpan(*line.span(1), PRIVATE_KEY))
            position = line.end()
        if lines:
            # The last line may be short.
            if line and _KEY_FOOTER.search(text, line.end(), line.end() + 100):
                lines.append(SecretSpan(*line.span(1), PRIVATE_KEY))
            yield header.start(), lines


def base64_blocks(text: str, runs: list[tuple[int, int]]) -> Iterator[tuple[bytes, list[SecretSpan]]]:
    """What each stretch of base64 decodes to, with its lines."""
    position = 0
    for start, end in runs:
        while end > position and (first := _BASE64_START.search(text, max(start, position), end)):
            lines = [SecretSpan(*first.span(), "base64")]
            while line := _BASE64_LINE.match(text, lines[-1].end):
                lines.append(SecretSpan(*line.span(1), "base64"))
            position = lines[-1].end
            yield decode_base64("".join(text[line.start : line.end] for line in lines)), lines


def decode_base64(encoded: str) -> bytes:
    """It may be cut short or lack its padding. Empty if it is no base64."""
    body = encoded.rstrip("=")
    try:
        return binascii.a2b_base64(body[: len(body) - (len(body) % 4 == 1)] + "==")
    except ValueError:
        return b""


def registry_logins(text: str) -> Iterator[SecretSpan]:
    """The passwords in a Docker `config.json`."""
    if '"auths' in text:
        yield from (SecretSpan(*login.span(1), REGISTRY_LOGIN) for login in _DOCKER_LOGIN.finditer(text))
