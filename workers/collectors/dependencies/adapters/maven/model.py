"""pom.xml with what it inherits and imports from other files of the same tree."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterator
from posixpath import basename

from schemas.messages import message
from workers.collectors.dependencies.adapters.maven.outside_versions import (
    lacks_versions,
    may_override,
    note_outside_source,
    note_override,
)
from workers.collectors.dependencies.adapters.maven.pom import Coordinates, Declared, Pom, parse_pom
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.places import scope_of
from workers.collectors.dependencies.sources import NearbyFiles, beside
from workers.collectors.dependencies.xml_files import exact_version, expand

_MAX_PARENTS = 20
_DEFINITION = re.compile(r"-D\s*([\w.-]++)=(\S*)")
# Parents that many projects share for their release settings, and that declare no dependency.
_EMPTY_PARENTS = {"oss-parent", "apache", "commons-parent", "jboss-parent", "spring-boot-starter-parent"}
_PACKING_PLUGIN = "spring-boot-maven-plugin"
_COMPILE_TIME = (":lombok", ":spring-boot-devtools", "-processor")
TEST_LIBRARIES = ("junit:", "org.junit", "org.mockito:", "org.assertj:", "org.hamcrest:", "org.testng:")


def read_pom(file: Manifest) -> None:
    pom = parse_pom(file.text)
    model = EffectivePom(file.sources, file.path, pom)
    file.parents = {path for path, _ in model.lineage[1:]}
    file.modules = [
        beside(file.path, each if each.endswith(".xml") else f"{each}/pom.xml")
        for each in map(model.expand, pom.modules)
    ]
    outside = model.lineage[-1][1].parent
    file.may_inherit_more = outside is not None and outside.artifact not in _EMPTY_PARENTS
    seen = set()
    for path, ancestor in model.lineage:
        file.sources.spend(len(ancestor.dependencies))
        for item in ancestor.dependencies:
            if (key := (model.name(item.coordinates), item.variant)) not in seen:
                seen.add(key)
                _add(file, model, item, path, is_active=True)
    for item in pom.on_request:
        _add(file, model, item, file.path, is_active=False)
    if lacks_versions(file):
        _note_outside_sources(file, model)
    if file.supply:
        _note_supply(file, model)
    is_public = pom.packaging != "pom" and model.expand("${maven.deploy.skip}") != "true"
    version = exact_version(model.expand(pom.coordinates.version))
    file.publish(model.name(pom.coordinates), version, is_public=is_public)
    file.may_be_published = True  # as a parent or a BOM is


def _note_supply(file: Manifest, model: "EffectivePom") -> None:
    pinned = set()
    for path, pom in model.lineage:
        for url, line in pom.repositories:
            file.use_registry(model.expand(url), line, path)
        for item in (item for items in pom.managed.values() for item in items):
            name, version = model.name(item.coordinates), model.expand(item.coordinates.version)
            if name not in pinned and "$" not in name:
                pinned.add(name)
                development = model.expand(item.scope) in ("test", "provided") or name.startswith(
                    TEST_LIBRARIES
                )
                file.pin(name, exact_version(version), item.line, development=development, path=path)


def _note_outside_sources(file: Manifest, model: "EffectivePom") -> None:
    """A new release of a parent or a BOM changes versions that no file here shows."""
    path, top = model.lineage[-1]
    sources = [(path, top.parent, file.seek("<parent>") if path == file.path else None)]
    sources += [(path, item.coordinates, item.line) for path, pom in model.lineage for item in pom.imports]
    for path, coordinates, line in sources:
        if coordinates and model.expand(coordinates.artifact) not in file.sources.index(_by_artifact):
            note_outside_source(file, model.name(coordinates), model.expand(coordinates.version), path, line)
    if file.supply and top.parent:  # an imported BOM ignores the project's properties
        _note_overrides(file, model, model.name(top.parent))


def _note_overrides(file: Manifest, model: "EffectivePom", parent: str) -> None:
    """A property that the tree uses shows in the row of its package."""
    poms = [*model.lineage, *(pom for each in file.sources.index(_by_artifact).values() for pom in each)]
    for path, pom in model.lineage:
        for name in filter(may_override, pom.properties):
            if not any(name in each.used_properties for _, each in poms):
                setting = f"{name}={model.expand(pom.properties[name])}"
                note_override(file, parent, setting, path, pom.property_lines[name])


def _add(file: Manifest, model: "EffectivePom", item: Declared, path: str, *, is_active: bool) -> None:
    name = model.name(item.coordinates)
    managed_version, managed_scope = model.managed(name, item.variant, set()) or ("", "")
    wanted = model.expand(item.coordinates.version) or managed_version
    scope = model.expand(item.scope) or managed_scope
    # "Optional" speaks to those who depend on a project. An application is packed with these too.
    is_packed = any(_PACKING_PLUGIN in pom.plugins for _, pom in model.lineage)
    is_left_out = item.is_optional and (not is_packed or name.endswith(_COMPILE_TIME))
    development = not is_active or is_left_out or scope in ("test", "provided")
    # Whoever manages such a version elsewhere gives it the test scope too.
    development |= not wanted and not scope and name.startswith(TEST_LIBRARIES)
    if "$" in name or not all(name.split(":")):
        why = message("Its name is incomplete or depends on a property defined elsewhere.")
        file.skip(name, item.line, why, development=development, path=path)
        return
    is_lost = not wanted or "$" in wanted
    if is_lost and not development and name.partition(":")[2] not in file.sources.index(_by_artifact):
        file.skip_version(name, item.line, path=path)
    version = exact_version(wanted)
    requirement = None if version or is_lost else wanted
    file.add(
        name, version, item.line, development=development, requirement=requirement, direct=True, path=path
    )


class EffectivePom:
    """A pom with its parents. Properties are filled in last, so a child's values hold in its parents too."""

    def __init__(self, sources: NearbyFiles, path: str, pom: Pom) -> None:
        self._sources = sources
        self.lineage = [(path, pom)]
        while len(self.lineage) < _MAX_PARENTS and (parent := self._parent(*self.lineage[-1])):
            self.lineage.append(parent)
        built_in: dict[str, str] = {}
        for prefix, values in (("", pom.coordinates), ("parent.", pom.parent or ())):
            for part, value in zip(("groupId", "artifactId", "version"), values, strict=False):
                built_in |= {f"{root}{prefix}{part}": value for root in ("project.", "pom.", "")}
        options = sources.text(next(sources.above(path, ".mvn/maven.config"), "")) or ""
        self._properties = ChainMap(
            dict(_DEFINITION.findall(options)), *(each.properties for _, each in self.lineage), built_in
        )
        self._imported: list[EffectivePom] | None = None

    def expand(self, text: str) -> str:
        return expand(text, self._properties.get)

    def name(self, coordinates: Coordinates) -> str:
        return f"{self.expand(coordinates.group)}:{self.expand(coordinates.artifact)}"

    def managed(self, name: str, variant: tuple[str, str], seen: set[str]) -> tuple[str, str] | None:
        """The version and scope that `dependencyManagement` gives, else an imported BOM."""
        seen.add(self.lineage[0][0])
        for _, pom in self.lineage:
            items = [*pom.managed.get(name.partition(":")[2], ()), *pom.managed.get("$", ())]
            self._sources.spend(len(items) // 10)
            for item in items:
                is_same = list(map(self.expand, item.variant)) == list(map(self.expand, variant))
                if is_same and self.name(item.coordinates) == name:
                    return self.expand(item.coordinates.version), self.expand(item.scope)
        if self._imported is None:
            self._imported = list(self._boms())
        found = (bom.managed(name, variant, seen) for bom in self._imported if bom.lineage[0][0] not in seen)
        return next(filter(None, found), None)

    def _boms(self) -> Iterator["EffectivePom"]:
        for item in (item for _, pom in self.lineage for item in pom.imports):
            self._sources.spend(1)
            wanted = Coordinates(*map(self.expand, item.coordinates))
            for path, pom in self._sources.index(_by_artifact).get(wanted.artifact, ()):
                bom = EffectivePom(self._sources, path, pom)
                if all(map(_fits, wanted, map(bom.expand, pom.coordinates))):
                    yield bom
                    break

    def _parent(self, path: str, pom: Pom) -> tuple[str, Pom] | None:
        """The pom at `relativePath` if it is the one asked for, else one in the tree by its coordinates."""
        if pom.parent is None:
            return None
        for other, parent in self._candidates(path, pom, pom.parent):
            is_new = all(other != known for known, _ in self.lineage)
            if is_new and all(map(_fits, pom.parent, parent.coordinates)):
                return other, parent
        return None

    def _candidates(self, path: str, pom: Pom, wanted: Coordinates) -> Iterator[tuple[str, Pom]]:
        relative = pom.parent_path
        for other in (beside(path, relative), beside(path, f"{relative}/pom.xml")) if relative else ():
            if parent := self._sources.parsed(other, parse_pom):
                yield other, parent
        yield from self._sources.index(_by_artifact).get(wanted.artifact, ())


def _fits(wanted: str, found: str) -> bool:
    """What is left out, a range or still a property may be anything."""
    return wanted == found or "$" in wanted + found or "," in wanted or not (wanted and found)


def _by_artifact(sources: NearbyFiles) -> dict[str, list[tuple[str, Pom]]]:
    paths = [path for path in sources.paths if basename(path) == "pom.xml"]
    paths.sort(key=lambda path: scope_of(path) != "runtime")  # fixtures copy real coordinates
    poms = defaultdict(list)
    for path in filter(sources.is_kept, paths):
        if pom := sources.parsed(path, parse_pom):
            poms[pom.coordinates.artifact].append((path, pom))
    return poms
