"""What a README says the project is, without badges, headings and markup."""

import html
import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise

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
    r"|maintenance mode|(?:is|been|now) archived|not (?:actively )?maintained)",
    re.IGNORECASE,
)
_BANNER = re.compile(
    r"\W{0,3}(?:check out|special thanks|(?:many )?thanks to|sponsored|brought to you"
    r"|the software is provided|(?:\w+ )?notice:|(?:tip|hint|attention|announcement|disclaimer|psa)[:!]|psst"
    r"|on this branch|⚠)|.{0,160}?\b(?:consider (?:supporting|sponsoring|donating)|tidelift subscription"
    r"|we(?:'re| are) hiring|stands? with ukraine|we would love to hear|is supported by the community)",
    re.IGNORECASE,
)
_KINDS = "note|tip|hint|info|important|warning|caution|danger|attention|notice|deprecated|deprecation notice"
# Each of these opens a notice that lasts for several paragraphs.
_QUOTED_NOTICE = re.compile(
    rf">[\W_]{{0,12}}(?::\w{{1,20}}:[\W_]{{0,6}})?(?:{_KINDS})(?:[]:*_!]|$)|>[ #*]{{0,9}}(?:⚠|:warning:)",
    re.IGNORECASE,
)
_INDENTED_NOTICE = re.compile(r"(?:!!!|\?\?\?\+?) \w")
_FENCED_NOTICE = re.compile(rf":{{3,9}} ?\{{?(?:{_KINDS})\b", re.IGNORECASE)
_ASCIIDOC_NOTICE = re.compile(r"\[(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION)(?:,[^\]]{0,200})?\]")
_FUNDING = re.compile(
    r"(?:(?:our|gold|silver|platinum|bronze) )?(?:sponsors?|backers|donat\w+|funding"
    r"|open collective|for enterprise)",
    re.IGNORECASE,
)
_HOW_TO = re.compile(
    r"\b(?:install|usage|download|licen[sc]e|contribut|requirement|example|getting started|building"
    r"|deprecat|what's new)|安装|^\W*(?:demo|docs|compatibility|what do i need)\W*$",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) (?=[^a-z])|(?<=[。！？])")


def purpose(readme: str, name: str) -> str | None:
    """The first sentences of the paragraph that introduces the project called `name`, or None."""
    prose = [*islice((each for each in _paragraphs(readme) if not _is_aside(*each)), 12)]
    stem = re.escape(re.split(r"[-_.]", name.rpartition("/")[2])[0])
    subject = rf"(?:(?:the )?{stem}\S*(?: \S+){{0,2}}|this (?:\w+ )?(?:library|project|package|tool|crate)) ?"
    definition = r"(?:\([^()]{1,60}\) )?(?:is (?:an?|the|designed|intended) |是)"
    defines = re.compile(subject + definition, re.IGNORECASE)
    introduces = re.compile(
        subject + "(?:is|offers|provides|lets|allows|helps|implements|是)|an? ", re.IGNORECASE
    )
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


def _is_aside(heading: str, text: str) -> bool:
    is_fragment = text.startswith(("and ", "or "))
    return is_fragment or bool(_NOTICE.match(text) or _BANNER.match(text)) or _is_about_funding(heading)


def _is_about_funding(heading: str) -> bool:
    words = re.findall(r"[A-Za-z]+", re.sub(r"<[^<>]{0,200}>", "", heading[:500]))
    return bool(_FUNDING.fullmatch(" ".join(words)))


def _without_admonitions(lines: list[str]) -> Iterator[str]:
    """The lines, with a blank one for each admonition. `_blocks` skips those of reST, as directives."""
    rest = iter(lines)
    raw = next(rest, None)
    while raw is not None:
        line = raw.strip()
        if _QUOTED_NOTICE.match(line):
            raw = next((one for one in rest if not one.strip() or one.lstrip().startswith("#")), None)
        elif _INDENTED_NOTICE.match(line):
            raw = next((one for one in rest if one[:1].strip()), None)
        elif _FENCED_NOTICE.match(line):
            raw = next(("" for one in rest if one.strip().startswith(":::")), None)
        elif _ASCIIDOC_NOTICE.fullmatch(line):
            first = next((one.strip() for one in rest if not one.startswith(".")), "")  # past its title
            end = first if first.startswith(("====", "--", "****")) else ""
            raw = next(("" for one in rest if one.strip() == end), None)
        else:
            yield raw
            raw = next(rest, None)
            continue
        yield ""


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
    closer, heading, skipping, depth = "", "", False, 0
    for before, raw in pairwise(["", *_without_admonitions(readme.removeprefix("\ufeff").splitlines()), ""]):
        line, block_heading = raw.strip().lstrip("> ").removesuffix("\\"), heading
        if closer:
            closer = (
                "" if closer in (line.rpartition("<table")[2] if closer == "</table>" else line) else closer
            )
            continue
        if _UNDERLINE.fullmatch(line) and not (line.startswith("~~~") and not lines):
            if lines:
                heading, depth = _section(heading, depth, lines.pop(), {"=": 1, "-": 2}.get(line[0], 3))
        elif line.startswith("<") and "<table" in line:
            closer = _closer("<table" + line.rpartition("<table")[2])
        elif line.startswith(("```", "~~~", "<!--", "<pre", "<h1")):
            closer = _closer(line)
        elif line.startswith("..") or (raw[:1].isspace() and skipping):
            skipping = True
        elif _NOT_PROSE.match(line):
            skipping = not line.startswith(("#", "=", "<"))
            heading, depth = (heading, depth) if skipping else _section(heading, depth, line, _depth(line))
        elif line and not before.startswith(("* ", "- ")):  # else it continues an item of a list
            skipping = False
            lines.append(line)
            if not line.endswith(("</p>", "</div>")):
                continue
        if lines:
            yield block_heading, " ".join(lines)
            lines = []


def _depth(heading: str) -> int:
    return int(heading[2]) if heading[0] == "<" else len(heading) - len(heading.lstrip("#="))


def _section(heading: str, depth: int, new: str, new_depth: int) -> tuple[str, int]:
    """The heading that counts from here on. Sponsors often have a subheading each."""
    return (heading, depth) if new_depth > depth and _is_about_funding(heading) else (new, new_depth)


def _closer(line: str) -> str:
    """What ends the block that `line` opens; nothing if the line ends it too."""
    closer = {"<!-": "-->", "<pr": "</pre>", "<ta": "</table>", "<h1": "</h1>"}.get(line[:3], line[:3])
    return "" if closer in line[3:] else closer
