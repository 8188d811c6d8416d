"""Licences as people name them in prose: "the GNU GPL, version 2 or later", "Apache 2"."""

import re
from functools import lru_cache
from itertools import pairwise

from schemas.diligence.licences.spdx import (
    COMMONS_CLAUSE,
    RESTRICTED,
    current_id,
    id_for_name,
    normalise,
    render,
)
from workers.collectors.licence.texts import Found, LicenceWords

_MAX_STATED_CHARACTERS = 300  # a text that reaches this may have been cut
_AND = re.compile(r"\sand\s", re.IGNORECASE)
_VERSION = r"(?: licen[sc]e)?(?: version| ver)? ?v? ?"
_NAMES = {
    "MIT-0": r"mit 0|mit no attribution",
    "MIT": r"(?:mit|expat) license|(?<!\d{4} )mit(?! edu)",
    "Apache-2.0": (
        rf"(?:apache(?: software| public)?|asl){_VERSION}2(?: 0)?|apache "
        rf"(?:software )?license(?! version 1| 1)|(?:(?<=mit and )|(?<=mit or ))apache"
    ),
    "BSD-3-Clause": (
        r"bsd(?: license)? ?3(?: clause)?|(?:3|three) clause bsd|(?:new|modified|revised) bsd"
        r"|eclipse distribution license"
    ),
    "BSD-2-Clause": r"bsd(?: license)? ?2(?: clause)?|(?:2|two) clause bsdl?|simplified bsd|freebsd license",
    "0BSD": r"0bsd|zero clause bsd",
    "ISC": r"isc license|(?<!\d{4} )(?<!inc )isc(?! org)",
    "Unlicense": r"unlicense",
    "Zlib": r"zlib(?: libpng)? license",
    "WTFPL": r"wtfpl",
    "CC0-1.0": r"cc0|creative commons zero",
    "CC-BY-NC-SA-4.0": r"(?:cc by nc sa|attribution noncommercial sharealike) 4 0",
    "CC-BY-NC-ND-4.0": r"(?:cc by nc nd|attribution noncommercial noderivatives) 4 0",
    "CC-BY-NC-4.0": r"(?:cc by nc|attribution noncommercial) 4 0",
    "CC-BY-SA-4.0": r"(?:cc by sa|attribution sharealike) 4 0",
    "CC-BY-4.0": r"(?:cc by|commons attribution) 4 0",
    "MPL-2.0": rf"(?:mozilla public|mpl){_VERSION}2(?: 0)?",
    "MPL-1.1": rf"(?:mozilla public|mpl){_VERSION}1 1",
    "EPL-2.0": rf"(?:eclipse public|epl){_VERSION}2(?: 0)?",
    "EPL-1.0": rf"(?:eclipse public|epl){_VERSION}1(?: 0)?|eclipse public license(?= the same as clojure)",
    "EUPL-1.2": rf"(?:european union public|eupl){_VERSION}1 2",
    "AFL-2.0": rf"academic free{_VERSION}2 0",
    "AFL-2.1": rf"academic free{_VERSION}2 1",
    "Artistic-2.0": rf"artistic{_VERSION}2(?: 0)?",
    "Artistic-1.0-Perl OR GPL-1.0-or-later": r"same (?:terms|license) as (?:the )?perl",
    "BSD-2-Clause OR Ruby": r"same (?:terms|license) as ruby",
    "RPL-1.5": rf"(?:reciprocal public|rpl){_VERSION}1 5",
    "OSL-3.0": rf"(?:open software|osl){_VERSION}3(?: 0)?",
    "CDDL-1.0": rf"(?:common development and distribution(?: license cddl)?|cddl){_VERSION}1 0",
    "CDDL-1.1": rf"(?:common development and distribution(?: license cddl)?|cddl){_VERSION}1 1",
    "MS-PL": r"microsoft public license|ms pl",
    "PostgreSQL": r"postgresql license",
    "PolyForm-Noncommercial-1.0.0": r"polyform noncommercial",
    "Vim": r"same (?:terms|license) as vim|vim license",
    "BSL-1.0": r"boost (?:software )?license|bsl 1 0",
    "BUSL-1.1": r"business source license|bu?sl 1 1",
    "SSPL-1.0": r"server side public license|sspl(?:v1)?",
    "Elastic-2.0": rf"elastic{_VERSION}2(?: 0)?|elv2",
    COMMONS_CLAUSE: r"commons clause",
    f"{RESTRICTED}-RSAL": r"redis source available license|rsalv2",
}
_GNU_NUMBER = r"(?:2 1|1(?! 1)|[23])(?: 0)?"
_GNU = (
    rf"(?:version (?P<before>{_GNU_NUMBER})(?P<later_before> or later)? of the )?(?:gnu )?"
    r"(?P<kind>(?:affero |lesser |library )?(?:gnu )?(?:general public license|gpl)"
    r"|lesser gnu public license|[al]gpl)"
    r"(?: (?:the )?[al]?gpl)?(?: license)?(?: as published by the free software foundation(?: inc)?)?"
    r"(?: either)?"
    rf"(?:(?: version)? ?v? ?(?P<after>{_GNU_NUMBER})(?: of the license)?"
    r"(?P<later> or (?:at your (?:option|choice) )?(?:any |a )?(?:later|newer|higher|above))?)?"
)
_IDS = list(_NAMES)
_NAME = re.compile(
    rf"\b(?:{_GNU}|"
    + "|".join(f"(?P<n{index}>{name})" for index, name in enumerate(_NAMES.values()))
    + r"|(?<=the )(?P<other>[a-z]{3,12}(?: \d \d)?)(?= (?:\w+ ){0,3}license))\b"
)
_VARIANT = re.compile(r" (\w{1,20}(?: \w{1,20}){0,2}?) license")  # as in "the BSD 3-Clause Clear License"
_PLUS = re.compile(r"(GPL[ -]?v?[\d.]{1,3})\+", re.IGNORECASE)
_TAG = re.compile(r"SPDX-License-Identifier:[ \t|]*((?:(?<= OR)\n|(?<= AND)\n|[\w.+() -]){1,200})")
_LINK_MARKUP = re.compile(r"\](?:\[[\w-]*\]|\([^()\s]*\))|[\[`]")
_CHOICE = re.compile(
    r"\b(?:(?:dual|dually|doubly|double|tri|triple|multi) licens"
    r"|(?:under|terms of|terms|conditions of|choose|use|using|to) either(?! version| express)"
    r"|either (?:of|license)"
    r"|at your (?:option|choice|discretion)(?! any later)|(?:your|the) choice of|choose (?:whichever"
    r"|between|one|which|from|to use)"
    r"|(?:one|any) of (?:the following|the two|two|these)|you (?:may|can) (?:choose|select|pick)"
    r"|alternatively|disjunctive|eclipse distribution license)"
)
_LEAD_CHARS = 80
_NO_GRANT = re.compile(
    r"(?:compatib\w+ with|similar to|unlike|instead of|(?:previously|formerly) (?:\w+ ){0,3}under)"
    r" (?:the )?(?:terms of the )?$"
)
_FOR_SALE = re.compile(r"\b(?:commercial|proprietary) (?:\w+ )?licens")
_BARE_GNU = re.compile(r"(?:gnu )?(lesser |l)?(?:gpl|general public licen[sc]e)")
_OR_BETWEEN = re.compile(r"(?:\w+ ){0,12}?or (?:under )?(?:the )?(?:terms of the )?(?:gnu )?")


def spelled_out(text: str) -> LicenceWords:
    """The words of a text, with the plus of "GPLv2+" kept."""
    return LicenceWords(_PLUS.sub(r"\1 or later", text))


def named_licences(words: LicenceWords, end: int | None = None) -> list[Found]:
    """Licences named before position `end`. A GNU licence counts only with its version."""
    return [
        Found(licence, words.line_at(match.start()))
        for match, licence in _grants(words.text[:end])
        if licence
    ]


@lru_cache(maxsize=4)  # a text is asked for its licences, and then for a choice among them
def _grants(prose: str) -> list[tuple[re.Match[str], str | None]]:
    """Each name with its id, but for those that serve a comparison or tell of the past."""
    return [
        (match, licence)
        for match in _NAME.finditer(prose)
        if ((licence := _id_of(match)) or match["kind"])
        and not _NO_GRANT.search(prose[max(match.start() - _LEAD_CHARS, 0) : match.start()])
        and not prose.startswith(" compatible", match.end())
    ]


def _id_of(match: re.Match[str]) -> str | None:
    if match["other"]:
        return id_for_name(match["other"])
    if not (kind := match["kind"]):
        licence = _IDS[int(str(match.lastgroup)[1:])]
        variant = _VARIANT.match(match.string, match.end())
        return (variant and current_id(f"{licence}-{variant[1].replace(' ', '-')}")) or licence
    family = "AGPL" if kind.startswith("a") else "LGPL" if kind.startswith("l") else "GPL"
    number = match["before"] or match["after"]
    if not number:
        return "AGPL-3.0-only" if family == "AGPL" else None
    version = "2.1" if number.startswith("2 1") else f"{number[0]}.0"
    return f"{family}-{version}-{'or-later' if match['later'] or match['later_before'] else 'only'}"


def offers_choice(prose: str) -> bool:
    """Whether the text of `LicenceWords` lets the reader pick among licences."""
    grants = _grants(prose)
    if _CHOICE.search(prose):
        # A choice between one licence and buying another says nothing of further texts in the file.
        return not _FOR_SALE.search(prose) or len({licence for _, licence in grants if licence}) > 1
    # Only the opening statement counts: further on, "or" joins licences in explanations too.
    joints = (prose[one.end() + 1 : other.start()] for (one, a), (other, b) in pairwise(grants) if a != b)
    return bool(_OR_BETWEEN.fullmatch(next(joints, "")))


def tagged_licence(text: str) -> Found | None:
    """The first valid SPDX-License-Identifier line."""
    tag = _TAG.search(_LINK_MARKUP.sub("", text))
    licence = tag and normalise(" ".join(tag[1].split()).strip(" -"))
    return Found(licence, tag.string.count("\n", 0, tag.start()) + 1) if tag and licence else None


def expression_of(name: str) -> str | None:
    """What a short declaration means, be it valid SPDX or "MIT/Apache 2"."""
    if expression := normalise(name.replace("/", " OR ")):
        return expression
    licences = [found.licence for found in named_licences(spelled_out(name))]
    if not licences:
        return None
    return render([licences] if " and " in name.lower() else [[licence] for licence in licences])


@lru_cache(maxsize=1024)
def whole_expression_of(stated: str) -> str | None:
    """For a declaration that no licence text backs up. None where only some of its terms can be named."""
    if len(stated) >= _MAX_STATED_CHARACTERS:
        return None
    if expression := normalise(stated):
        return expression
    if gnu := _BARE_GNU.fullmatch(stated.strip().lower()):
        return any_gnu_version(is_lesser=bool(gnu[1]))
    terms = [expression_of(term) for term in _AND.split(stated)]
    return None if any(terms) and not all(terms) else expression_of(stated)


def any_gnu_version(*, is_lesser: bool) -> str:
    """A GNU licence lets the reader choose its version where none is named."""
    return "LGPL-2.0-or-later" if is_lesser else "GPL-1.0-or-later"
