"""A Gradle project's dependencies, as far as its scripts state them. Configurations tell what ships."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join, relpath

from schemas.diligence.dependencies import Scope
from workers.collectors.dependencies.adapters.maven.gradle import is_for_development
from workers.collectors.dependencies.adapters.maven.gradle_catalog import (
    BUILD_FILES,
    SETTINGS_FILES,
    UNKNOWN,
    GradleModule,
    add_module,
    rich_version,
)
from workers.collectors.dependencies.adapters.maven.gradle_publishing import note_publishing
from workers.collectors.dependencies.adapters.maven.gradle_script import Declaration, Script, parse_script
from workers.collectors.dependencies.adapters.maven.gradle_values import BuildValues, shared_code
from workers.collectors.dependencies.adapters.maven.model import TEST_LIBRARIES
from workers.collectors.dependencies.adapters.maven.outside_versions import (
    lacks_versions,
    may_override,
    note_outside_source,
    note_override,
)
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.places import ancestors, words_of
from workers.collectors.dependencies.sources import NearbyFiles
from workers.collectors.dependencies.tokens import Tokens, flattened, split, written

_SHIPPING = re.compile(
    r"(?:implementation|api|compile|runtime|runtimeonly)$|^(?:corelibrarydesugaring|shadow|shade|embed)"
)
_NOT_SHIPPING = re.compile(
    r"compileonly|^provided|^(?:kapt|ksp|apt|classpath|errorprone|signature|kover|baselineprofile|rewrite)"
    r"|plugins?$"
)
_PLATFORMS = ("platform", "enforcedPlatform")
_SPRING_BOOT = "org.springframework.boot"
_TOOLCHAIN = ("gradleApi", "localGroovy", "gradleTestKit", "gradleKotlinDsl", "sourceSets", "tasks")
_CAPITAL = re.compile(r"(?=[A-Z])")


def read_build_script(file: Manifest) -> None:
    if file.scope == "runtime" and "testing" in words_of(basename(dirname(file.path))):
        file.scope = "development"  # what the tests share, unless a project that ships needs it
    project = _Project(file, file.path, parse_script(file.text))
    project.read()
    note_publishing(file, project.values)
    if basename(file.path) not in SETTINGS_FILES:
        return
    # The build's own plug-ins declare for whichever projects apply them.
    for path in file.sources.index(shared_code).get(dirname(file.path), ()):
        if script := file.sources.parsed(path, parse_script):
            _Project(file, path, script, seen_from=file.path).read()
        elif re.search(r"\bdependencies\s*\{", file.sources.text(path) or ""):
            file.skip_computed(basename(path), 1, path=path)


class _Project:
    def __init__(self, file: Manifest, path: str, script: Script, seen_from: str | None = None) -> None:
        self._file = file
        self.values = BuildValues(file.sources, path, script, seen_from or path)
        self._managed: dict[str, GradleModule] = {}
        self._seen: set[tuple[GradleModule, bool]] = set()

    def read(self) -> None:
        file, values = self._file, self.values
        for path, script in (values.inherited | values.scripts).items():
            self._manage(values, path, script)
            for declaration in script.declarations:
                self._manage_by_platform(declaration.arguments)
        for path, target, line in values.missing:
            if not is_for_development(basename(target)):
                file.skip(basename(target) or "apply", line, file.sources.why_missing(), path=path)
        for path, script in values.scripts.items():
            file.parents |= {path} - {file.path}
            file.sources.spend(len(script.declarations))
            for declaration in script.declarations:
                self._add(declaration, path)
        if file.supply:
            self._note_supply()

    def _note_supply(self) -> None:
        file, values = self._file, self.values
        scripts = values.inherited | values.scripts
        if settings := file.sources.parsed(values.settings, parse_script):
            scripts[values.settings] = settings
        for path, script in scripts.items():
            for address in script.repositories:
                file.use_registry(values.text(address), address[0].line, path)
        for pin in self._managed.values():
            if UNKNOWN not in pin.version:
                development = pin.name.startswith(TEST_LIBRARIES)
                file.pin(pin.name, pin.exact_version, pin.line, development=development, path=pin.path)
        if lacks_versions(file):
            boms = [bom for path, script in scripts.items() for bom in self._outside_boms(path, script)]
            for bom in boms:
                note_outside_source(file, *bom)
            if boms:
                self._note_overrides(boms[0].name, scripts)

    def _outside_boms(self, path: str, script: Script) -> Iterator[GradleModule]:
        platforms = [
            each.arguments[1].inner
            for each in script.declarations
            if len(each.arguments) > 1 and each.arguments[0].word.rpartition(".")[2] in _PLATFORMS
            if _scope(each, path) != "development"
        ]
        for arguments in (*platforms, *script.boms):
            yield from filter(None, self.values.modules(arguments, path))
        for statement in script.plugins:
            name, version = self.values.plugin(statement)
            if name == _SPRING_BOOT and version:  # it brings the BOM of its own release
                yield GradleModule(f"{name}:spring-boot-dependencies", version, path, statement[0].line)

    def _note_overrides(self, bom: str, scripts: dict[str, Script]) -> None:
        """Spring's plug-in lets a project's properties, as `ext["x.version"]`, override a BOM's."""
        variables = {path: script.variables for path, script in scripts.items()} | self.values.properties
        for path, of_file in variables.items():
            for name in filter(may_override, of_file):
                value = of_file[name]
                line = value[0].line if value else None
                note_override(self._file, bom, f"{name}={self.values.text(value)}", path, line or None)

    def _manage(self, values: BuildValues, path: str, script: Script) -> None:
        for declaration in script.constraints:
            self._managed |= {each.name: each for each in _modules(values, declaration, path) if each}

    def _manage_by_platform(self, arguments: Tokens) -> None:
        """Only a platform that is a project of the same build is at hand."""
        is_platform = len(arguments) > 1 and arguments[0].word in _PLATFORMS
        folder = self._project_folder(arguments[1].inner) if is_platform else None
        for path in () if folder is None else (join(folder, name) for name in BUILD_FILES):
            if script := self._file.sources.parsed(path, parse_script):
                self._manage(BuildValues(self._file.sources, path, script, path), path, script)

    def _project_folder(self, arguments: Tokens) -> str | None:
        """Where the project lies by Gradle's default, if the arguments name one."""
        first = arguments[0].word if arguments else ""
        if first == "testFixtures" and len(arguments) > 1:
            return self._project_folder(arguments[1].inner)
        if first.startswith("projects."):
            relative = _CAPITAL.sub("-", first.removeprefix("projects.")).lower().replace(".", "/")
        elif first in ("project", "rootProject", "project.project"):
            relative = next((each.string for each in flattened(arguments) if each.string), "")
        else:
            return None
        return join(self.values.root, relative.strip(":").replace(":", "/")).rstrip("/")

    def _add(self, declaration: Declaration, path: str) -> None:
        file, arguments = self._file, declaration.arguments
        scope = _scope(declaration, path)
        first = arguments[0].word if arguments else ""
        shown = f"{declaration.configuration} {written(arguments)}"
        if first.rpartition(".")[2] in _PLATFORMS or first.partition(".")[0] in _TOOLCHAIN:
            return
        if (folder := self._project_folder(arguments)) is not None:
            target = relpath(f"/_/{folder}", f"/_/{dirname(file.path)}")
            file.skip_local(shown, declaration.line, target, development=scope != "runtime", path=path)
        elif first.endswith(("files", "fileTree")):
            if scope == "runtime" and _may_hold_archives(file.sources, dirname(file.path), first):
                file.skip_local(shown, declaration.line, "files.zip", path=path)
        else:
            for module in _modules(self.values, declaration, path):
                if module:
                    self._add_module(module, scope)
                elif scope != "development":
                    file.skip_computed(shown, declaration.line, path=path)

    def _add_module(self, module: GradleModule, scope: Scope | None) -> None:
        module = module if module.version else self._managed.get(module.name, module)
        development = scope != "runtime"
        if (module, development) not in self._seen:
            self._seen.add((module, development))
            add_module(self._file, module, development=development, may_ship=scope is None)


def _scope(declaration: Declaration, path: str) -> Scope | None:
    """None for a configuration of the build's own making, which may be packed with the product."""
    name = declaration.configuration
    script = "" if basename(path) in BUILD_FILES else basename(path)
    labels = (name, script, *declaration.blocks)
    if any(map(is_for_development, labels)) or _NOT_SHIPPING.search(name.lower()):
        return "development"
    return "runtime" if _SHIPPING.search(name.lower()) else None


def _modules(values: BuildValues, declaration: Declaration, path: str) -> Iterator[GradleModule | None]:
    bounds = {
        statement[0].word: values.text(statement[1].inner or statement[1:])
        for block in declaration.options
        for statement in split(block.inner, "\n")
        if len(statement) > 1
    }
    version = rich_version(bounds)
    for module in values.modules(declaration.arguments, path):
        yield module._replace(version=version) if module and version else module


def _may_hold_archives(sources: NearbyFiles, folder: str, call: str) -> bool:
    """Templates of projects name a folder of archives that mostly stays empty."""
    return not call.endswith("fileTree") or not sources.paths or folder in sources.index(_above_archives)


def _above_archives(sources: NearbyFiles) -> set[str]:
    archives = (path for path in sources.paths if path.endswith((".jar", ".aar")))
    return {folder for path in archives if not path.endswith("-wrapper.jar") for folder in ancestors(path)}
