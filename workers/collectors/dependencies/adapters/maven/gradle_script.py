"""One Gradle script as it is written, in Groovy or Kotlin, before any name in it is looked up."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from workers.collectors.dependencies.tokens import (
    SLASH_COMMENTS,
    Token,
    Tokens,
    labelled,
    split,
    syntax,
    tokenize,
    written,
)

_SLASHY_STRING = r"(?:(?<=[~(,])|(?<=[~,=] ))/(?:\\.|[^/\\\n]){1,300}+/"
GRADLE = syntax(rf"{SLASH_COMMENTS}|\A#!.*|{_SLASHY_STRING}|`")

_OWNERS = re.compile(r"^(?:(?:rootProject|project|parent|gradle|this|ext|extra)(?:\.|$))+")
_DECLARING = {"def", "val", "var", "String", "Map", "List"}
_MODIFIERS = {"const", "private", "internal", "public", "static", "final"}
_CONTROL = {"if", "else", "when", "for", "switch", "try", "catch"}
_MAX_CONDITION_TOKENS = 100  # what follows a condition without braces is read once more for each
_NAMING_CALLS = ("named", "getByName", "create", "register", "maybeCreate", "project")
_FOR_THE_BUILD = ("buildscript", "pluginManagement", "initscript")
_ADDRESSING = ("url", "setUrl", "maven")
# In a block of dependencies, these declare none.
_RULES = {"components", "modules", "attributesSchema", "registerTransform", "artifactTypes", "println"}
_RULES |= {"configurations", "logger", "exclude", "ext"}


class Declaration(NamedTuple):
    configuration: str
    arguments: Tokens
    options: Tokens  # the block that follows
    blocks: tuple[str, ...]  # the names of those around it
    line: int


@dataclass
class Script:
    variables: dict[str, Tokens] = field(default_factory=dict)  # empty where it gets several values
    declarations: list[Declaration] = field(default_factory=list)
    constraints: list[Declaration] = field(default_factory=list)  # which set a version and add nothing
    applied: list[Tokens] = field(default_factory=list)  # the places of other scripts
    repositories: list[Tokens] = field(default_factory=list)  # the addresses that dependencies come from
    boms: list[Tokens] = field(default_factory=list)  # as Spring's plug-in imports them
    plugins: list[Tokens] = field(default_factory=list)  # the statements that ask for them


def variable_name(word: str) -> str:
    return _OWNERS.sub("", word)


def parse_script(text: str) -> Script:
    script = Script()
    _read_block(script, tokenize(text, GRADLE), (), "")
    return script


def _statements(tokens: Tokens) -> Iterator[Tokens]:
    statement: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if token.mark not in ("\n", ";"):
            statement.append(token)
            continue
        goes_on = following is not None and (following.mark == "." or following.bracket == "{")
        if statement and not goes_on and statement[-1].mark not in (",", "=", "+", ":"):
            yield statement
            statement = []
    if statement:
        yield statement


def _read_block(script: Script, tokens: Tokens, blocks: tuple[str, ...], owner: str) -> None:
    """`owner` is the path of the Kotlin objects that hold the block."""
    for statement in _statements(tokens):
        while len(statement) > 1 and statement[0].word in _MODIFIERS:
            statement = statement[1:]
        first = statement[0].word
        is_assignment = _assign(script, statement, blocks, owner)
        holder, _, method = first.rpartition(".")
        if first in ("apply", "project.apply") or (first == "from" and blocks[-1:] == ("apply",)):
            _apply(script, statement)
        elif holder.endswith("dependencies") and method.endswith(("add", "mplementation", "api", "Only")):
            _declare(script, [statement[0]._replace(text=method), *statement[1:]], blocks)
        elif method in _ADDRESSING and _serves_dependencies((*blocks, holder)):
            _note_repository(script, statement)
        elif method == "mavenBom":
            script.boms.append(_arguments(statement))
        elif blocks[-1:] == ("plugins",):
            script.plugins.append(statement)
        elif method == "force" and not any(name.startswith(_FOR_THE_BUILD) for name in blocks):
            line = statement[0].line
            script.constraints.append(Declaration("", _arguments(statement), (), blocks, line))
        for index, token in enumerate(statement):
            if token.bracket != "{":
                continue
            head = statement[max(index - 6, 0) : index]
            inner = (*blocks, _block_name(head))
            if head and head[-1].word.rpartition(".")[2] == "dependencies" and not is_assignment:
                _read_dependencies(script, token.inner, inner)
            else:
                is_object = first in ("object", "class") and index > 1
                _read_block(
                    script, token.inner, inner, f"{owner}{statement[1].text}." if is_object else owner
                )


def _block_name(head: Tokens) -> str:
    """Only what names a source set or project. A condition that speaks of tests says nothing."""
    if not head or head[0].word in _CONTROL:
        return ""
    if head[0].word in ("val", "fun") and len(head) > 1:
        return head[1].word
    if head[0].word.endswith(_NAMING_CALLS) and len(head) > 1:
        return "".join(token.string for token in head[1].inner)
    return head[0].word


def _apply(script: Script, statement: Tokens) -> None:
    arguments = _arguments(statement)
    if place := arguments if statement[0].word == "from" else labelled(arguments).get("from"):
        script.applied.append(place)


def _serves_dependencies(blocks: tuple[str, ...]) -> bool:
    is_for_others = any(name.startswith((*_FOR_THE_BUILD, "publishing", "upload")) for name in blocks)
    return not is_for_others and any(name.endswith("repositories") for name in blocks)


def _note_repository(script: Script, statement: Tokens) -> None:
    arguments = _arguments(statement)
    address = labelled(arguments).get("url") or [token for token in arguments if token.mark != "="]
    if len(address) == 2 and address[1].bracket == "(":  # as in `uri("…")`
        address = address[1].inner
    if address:
        script.repositories.append(address)


def _arguments(statement: Tokens) -> Tokens:
    """Groovy may leave out the brackets."""
    if len(statement) > 1 and statement[1].bracket == "(":
        return statement[1].inner
    return [token for token in statement[1:] if token.bracket != "{"]


def _read_dependencies(script: Script, tokens: Tokens, blocks: tuple[str, ...]) -> None:
    if any(name.startswith(_FOR_THE_BUILD) for name in blocks):
        return
    for statement in _statements(tokens):
        first = statement[0].word
        nested = [token.inner for token in statement if token.bracket == "{"]
        if (first in _CONTROL or first == "constraints") and len(statement) <= _MAX_CONDITION_TOKENS:
            unbraced = statement[1:] if first == "else" else statement[2:]
            for inner in nested or [unbraced]:
                _read_dependencies(script, inner, (*blocks, first))
        elif not _assign(script, statement, blocks, "") and first.partition(".")[0] not in _RULES:
            _declare(script, statement, blocks)


def _declare(script: Script, statement: Tokens, blocks: tuple[str, ...]) -> None:
    configuration, arguments = statement[0].text, _arguments(statement)
    if configuration == "add" and len(parts := split(arguments)) > 1:
        configuration, arguments = written(parts[0]).strip('"'), parts[1]
    options = statement[-1].inner if statement[-1].bracket == "{" else ()
    is_constraint = "constraints" in blocks or "dependencyManagement" in blocks
    declaration = Declaration(configuration, arguments, options, blocks, statement[0].line)
    (script.constraints if is_constraint else script.declarations).append(declaration)


def _assign(script: Script, statement: Tokens, blocks: tuple[str, ...], owner: str) -> bool:
    """Record the variable that a statement sets, if it does."""
    is_declared = statement[0].word in _DECLARING and len(statement) > 1
    target, *rest = statement[1:] if is_declared else statement
    name = variable_name(target.word)
    is_extra = name != target.word or any(
        each.endswith(("ext", "extra", "extra.apply")) for each in blocks[-1:]
    )
    if is_declared and len(rest) > 2 and rest[0].mark == ":":
        rest = rest[2:]
    if len(rest) > 2 and rest[0].bracket == "[" and rest[1].mark == "=":
        name = ".".join(filter(None, (name, written(rest[0].inner).strip('"'))))
        rest = rest[1:]
    if len(rest) > 1 and rest[0].mark == "=" and rest[1].mark != "=":
        value: Tokens = rest[1:]
    elif len(rest) == 3 and (rest[0].word, rest[1].word) == ("by", "extra"):
        value = rest[2].inner
    elif is_extra and name == "set" and len(parts := split(_arguments(statement))) == 2:
        name, value = written(parts[0]).strip('"'), parts[1]
    else:
        return is_declared
    # In any other block, this sets a plug-in's option.
    if is_declared or is_extra or not blocks or name.partition(".")[0] in script.variables:
        _set(script.variables, owner + name, value)
    return True


def _set(variables: dict[str, Tokens], name: str, value: Tokens) -> None:
    is_same = written(variables.get(name, value)) == written(value)
    variables[name] = value if is_same else ()
    for key, inner in _map_entries(value).items():
        _set(variables, f"{name}.{key}"[:300], inner)


def _map_entries(value: Tokens) -> dict[str, Tokens]:
    if len(value) == 1 and value[0].bracket == "[":
        return labelled(value[0].inner)
    if len(value) == 2 and value[0].word == "mapOf":
        return {part[0].text: part[2:] for part in split(value[1].inner) if len(part) > 2}
    return {}
