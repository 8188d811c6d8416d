"""mix.lock, and the literal declarations of mix.exs, which is never run."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterator

from schemas.diligence.ecosystems import HEX
from schemas.messages import message
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.parsing import read_beside
from workers.collectors.dependencies.tokens import (
    Token,
    Tokens,
    TokenShape,
    flattened,
    labelled,
    split,
    syntax,
    tokenize,
    written,
)

_SIGIL = r"""~[a-zA-Z](?:/(?:\\.|[^/\\])*+/?|\|[^|]*+\|?)|~[rR](?:\{(?:\\.|[^}\\])*+\}?|\([^)]*+\)?)"""
_ELIXIR = syntax(rf"#.*+|{_SIGIL}|(?<!\w)\?\\?\S", word=r"(?:@|(?<![\w\"]):)?\w++(?:\.\w++)*+[?!]?")
_EXACT = re.compile(r"(?:== *)?(\d+\.\d+\.\d+[\w.+-]*)")
_BOUND = re.compile(r"(~>|[<>=!]=|[<>]|) *(\d[\w.+-]*)")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "!=": operator.ne}
# Calls that only choose between lists which are written out.
_CHOOSING = ("Mix.env", "Mix.target", "System.", "Version.", "String.", "Path.")
_CHECKSUM_FIELDS = (3, 7)  # of a lock file's entry
_PUBLIC_REPOSITORY = "hexpm"
_MAX_ATOMS = 100


def allows(requirement: str, version: str) -> bool:
    return any(
        all(_is_within(sign, bound, version) for sign, bound in _BOUND.findall(choice))
        for choice in requirement.split(" or ")
    )


def _is_within(sign: str, bound: str, version: str) -> bool:
    key, limit = HEX.version_key(version), HEX.version_key(bound)
    if sign == "~>":
        fixed = bound.partition("-")[0].split(".")[:-1]
        return bool(key >= limit) and version.split(".")[: len(fixed)] == fixed
    return bool(_COMPARISONS.get(sign, operator.eq)(key, limit))


class _Module:
    """The functions and attributes of a mix.exs."""

    def __init__(self, text: str) -> None:
        self._bodies: defaultdict[str, list[Token]] = defaultdict(list)
        body: list[Token] = []
        for row in split(tokenize(text, _ELIXIR), "\n"):
            if row[0].word in ("def", "defp") and len(row) > 1:
                body = self._bodies[row[1].word]
                body += row[2:]
            elif row[0].word.startswith("@") and len(row) > 1:
                self._bodies[row[0].word] += row[1:]
            else:
                body += row
        self.project = self.options([Token(TokenShape.WORD, "project", 0)])

    def expanded(self, tokens: Tokens) -> list[Token]:
        """With the bodies of the functions and attributes that they use."""
        found, seen = list(tokens), set()
        for outer in found:
            for name in (token.word for token in flattened([outer])):
                if name in self._bodies and name not in seen:
                    seen.add(name)
                    found += self._bodies[name]
        return found

    def options(self, tokens: Tokens) -> dict[str, Tokens]:
        """The keyword lists that are written there, or in the function that is called there."""
        body = [*tokens, *(inner for token in tokens for inner in self._bodies.get(token.word, ()))]
        return {key: value for token in body for key, value in labelled(token.inner).items()}

    def text(self, tokens: Tokens) -> str:
        """A string or an atom, also through an attribute. Empty for anything else."""
        value = self._bodies.get(tokens[0].word, tokens) if len(tokens) == 1 else tokens
        if len(value) != 1 or "#{" in value[0].text:
            return ""
        return value[0].string or _atom(value[0])

    def atoms(self, tokens: Tokens) -> list[str]:
        """An atom or a list of them, also through an attribute. Empty where anything is computed."""
        value = self._bodies.get(tokens[0].word, tokens) if len(tokens) == 1 else tokens
        items = split(value[0].inner[:_MAX_ATOMS]) if len(value) == 1 and value[0].bracket else [value]
        found = [_atom(item[0]) if len(item) == 1 else "" for item in items]
        return found if all(found) else []


def _atom(token: Token) -> str:
    return token.word[1:] if token.word.startswith(":") else ""


def read_mix_exs(file: Manifest) -> None:
    module = _Module(file.text)
    project = module.project
    if not project:
        file.skip_computed("project", 1)
    declared = module.expanded(project.get("deps", ()))
    for token in flattened(declared):
        if token.bracket == "{":
            _add_wanted(file, module, token)
    for token in _outside_tuples(declared):
        is_remote_call = token.word[:1].isupper() and "." in token.word
        if token.word == "for" or (is_remote_call and not token.word.startswith(_CHOOSING)):
            file.skip_computed(token.word, token.line)
    file.is_library = "package" in project
    file.may_inherit_more = "apps_path" in project  # an umbrella, whose applications declare the rest
    name = module.options(project.get("package", ())).get("name") or project.get("app", ())
    file.publish(
        module.text(name), module.text(project.get("version", ())) or None, is_public=file.is_library
    )


def _outside_tuples(tokens: Tokens) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from () if token.bracket == "{" else _outside_tuples(token.inner)


def _add_wanted(file: Manifest, module: _Module, entry: Token) -> None:
    parts = split(entry.inner)
    name = _atom(parts[0][0]) if parts else ""
    if not name or name in ("ok", "error", "unix", "win32"):  # what a condition is matched against
        return
    options = labelled(entry.inner) | labelled(parts[-1][0].inner)
    environments = module.atoms(options.get("only", ()))
    development = bool(environments) and not any(each.startswith("prod") for each in environments)
    stated = {key: module.text(value) for key, value in options.items()}
    if "path" in options or "in_umbrella" in options:
        folder = stated.get("path", f"../{name}")
        file.skip_local(name, entry.line, folder, development=development)
        return
    requirement = module.text(parts[1]) if len(parts) > 1 else ""
    exact = _EXACT.fullmatch(requirement)
    repository = stated.get("organization") or stated.get("repo")
    file.add(
        stated.get("hex") or name,
        exact[1] if exact else None,
        entry.line,
        development=development,
        git=f"github:{stated['github']}" if "github" in stated else stated.get("git"),
        registry=None if repository == _PUBLIC_REPOSITORY else repository,
        requirement=requirement or None,
        direct=True,
    )


def read_mix_lock(file: Manifest) -> None:
    file.has_graph = True
    tokens = split(tokenize(file.text, _ELIXIR))
    if tokens and [token.text for token in tokens[0]] != ["%", "{"]:
        raise ValueError(message("an entry lacks a field or has one of the wrong type"))
    for entry in split(tokens[0][1].inner) if tokens else ():
        if len(entry) > 4 or entry[-1].bracket != "{":
            raise ValueError(message("line {line} is not part of an entry", line=entry[0].line))
        _add_locked(file, entry[0], [part[0] for part in split(entry[-1].inner)])
    manifest = read_beside(file, "mix.exs")
    if manifest and not manifest.may_inherit_more and not manifest.linked_folders:
        file.classify(manifest.names("runtime"), manifest.names("development"))


def _add_locked(file: Manifest, application: Token, fields: Tokens) -> None:
    """The key is the application's name, which need not be the package's."""
    source = _atom(fields[0])
    if source == "git":
        revision = [field.string for field in fields[2:3]]
        file.add(application.text, None, application.line, git=fields[1].string, revision=revision)
        return
    if source != "hex":
        file.skip_unreadable(application.text, application.line)
        return
    ranges = {}
    for needed in split(fields[5].inner) if len(fields) > 5 else ():
        other, wanted, options = (part[0] for part in split(needed[0].inner))
        # An optional one is locked only where something else asks for it.
        if written(labelled(options.inner).get("optional", ())) != "true":
            ranges[_atom(other)] = wanted.string
    repository = fields[6].string if len(fields) > 6 else _PUBLIC_REPOSITORY
    registry = None if repository == _PUBLIC_REPOSITORY else repository
    name = _atom(fields[1]) or fields[-1].string
    node = file.add(
        name,
        fields[2].string,
        application.line,
        requires=ranges,
        registry=registry,
        checksums=[(place, field.string) for place, field in enumerate(fields) if place in _CHECKSUM_FIELDS],
    )
    file.limit(ranges)
    if application.text != name:
        file.edges[application.text].append(node)
