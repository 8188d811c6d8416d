"""What a README says the project is, without badges, headings and markup."""

import html
import re
from collections.abc import Iterator

_MAX_CHARACTERS = 450
_UNDERLINE = re.compile(r"([=\-~^*#+_])\1{2,}")
_NOT_PROSE = re.compile(r"#|=+ |\||\[[^\]]{1,200}\]: |[-*+•] |\d+[.)] |:[\w-]+:( |$)|image:|\$ |<h[1-6]")
_MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"!\[[^\]\[]{0,200}\](?:\([^()]{0,500}\)|\[[^\]\[]{0,100}\])?", ""),
        (r"<a [^<>]{0,500}>\s{0,9}<img[^<>]{0,800}>\s{0,9}</a>", ""),
        (r"\[([^\]\[]{0,200})\](?:\((?:[^()]|\([^()]{0,100}\)){0,500}\)|\[[^\]\[]{0,100}\])", r"\1"),
        (r"(?::[\w:]{1,20}:)?`([^`<]{1,200}?) ?(?:<[^<>`]{1,300}>)?`_{0,2}", r"\1"),
        (r"<(https?://[^<>\s]{1,300})>", r"\1"),
        (r"</?[A-Za-z][^<>]{0,800}>|\|[\w -]{1,40}\|_?|(?<!\w):[a-z_]{2,30}:(?!\w)|\[!\w{1,12}\]", " "),
        (r"\*{1,3}|`|(?<!\w)_{1,2}(?=\w)|(?<=[^\W_])_{1,2}(?!\w)|[\[\]]", ""),
    )
]
_LINK = re.compile(r"\[[^\]\[]{0,200}\]\([^()]{0,500}\)|<a [^<>]{0,500}>[^<>]{0,200}</a>|https?://\S+")
_NOTICE = re.compile(
    r"(?:note|warning|important|caution|notice|new|update|copyright|please|see|if you|for more)\b"
    r"|.{0,120}?\b(?:deprecated|no longer|unmaintained|sponsor|donat|maintenance mode|is archived|licen[sc]ed)",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) (?=[^a-z])|(?<=[。！？])")


def purpose(readme: str, name: str) -> str | None:
    """The first sentences of the paragraph that introduces the project called `name`, or None."""
    prose = [text for text in _paragraphs(readme) if not _NOTICE.match(text)][:12]
    stem = re.escape(re.split(r"[-_.]", name.rpartition("/")[2])[0])
    introduces = re.compile(
        rf"(?:(?:the )?{stem}\S*(?: \S+){{0,2}}|this (?:\w+ )?(?:library|project|package|tool)) ?"
        r"(?:is|are|provides|lets|allows|makes|helps|implements|是)|an? ",
        re.IGNORECASE,
    )
    # A tagline at the very top serves as well as a later definition.
    best = next(filter(introduces.match, prose), None) or next(iter(prose), None)
    if best is None:
        return None
    kept = ""
    for sentence in _SENTENCE.split(best):
        if kept and (len(kept) + len(sentence) > _MAX_CHARACTERS or sentence.endswith(":")):
            break
        kept += sentence if kept.endswith(tuple("。！？")) else f" {sentence}"
    kept = kept.strip().rstrip(":")
    return kept if len(kept) <= _MAX_CHARACTERS else kept[:_MAX_CHARACTERS].rsplit(" ", 1)[0] + "…"


def _paragraphs(readme: str) -> Iterator[str]:
    for block in _blocks(readme):
        text = block
        for pattern, replacement in _MARKUP:
            text = pattern.sub(replacement, text)
        text = re.sub(r" (?=[.,;](?: |$))", "", " ".join(html.unescape(text).split()))
        own_words = re.findall(
            r"[A-Za-zÀ-ӿ]{2,}|[぀-힣]{2}", _LINK.sub("", block) if "<img" not in block else text
        )
        if len(own_words) >= 3 and len(text) >= 12 and len(text.encode()) >= 20 and text.count("|") < 2:
            yield text


def _blocks(readme: str) -> Iterator[str]:
    """Runs of lines outside comments, code, directives, headings, lists and tables."""
    lines: list[str] = []
    closer, skipping = "", False
    for raw in [*readme.removeprefix("\ufeff").splitlines(), ""]:
        line = raw.strip().lstrip("> ")
        if closer:
            closer = "" if closer in line else closer
            continue
        if _UNDERLINE.fullmatch(line) and not (line.startswith("~~~") and not lines):
            lines = lines[:-1]
        elif line.startswith(("```", "~~~", "<!--", "<pre", "<table", "<h1")):
            closer = _closer(line)
        elif line.startswith("..") or (raw[:1].isspace() and skipping):
            skipping = True
        elif _NOT_PROSE.match(line):
            skipping = not line.startswith(("#", "=", "<"))
        elif line:
            skipping = False
            lines.append(line)
            if not line.endswith(("</p>", "</div>")):
                continue
        if lines:
            yield " ".join(lines)
            lines = []


def _closer(line: str) -> str:
    """What ends the block that `line` opens; nothing if the line ends it too."""
    closer = {"<!-": "-->", "<pr": "</pre>", "<ta": "</table>", "<h1": "</h1>"}.get(line[:3], line[:3])
    return "" if closer in line[3:] else closer
