"""Who is who: one person may commit under several names and addresses."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from workers.collectors.history.bots import is_bot
from workers.collectors.history.commits import Person

_GITHUB_ADDRESS = re.compile(r"(?:\d+\+)?([^@]+)@users\.noreply\.github\.com")
_SHARED_ADDRESS = re.compile(
    r"^(?:no-?reply|none|unknown|nobody|devnull|root|you|your[._-]?e?mail|e?mail|user)@(?:localhost|none"
    r"|unknown|example\.com|github\.com|.*\(none\))|^no-?reply@|^[^@]*$"
)
# Mail providers and volunteers' aliases say nothing about an employer.
_OPEN_DOMAIN = re.compile(
    r"(?:gmail|googlemail|outlook|hotmail|live|msn|yahoo|ymail|icloud|me|mac|aol|proton|protonmail|pm|qq|163|126"
    r"|foxmail|sina|yeah|aliyun|naver|yandex|ya|mail|gmx|web|posteo|mailbox|fastmail|hey|zoho|tutanota|tuta|duck"
    r"|pobox|riseup|disroot|free|orange|seznam|example|apache|debian|gentoo|freebsd|kernel|gnu|cpan|php|python)"
    r"(?:\.com?)?\.[a-z]+|.*noreply\..*|users\..*|.*\.(?:local|localdomain|lan)|[^.]*"
)
_PLACEHOLDERS = {"", "root", "unknown", "admin", "administrator", "user", "ubuntu", "yourname", "noauthor"}
_WORD = re.compile(r"[^\W_]+")
_LEAST_HANDLE_LENGTH = 4


class GitSignature(NamedTuple):
    name: str
    address: str  # lower case


def parse_signature(text: str) -> GitSignature:
    name, _, address = text.partition("<")
    return GitSignature(name.strip()[:100], address.partition(">")[0].strip().lower()[:254])


def organisation_of(signature: GitSignature) -> str:
    domain = signature.address.rpartition("@")[2]
    return "" if _OPEN_DOMAIN.fullmatch(domain) else domain


def identify(uses: Mapping[GitSignature, int]) -> dict[GitSignature, Person]:
    """The person behind each signature, given how often each is used. Bots are left out."""
    signatures = [signature for signature in uses if not is_bot(*signature)]
    groups = _Groups(signatures)
    holders: dict[str, GitSignature] = {}
    for signature in signatures:
        for key in _keys(signature):
            groups.join(signature, holders.setdefault(key, signature))

    # `jdoe@work` is the person who signs as `jdoe`, unless several people have that mailbox name.
    mailboxes: defaultdict[str, set[GitSignature]] = defaultdict(set)
    for signature in signatures:
        mailbox = "".join(_words(signature.address.partition("@")[0]))
        if mailbox in holders and groups.find(signature) != groups.find(holders[mailbox]):
            mailboxes[mailbox].add(groups.find(signature))
    for mailbox, owners in mailboxes.items():
        if len(owners) == 1:
            groups.join(owners.pop(), holders[mailbox])

    names: defaultdict[GitSignature, Counter[str]] = defaultdict(Counter)
    for signature in signatures:
        names[groups.find(signature)][_shown_name(signature)] += uses[signature]
    people = {
        leader: Person(max(used, key=lambda name: (" " in name, used[name], name)))
        for leader, used in names.items()
    }
    return {signature: people[groups.find(signature)] for signature in signatures}


def _keys(signature: GitSignature) -> Iterable[str]:
    """What, if shared, makes two signatures one person."""
    if not _SHARED_ADDRESS.search(signature.address):
        yield signature.address
    if account := _GITHUB_ADDRESS.fullmatch(signature.address):
        yield "".join(_words(account[1])) or signature.address
    words = _words(signature.name)
    spelling = "".join(words)
    is_given_name = len(words) == 1 and signature.name.isalpha() and signature.name.istitle()
    is_distinctive = len(words) > 1 or len(spelling) >= _LEAST_HANDLE_LENGTH or not spelling.isascii()
    if is_distinctive and not is_given_name and spelling not in _PLACEHOLDERS:
        yield spelling


def _words(text: str) -> list[str]:
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return _WORD.findall(text.casefold())


def _shown_name(signature: GitSignature) -> str:
    words = (word.partition("@")[0] for word in (signature.name or signature.address).split())
    return " ".join(filter(None, words)) or signature.name.strip("@").partition("@")[0] or "?"


class _Groups:
    def __init__(self, members: Iterable[GitSignature]) -> None:
        self._leaders = {member: member for member in members}

    def find(self, member: GitSignature) -> GitSignature:
        while (leader := self._leaders[member]) != member:
            self._leaders[member] = member = self._leaders[leader]
        return member

    def join(self, one: GitSignature, other: GitSignature) -> None:
        self._leaders[self.find(one)] = self.find(other)
