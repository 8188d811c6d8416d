"""What a file imports."""

import re
from typing import NamedTuple

from tree_sitter import Query

from workers.collectors.syntax.grammars import Grammar, text_of
from workers.collectors.syntax.preparing import includes_of, scripts_of

_MAX_STATEMENT_CHARACTERS = 4000
_NEXT_PARAGRAPH = re.compile(r"\n\n\S")


class Import(NamedTuple):
    module: str  # as the file spells it, without quotes
    member: str = ""


def importing_part(grammar: Grammar, text: str) -> str:
    """What the parser needs to see, which is little of most files."""
    text = text.replace("\r\n", "\n")
    if grammar.is_preprocessed:
        text = includes_of(text)
    if grammar.is_in_script_tags:
        text = scripts_of(text)
    return _head(text, grammar.import_words) if grammar.import_words else text


def read_imports(grammar: Grammar, query: Query, text: str) -> set[Import]:
    return {
        Import(text_of(match["module"][0]).strip("<>"), *map(text_of, match.get("member", ())))
        for match in grammar.matches(query, text.encode(errors="replace"))
    }


def _head(text: str, words: list[str]) -> str:
    """Up to the paragraph after the last import. A snapshot has no time to parse every file to its end."""
    last = max(map(text.rfind, words), default=-1)
    if last < 0:
        return ""
    furthest = last + _MAX_STATEMENT_CHARACTERS
    following = _NEXT_PARAGRAPH.search(text, last, furthest)
    return text[: following.start() if following else furthest] + "\n"
