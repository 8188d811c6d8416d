"""Tells what kind of file a user brought, by its name or else its content, and reads it."""

import re
from pathlib import PurePosixPath

from orchestrator.intake.listed import Listed
from orchestrator.intake.manifests import (
    Surroundings,
    kind_by_name,
    read_packages,
    refuse_unread,
)
from orchestrator.intake.options import MAX_FILE_BYTES
from schemas.decoding import decoded_text
from schemas.errors import UsageError

# What editors and spreadsheets save. With every code page allowed, short Chinese lists come out as Korean.
IN_REPOSITORY = re.compile(r"(.*[^:/])//([^/].*)")  # REPOSITORY//PATH
_TABLES = (".csv", ".tsv", ".tab")
_FENCE = re.compile(r"^```\w*$", re.M)  # around a list that was pasted from a chat


def read_file(
    name: str, content: bytes, column: str | None, folder: Surroundings = None, *, for_change: bool = False
) -> list[Listed]:
    """The file's rows. Raises UsageError for a file that cannot be read without guessing.

    With `folder`, a manifest's includes are read from beside it. On disk, `name` is a path from there.
    """
    source = "stdin" if name == "-" else name.encode(errors="replace").decode()
    if len(content) > MAX_FILE_BYTES:
        raise UsageError(f"{source} is larger than {MAX_FILE_BYTES // 2**20} MiB. Split it.")
    if content.startswith(b"PK\x03\x04"):
        from orchestrator.intake.workbooks import read_workbook

        return read_workbook(source, content, column)
    try:
        text = text_of(source, content)
    except UsageError:
        refuse_unread(source, content[:100].decode(errors="replace"), by_content=True)
        raise
    if "```" in text:
        text = _FENCE.sub("", text)
    return _read_text(source, text, column, None if is_piped(name) else folder, for_change)


def is_piped(name: str) -> bool:
    return name == "-" or name.startswith(("/dev/", "/proc/"))


def text_of(source: str, content: bytes) -> str:
    decoded = decoded_text(content)
    text = str(decoded).replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    if decoded is None or "\x00" in text or text.startswith("%PDF-"):
        raise UsageError(
            f"{source} is neither text nor an xlsx workbook. Save it as xlsx or as CSV in UTF-8."
        )
    return text


def _read_text(
    source: str, text: str, column: str | None, folder: Surroundings, for_change: bool
) -> list[Listed]:
    """Imports only the reader that the file needs."""
    suffix = PurePosixPath(source).suffix.lower()
    if suffix in _TABLES:
        from orchestrator.intake.delimited import read_delimited

        return read_delimited(source, text, column, is_table=True)
    refuse_unread(source, text, by_content=False)
    if kind := kind_by_name(source):
        return read_packages(source, kind, text, folder, for_change)
    from orchestrator.intake.by_content import read_by_content

    return read_by_content(source, suffix, text, column, folder)
