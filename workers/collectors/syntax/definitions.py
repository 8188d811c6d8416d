"""What a file defines: its functions with their measures, classes, types, constants and macros."""

import re
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Literal, NamedTuple, get_args

from tree_sitter import Node, Query

from workers.collectors.syntax.grammars import Grammar, Match, text_of
from workers.collectors.syntax.preparing import preprocessed, scripts_of

DefinitionKind = Literal["function", "class", "type", "macro", "constant"]
_Kinds = tuple[DefinitionKind, ...]
_KINDS: _Kinds = get_args(DefinitionKind)
_MAX_PARSES = 4
_NAME = re.compile(r"[\w$~?!=#-]{1,80}|(?:operator)?[-+*/%<>=!&|^~()\[\]]{1,4}")
_KEYWORDS = ("if", "for", "while", "switch")  # after an error, `if (a) {` can pass for a function
_WRAPPERS = ("reference_declarator", "parenthesized_declarator")  # these have no `declarator` field
_PARAMETER_GROUPS = ("parameter_declaration", "optional_formal_parameters")  # `a, b int` and `{int a, int b}`
_NO_PARAMETERS = ("comment", "keyword_separator", "positional_separator")


@dataclass(slots=True)
class Definition:
    kind: DefinitionKind
    name: str  # without its qualifiers; empty for an anonymous function
    first_line: int  # where its annotations or its return type begin
    start_line: int  # where its name stands
    end_line: int
    parameters: int = 0
    complexity: int = 1  # cyclomatic, without that of the functions inside it

    def __reduce__(self) -> tuple[type["Definition"], tuple[object, ...]]:
        """Thousands go from the parser to its caller, and the default for slots is slow."""
        return Definition, _FIELDS(self)


_FIELDS = attrgetter(*(field.name for field in fields(Definition)))


class _Span(NamedTuple):
    start: int  # in bytes
    end: int
    definition: Definition
    has_overrun: bool = False


def read_functions(grammar: Grammar, query: Query, text: str) -> list[Definition]:
    return read_definitions(grammar, query, text, ("function",))


def read_definitions(grammar: Grammar, query: Query, text: str, kinds: _Kinds = _KINDS) -> list[Definition]:
    """After a syntax error, a function can swallow the code that follows it. Such a function is ended at
    its closing brace and emptied, and the file is parsed again.
    """
    if grammar.is_preprocessed:
        text = preprocessed(text)
    if grammar.is_in_script_tags:
        text = scripts_of(text)
    source = bytearray(text + "\n", "utf-8", "replace")
    settled: list[_Span] = []
    for _ in range(_MAX_PARSES):
        spans = _measured_spans(grammar.matches(query, bytes(source)), source, kinds)
        overrun = [span for span in spans if span.has_overrun]
        spans = [span for span in spans if not span.has_overrun]
        settled += overrun
        for span in overrun:
            source[span.start : span.end] = re.sub(rb"[^\n]", b" ", source[span.start : span.end])
        if not overrun:
            break
    found = [span.definition for span in sorted(settled + spans, key=lambda span: (span.start, -span.end))]
    # `const f = () => {}` defines one thing.
    others = {(each.name, each.start_line) for each in found if each.kind != "constant"}
    return [each for each in found if each.kind != "constant" or (each.name, each.start_line) not in others]


def _measured_spans(matches: list[Match], source: bytearray, kinds: _Kinds) -> list[_Span]:
    spans = [span for kind, match in _merged(matches, kinds) if (span := _span(kind, match, source))]
    branches = {node.id: node.start_byte for match in matches for node in match.get("branch", ())}
    # Each branch counts for the innermost function around it.
    functions = (span for span in spans if span.definition.kind == "function")
    waiting = sorted(functions, key=lambda span: (-span.start, span.end))
    around: list[_Span] = []
    for offset in sorted(branches.values()):
        while waiting and waiting[-1].start <= offset:
            around.append(waiting.pop())
        while around and around[-1].end <= offset:
            around.pop()
        if around:
            around[-1].definition.complexity += 1
    return spans


def _merged(matches: list[Match], kinds: _Kinds) -> list[tuple[DefinitionKind, Match]]:
    """Several patterns may each tell something of one node."""
    by_node: dict[int, tuple[DefinitionKind, Match]] = {}
    for kind in kinds:
        for match in matches:
            if kind in match:
                _, known = by_node.setdefault(match[kind][0].id, (kind, {}))
                for capture, nodes in match.items():
                    known.setdefault(capture, []).extend(nodes)
    return list(by_node.values())


def _span(kind: DefinitionKind, match: Match, source: bytearray) -> _Span | None:
    node = match[kind][0]
    last = match.get("body", [node])[0]
    named, listed = _follow_declarators(match.get("name", [node])[0])
    name = "" if named == node else _name(named)
    if (name in _KEYWORDS and _is_among_errors(node)) or (kind != "function" and not name):
        return None
    start_line = named.start_point.row + 1
    definition = Definition(
        kind, name, min(start_line, node.start_point.row + 1), start_line, _end_line(last)
    )
    if kind != "function":
        return _Span(node.start_byte, last.end_byte, definition)

    if _is_statement(node, named, source):
        return None
    listed = (
        match["parameters"][0] if "parameters" in match else listed or node.child_by_field_name("parameters")
    )
    definition.parameters = len(match.get("parameter", ())) or _count_parameters(listed)
    if last.has_error and (end := _closing_brace(named, last.end_byte, source)):
        definition.end_line = start_line + source.count(b"\n", named.start_byte, end)
        return _Span(node.start_byte, end, definition, has_overrun=True)
    return _Span(node.start_byte, last.end_byte, definition)


def _is_among_errors(node: Node) -> bool:
    while node.parent and not node.has_error:
        node = node.parent
    return node.has_error


def _is_statement(function: Node, name: Node, source: bytearray) -> bool:
    """After an error, `MACRO(a);` can pass for the head of the next function's body."""
    body = function.child_by_field_name("body") if function.has_error else None
    return body is not None and source.find(b");\n", name.end_byte, body.start_byte) >= 0


def _closing_brace(name: Node, parsed_end: int, source: bytearray) -> int | None:
    """The end of a line that holds only a brace, indented like the name's line, if parsing ran past it."""
    line = source[name.start_byte - name.start_point.column : name.start_byte]
    closing = b"\n" + line[: len(line) - len(line.lstrip())] + b"}\n"
    found = source.find(closing, name.start_byte, parsed_end)
    return found + len(closing) - 1 if found >= 0 else None


def _follow_declarators(node: Node) -> tuple[Node, Node | None]:
    """The name and the parameters, which C wraps in pointers, arrays and brackets."""
    parameters = None
    while True:
        parameters = node.child_by_field_name("parameters") or parameters
        inner = node.child_by_field_name("declarator") or node.child_by_field_name("name")
        if inner is None and node.type in _WRAPPERS and node.named_child_count:
            inner = node.named_children[-1]
        if inner is None:
            return node, parameters
        node = inner


def _name(node: Node) -> str:
    if node.end_byte - node.start_byte > 200:
        return ""
    name = text_of(node).rpartition(".")[2].rpartition(":")[2].strip("\"'").replace("operator ", "operator")
    return name if _NAME.fullmatch(name) else ""


def _end_line(node: Node) -> int:
    """Some nodes take in the line break after them."""
    row, column = node.end_point
    return row + 1 if column or row == node.start_point.row else row


def _count_parameters(listed: Node | None) -> int:
    """By the commas, since some grammars set a parameter's type and default beside it."""
    count, is_next = 0, True
    for node in listed.children if listed else ():
        if node.type == ",":
            is_next = True
        elif is_next and node.is_named and not node.type.endswith(_NO_PARAMETERS) and node.text != b"void":
            count += max(1, _count_parameters(node)) if node.type in _PARAMETER_GROUPS else 1
            is_next = False
    return count
