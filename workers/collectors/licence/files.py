"""Which files hold licences, and what each of them says."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from schemas.diligence.licences.spdx import base_id
from workers.collectors.cache.results import cached
from workers.collectors.licence.names import named_licences, offers_choice, spelled_out, tagged_licence
from workers.collectors.licence.parts import split
from workers.collectors.licence.restrictions import unnamed_terms
from workers.collectors.licence.texts import Found, LicenceWords, calls_itself_variant, licence_texts

_PREAMBLE_CHARS = 3000
_TITLE_CHARS = 300
_MAX_JOINING_CHARS = 300
_MAX_MENTIONS = 40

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
_CREDITS_NAME = re.compile(r"notice|legal|authors|contributors|credits|thanks|party|patents")


@dataclass(frozen=True)
class Reading:
    own: list[Found] = field(default_factory=list)
    bundled: list[Found] = field(default_factory=list)
    mentioned: list[Found] = field(default_factory=list)  # named in the project's own words
    is_choice: bool = False
    has_text: bool = False  # holds a licence's wording, not only its name
    is_designated: bool = False  # a manifest or a link says that this file is the licence


def is_licence_file(path: str) -> bool:
    folder, _, name = path.lower().rpartition("/")
    return bool((_NAME.fullmatch(name) or folder in {"licenses", "licences"}) and not _NOT_PROSE.search(name))


def is_plainly_named(path: str) -> bool:
    """LICENSE or COPYING, as opposed to LICENSE-fonts."""
    return bool(_PLAIN_NAME.fullmatch(path.lower()))


def is_side_file(path: str) -> bool:
    """Terms of third-party code, a paid edition or something other than the code."""
    return bool(_SIDE_NAME.search(path.lower()))


def is_credits(path: str) -> bool:
    """A legal file that is mostly about who wrote what."""
    return bool(_CREDITS_NAME.search(path.lower().rpartition("/")[2]))


@cached
@lru_cache(maxsize=32)  # history and bundled code repeat texts
def read_licence_file(text: str, *, thorough: bool) -> Reading:
    """Without `thorough`, rare licences go unrecognised, and reading takes a tenth of the time."""
    words = spelled_out(text)
    texts = licence_texts(text, words, thorough=thorough)
    is_long = not texts and len(words.text) > _PREAMBLE_CHARS
    first_text = words.start_of(texts[0].line) if texts else _PREAMBLE_CHARS
    # Long terms of no known form name other licences in passing; only their title counts.
    preamble = words.text[: _TITLE_CHARS if is_long else min(first_text, _PREAMBLE_CHARS)]
    tag = tagged_licence(text[:_PREAMBLE_CHARS])
    named_chars = 0 if is_long and calls_itself_variant(text) else len(preamble)
    mentioned = [tag] if tag else named_licences(words, named_chars)[:_MAX_MENTIONS]
    if not texts and not mentioned:
        return Reading(unnamed_terms(words), is_choice=not is_long and offers_choice(preamble))
    if _is_secondary_licence(texts):
        return Reading([texts[0], texts[-1]], is_choice=True, has_text=True)
    is_choice = offers_choice(preamble) or _is_joined_by_or(words, texts)
    own, bundled = split(words, texts, mentioned, is_choice)
    return Reading(own, bundled, mentioned, is_choice, has_text=bool(texts))


def _is_secondary_licence(texts: list[Found]) -> bool:
    """Java's custom: the EPL or CDDL, followed by the GPL with the Classpath exception, is a choice."""
    return (
        len({base_id(each.licence) for each in texts}) == 2
        and texts[0].licence.startswith(("EPL-2", "CDDL-"))
        and "Classpath" in texts[-1].licence
    )


def _is_joined_by_or(words: LicenceWords, texts: list[Found]) -> bool:
    if len(texts) < 2 or not texts[0].last_line:
        return False
    joint = words.between(texts[0].last_line + 1, texts[1].line)[:_MAX_JOINING_CHARS]
    return joint.startswith(("or ", "alternative"))
