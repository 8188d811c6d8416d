"""One set of certificate authorities for every client: the system's, and those that the user names."""

import os
import re
import ssl
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from pathlib import Path

from schemas.errors import UsageError
from schemas.messages import Text, message, sentences
from schemas.settings import Settings
from workers.network.errors import NetworkSetupError

CERTIFICATE_REMEDY = message(
    "If your organisation has its own CA, set REPOVET_CA_FILE to that CA's PEM file."
)
# Each library reads another of these, so all of them are read here and all are then set alike.
_FILE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO")
_SYSTEM_FILES = (
    "/etc/ssl/certs/ca-certificates.crt",  # Debian, Ubuntu, Alpine, Arch
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  # Fedora, RHEL
    "/etc/ssl/ca-bundle.pem",  # SUSE
    "/etc/ssl/cert.pem",  # BSD, macOS
)
_CERTIFICATE = re.compile(
    rb"-----BEGIN (?:TRUSTED )?CERTIFICATE-----[^-]+-----END (?:TRUSTED )?CERTIFICATE-----"
)
_HASHED_NAME = "????????.[0-9]"  # how OpenSSL names the certificates of a folder


@dataclass
class Trust:
    system_file: Path
    sources: list[str] = field(default_factory=list)  # the settings that add an authority to it
    problems: list[str] = field(default_factory=list)  # with variables, which were then left out


def install_trust(settings: Settings) -> Trust:
    """Make this process and its children trust the same authorities. Call it before any client is made."""
    trust = Trust(_system_file())
    named = [(name, file) for name, file in _named_files(settings) if file != trust.system_file]
    trusted = _certificates(trust.system_file) if named else {}
    for name, file in named:
        try:
            added = _new_certificates(file, trusted)
        except OSError as error:
            cause = "it holds no valid PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
            problem = f"{name} names {file}, which cannot be used: {cause}."
            if name == "REPOVET_CA_FILE":
                raise UsageError(problem) from error
            # The variable may be meant for another program, so the work goes on.
            trust.problems.append(problem)
            continue
        trusted |= added
        if added and name not in trust.sources:
            trust.sources.append(name)
    bundle = _stored(b"\n".join([*trusted.values(), b""]), settings) if trust.sources else trust.system_file
    os.environ.update(dict.fromkeys(_FILE_VARIABLES, str(bundle)))
    return trust


def untrusted_certificate(host: Text, reason: str) -> NetworkSetupError:
    cause = message(
        "The TLS certificate of {host} is not trusted: {reason}.", host=host, reason=reason.rstrip(".")
    )
    return NetworkSetupError(sentences([cause, CERTIFICATE_REMEDY]))


def ca_bundle() -> str:
    """One PEM file with all that is trusted."""
    return os.environ.get("SSL_CERT_FILE") or str(_system_file())


def ssl_context() -> ssl.SSLContext:
    return _context(ca_bundle())


@cache
def _context(bundle: str) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=bundle)
    # As git does on every Python. Many a company's CA lacks an extension that Python 3.13 would demand.
    context.verify_flags = (context.verify_flags & ~ssl.VERIFY_X509_STRICT) | ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def _system_file() -> Path:
    for file in map(Path, _SYSTEM_FILES):
        if file.is_file():
            return file
    import certifi

    return Path(certifi.where())


def _named_files(settings: Settings) -> Iterator[tuple[str, Path]]:
    if settings.ca_file:
        yield "REPOVET_CA_FILE", settings.ca_file
    named = [(name, os.environ.get(name, "")) for name in _FILE_VARIABLES]
    named += [("SSL_CERT_DIR", folder) for folder in os.environ.get("SSL_CERT_DIR", "").split(os.pathsep)]
    for name, value in named:
        if value:
            files = sorted(Path(value).glob(_HASHED_NAME)) if os.path.isdir(value) else [Path(value)]  # noqa: PTH112
            yield from ((name, file) for file in files)


def _certificates(file: Path) -> dict[bytes, bytes]:
    """By their text without white space. All else in the file, such as a private key, is left behind."""
    return {b"".join(block.split()): block for block in _CERTIFICATE.findall(file.read_bytes())}


def _new_certificates(file: Path, trusted: dict[bytes, bytes]) -> dict[bytes, bytes]:
    found = _certificates(file)
    added = {key: block for key, block in found.items() if key not in trusted}
    if added or not found:  # one broken certificate would spoil the bundle for every client
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(file)
    return added


def _stored(bundle: bytes, settings: Settings) -> Path:
    """Named by its contents, so that commands with different settings can share a home."""
    file = settings.home / f"trusted-{sha256(bundle).hexdigest()[:16]}.pem"
    if not file.exists():
        try:
            with tempfile.TemporaryDirectory(dir=settings.home) as scratch:
                draft = Path(scratch, file.name)
                draft.write_bytes(bundle)
                draft.replace(file)
        except OSError as error:
            raise UsageError(f"Cannot write {file}: {error.strerror}.") from error
    return file
