"""NuGet: MSBuild project files with central versions, packages.config and packages.lock.json."""

import json
from xml.etree.ElementTree import Element

from workers.tools.dependencies.manifest import Manifest
from workers.tools.dependencies.xml_files import exact_version, expand, parse_xml


def _metadata(item: Element, name: str) -> str:
    return item.get(name) or item.get(name.lower()) or item.findtext(name) or ""


def read_project(file: Manifest) -> None:
    project = parse_xml(file.text)
    variables = file.variables
    variables.update({item.tag: (item.text or "").strip() for item in project.iterfind("PropertyGroup/*")})
    for item in project.iter("PackageVersion"):
        variables[f"{item.get('Include', '').lower()} version"] = _metadata(item, "Version")
    is_test = variables.get("IsTestProject") == "true" or "Microsoft.NET.Test.Sdk" in file.text
    for item in project.iter():
        name = expand(item.get("Include"), variables)
        if name and item.tag in ("PackageReference", "GlobalPackageReference", "PackageVersion"):
            stated = _metadata(item, "VersionOverride") or _metadata(item, "Version")
            version = exact_version(expand(stated or variables.get(f"{name.lower()} version"), variables))
            is_tool = item.tag.startswith("Global") or _metadata(item, "PrivateAssets").lower() == "all"
            file.add(name, version, file.seek(f'"{name}"'), development=is_test or is_tool, direct=True)
    file.only_shares_versions = file.path.lower().endswith("directory.packages.props")
    if file.path.endswith("proj") and not is_test and variables.get("IsPackable") != "false":
        name = (
            expand(variables.get("PackageId"), variables) or file.path.rpartition("/")[2].rpartition(".")[0]
        )
        if variables.keys() & {"PackageId", "PackageTags", "PackageLicenseExpression"} and "$" not in name:
            file.publish(name, exact_version(expand(variables.get("Version"), variables)))


def read_packages_config(file: Manifest) -> None:
    for item in parse_xml(file.text).iter("package"):
        name, development = item.get("id"), item.get("developmentDependency") == "true"
        line = file.seek("<package ", "<package")
        if name:
            file.add(name, item.get("version"), line, development=development)
        else:
            file.skip_unreadable("<package>", line)


def read_nuget_lock(file: Manifest) -> None:
    file.has_graph = True
    for entries in json.loads(file.text)["dependencies"].values():
        for name, entry in entries.items():
            line = file.seek(f'"{name}": {{', f'"{name}"')
            if entry["type"] != "Project":
                requires = map(file.key, entry.get("dependencies", {}))
                file.add(name, entry["resolved"], line, direct=entry["type"] == "Direct", requires=requires)
