"""The project that a deprecation notice sends its readers to."""

import re
from collections.abc import Iterator

REPLACES = r"(?:is (?:a|the) (?:replacement for|successor (?:of|to))|replaces|supersedes)"
_NOTICE_LINES = 12
_NOTICE_CHARS = 2000
_CUE = re.compile(
    r"\b(?:in favou?r of|(?:superseded|replaced|succeeded) (?:by|with)|successor(?: is|:|,)"
    r"|(?:moved?|moving|migrated?|migrating|switch(?:ing)?|merged|upgrade) (?:over |on )?(?:to|into)"
    r"|(?:please|instead,?|should|to) use|(?<=[.:,!-] )use|consider(?: using)?|recommend(?: using)?|check out"
    r"|continues? (?:at|in|as)|new (?:home|repository|location)(?: is)?(?: at)?|alternatives? (?:like"
    r"|such as))\b"
    r"|请使用|迁移[至到]",
    re.IGNORECASE,
)
_TARGET = re.compile(
    r"\[(?P<label>[^\[\]]{1,80})\](?:\((?P<link>[^()\s]{1,200}))?"
    r"|(?P<url>https?://[^\s<>()\"'*`]{1,200})|`(?P<code>[\w@./-]{2,80})[` ]"
)
_LINK_BEFORE_CUE = re.compile(rf"[(<](https?://[^\s<>()]{{1,200}})[)>`_*]{{1,5}} {REPLACES}\b")
_BARE_NAME = re.compile(r" ([\w@][\w./-]{1,60}) instead\b")
_DISCUSSION = re.compile(r"/(?:issues|pull|discussions|blog|wiki)\b|\.md\b")
_TARGET_DISTANCE = 50


def find_successor(lines: list[str], name: str) -> str | None:
    """A URL or a name, from the lines that start at the notice. Never the project `name` itself."""
    text = " ".join(" ".join(line.lstrip("> ") for line in lines[:_NOTICE_LINES]).split())[:_NOTICE_CHARS]
    itself = (f"/{name.lower()}", "/here", "/this", "/it")
    found = (each.strip("`*_.,/") for each in _candidates(text))
    return next((each for each in found if not f"/{each}".lower().endswith(itself)), None)


def _candidates(text: str) -> Iterator[str]:
    for cue in _CUE.finditer(text):
        clause = re.split(r"[.!] ", text[cue.end() :], maxsplit=1)[0]
        target = _TARGET.search(clause)
        if bare := _BARE_NAME.match(clause):
            yield bare[1]
        elif target and target.start() <= _TARGET_DISTANCE:
            link = target["link"] or target["url"] or ""
            if not _DISCUSSION.search(link):
                yield link if link.startswith("http") else target["label"] or target["code"]
    yield from _LINK_BEFORE_CUE.findall(text)
