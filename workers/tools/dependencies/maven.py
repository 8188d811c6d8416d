"""pom.xml and Gradle's lock files."""

import re
from xml.etree.ElementTree import Element

from schemas.language import say
from workers.tools.dependencies.manifest import Manifest
from workers.tools.dependencies.xml_files import exact_version, expand, parse_xml

_SHIPPED_CONFIGURATION = re.compile(r"(?!.*(?:test|debug|jmh)).*runtime", re.IGNORECASE)


def read_pom(file: Manifest) -> None:
    project = parse_xml(file.text)
    variables = file.variables
    variables.update({item.tag: (item.text or "").strip() for item in project.iterfind("properties/*")})
    for part in ("groupId", "artifactId", "version"):
        inherited = (project.findtext(f"parent/{part}") or "").strip()
        variables[f"project.parent.{part}"] = inherited
        variables[f"project.{part}"] = variables[f"pom.{part}"] = project.findtext(part, inherited).strip()
    for item in project.iterfind("dependencyManagement/dependencies/dependency"):
        for part in ("version", "scope"):
            if value := item.findtext(part):
                variables[f"{_name(file, item)} {part}"] = value
    if "</dependencyManagement>" in file.text.rpartition("<dependencies>")[0]:
        file.seek("</dependencyManagement>")
    for item in project.iterfind("dependencies/dependency"):
        _add(file, item)
    for profile in project.iterfind("profiles/profile"):
        for item in profile.iterfind("dependencies/dependency"):
            _add(file, item, is_active=profile.findtext("activation/activeByDefault") == "true")
    if project.findtext("packaging") != "pom" and variables.get("maven.deploy.skip") != "true":
        name = expand("${project.groupId}:${project.artifactId}", variables)
        file.publish(name, exact_version(expand("${project.version}", variables)))


def _name(file: Manifest, item: Element) -> str:
    return ":".join(expand(item.findtext(part), file.variables) for part in ("groupId", "artifactId"))


def _add(file: Manifest, item: Element, *, is_active: bool = True) -> None:
    name = _name(file, item)
    line = file.seek(f">{item.findtext('artifactId')}<")
    wanted, scope = (
        expand(item.findtext(part) or file.variables.get(f"{name} {part}"), file.variables)
        for part in ("version", "scope")
    )
    if "$" in name or not all(name.split(":")):
        file.skip(name, line, say("Its name is incomplete or depends on a property defined elsewhere."))
    else:
        development = not is_active or scope in ("test", "provided") or item.findtext("optional") == "true"
        file.add(name, exact_version(wanted), line, development=development, direct=True)


def read_gradle_lock(file: Manifest) -> None:
    for line, row in enumerate(file.text.split("\n"), 1):
        coordinates, _, configurations = row.partition("#")[0].strip().partition("=")
        if coordinates.count(":") == 2:
            name, _, version = coordinates.rpartition(":")
            uses = (configurations or file.path.rpartition("/")[2]).split(",")
            file.add(name, version, line, development=not any(map(_SHIPPED_CONFIGURATION.match, uses)))
        elif coordinates not in ("", "empty"):
            file.skip_unreadable(row, line)
