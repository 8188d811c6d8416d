"""Find and mask credentials in others' text. Every pattern starts with a literal and runs in linear time."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

MASK = "[masked]"
PRIVATE_KEY = "private key"
URL_PASSWORD = "password in a URL"
ASSIGNED_SECRET = "assigned secret"

_TOKEN_PATTERNS = {
    "GitHub token": [r"gh[pousr]_[A-Za-z0-9]{36,255}", r"github_pat_\w{60,255}"],
    "GitLab token": [r"gl(?:pat|dt|rt|ptt)-[\w.-]{20,255}"],
    "AWS access key": [r"AKIA[A-Z2-7]{16}\b", r"ASIA[A-Z2-7]{16}\b"],
    "Slack token": [
        r"xox[abprs]-\d{8,15}-[A-Za-z0-9-]{20,255}",
        r"hooks\.slack\.com/services/T[A-Z0-9]{8,12}/B[A-Z0-9]{8,12}/[A-Za-z0-9]{24}",
    ],
    "Stripe key": [r"sk_live_[A-Za-z0-9]{24,255}", r"rk_live_[A-Za-z0-9]{24,255}"],
    "model provider key": [r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{40,255}|[A-Za-z0-9]{32,255})"],
    "npm token": [r"npm_[A-Za-z0-9]{36}\b"],
    "PyPI token": [r"pypi-AgE[\w-]{50,1000}"],
    "Hugging Face token": [r"hf_[A-Za-z0-9]{34}\b"],
    "SendGrid key": [r"SG\.[\w-]{22}\.[\w-]{43}"],
    "Google API key": [r"AIza[\w-]{35}"],
    "JSON web token": [r"eyJ(?<![\w-]eyJ)[\w-]{10,2000}+\.eyJ[\w-]{10,8000}+\.[\w-]{20,2000}"],
}
_TOKENS = [(kind, re.compile(each, re.ASCII)) for kind, some in _TOKEN_PATTERNS.items() for each in some]

_KEY_HEADER = re.compile(r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
# A run of the key's base64, after whatever quotes, escapes, comment marks or PEM headers surround its lines.
_KEY_LINE = re.compile(
    r"(?:\\{1,2}[rn]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,100}+|[\s\"'`+,;#*>\\.]"
    r"|//[/!]?(?= )|b[\"']){0,200}+([A-Za-z0-9+/=]++)"
)
_URL_CREDENTIALS = re.compile(
    r"://(?:[^\s/:@\"'<>]{0,200}+:([^\s/\"'<>]{1,300})|([\w-]{20,300}+))@(?=[\w\[])"
)
_SECRET_NAMES = ("secret", "passw", "pwd", "token", "key", "credential", "auth", "bearer")
_ASSIGNMENTS = [
    re.compile(
        name + r"(?P<rest>[\w.-]{0,40}+)[\"'\]]{0,2}[ \t]{0,40}+"
        r"(?:(?P<sign>:[ \t]?[&a-z]{3,7}[ \t]?=|:=|=>|[:=>])|[,(]|(?<=[ \t]))"
        r"[ \t]{0,40}+(?:[bru@]?(?P<quote>[\"'`]))?(?:basic |bearer |token )?"
        r"(?P<value>(?(quote)[^\s\"'`]|[\w+/=~.!@#%^*-]){8,2000}+)(?!\()",
        re.ASCII,
    )
    for name in _SECRET_NAMES
]
_PASSWORD_NAMES = {"password", "passwd", "pwd", "secret", "secret_key", "secretkey"}
_PLACEHOLDER = re.compile(
    r"example|xxxx|your|dummy|sample|placeholder|redacted|changeme|fake|12345|abcde", re.I
)
_TEMPLATE = re.compile(r"[$%#]?[{<(\[]|\$[A-Za-z_]+$|%s$|\*+$")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_RUN = re.compile(r"[A-Za-z0-9]+")
_HEX = re.compile(r"[0-9a-fA-F-]{16,}")


class Secret(NamedTuple):
    kind: str
    line: int


class _Span(NamedTuple):
    start: int
    end: int
    kind: str


def mask(text: str) -> str:
    """Replace every credential with `[masked]`. Lines keep their numbers."""
    pieces, position = [], 0
    for span in _merged([*_tokens(text), *_key_lines(text), *_url_passwords(text), *_assigned(text)]):
        pieces += [text[position : span.start], MASK]
        position = span.end
    return "".join([*pieces, text[position:]])


def find_secrets(text: str, *, certain: bool = False) -> list[Secret]:
    """The kind and line of each credential that is no placeholder, never its value.

    With `certain`, only private keys and tokens whose format proves what they are.
    """
    spans = [span for span in _tokens(text) if _is_real_token(text[span.start : span.end])]
    spans += _private_keys(text)
    if not certain:
        guesses = [*_url_passwords(text), *_assigned(text)]
        spans += [span for span in guesses if not _PLACEHOLDER.search(text, span.start, span.end)]
    found, line, position = [], 1, 0
    for span in _merged(spans):
        line += text.count("\n", position, span.start)
        position = span.start
        found.append(Secret(span.kind, line))
    return found


def _merged(spans: list[_Span]) -> list[_Span]:
    merged: list[_Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def _tokens(text: str) -> Iterator[_Span]:
    for kind, pattern in _TOKENS:
        for match in pattern.finditer(text):
            before = text[max(0, match.start() - 3) : match.start()]
            # Inside a longer word it is a piece of base64 or of a name, unless an escape precedes it.
            if not before[-1:].isalnum() or not before.isascii() or before[-2:-1] == "\\" or before[0] == "%":
                yield _Span(*match.span(), kind)


def _key_blocks(text: str) -> Iterator[tuple[int, list[_Span]]]:
    for header in _KEY_HEADER.finditer(text):
        lines: list[_Span] = []
        position = header.end()
        while (line := _KEY_LINE.match(text, position)) and len(line[1]) >= 16:
            lines.append(_Span(*line.span(1), PRIVATE_KEY))
            position = line.end()
        if lines:
            # The last line may be short.
            if line and "-----END" in text[line.end() : line.end() + 100]:
                lines.append(_Span(*line.span(1), PRIVATE_KEY))
            yield header.start(), lines


def _key_lines(text: str) -> Iterator[_Span]:
    return (line for _, lines in _key_blocks(text) for line in lines)


def _private_keys(text: str) -> Iterator[_Span]:
    for start, lines in _key_blocks(text):
        body = "".join(text[line.start : line.end] for line in lines)
        if len(body) >= 64 and _entropy_bits(body) > 4:
            yield _Span(start, lines[-1].end, PRIVATE_KEY)


def _url_passwords(text: str) -> Iterator[_Span]:
    for match in _URL_CREDENTIALS.finditer(text):
        if not _TEMPLATE.match(match[1]) if match[1] else _looks_random(match[2]):
            yield _Span(*match.span(1 if match[1] else 2), URL_PASSWORD)


def _assigned(text: str) -> Iterator[_Span]:
    # Lowering as ASCII keeps every offset, and lets each pattern skip ahead to its literal.
    lowered = text.encode("ascii", "replace").lower().decode()
    for name, pattern in zip(_SECRET_NAMES, _ASSIGNMENTS, strict=True):
        for match in pattern.finditer(lowered):
            start, end = match.span("value")
            value = text[start:end]
            is_value = match["quote"] or match["sign"] or name == "bearer"
            is_password = match["quote"] and match["sign"] and name + match["rest"] in _PASSWORD_NAMES
            is_secret = (is_value and _looks_random(value)) or (is_password and _looks_chosen(value))
            if is_secret and _is_plain_value(value):
                yield _Span(start, end, ASSIGNED_SECRET)


def _is_plain_value(value: str) -> bool:
    return value.isascii() and not _TEMPLATE.match(value) and "://" not in value and MASK not in value


def _is_real_token(token: str) -> bool:
    return not _PLACEHOLDER.search(token) and _entropy_bits(token[-32:]) > 3.2


def _looks_random(value: str) -> bool:
    if len(value) < 16 or _entropy_bits(value) < 3:
        return False
    if _HEX.fullmatch(value):
        return True
    longest = max(_RUN.findall(value), key=len, default="")
    if len(longest) >= 16 and (longest.islower() or longest.isupper()):
        return len(_PIECE.findall(longest)) >= 4
    if value.islower() or value.isupper():
        return False
    # Names are made of words, while random characters change case or turn to digits all the time.
    pieces = _PIECE.findall(value)
    has_few_vowels = sum(map(value.lower().count, "aeiou")) < len(value) / 4
    return sum(map(len, pieces)) < len(pieces) * (3.5 if has_few_vowels and len(longest) >= 16 else 2.7)


def _looks_chosen(value: str) -> bool:
    """Whether it reads like a password that a person made up, rather than a name or a message."""
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value)) and value[0] != "$"


def _entropy_bits(value: str) -> float:
    return -sum(count / len(value) * math.log2(count / len(value)) for count in Counter(value).values())
