"""What a README says the project is, without badges, headings and markup."""

import html
import re
from collections.abc import Iterator
from itertools import chain, islice

_MAX_CHARACTERS = 450
_UNDERLINE = re.compile(r"([=\-~^*#+_])\1{2,}")
_NOT_PROSE = re.compile(r"#|=+ |\||\[[^\]]{1,200}\]: |[-*+•] |\d+[.)] |:[\w-]+:( |$)|image:|\$ |<h[1-6]")
_MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\x1b\[[\d;]{0,20}m|[\x00-\x08\x0e-\x1f]", ""),
        (r"!\[[^\]\[]{0,200}\](?:\([^()]{0,500}\)|\[[^\]\[]{0,100}\])?", ""),
        (r"<a [^<>]{0,500}>\s{0,9}<img[^<>]{0,800}>\s{0,9}</a>", ""),
        (r"\[([^\]\[]{0,200})\](?:\((?:[^()]|\([^()]{0,100}\)){0,500}\)|\[[^\]\[]{0,100}\])", r"\1"),
        (r" ?\[[#\d]{1,3}\]_", ""),
        (r"(?:(?<!\w):[\w:]{1,20}:)?`([^`<]{1,200}?) ?(?:<[^<>`]{1,300}>)?`_{0,2}", r"\1"),
        (r"<(https?://[^<>\s]{1,300})>", r"\1"),
        (r"</?[A-Za-z][^<>]{0,800}>|\|[\w -]{1,40}\|_?|(?<!\S):[a-z_]{2,30}:(?!\S)|\[!\w{1,12}\]", " "),
        (r"\*{1,3}|`|(?<!\w)_{1,2}(?=\w)|(?<=[^\W_])_{1,2}(?!\w)|[\[\]]", ""),
    )
]
_LINK = re.compile(r"\[[^\]\[]{0,200}\]\([^()]{0,500}\)|<a [^<>]{0,500}>[^<>]{0,200}</a>|https?://\S+")
_NOTICE = re.compile(
    r"\W{0,3}(?:note|warning|important|caution|notice|new|update|copyright|please|see|if you|for more|visit"
    r"|read|to build|licensed|docs|documentation"
    r"|this is the (?:\S+ )?(?:development|master|main) branch)\b"
    r"|(?:(?!\w\w\. ).){0,120}?\b(?:deprecated|no longer|unmaintained|being maintained|sponsor|donat"
    r"|maintenance mode|is archived)",
    re.IGNORECASE,
)
_HOW_TO = re.compile(
    r"\b(?:install|usage|download|licen[sc]e|contribut|requirement|example|getting started|building"
    r"|deprecat|what's new)|安装",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) (?=[^a-z])|(?<=[。！？])")


def purpose(readme: str, name: str) -> str | None:
    """The first sentences of the paragraph that introduces the project called `name`, or None."""
    prose = [*islice((each for each in _paragraphs(readme) if not _NOTICE.match(each[1])), 12)]
    stem = re.escape(re.split(r"[-_.]", name.rpartition("/")[2])[0])
    subject = rf"(?:(?:the )?{stem}\S*(?: \S+){{0,2}}|this (?:\w+ )?(?:library|project|package|tool|crate)) ?"
    defines = re.compile(subject + "(?:is (?:an?|the|designed|intended) |是)", re.IGNORECASE)
    introduces = re.compile(subject + "(?:is|provides|lets|allows|helps|implements|是)|an? ", re.IGNORECASE)
    opening = [text for heading, text in prose if not _HOW_TO.search(heading)]
    candidates = chain(
        filter(introduces.match, opening[:2]), (text for _, text in prose if defines.match(text)), opening
    )
    best = next(candidates, None)
    if best is None:
        return None
    kept = ""
    for sentence in _SENTENCE.split(best):
        if kept and (len(kept) + len(sentence) > _MAX_CHARACTERS or sentence.endswith(":")):
            break
        kept += sentence if kept.endswith(tuple("。！？")) else f" {sentence}"
    kept = re.sub(":+$", ".", kept.strip())
    return kept if len(kept) <= _MAX_CHARACTERS else kept[:_MAX_CHARACTERS].rsplit(" ", 1)[0] + "…"


def _paragraphs(readme: str) -> Iterator[tuple[str, str]]:
    for heading, block in _blocks(readme):
        text = block
        for pattern, replacement in _MARKUP:
            text = pattern.sub(replacement, text)
        text = re.sub(r" (?=[.,;](?: |$))", "", " ".join(html.unescape(text).split()))
        own_words = re.findall(
            r"[A-Za-zÀ-ӿ]{2,}|[぀-힣]{2}", _LINK.sub("", block) if "<img" not in block else text
        )
        if len(own_words) >= 3 and len(text) >= 12 and len(text.encode()) >= 20 and text.count("|") < 2:
            yield heading, text


def _blocks(readme: str) -> Iterator[tuple[str, str]]:
    """Runs of lines outside comments, code, directives, headings, lists and tables, each with its heading."""
    lines: list[str] = []
    closer, heading, skipping = "", "", False
    for raw in [*readme.removeprefix("\ufeff").splitlines(), ""]:
        line, block_heading = raw.strip().lstrip("> ").removesuffix("\\"), heading
        if closer:
            closer = "" if closer in line else closer
            continue
        if _UNDERLINE.fullmatch(line) and not (line.startswith("~~~") and not lines):
            heading = lines.pop() if lines else heading
        elif line.startswith(("```", "~~~", "<!--", "<pre", "<table", "<h1")):
            closer = _closer(line)
        elif line.startswith("..") or (raw[:1].isspace() and skipping):
            skipping = True
        elif _NOT_PROSE.match(line):
            skipping = not line.startswith(("#", "=", "<"))
            heading = heading if skipping else line
        elif line:
            skipping = False
            lines.append(line)
            if not line.endswith(("</p>", "</div>")):
                continue
        if lines:
            yield block_heading, " ".join(lines)
            lines = []


def _closer(line: str) -> str:
    """What ends the block that `line` opens; nothing if the line ends it too."""
    closer = {"<!-": "-->", "<pr": "</pre>", "<ta": "</table>", "<h1": "</h1>"}.get(line[:3], line[:3])
    return "" if closer in line[3:] else closer
