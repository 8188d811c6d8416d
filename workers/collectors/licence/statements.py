"""What a README or the header of a source file says about the licence."""

import re
from collections.abc import Iterator

from workers.collectors.cache.results import cached
from workers.collectors.licence.files import Reading, read_licence_file
from workers.collectors.licence.grants import is_grant
from workers.collectors.licence.texts import Found, LicenceWords
from workers.collectors.markup.blocks import Block, BlockKind, read_blocks

_HEADING = re.compile(
    r"[\W\d]{0,12}(?:\w+ ?(?:and|&|/|,) )?licen[sc](?:es?|ing)(?: (?:and|&|/) \w+"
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
_COMMENTS = re.compile(
    r'(?:\s*(?:<\?php|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|(?://|#|--|;|%)[^\n]*))+', re.DOTALL
)
_COMMENT_MARK = re.compile(r'^[ \t]*(?:[/*#;%!-]+|""")[ \t]*|\*/|"""|\r', re.MULTILINE)
_LEGAL_WORD = re.compile(
    r"licen[sc]e|copyright|permission|warrant|redistribution|commercial|may not be used|prohibited"
    r"|public domain",
    re.IGNORECASE,
)
_MAX_SECTIONS = 3
_SECTION_LINES = 30
_HEADER_CHARS = 2500
_ENDING_CHARS = 3500


def licence_passages(text: str, path: str) -> list[range]:
    """The lines, from 0, of a README's licence sections, or else of its first paragraph with a grant."""
    blocks = read_blocks(text, path)
    end = text.count("\n") + 1
    headings = [index for index, block in enumerate(blocks) if _is_licence_heading(block)]
    passages = []
    for index in headings[-_MAX_SECTIONS:]:
        start = blocks[index].line - 1
        following = (block.line - 1 for block in blocks[index + 1 :] if block.kind is BlockKind.HEADING)
        # A heading that is only a line of text does not say where its section ends.
        passages.append(range(start, next(following, end if blocks[index].level else start + _SECTION_LINES)))
    grants = (index for index, block in enumerate(blocks) if _SENTENCE.search(block.text))
    if not passages and (first := next(grants, None)) is not None:
        start = blocks[first].line - 1
        passages.append(
            range(start, max(blocks[first + 1].line - 1, start + 1) if blocks[first + 1 :] else end)
        )
    return passages


def subsections(text: str, path: str, section: range) -> Iterator[tuple[str, range]]:
    """The headings and lines of what lies under one of the `licence_passages`."""
    headings = [block for block in read_blocks(text, path) if block.level and block.line > section.start]
    ends = [*(block.line - 1 for block in headings[1:]), text.count("\n") + 1]
    if headings and headings[0].line == section.start + 1:
        for heading, end in zip(headings[1:], ends[1:], strict=True):
            if heading.level <= headings[0].level:
                break
            yield heading.text, range(heading.line - 1, end)


@cached
def read_readme(text: str, path: str) -> Reading | None:
    """None if it has no passage on the licence."""
    for passage in licence_passages(text, path)[-1:]:
        return _read_from(passage.start, text.split("\n")[passage.start : passage.stop][:_SECTION_LINES])
    return None


def top_comment(text: str, characters: int = _HEADER_CHARS) -> str:
    """The words of the comments at the top of a source file."""
    top = _COMMENTS.match(text[:characters])
    return without_comment_marks(top[0]) if top else ""


def without_comment_marks(comment: str) -> str:
    return _COMMENT_MARK.sub("", comment)


def header_comment(text: str) -> str:
    """The paragraphs that speak of a licence in the comments at the top of a source file."""
    paragraphs = re.split(r"(?<=\n\n)", top_comment(text))
    grant = next(
        (at for at, each in enumerate(paragraphs) if is_grant(LicenceWords(each).text)), len(paragraphs)
    )
    disclaimer = max((at for at, each in enumerate(paragraphs) if "warrant" in each.lower()), default=0)
    # The others describe the code, where "must not" is no term.
    return "".join(
        each if grant < at < disclaimer or _LEGAL_WORD.search(each) else "\n" * each.count("\n")
        for at, each in enumerate(paragraphs)
    )


def read_header(text: str) -> Reading:
    """The notice at the top of a source file, or a licence's text at its end.

    A bare name counts only beside a word such as "licence".
    """
    header = text[:_HEADER_CHARS]
    reading = read_licence_file(header, thorough=False)
    lines = header.lower().split("\n")

    def is_granted(found: Found) -> bool:
        return any(
            any(word in line for word in ("licen", "under the", "public domain"))
            for line in lines[found.line - 1 : found.line + 1]
        )

    if reading.has_text or (reading.own and is_granted(reading.own[0])):
        return reading
    ending = _read_from(text.count("\n", 0, -_ENDING_CHARS), [text[-_ENDING_CHARS:]])
    return ending if ending.has_text else Reading()


def file_pointed_to(text: str) -> str | None:
    """The file named by a header that says "see the copyright notice in FILE"."""
    match = _POINTER.search(text[:_HEADER_CHARS])
    return match[1] if match else None


def _read_from(start: int, lines: list[str]) -> Reading:
    return read_licence_file("\n" * start + "\n".join(lines), thorough=False)


def _is_licence_heading(block: Block) -> bool:
    is_title = block.kind is BlockKind.HEADING or (block.kind is BlockKind.PARAGRAPH and not block.spans)
    return is_title and bool(_HEADING.fullmatch(block.text))
