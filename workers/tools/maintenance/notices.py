"""Tells "this project is deprecated" from the same words about an option or another project."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from workers.tools.maintenance.successor import find_successor

_MAX_LINES = 2000
_MAX_PARAGRAPH_CHARS = 2000
_TOP_PARAGRAPHS = 8  # where a notice needs no subject

_DEPRECATED = r"de(?:pr[eia]{1,2}c|pc?rec|perc|prac)[aie]{0,2}ted"  # with its usual misspellings
_MAINTAINED = r"(?:main?t[aei]{1,3}ned|supported|developed|updated|worked on)"
_ENDED = (
    rf"(?:{_DEPRECATED}|un-?main?t[aei]{{1,3}}ned|abandoned|abandonware|discontinued|archived|obsoleted?"
    r"|retired|sunset(?:ted)?|superseded(?: by)?|dead(?= ?(?:[.,!]|$))|defunct|end[- ]of[- ](?:its )?life|eol"
    rf"|(?:no longer|not) (?:(?:be|being|actively|currently|officially) ){{0,3}}{_MAINTAINED}"
    r"|no longer (?:active|(?:under|in) (?:active )?(?:development|maintenance))"
    r"|(?:no longer|not) receiv(?:e|es|ing) (?:any |further ){0,2}(?:updates|maintenance))"
)
# "not supported on Windows" and "deprecated for Python 2" limit the statement to a case.
_UNQUALIFIED = (
    r"\b(?!-| (?:on|for|with|under|when|if|in|by) (?!favou?r|the (?:original )?author|\w{0,9} ?20\d\d"
    r"|me\b|now\b))"
)
_KIND = (
    r"(?:project|repo|repository|package|library|lib|module|gem|crate|plugin|tool|software|codebase"
    r"|framework|sdk|app|application|extension|action|fork|client|driver)"
)
_PART_KINDS = re.compile(r"this (?:\w+ )?(?:module|plugin|tool|extension|action|client|driver|package)\b")
_LINK_WORDS = (
    r"(?: (?:is|are|was|has|have|been|being|will|be|now|fully|officially|currently|considered|effectively"
    r"|hereby|formally|reached|its|as|marked|basically|essentially|unfortunately|sadly|soon)){1,5}"
)
_LABEL = r"(?:(?:note|notice|warning|important|caution|attention|status|update|project status)\W{1,4})?"
_BANNER = re.compile(
    rf"{_LABEL}(?:{_KIND} (?:is )?)?(?:{_ENDED}|deprecation (?:notice|warning)|no maintenance intended)"
    r"(?: ?$| ?[^\w\s']| (?:in favou?r|please|use|see|as of|since|anymore|project|repo)\b)"
)
_BADGE = re.compile(
    r"unmaintained\.tech/badge|repostatus\.org/badges/[\w.]{1,10}/(?:abandoned|unsupported|moved)"
    r"|/badge/(?:status|maintenance|lifecycle|stability)-(?:deprecated|unmaintained|abandoned|archived)"
    r"|/badge/maintained(?:%3f)?-no\b",
    re.IGNORECASE,
)
_TAG = re.compile(rf"[#= ]*(?:[\w.-]+ )?[\[(]{_ENDED}[\])](?![(\[:])", re.IGNORECASE)
_MOVED = re.compile(
    r"this (?:project|repo|repository) (?:has|is|was) (?:been |now )?(?:moved|migrated|merged) (?:to|into)\b"
)
_CHINESE = re.compile(
    r"(?:本|此|该|这个)(?:项目|仓库|库)[^，。]{0,6}(?:不再(?:维护|更新)|停止(?:维护|更新)|废弃|弃用|归档)"
)
_HEDGE = re.compile(
    r"\b(?:if|whether|unless|when|once|until|because|since|thinks?|mean|fork of|versions? of|branch of)\b"
)
_LIMITING = re.compile(
    r"(?:\b(?:of|in|for|from|to|by|with|using|on|original|old|legacy|upstream|previous)(?: the)?) $"
)
_MARKUP = re.compile(
    r"!\[[^\[\]]*\]\([^()]*\)|\]\([^()]*\)|</?[a-z][^<>]*>|:[a-z_]+:|\[!|[*`\[\]#>|~=]|\b_+|_+\b"
)


@dataclass(frozen=True)
class Notice:
    line: int
    quote: str


def find_notice(lines: list[str], name: str) -> Notice | None:
    """The first paragraph of a README in which the project `name` (owner/name) declares its end."""
    project = _name_pattern(name)
    statement = re.compile(
        rf"(?<![\w/.-])(?:this (?:\w+ )?{_KIND}(?: and (?:its )?\w+)?|the (?:project|repo|repository)|"
        rf"(?:the )?{project}(?: {_KIND})?)"
        rf"(?:{_LINK_WORDS})? {_ENDED}{_UNQUALIFIED}"
        rf"|\b(?:no longer|not|stop(?:ped)?) (?:be |actively ){{0,2}}(?:maintain(?:ing)?|developing"
        rf"|working on) "
        rf"(?:this {_KIND}|{project})(?![\w-]| v?\d)"
        rf"|\b(?:deprecat(?:e|ed|ing)|archiv(?:e|ed|ing)|sunset(?:ting)?|retir(?:e|ed|ing)) this {_KIND}\b"
        r"|\b(?:i|we) (?:no longer|do not|don't) have (?:the )?time (?:\w+ ){0,3}to (?:continue|maintain"
        r"|work on) "
        rf"(?:this(?: work| {_KIND})?|{project})(?: any ?more)?(?:[.,]|$)"
        rf"|\b(?:development|maintenance) (?:of|on|for) (?:this {_KIND}|{project}) "
        r"(?:has|is) (?:been )?(?:stopped|ceased|ended|discontinued)"
    )
    title_tag = re.compile(rf"{project} ?[-:(–—] ?{_ENDED}\)?$")
    has_sections = False
    for position, (first_line, paragraph) in enumerate(_paragraphs(lines)):
        raw = " ".join(line.strip() for line in paragraph)[:_MAX_PARAGRAPH_CHARS]
        plain = " ".join(_MARKUP.sub(" ", raw.lower()).split()).strip("- ")
        is_top = position < _TOP_PARAGRAPHS
        is_item = raw.startswith(("- ", "* ", "|"))
        opening = re.sub(r"^\W+", "", plain)
        if (
            is_top
            and not is_item
            and not has_sections
            and (_BANNER.match(opening) or title_tag.match(opening) or _TAG.match(raw))
        ):
            return Notice(first_line, raw)
        has_moved = _MOVED.search(plain) and "mirror" not in plain and find_successor(paragraph, name)
        if (
            (is_top and (has_moved or _BADGE.search(raw)))
            or _CHINESE.search(raw)
            or _is_stated(statement, plain, is_top)
        ):
            return Notice(first_line, raw)
        has_sections = has_sections or (position > 1 and raw.startswith("##"))
    return None


def _is_stated(statement: re.Pattern[str], plain: str, is_top: bool) -> bool:
    for sentence in re.split(r"(?<=[.!?]) ", plain):
        match = statement.search(sentence)
        if match is None or sentence.endswith("?"):
            continue
        before = sentence[: match.start()]
        if _HEDGE.search(before.rpartition(",")[2]) or _LIMITING.search(before):
            continue
        # Far down a README, "this plugin" may be one of many that it describes.
        if is_top or not _PART_KINDS.match(match[0]):
            return True
    return False


def _name_pattern(name: str) -> str:
    words = re.findall(r"[^\W_]+", name.rpartition("/")[2].lower())
    spellings = [words, [word for word in words if word not in {"js", "py", "python", "node", "go", "rs"}]]
    return "(?:{})(?:\\.?js)?".format("|".join("[-_. ]?".join(each) for each in spellings if each) or "(?!)")


def _paragraphs(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Runs of prose with their first line's number. Headings and list items start their own."""
    paragraph: list[str] = []
    start, is_code = 0, False
    for number, line in enumerate([*lines[:_MAX_LINES], ""], 1):
        text = line.strip().lstrip("> ")
        is_fence = text.startswith("```")
        is_code ^= is_fence
        is_break = not text.strip("=-~*") or is_fence or is_code
        if paragraph and (
            is_break or text.startswith(("#", "- ", "* ", "|")) or paragraph[0].startswith("#")
        ):
            yield start, paragraph
            paragraph = []
        if not is_break:
            start = start if paragraph else number
            paragraph.append(line)
