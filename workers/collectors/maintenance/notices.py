"""Tells "this project is deprecated" from the same words about an option or another project."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from schemas.prose import split_sentences
from workers.collectors.maintenance.badges import ending_words
from workers.collectors.maintenance.names import name_pattern
from workers.collectors.maintenance.scope import TOP_BLOCKS, NoticeScope, Prominence, scopes
from workers.collectors.maintenance.successor import REPLACES, find_successor
from workers.collectors.markup.blocks import Block

MAX_BLOCK_CHARS = 2000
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
    r"\b(?!-|(?: \w{1,12}ly(?= on | under | with ))?"
    r" (?:on|for|with|under|when|if|in|by) (?!favou?r|the (?:original )?author|\w{0,9} ?20\d\d"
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
_TAG = re.compile(rf"\W*?(?:[\w.-]+ )?[\[(]{_ENDED}[\])]")
# That nobody promises support says nothing of whether the work goes on.
_DISCLAIMER = re.compile(
    r"\bnot (?:\w+ )?officially (?:supported|maintained)\b(?! any ?(?:more|longer))"
    r"|\bnot (?:\w+ ){0,2}supported(?=\W+(?:but|though|although|yet|however)\b)"
)
_FORETOLD = re.compile(rf"\b(?:will|soon)(?: be| soon| reach)* {_ENDED}")
_SENDS_AWAY = re.compile(rf"{_DEPRECATED}|superseded|{REPLACES}")
_NOT_KEEPING = (
    r"(?:no longer|not|stop(?:ped)?) (?:be |actively ){0,2}(?:maintain(?:ing)?|developing|working on)"
)
_ENDING_THIS = r"(?:deprecat|archiv|retir|discontinu|abandon|sunsett?)(?:e|ed|ing)? this"
_NO_TIME = r"(?:no longer|do not|don't) have (?:the )?time"
_HAS_STOPPED = r"(?:has|is) (?:been |now )?(?:stopped|ceased|ended|discontinued|suspended|halted)"
_MOVED = (
    r"(?: is now \S+ and)? (?:has|is|was) (?:been |being |now )?(?:moved|migrated|merged) (?:to|into|with)\b"
)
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
# Who may do the ending: its keepers, or nobody named, as in a heading.
_KEEPERS = re.compile(
    r"(?:^\W*|\b(?:i|we|team|maintainers?|authors?)(?:'\w+)?(?: (?!not\b|never|no\b)\w+){0,6} "
    r"|\b(?:decided to|decision to|time to|is|are|has|have|will|will be) |: )$"
)
_UNNAMED = re.compile(r"\bthis\b|^the (?:project|repo)")
_HOME_PAGE = re.compile(r"https?://[^/]+")
_MODE = (
    r"(?:(?:in|entered|entering|into) (?:\w+ )?maintenance(?:[- ]only)? mode|(?:a )?legacy project"
    r"|feature[- ](?:complete|frozen))"
)


class Force(Enum):
    """How a notice stands up to work that follows it."""

    PLAIN = auto()
    FORETOLD = auto()  # of an end to come, so work goes on meanwhile
    FINAL = auto()  # people who go on working keep sending their users elsewhere


@dataclass(frozen=True)
class Notice:
    line: int
    claim: str  # the words that announce the end
    quote: str  # from those to the end of their paragraph
    successor: str | None = None
    force: Force = Force.PLAIN


class _Statement(NamedTuple):
    """Compiling a pattern with a project's names takes longer than reading its README, and few need it."""

    predicate: str  # a pattern for the part without names, which every match holds
    pattern: str

    def search(self, sentence: str) -> re.Match[str] | None:
        return re.search(self.predicate, sentence) and re.search(self.pattern, sentence)


@dataclass(frozen=True)
class Project:
    address: str  # owner/name
    names: str  # a pattern
    published_names: str  # the same without the README's title, which may be a notice

    @classmethod
    def known_by(cls, address: str, packages: list[str], readme: list[Block]) -> "Project":
        return cls(address, name_pattern(address, packages, readme), name_pattern(address, packages, []))

    @property
    def subject(self) -> str:
        return (
            rf"(?<![\w/.-])(?:this (?:\w+ )?{_KIND}(?: and (?:its )?\w+)?|the (?:project|repo|repository)"
            rf"|(?:the )?{self.names}(?: {_KIND})?)"
        )

    @cached_property
    def has_ended(self) -> _Statement:
        itself = rf"(?:this {_KIND}|{self.names})"
        return _Statement(
            f"{_ENDED}|{_NOT_KEEPING}|{_ENDING_THIS}|{_NO_TIME}|{_HAS_STOPPED}",
            rf"{self.subject}(?:{_LINK_WORDS})? {_ENDED}{_UNQUALIFIED}"
            rf"|(?P<act>\b{_NOT_KEEPING} {itself}(?![\w-]| v?\d)|\b{_ENDING_THIS} {_KIND}\b(?!'))"
            rf"|\b(?:i|we) {_NO_TIME} (?:\w+ ){{0,3}}to "
            rf"(?:continue|maintain|work on) (?:this(?: work)?|{itself})(?: any ?more)?(?:[.,]|$)"
            rf"|\b(?:(?:development|maintenance|work) (?:of|on|for) {itself}"
            rf"|(?<![\w/.-]){itself} development) {_HAS_STOPPED}",
        )

    @cached_property
    def has_moved(self) -> _Statement:
        opening = r"(?:^|(?<=[.:!] ))"
        renamed = rf"{opening}{self.names}(?= is now|(?: \w+){{2,3}} into)"
        whole = r"(?:project|repo|repository|package|library|crate|gem)"
        work = r"(?:(?:development|maintenance|(?:source )?code) (?:of|on|for) )?"
        return _Statement(_MOVED, rf"(?:(?:{work}this|{opening}the {self.names}) {whole}|{renamed}){_MOVED}")


def find_notices(blocks: list[Block], project: Project) -> Iterator[Notice]:
    """Each block of a README in which the project declares its end."""
    for scope in scopes(blocks, project.names):
        block = blocks[scope.position]
        if quote := _announcement(block, scope, project):
            successor = find_successor(blocks[scope.position : scope.position + TOP_BLOCKS], project.address)
            claim = split_sentences(lowered(quote))[0]
            words = " ".join(re.findall(r"\w+", claim))
            yield Notice(block.line, words, quote, successor, _force(claim, successor))


def _force(claim: str, successor: str | None) -> Force:
    if successor and _SENDS_AWAY.search(claim):
        return Force.FINAL
    return Force.FORETOLD if _FORETOLD.search(claim) else Force.PLAIN


def find_maintenance_mode(blocks: list[Block], project: Project) -> Notice | None:
    """Where the project says that it takes fixes but no features."""
    statement = _Statement(_MODE, rf"{project.subject}(?: \d)?{_LINK_WORDS}(?: moving)? {_MODE}")
    for scope in scopes(blocks, project.names):
        if quote := _stated(statement, blocks[scope.position], scope):
            return Notice(blocks[scope.position].line, quote, quote)
    return None


def _announcement(block: Block, scope: NoticeScope, project: Project) -> str | None:
    text = lowered(block.text)
    is_prominent = scope.is_own and scope.place <= Prominence.FIRST_SCREEN
    is_opening = scope.is_own and scope.place is Prominence.OPENING
    if is_opening and (_is_banner(text, project) or _is_replaced(block, project)):
        return block.text
    if is_prominent and _has_moved(block, scope, project):
        return block.text
    if scope.is_own and _CHINESE.search(text):
        return block.text
    badges = map(ending_words, block.images if is_prominent else [])
    return _stated(project.has_ended, block, scope) or next(filter(None, badges), None)


def lowered(text: str) -> str:
    return _DISCLAIMER.sub("disclaimed", text[:MAX_BLOCK_CHARS].lower().replace("’", "'"))


def is_asserted(sentence: str, position: int) -> bool:
    """Whether what stands there is said outright, and not asked, supposed or quoted."""
    before = sentence[:position]
    is_quoted = before.count('"') % 2 or before.count("“") > before.count("”")
    return not (sentence.endswith("?") or is_quoted or _HEDGE.search(before.rpartition(",")[2]))


def _is_banner(text: str, project: Project) -> bool:
    words = re.sub(r"^\W+", "", text)
    if re.match(rf"{project.names} ?[-:(–—] ?{_ENDED}\)?$", words):
        return True
    is_its_name = re.match(rf"{project.published_names}\b", words)
    return bool((_BANNER.match(words) and not is_its_name) or _TAG.match(text))


def _has_moved(block: Block, scope: NoticeScope, project: Project) -> bool:
    """A project also "moves to" a language or a tool, whose link leads to a home page."""
    if "mirror" in lowered(block.text) or not _stated(project.has_moved, block, scope):
        return False
    successor = find_successor([block], project.address)
    return bool(successor and not _HOME_PAGE.fullmatch(successor))


def _is_replaced(block: Block, project: Project) -> bool:
    """Only a labelled note counts: a fork that kept the name says the same in its description."""
    label = f"{_LABEL}?" if block.is_admonition else _LABEL
    note = rf"\W*{label}[\w.-]+ {REPLACES} {project.names}(?:[.!]|$)"
    return bool(re.match(note, lowered(block.text)) and find_successor([block], project.address))


def _stated(statement: _Statement, block: Block, scope: NoticeScope) -> str | None:
    """The block's text from the sentence on that makes the statement."""
    sentences = split_sentences(block.text[:MAX_BLOCK_CHARS])
    for number, sentence in enumerate(map(lowered, sentences)):
        match = statement.search(sentence)
        if match and is_asserted(sentence, match.start()) and _is_about_the_whole(match, scope):
            return " ".join(sentences[number:])
    return None


def _is_about_the_whole(match: re.Match[str], scope: NoticeScope) -> bool:
    before = match.string[: match.start()]
    if not scope.is_own and _UNNAMED.search(match[0]):
        return False
    if match.lastgroup == "act":
        return bool(_KEEPERS.search(before))
    # Far down a README, "this plugin" may be one of many that it describes.
    may_be_a_part = scope.place is Prominence.FURTHER_DOWN and not scope.is_on_status
    return not (_LIMITING.search(before) or (may_be_a_part and _PART_KINDS.match(match[0])))
