"""What a README or the header of a source file says about the licence."""

import re

from workers.tools.licence.files import Reading, read_licence_file
from workers.tools.licence.texts import Found

_HEADING = re.compile(
    r"[\W\d]{0,12}(?:h\d\W)?(?:\w+ ?(?:and|&|/|,) )?licen[sc](?:es?|ing)(?: (?:and|&|/) \w+"
    r"| information)?\W{0,12}|\W{0,6}(?:许可证|开源协议|copyright|copying)\W{0,6}",
    re.IGNORECASE,
)
_SENTENCE = re.compile(
    r"(?:licen[sc]ed|released|distributed|available) under|^\W{0,4}licen[sc]e\W{0,3}:|dual.licen[sc]ed",
    re.IGNORECASE,
)
_POINTER = re.compile(
    r"(?:copyright notice|licen[sc]e)[\w ]{0,20} in ([\w/-]{1,60}\.\w{1,4})\b", re.IGNORECASE
)
_SECTION_LINES = 30
_HEADER_CHARS = 2500
_ENDING_CHARS = 3500


def read_readme(text: str) -> Reading | None:
    """The licence section, or else the first sentence that reads like a grant. None without either."""
    lines = text.split("\n")
    headings = [
        number
        for number, line in enumerate(lines)
        if _HEADING.fullmatch(line.strip()) and not line.lstrip().startswith(("-", "* ", "["))
    ]
    if headings:
        start = headings[-1]
        section = lines[start : start + _SECTION_LINES]
        end = next((offset for offset, line in enumerate(section) if offset and line.startswith("#")), None)
        return _read_from(start, section[:end])
    first = next((number for number, line in enumerate(lines) if _SENTENCE.search(line)), None)
    return None if first is None else _read_from(first, lines[first : first + 3])


def read_header(text: str) -> Reading:
    """The notice at the top of a source file, or a licence's text at its end.

    A bare name counts only beside a word such as "licence".
    """
    header = text[:_HEADER_CHARS]
    reading = read_licence_file(header, thorough=False)
    lines = header.lower().split("\n")

    def is_grant(found: Found) -> bool:
        return any(
            any(word in line for word in ("licen", "under the", "public domain"))
            for line in lines[found.line - 1 : found.line + 1]
        )

    if reading.has_text or (reading.own and is_grant(reading.own[0])):
        return reading
    ending = _read_from(text.count("\n", 0, -_ENDING_CHARS), [text[-_ENDING_CHARS:]])
    return ending if ending.has_text else Reading()


def file_pointed_to(text: str) -> str | None:
    """The file named by a header that says "see the copyright notice in FILE"."""
    match = _POINTER.search(text[:_HEADER_CHARS])
    return match[1] if match else None


def _read_from(start: int, lines: list[str]) -> Reading:
    return read_licence_file("\n" * start + "\n".join(lines), thorough=False)
