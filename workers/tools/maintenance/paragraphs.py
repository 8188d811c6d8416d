"""A README as paragraphs of plain words, whatever its markup."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_MAX_LINES = 2000
_MAX_PARAGRAPH_CHARS = 2000
_TOP_PARAGRAPHS = 8
_MARKUP = re.compile(
    r"!\[[^\[\]]*\]\([^()]*\)|\]\([^()]*\)|</?[a-z][^<>]*>|:[a-z_]+:|\[!|[*`\[\]#>|~=]|\b_+|(?<!_)_+\b"
)


@dataclass(frozen=True)
class Paragraph:
    line: int
    raw: str  # on one line
    plain: str  # lower case, without markup
    is_top: bool  # on the first screen
    is_opening: bool  # on the first screen, before any section, and no item of a list


def paragraphs(lines: list[str]) -> Iterator[Paragraph]:
    """Code blocks are left out. Headings and list items are paragraphs of their own."""
    position, has_sections = 0, False
    for first_line, run in _runs(lines):
        raw = " ".join(run)[:_MAX_PARAGRAPH_CHARS]
        plain = " ".join(_MARKUP.sub(" ", raw.lower().replace("’", "'")).split()).strip("- ")
        is_top = position < _TOP_PARAGRAPHS
        is_opening = is_top and not has_sections and not raw.startswith(("- ", "* "))
        yield Paragraph(first_line, raw, plain, is_top, is_opening)
        has_sections = has_sections or (position > 1 and raw.startswith("##"))
        position += bool(plain)


def _runs(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    run: list[str] = []
    start, is_code = 0, False
    for number, line in enumerate([*lines[:_MAX_LINES], ""], 1):
        text = line.strip().lstrip("> ")
        is_fence = text.startswith("```") and text.count("```") == 1
        is_code ^= is_fence
        is_break = not text.strip("=-~*") or is_fence or is_code
        if run and (is_break or text.startswith(("#", "- ", "* ", "|")) or run[0].startswith("#")):
            yield start, run
            run = []
        if not is_break:
            start = start if run else number
            run.append(text)
