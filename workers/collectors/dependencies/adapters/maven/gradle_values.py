"""What the names in a Gradle script stand for: variables, properties, and the entries of catalogs."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from posixpath import dirname, join

from workers.collectors.dependencies.adapters.maven.gradle_catalog import (
    BUILD_FILES,
    SETTINGS_FILES,
    UNKNOWN,
    Catalog,
    GradleModule,
    accessor,
    parse_catalog,
    parse_notation,
)
from workers.collectors.dependencies.adapters.maven.gradle_script import (
    GRADLE,
    Script,
    parse_script,
    variable_name,
)
from workers.collectors.dependencies.sources import NearbyFiles, beside, decode
from workers.collectors.dependencies.tokens import Token, Tokens, TokenShape, labelled, split, tokenize

_MAX_DEPTH = 12
_MAX_VALUE_CHARACTERS = 300
_MAX_SHARED_FILES = 300
_PLACEHOLDER = re.compile(r"\$\{([^{}]*)\}|\$([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)")
_PROPERTY_LINE = re.compile(r"^[ \t]*+([\w.-]++)[ \t]*+[=:][ \t]*+(.*)", re.MULTILINE)
_SHARED_CODE = re.compile(
    r"((?:.*/)?)(?:buildSrc|build-logic|build-?[pP]lugins?|gradle/plugins)/(?:.*/)?src/main/.*"
    r"\.(?:kt|groovy|gradle|kts)$"
)
_NAMED_CATALOG = re.compile(r"""(\w++)["')\s]*+\{\s*+from[ (]++files\(["']([^"'$]{1,200})["']""")
_UNWRAPPING = {"get", "toString", "asProvider", "orNull", "trim", "requiredVersion"}
_LOOKING_UP = {"property", "findProperty", "getProperty", "gradleProperty", "properties", "providers"}
_FINDING = {"findLibrary": [], "findBundle": ["bundles"], "findVersion": ["versions"]}
_ROOT_NAMES = ("rootDir", "rootProject.projectDir", "rootProject.rootDir", "project.rootDir", "settingsDir")


class BuildValues:
    """As the script at `path` sees them. Its own come first, then those of the projects above it."""

    def __init__(self, sources: NearbyFiles, path: str, script: Script, seen_from: str) -> None:
        """`seen_from` is `path`, but for a plug-in, which runs in the projects that apply it."""
        self._sources = sources
        above = [each for each in sources.above(seen_from, *BUILD_FILES) if each != path]
        self.settings = next(sources.above(seen_from, *SETTINGS_FILES), "")
        self.root = dirname(self.settings or (above[-1] if above else path))
        self._path = seen_from
        self.missing: list[tuple[str, str, int]] = []  # applied scripts: who applies what, at which line
        self.scripts = {path: script}  # with those that it applies
        self._follow(path, self.scripts, self.missing)
        self.inherited = {each: found for each in above if (found := sources.parsed(each, parse_script))}
        for each in list(self.inherited):
            self._follow(each, self.inherited, [])
        self.properties = {
            each: sources.parsed(each, _properties) or {}
            for each in sources.above(seen_from, "gradle.properties")
        }
        self._variables = ChainMap(
            *(each.variables for each in (*self.scripts.values(), *self.inherited.values())),
            *self.properties.values(),
            sources.index(_shared_constants).get(self.root, {}),
        )

    def _follow(self, path: str, found: dict[str, Script], missing: list[tuple[str, str, int]]) -> None:
        for place in found[path].applied:
            self._sources.spend(1)
            target = self._applied_path(place)
            if target in found:
                continue
            if script := self._sources.parsed(target, parse_script):
                found[target] = script
                self._follow(target, found, missing)
            else:
                missing.append((path, target, place[0].line))

    def _applied_path(self, place: Tokens) -> str:
        is_call = len(place) == 2 and place[0].word.endswith("file")
        text = "".join(token.string for token in (place[1].inner if is_call else place))
        start, _, rest = text.partition("/")
        if start.strip("${}") in _ROOT_NAMES:
            return beside(join(self.root, "_"), rest)
        if place[0].word.startswith("rootProject") or place[0].word in _ROOT_NAMES:
            return beside(join(self.root, "_"), text.lstrip("/"))
        text = rest if start.strip("${}").endswith("projectDir") else text
        # A script that the root applies for all projects writes its paths from there.
        near, far = beside(self._path, text), beside(join(self.root, "_"), text)
        return far if self._sources.has(far) and not self._sources.has(near) else near

    def text(self, tokens: Tokens, depth: int = 0) -> str:
        """The string that an expression gives, with UNKNOWN for each part that is computed."""
        self._sources.spend(1)
        if depth > _MAX_DEPTH or not tokens:
            return UNKNOWN
        return "".join(self._term(term, depth + 1) for term in split(tokens, "+"))[:_MAX_VALUE_CHARACTERS]

    def _term(self, term: Tokens, depth: int) -> str:
        if len(term) == 1 and term[0].shape is TokenShape.STRING:
            return _PLACEHOLDER.sub(
                lambda found: self.text(tokenize(found[1] or found[2] or "", GRADLE), depth),
                term[0].text[:_MAX_VALUE_CHARACTERS],
            )
        if len(term) == 1 and term[0].word[:1].isdigit():
            return term[0].text
        name = _reference(term)
        if name and (value := self._variable(name)):
            return self.text(value, depth)
        catalog_name, _, alias = name.partition(".versions.")
        _, catalog = self._catalog(catalog_name) if alias else ("", Catalog())
        return catalog.versions.get(accessor(alias), UNKNOWN)

    def _variable(self, name: str) -> Tokens:
        """One map may hold another by name, as in `deps.android = android`."""
        if name in self._variables:
            return self._variables[name]
        parts = name.split(".")[:_MAX_DEPTH]
        for length in range(len(parts) - 1, 0, -1):
            if holder := _reference(self._variables.get(".".join(parts[:length]), ())):
                return self._variables.get(".".join([holder, *parts[length:]]), ())
        return ()

    def modules(self, tokens: Tokens, path: str, depth: int = 0) -> Iterator[GradleModule | None]:
        """What a declaration's arguments name. None for each that is computed."""
        self._sources.spend(1)
        if depth > _MAX_DEPTH or not tokens:
            yield None
        elif "name" in (parts := labelled(tokens)):
            name = ":".join(self.text(parts.get(key, ())) for key in ("group", "name"))
            version = self.text(parts["version"]) if "version" in parts else ""
            yield _module(f"{name}:{version}", path, tokens[0].line)
        elif len(items := split(tokens)) > 1:
            texts = [self.text(item) for item in items[:3]]
            if not any(":" in text or UNKNOWN in text for text in texts[:2]):  # group, name and version
                yield _module(":".join(texts), path, tokens[0].line)
                return
            for item in items:
                yield from self.modules(item, path, depth + 1)
        elif items:
            yield from self._item(items[0], path, depth + 1)

    def _item(self, item: Tokens, path: str, depth: int) -> Iterator[GradleModule | None]:
        first, name = item[0], _reference(item)
        if len(item) == 1 and first.bracket in ("[", "("):
            yield from self.modules(first.inner, path, depth)
        elif len(item) > 1 and first.word in ("listOf", "variantOf", "testFixtures", "create"):
            yield from self.modules(item[1].inner, path, depth)
        elif len(item) == 2 and first.word == "kotlin":
            parts = ":".join(self.text(part) for part in split(item[1].inner))
            yield _module(f"org.jetbrains.kotlin:kotlin-{parts}", path, first.line)
        elif name and (value := self._variable(name)):
            for module in self.modules(value, "", depth):
                yield module if not module or module.path else module._replace(path=path, line=first.line)
        elif aliased := self._aliased(name):
            yield from aliased
        else:
            yield _module(self.text(item), path, first.line)

    def plugin(self, statement: Tokens) -> tuple[str, str]:
        """The id and version in `id "…" version "…"` or `alias(…)`. Empty where it states none."""
        if statement[0].word == "alias" and len(statement) > 1:
            catalog_name, _, alias = _reference(statement[1].inner).partition(".plugins.")
            name, _, version = self._catalog(catalog_name)[1].plugins.get(accessor(alias), "").partition(":")
            return name, version
        words = [token for token in statement if token.mark != "."]
        stated = {
            key.word: self.text(value.inner or [value])
            for key, value in zip(words[::2], words[1::2], strict=False)
        }
        return stated.get("id", ""), stated.get("version", "")

    def _aliased(self, name: str) -> list[GradleModule]:
        catalog_name, _, alias = name.partition(".")
        path, catalog = self._catalog(catalog_name)
        alias = accessor(alias)
        members = catalog.bundles.get(alias.removeprefix("bundles."), []) if "bundles." in alias else [alias]
        return [catalog.libraries[each]._replace(path=path) for each in members if each in catalog.libraries]

    def _catalog(self, name: str) -> tuple[str, Catalog]:
        if stated := (self._sources.parsed(self.settings, _named_catalogs) or {}).get(name):
            path = beside(self.settings, stated)
        else:
            path = next(self._sources.above(self._path, f"gradle/{name}.versions.toml"), "")
        return path, self._sources.parsed(path, parse_catalog) or Catalog()


def _module(notation: str, path: str, line: int) -> GradleModule | None:
    found = parse_notation(notation)
    return GradleModule(*found, path, line) if found else None


def _reference(tokens: Tokens) -> str:
    """The dotted name that an expression looks up, however it is written. Empty for anything else."""
    parts: list[str] = []
    for token in tokens:
        if token.word == "as":
            break
        if token.word:
            parts += token.word.split(".")
        elif parts and token.bracket in ("(", "[") and len(token.inner) == 1 and token.inner[0].string:
            parts += [*_FINDING[parts.pop()]] if parts[-1] in _FINDING else []
            parts.append(token.inner[0].string)
        elif token.mark not in (".", "!", "?") and (token.bracket != "(" or token.inner):
            return ""
    named = [part for part in parts[:-1] if part not in _LOOKING_UP | _UNWRAPPING]
    return variable_name(".".join(named + [part for part in parts[-1:] if part not in _UNWRAPPING]))


def _properties(text: str) -> dict[str, Tokens]:
    return {
        name: [Token(TokenShape.STRING, value.strip(), 0)] for name, value in _PROPERTY_LINE.findall(text)
    }


def _named_catalogs(text: str) -> dict[str, str]:
    return dict(_NAMED_CATALOG.findall(text)) if "versionCatalogs" in text else {}


def shared_code(sources: NearbyFiles) -> dict[str, list[str]]:
    """The files of each build's own plug-ins, by the build's folder."""
    paths = [path for path in sources.paths if "/src/main/" in path and _SHARED_CODE.fullmatch(path[-500:])]
    found: dict[str, list[str]] = {}
    for path, content in sources.scan(paths[:_MAX_SHARED_FILES]):
        sources.keep(path, decode(content))
        found.setdefault(_SHARED_CODE.sub(r"\1", path).rstrip("/"), []).append(path)
    return found


def _shared_constants(sources: NearbyFiles) -> dict[str, dict[str, Tokens]]:
    """Such as `Versions.okhttp`."""
    found: dict[str, dict[str, Tokens]] = {}
    for root, paths in sources.index(shared_code).items():
        constants = found[root] = {}
        for script in filter(None, (sources.parsed(path, parse_script) for path in paths)):
            for name, value in script.variables.items():
                constants[name] = _qualified(value, name.rpartition(".")[0], script.variables)
    return found


def _qualified(value: Tokens, owner: str, variables: Mapping[str, Tokens]) -> Tokens:
    """With the names of the same object written in full, since the value is used outside it."""

    def in_full(name: str) -> str:
        holders = (owner, owner.rpartition(".")[0])
        return next((f"{each}.{name}" for each in holders if f"{each}.{name}" in variables), name)

    def rewritten(token: Token) -> str:
        if token.word:
            return in_full(token.word)
        return _PLACEHOLDER.sub(lambda found: f"${{{in_full(found[1] or found[2] or '')}}}", token.text)

    return [token._replace(text=rewritten(token)) for token in value]
