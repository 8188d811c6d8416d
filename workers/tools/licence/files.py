"""Which files hold licences, and what each of them says."""

import math
import re
from dataclasses import dataclass, field
from functools import lru_cache

from workers.tools.licence.families import family_of
from workers.tools.licence.names import named_licences, offers_choice, spelled_out, tagged_licence
from workers.tools.licence.spdx import (
    COMMONS_CLAUSE,
    FOR_CONTENT,
    PUBLIC_DOMAIN,
    RESTRICTED,
    base_id,
    base_ids,
)
from workers.tools.licence.texts import Found, Words, closest_licence, licence_texts

_PREAMBLE_CHARS = 3000
_TITLE_CHARS = 300
_SHORTEST_TEXT_CHARS = 180
_TIME_LIMITED = ("BUSL-", "FSL-", f"{RESTRICTED}-FSL-")

_PLAIN_NAME = re.compile(
    r"(?:(?:mit-|un)?licen[sc]e|copying(?:\.lesser|\.lib)?)(?:\.(?:md|markdown|txt|rst|adoc|html?))?"
)
_NAME = re.compile(
    r"(?:.*[-_. ])?(?:(?:un)?licen[sc](?:es?|ing)|lisen[sc]e|copying\d?|copyright)(?:[-_. ].*)?"
    r"|(?:gnu[-_])?(?:[al]?gpl|mpl|epl|apache|artistic|bsd|mit)(?:[-_]?v?\d[\d.]{0,3})?(?:\.(?:md|txt"
    r"|html?))?"
)
_NOT_PROSE = re.compile(
    r"\.(?:py|go|rs|[cm]?[jt]sx?|rb|java|kt|cs|php|sh|[ch]|[ch]pp|cc|ya?ml|toml|json|xml|svg|png|jpg|gradle"
    r"|cmake|tm?pl|lock|hbs|ini|cfg|bat|ps1|pl|pm|swift|exs?|snap|css|vue|license)$|header|template|^\."
)
_SIDE_NAME = re.compile(
    r"(?:third|3rd)[-_ ]?party|dependenc|vendor|bundled|external|notice|binary|commercial|comm-"
    r"|enterprise|eula|[-_.](?:docs?|examples?|samples?|logos?|fonts?|assets?)\b"
)
# Where a file turns from the project's licence to those of code that it carries.
_BUNDLED_PART = re.compile(
    r"\b(?:(?:third|3rd) party (?:licenses?|notices?|software|code|components?|librar|dependenc)"
    r"|subcomponents|bundle[sd] "
    r"|externally maintained|vendored|(?:portions|parts) of (?:\w+ ){1,4}(?:are|is) "
    r"(?:licensed|covered|under)"
    r"|(?:this|the) (?:\w+ ){1,2}(?:also )?(?:includes|contains|incorporates|uses|embeds) (?:\w+ ){0,3}"
    r"(?:code|software|portions|parts|components|librar|files|copy|work)"
    r"|(?:code|files?|portions?|parts?) (?:\w+ ){0,8}(?:derived|adapted|taken|copied|borrowed|ported"
    r"|based) (?:from|on)"
    r"|the following (?:files|components|libraries|license applies)|licenses? for (?!the specific|most|this))"
)
_DEDICATION = re.compile(
    r"(?<!not )(?:(?:is|are|placed|released|dedicated) (?:hereby )?(?:in|into|to) the|^"
    r"(?:\w+ ){0,9})\s?public domain"
    r"|author disclaims copyright"
)
_RESTRICTION = re.compile(
    r"\b(?:(?:non ?commercial|personal|research|evaluation|academic) (?:\w+ ){0,3}(?:use|purposes?) only"
    r"|(?:only|solely) (?:\w+ ){0,3}for (?:\w+ ){0,3}non ?commercial"
    r"|(?:may|must|shall|can) ?not (?:be )?(?:used?|sell|sold|offer|resell) (?:\w+ ){0,8}(?:commercial"
    r"|saas|multi tenant|compet)"
    r"|commercial (?:use|usage|purposes?) (?:\w+ ){0,4}(?:prohibited|forbidden|not (?:permitted|allowed)"
    r"|requires?)"
    r"|free for (?:personal|non ?commercial|research|academic)|may only be used in production"
    r"|commercial license must be obtained"
    r"|with the following additional (?:conditions|restrictions))"
)


@dataclass(frozen=True)
class Reading:
    own: list[Found] = field(default_factory=list)
    bundled: list[Found] = field(default_factory=list)
    mentioned: list[Found] = field(default_factory=list)  # named in the project's own words
    is_choice: bool = False
    has_text: bool = False  # holds a licence's wording, not only its name


def is_licence_file(path: str) -> bool:
    folder, _, name = path.lower().rpartition("/")
    return bool((_NAME.fullmatch(name) or folder in {"licenses", "licences"}) and not _NOT_PROSE.search(name))


def is_plainly_named(path: str) -> bool:
    """LICENSE or COPYING, as opposed to LICENSE-fonts."""
    return bool(_PLAIN_NAME.fullmatch(path.lower()))


def is_side_file(path: str) -> bool:
    """Terms of third-party code, a paid edition or something other than the code."""
    return bool(_SIDE_NAME.search(path.lower()))


@lru_cache(maxsize=32)  # history and bundled code repeat texts
def read_licence_file(text: str, *, thorough: bool) -> Reading:
    """Without `thorough`, rare licences go unrecognised, which saves 150 ms each."""
    words = spelled_out(text)
    texts = licence_texts(words)
    is_long = not texts and len(words.text) > _PREAMBLE_CHARS
    first_text = words.start_of(texts[0].line) if texts else _PREAMBLE_CHARS
    # Long terms of no known form name other licences in passing; only their title counts.
    preamble = words.text[: _TITLE_CHARS if is_long else min(first_text, _PREAMBLE_CHARS)]
    tag = tagged_licence(text[:_PREAMBLE_CHARS])
    mentioned = [tag] if tag else named_licences(words, len(preamble))
    needs_comparison = not texts and len(words.text) > _SHORTEST_TEXT_CHARS and (is_long or not mentioned)
    if thorough and needs_comparison and (closest := closest_licence(text)):
        return Reading([Found(closest, 1)], has_text=True)
    if not texts and not mentioned:
        return Reading(_restriction(words) or _dedication(words))
    if len(texts) == 2 and texts[0].licence.startswith("EPL-2") and "Classpath" in texts[1].licence:
        return Reading(texts, is_choice=True, has_text=True)  # the EPL's "secondary license" is a choice
    is_choice = offers_choice(preamble)
    own, bundled = _split(words, texts, mentioned, is_choice)
    if not bundled and not is_choice and all(family_of(each.licence) == "permissive" for each in own):
        own += _restriction(words)
    return Reading(own, bundled, mentioned, is_choice, has_text=bool(texts))


def _split(
    words: Words, texts: list[Found], mentioned: list[Found], is_choice: bool
) -> tuple[list[Found], list[Found]]:
    """The project's own licences, and those that follow a turn to third-party code."""
    if texts and texts[0].licence.startswith(_TIME_LIMITED):  # these quote the licence that they turn into
        return texts[:1], []
    for_code = [each for each in mentioned if not each.licence.startswith(FOR_CONTENT)]
    first = (for_code or texts or mentioned)[0]
    printed = {base_id(each.licence) for each in texts}
    announced = [each for each in for_code if each is first or base_id(each.licence) in printed]
    found = [*(mentioned if is_choice or not texts else announced), *texts]
    turn = _BUNDLED_PART.search(words.text, words.start_of(first.line + 1)) if len(found) > 1 else None
    turn_line = words.line_at(turn.start()) if turn else math.inf
    own = [each for each in found if each.line < turn_line or each.licence == COMMONS_CLAUSE]
    own_ids = {name for each in own for name in base_ids(each.licence)}
    return own, [each for each in found if base_id(each.licence) not in own_ids]


def _restriction(words: Words) -> list[Found]:
    match = _RESTRICTION.search(words.text)
    return [Found(RESTRICTED, words.line_at(match.start()))] if match else []


def _dedication(words: Words) -> list[Found]:
    match = _DEDICATION.search(words.text[:_PREAMBLE_CHARS])
    return [Found(PUBLIC_DOMAIN, words.line_at(match.end() - 1))] if match else []
