"""One pom.xml as it is written, before anything is inherited."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple
from xml.etree.ElementTree import Element

from schemas.messages import message
from workers.collectors.dependencies.xml_files import line_of, parse_xml

_PROPERTY_USE = re.compile(r"\$\{([\w.-]++)\}")


class Coordinates(NamedTuple):
    group: str
    artifact: str
    version: str


class Declared(NamedTuple):
    coordinates: Coordinates
    variant: tuple[str, str]  # type and classifier
    scope: str
    is_optional: bool
    line: int


class _Activation(Enum):
    ALWAYS = auto()
    ON_SOME_MACHINES = auto()
    ON_REQUEST = auto()


@dataclass
class Pom:
    coordinates: Coordinates
    packaging: str
    parent: Coordinates | None
    parent_path: str
    plugins: set[str]
    modules: list[str] = field(default_factory=list)
    properties: dict[str, str] = field(default_factory=dict)
    property_lines: dict[str, int] = field(default_factory=dict)
    used_properties: set[str] = field(default_factory=set)
    dependencies: list[Declared] = field(default_factory=list)
    on_request: list[Declared] = field(default_factory=list)  # in profiles that are off by default
    repositories: list[tuple[str, int]] = field(default_factory=list)  # each URL with its line
    imports: list[Declared] = field(default_factory=list)
    # By artifact, or under "$" where a property is part of its name. The first that fits counts.
    managed: defaultdict[str, list[Declared]] = field(default_factory=lambda: defaultdict(list))


def parse_pom(text: str) -> Pom:
    project = parse_xml(text)
    if project.tag != "project":
        raise ValueError(message("it has no <project>"))
    parent = next(map(_coordinates, project.iterfind("parent")), None)
    own, inherited = _coordinates(project), parent or Coordinates("", "", "")
    pom = Pom(
        Coordinates(own.group or inherited.group, own.artifact, own.version or inherited.version),
        _text(project, "packaging"),
        parent,
        project.findtext("parent/relativePath", "..").strip(),
        {_text(plugin, "artifactId") for plugin in project.iterfind("build/plugins/plugin")},
    )
    pom.used_properties = set(_PROPERTY_USE.findall(text))
    profiles = defaultdict(list)
    for profile in project.iterfind("profiles/profile"):
        profiles[_activation(profile)].append(profile)
    always, sometimes = profiles[_Activation.ALWAYS], profiles[_Activation.ON_SOME_MACHINES]
    for part in [*reversed(always), project, *sometimes]:  # the strongest first
        pom.properties = {
            item.tag: (item.text or "").strip() for item in part.iterfind("properties/*")
        } | pom.properties
        for element in part.iterfind("properties/*"):
            pom.property_lines.setdefault(element.tag, line_of(element))
        pom.modules += ((item.text or "").strip() for item in part.iterfind("modules/module"))
        urls = part.iterfind("repositories/repository/url")
        pom.repositories += (((url.text or "").strip(), line_of(url)) for url in urls)
        pom.dependencies += map(_declared, part.iterfind("dependencies/dependency"))
        for item in map(_declared, part.iterfind("dependencyManagement/dependencies/dependency")):
            artifact = item.coordinates.artifact
            (
                pom.imports if item.scope == "import" else pom.managed["$" if "$" in artifact else artifact]
            ).append(item)
    for profile in profiles[_Activation.ON_REQUEST]:
        pom.on_request += map(_declared, profile.iterfind("dependencies/dependency"))
    return pom


def _activation(profile: Element) -> _Activation:
    if _text(profile, "activation/activeByDefault") == "true":
        return _Activation.ALWAYS
    conditions = {
        item.tag: item for item in profile.iterfind("activation/*") if item.tag != "activeByDefault"
    }
    switch = conditions.pop("property", None)
    if switch is None and not conditions:
        return _Activation.ON_REQUEST
    if switch is not None and "!" not in (_text(switch, "name")[:1], _text(switch, "value")[:1]):
        return _Activation.ON_REQUEST
    if _text(profile, "activation/jdk").endswith(",)"):  # from some version on
        del conditions["jdk"]
    return _Activation.ON_SOME_MACHINES if conditions else _Activation.ALWAYS


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _coordinates(element: Element) -> Coordinates:
    return Coordinates(*(_text(element, part) for part in ("groupId", "artifactId", "version")))


def _declared(item: Element) -> Declared:
    return Declared(
        _coordinates(item),
        (_text(item, "type") or "jar", _text(item, "classifier")),
        _text(item, "scope"),
        _text(item, "optional") == "true",
        line_of(next(item.iterfind("artifactId"), item)),
    )
