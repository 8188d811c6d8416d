"""Tells "this project is deprecated" from the same words about an option or another project."""

import re
from dataclasses import dataclass

from workers.tools.maintenance.paragraphs import Paragraph, paragraphs
from workers.tools.maintenance.successor import REPLACES, find_successor

_LANGUAGES = ("js", "py", "python", "node", "go", "rs")
_DEPRECATED = r"de(?:pr[eia]{1,2}c|pc?rec|perc|prac)[aie]{0,2}ted"  # with its usual misspellings
_MAINTAINED = r"(?:main?t[aei]{1,3}ned|supported|developed|updated|worked on)"
_ENDED = (
    rf"(?:{_DEPRECATED}|un-?main?t[aei]{{1,3}}ned|abandoned|abandonware|discontinued|archived|obsoleted?"
    rf"|stop being {_MAINTAINED}|retired|sunset(?:ted)?|superseded(?: by)?|dead(?= ?(?:[.,!]|$))|defunct"
    rf"|end[- ]of[- ](?:its )?life|eol"
    rf"|(?:no longer|not) (?:(?:be|being|actively|currently|officially) ){{0,3}}{_MAINTAINED}"
    r"|no longer (?:active|(?:under|in) (?:active )?(?:development|maintenance))"
    r"|(?:no longer|not) receiv(?:e|es|ing) (?:any |further ){0,2}(?:updates|maintenance))"
)
# "not supported on Windows" and "deprecated for Python 2" limit the statement to a case.
_UNQUALIFIED = (
    r"\b(?!-| (?:on|for|with|under|when|if|in|by) (?!favou?r|the (?:original )?author|\w{0,9} ?20\d\d"
    r"|me\b|now\b|(?:jan|febr)uary|march|april|may|june|july|august|(?:septem|octo|novem|decem)ber))"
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
_LABEL = r"(?:(?:note|notice|warning|important|caution|attention|status|update|project status)\W{1,4})"
_BANNER = re.compile(
    rf"{_LABEL}?(?:{_KIND} (?:is )?)?(?:{_ENDED}|deprecation (?:notice|warning)|no maintenance intended)"
    r"(?: ?$| ?[^\w\s']| (?:in favou?r|please|use|see|as of|since|anymore|project|repo)\b"
    # A version alone limits the statement, but not when the reader is sent away in the same breath.
    r"| (?:for|in) v\d[\d.x]{0,8}\W{1,4}(?:please )?(?:consider )?(?:migrat|switch|us)(?:e|ing)?\b)"
)
_BADGE = re.compile(
    r"unmaintained\.tech/badge|repostatus\.org/badges/[\w.]{1,10}/(?:abandoned|unsupported|moved)"
    r"|/badge/(?:status|maintenance|lifecycle|stability)-(?:deprecated|unmaintained|abandoned|archived)"
    r"|/badge/maintained(?:%3f)?-no\b|shields\.io/maintenance/no/"
    r"|!\[(?:maintained:? no|no maintenance intended)\]",
    re.IGNORECASE,
)
_TAG = re.compile(rf"[#= ]*(?:[\w.-]+ )?[\[(]{_ENDED}[\])](?![(\[:])", re.IGNORECASE)
_MOVED = r"(?: is now \S+ and)? (?:has|is|was) (?:been |being |now )?(?:moved|migrated|merged) (?:to|into)\b"
_CHINESE = re.compile(
    r"(?:本|此|该|这个)(?:项目|仓库|库)[^，。]{0,6}(?:不再(?:维护|更新)|停止(?:维护|更新)|废弃|弃用|归档)"
)
_HEDGE = re.compile(
    r"\b(?:if|whether|unless|when|once|until|because|since|thinks?|mean|fork of|versions? of|branch of)\b"
)
_LIMITING = re.compile(
    r"(?:\b(?:of|in|for|from|to|by|with|using|on|original|old|legacy|upstream|previous)(?: the)?"
    r"|(?<![\w-])--?[\w-]{1,40}\W?) $"  # an option, in a project that is itself called `option`
)
_MODE = (
    r"(?:(?:in|entered|entering|into) (?:\w+ )?maintenance(?:[- ]only)? mode|(?:a )?legacy project"
    r"|feature[- ](?:complete|frozen))"
)


@dataclass(frozen=True)
class Notice:
    line: int
    quote: str


def find_notice(lines: list[str], name: str) -> Notice | None:
    """The first paragraph of a README in which the project `name` (owner/name) declares its end."""
    project = _name_pattern(name)
    itself = rf"(?:this {_KIND}|{project})"
    statement = re.compile(
        rf"{_subject(project)}(?:{_LINK_WORDS})? {_ENDED}{_UNQUALIFIED}"
        r"|\b(?:no longer|not|stop(?:ped)?) (?:be |actively ){0,2}(?:maintain(?:ing)?|developing|working on) "
        rf"{itself}(?![\w-]| v?\d)"
        rf"|\b(?:deprecat(?:e|ed|ing)|archiv(?:e|ed|ing)|sunset(?:ting)?|retir(?:e|ed|ing)) this {_KIND}\b"
        r"|\b(?:i|we) (?:no longer|do not|don't) have (?:the )?time (?:\w+ ){0,3}to "
        rf"(?:continue|maintain|work on) (?:this(?: work)?|{itself})(?: any ?more)?(?:[.,]|$)"
        rf"|\b(?:(?:development|maintenance|work) (?:of|on|for) {itself}|(?<![\w/.-]){itself} development) "
        r"(?:has|is) (?:been |now )?(?:stopped|ceased|ended|discontinued|suspended|halted)"
    )
    title_tag = re.compile(rf"{project} ?[-:(–—] ?{_ENDED}\)?$")
    for paragraph in paragraphs(lines):
        if (
            (paragraph.is_opening and (_is_banner(paragraph, title_tag) or _is_replaced(paragraph, name)))
            or (paragraph.is_top and (_BADGE.search(paragraph.raw) or _has_moved(paragraph, name)))
            or _CHINESE.search(paragraph.raw)
            or _is_stated(statement, paragraph)
        ):
            return Notice(paragraph.line, paragraph.raw)
    return None


def find_maintenance_mode(lines: list[str], name: str) -> Notice | None:
    """Where the project says that it takes fixes but no features."""
    subject = _subject(_name_pattern(name))
    statement = re.compile(rf"{subject}(?: \d)?{_LINK_WORDS}(?: moving)? {_MODE}")
    found = (each for each in paragraphs(lines) if _is_stated(statement, each))
    return next((Notice(each.line, each.raw) for each in found), None)


def _subject(project: str) -> str:
    return (
        rf"(?<![\w/.-])(?:this (?:\w+ )?{_KIND}(?: and (?:its )?\w+)?|the (?:project|repo|repository)"
        rf"|(?:the )?{project}(?: {_KIND})?)"
    )


def _is_banner(paragraph: Paragraph, title_tag: re.Pattern[str]) -> bool:
    words = re.sub(r"^\W+", "", paragraph.plain)
    return bool(_BANNER.match(words) or title_tag.match(words) or _TAG.match(paragraph.raw))


def _has_moved(paragraph: Paragraph, name: str) -> bool:
    renamed = rf"(?:^|(?<=[.:!] )){_name_pattern(name)}(?= is now)"
    whole = r"(?:project|repo|repository|package|library|crate|gem)"
    subject = rf"(?:(?:this|(?:^|(?<=[.:!] ))the {_name_pattern(name)}) {whole}|{renamed})"
    is_said = re.search(subject + _MOVED, paragraph.plain) and "mirror" not in paragraph.plain
    return bool(is_said and find_successor([paragraph.raw], name))


def _is_replaced(paragraph: Paragraph, name: str) -> bool:
    """Only a labelled note counts: a fork that kept the name says the same in its description."""
    note = rf"\W*{_LABEL}[\w.-]+ (?:<\S+ )?{REPLACES} {_name_pattern(name)}(?:[.!]|$)"
    return bool(re.match(note, paragraph.plain) and find_successor([paragraph.raw], name))


def _is_stated(statement: re.Pattern[str], paragraph: Paragraph) -> bool:
    for sentence in re.split(r"(?<=[.!?]) ", paragraph.plain):
        match = statement.search(sentence)
        if match is None or sentence.endswith("?"):
            continue
        before = sentence[: match.start()]
        if _HEDGE.search(before.rpartition(",")[2]) or _LIMITING.search(before):
            continue
        # Far down a README, "this plugin" may be one of many that it describes.
        if paragraph.is_top or not _PART_KINDS.match(match[0]):
            return True
    return False


def _name_pattern(name: str) -> str:
    owner, _, repository = name.lower().rpartition("/")
    words = re.findall(r"[^\W_]+", repository)
    spellings = [words, [word for word in words if word not in _LANGUAGES]]
    # A language's own organisation leaves the language out of its repositories' names.
    spellings += [[each + "".join(words)] for each in _LANGUAGES if words and owner.startswith(each)]
    return "(?:{})(?:\\.?js)?".format("|".join("[-_. ]?".join(each) for each in spellings if each) or "(?!)")
