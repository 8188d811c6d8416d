"""The records of `grammars.toml`. A grammar's wheel is loaded when a file first needs it."""

import importlib
import tomllib
import warnings
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from tree_sitter import Language, Node, Parser, Query, QueryCursor

Match = dict[str, list[Node]]


@dataclass(frozen=True)
class Grammar:
    loader: str
    languages: list[str] = field(default_factory=list)
    suffixes: dict[str, list[str]] = field(default_factory=dict)
    is_preprocessed: bool = False
    is_in_script_tags: bool = False
    functions: str = ""
    other_definitions: str = ""
    imports: str = ""
    import_words: list[str] = field(default_factory=list)

    @property
    def definitions(self) -> str:
        return self.functions + self.other_definitions

    @cached_property
    def parser(self) -> Parser:
        return Parser(self._language)

    @cached_property
    def _language(self) -> Language:
        module, _, name = self.loader.partition(":")
        # Some wheels still give their grammar as an address.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            return Language(getattr(importlib.import_module(module), name)())

    def query(self, name: str) -> Query:
        return _compiled(self._language, getattr(self, name))

    def matches(self, query: Query, source: bytes) -> list[Match]:
        return [captures for _, captures in QueryCursor(query).matches(self.parser.parse(source).root_node)]

    def extending(self, base: "Grammar") -> "Grammar":
        return replace(
            self,
            is_preprocessed=base.is_preprocessed,
            functions=base.functions + self.functions,
            other_definitions=base.other_definitions + self.other_definitions,
            imports=base.imports + self.imports,
            import_words=base.import_words,
        )


_compiled = cache(Query)


@cache
def grammars() -> dict[str, Grammar]:
    found: dict[str, Grammar] = {}
    for name, record in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items():
        base = record.pop("extends", None)
        found[name] = Grammar(**record).extending(found[base]) if base else Grammar(**record)
    return found


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
