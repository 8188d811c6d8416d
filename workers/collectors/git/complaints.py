"""What a failed exchange with a git server means, and what to do about it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from schemas.errors import PermanentError, RateLimitedError, RepovetError, TransientError, WaitError
from schemas.messages import Text, message, sentences
from schemas.settings import Settings
from workers.collectors.forges import limits
from workers.collectors.git.command import GitError
from workers.network.certificates import untrusted_certificate
from workers.network.proxies import Proxy, route

_TRACE_MARKS = ("== Info:", "=> Send ", "<= Recv ")
_STATUS_LINE = re.compile(r"HTTP/[\d.]+ (\d{3})")
_OBJECT_ID = re.compile(r"\b[0-9a-f]{40,64}\b")

# Beyond HTTP's status, git and its servers speak only prose. Each phrase has a space, as no name has.
_NEEDS_WHOLE_CLONE = re.compile(
    r"unadvertised object|filter '.{1,40}' not supported|unresolved delta|not support shallow"
)
_LACKS_OBJECT = re.compile(r"not our ref|repository corruption|did not send all necessary objects")
_UNTRUSTED = re.compile(r"^fatal: unable to access '.*?': (.*certificate.*)", re.MULTILINE)
_THROTTLED = re.compile(r"temporarily limiting|too many requests|rate limit")
_OVERLOADED = re.compile(r"due to load|maximum queue size")
_TAKEN_DOWN = re.compile(r"dmca takedown|repository.* (is|has been) disabled")
_REFUSED = re.compile(
    r"could not read (username|password)|authentication failed|access denied|saml sso|allow list|not found"
    r"|could not be found|not exported|not appear to be a git|is this a git repository|does not exist"
    r"|no such repository"
)
_REMEDIES = {
    r"permission denied \(": message(
        "The server refused the SSH key. Load one into ssh-agent or use the https URL."
    ),
    r"host key verification": message(
        "Its SSH host key is not known. Add it to known_hosts, or use the https URL."
    ),
    r"\bssh: (command )?not found": message("There is no ssh on the PATH. Install it, or use the https URL."),
    r"transport '.{1,40}' not allowed|unable to find remote helper|strange (hostname|pathname)|url rejected"
    r"|bad/illegal format": message("Use a valid https, http, ssh or git URL."),
}
_DAMAGED = message("The server's copy is damaged or incomplete. Assess a local clone instead.")


class WholeCloneNeededError(PermanentError):
    """The server will not send the history and single blobs apart."""


class ObjectLackingError(PermanentError):
    """The server cannot send an object. `oids` are those that it named, if any."""

    def __init__(self, cause: Text, oids: Iterable[str] = ()) -> None:
        super().__init__(cause)
        self.oids = set(oids)


class RefusedError(PermanentError):
    """The server has no such repository for this caller."""


class UnauthorizedError(RefusedError):
    """The server does not know the caller."""


@dataclass
class Complaint:
    """What git printed, with the last HTTP reply that its trace shows."""

    text: str = ""
    status: int = 0  # 0 where no HTTP reply came
    headers: dict[str, str] = field(default_factory=dict)
    is_from_proxy: bool = False

    @classmethod
    def parse(cls, printed: str) -> "Complaint":
        complaint = cls()
        for line in printed.splitlines():
            if line.startswith("=> Send header: ") and " HTTP/" in line:
                complaint = cls(complaint.text, is_from_proxy=line.startswith("=> Send header: CONNECT "))
            elif line.startswith("<= Recv header: "):
                complaint._add_header(line.removeprefix("<= Recv header: "))
            elif not line.startswith(_TRACE_MARKS):
                complaint.text += line + "\n"
        return complaint

    def _add_header(self, line: str) -> None:
        if found := _STATUS_LINE.match(line):
            self.status, self.headers = int(found[1]), {}
        else:
            name, _, value = line.partition(":")
            self.headers[name.lower()] = value.strip()

    @property
    def servers_words(self) -> str:
        said = re.findall(r"^(?:remote:|ERROR:|fatal: remote error:)(.*)", self.text, re.MULTILINE)
        return "".join(filter(str.isprintable, " ".join(" ".join(said).split())))[:300]

    def quoted_after(self, cause: Text) -> Text:
        words = self.servers_words
        return sentences([cause, words and message("The server said: {words}", words=words)])


def explain(
    complaint: Complaint, url: str, service: str, proxy: Proxy | None, not_there: Text, settings: Settings
) -> RepovetError:
    lowered = complaint.text.lower()
    if proxy and (complaint.status == 407 or (complaint.is_from_proxy and complaint.status in (401, 403))):
        return proxy.refusal(url, complaint.status)
    if untrusted := _UNTRUSTED.search(complaint.text):
        return untrusted_certificate(url, untrusted[1].partition(". CAfile")[0])
    if "file too large" in lowered:
        return too_large(url, settings)
    if error := _wait(complaint, service) or _lasting_fault(complaint, url):
        return error
    if _is_refusal(complaint):
        kind = UnauthorizedError if complaint.status == 401 else RefusedError
        return kind(complaint.quoted_after(not_there))
    return TransientError(
        message(
            "Cannot fetch {route} ({cause}). Check the URL and network.",
            route=route(url, proxy),
            cause=GitError(complaint.text),
        )
    )


def too_large(url: str, settings: Settings) -> PermanentError:
    return PermanentError(
        message(
            "{url} is larger than {limit:,} MB. Raise REPOVET_MAX_CLONE_MB, or assess a local clone.",
            url=url,
            limit=settings.max_clone_mb,
        )
    )


def _wait(complaint: Complaint, service: str) -> WaitError | None:
    said = complaint.servers_words.lower()
    if limits.asks_to_wait(complaint.status, complaint.headers) or _THROTTLED.search(said):
        seconds = limits.wait_seconds(complaint.headers, service, spent=False)
        cause = message(
            "The rate limit of {service} is reached for {seconds:.0f} s.", service=service, seconds=seconds
        )
        return RateLimitedError(complaint.quoted_after(cause), seconds)
    if _OVERLOADED.search(said):  # some queue by repository, so the host's others may go on
        cause = message("The repository's server is busy.")
        return WaitError(complaint.quoted_after(cause), limits.FIRST_WAIT_SECONDS)
    return None


def _lasting_fault(complaint: Complaint, url: str) -> PermanentError | None:
    lowered = complaint.text.lower()
    failed = message("Cannot fetch {url}.", url=url)
    if _NEEDS_WHOLE_CLONE.search(lowered):
        return WholeCloneNeededError(sentences([failed, _DAMAGED]))
    if _LACKS_OBJECT.search(lowered):
        return ObjectLackingError(sentences([failed, _DAMAGED]), _OBJECT_ID.findall(lowered))
    if complaint.status == 451 or _TAKEN_DOWN.search(lowered):
        return PermanentError(complaint.quoted_after(message("The host has blocked {url}.", url=url)))
    remedies = (remedy for pattern, remedy in _REMEDIES.items() if re.search(pattern, lowered))
    return next((PermanentError(sentences([failed, remedy])) for remedy in remedies), None)


def _is_refusal(complaint: Complaint) -> bool:
    if complaint.status >= 400:
        return complaint.status < 500 and complaint.status != 408
    return bool(_REFUSED.search(complaint.text.lower()))
