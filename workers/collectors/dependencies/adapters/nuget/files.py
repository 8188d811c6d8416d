"""NuGet: MSBuild project files with central versions, packages.config and packages.lock.json."""

import json
from collections.abc import Iterator
from posixpath import basename, dirname
from typing import Any

from schemas.diligence.request import Package
from schemas.messages import message
from workers.collectors.dependencies.adapters.nuget.feeds import mark_private
from workers.collectors.dependencies.adapters.nuget.msbuild import (
    EvaluatedProject,
    ItemReference,
    ProjectFile,
    parse_document,
)
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.publishers import MAX_OPENED
from workers.collectors.dependencies.sources import beside
from workers.collectors.dependencies.xml_files import exact_version, parse_xml
from workers.collectors.git.repository import Tree
from workers.collectors.truth import Truth

_MAX_FRAMEWORKS = 12
# The SDK chooses their versions.
_IMPLICIT = ("microsoft.aspnetcore.app", "microsoft.aspnetcore.all", "microsoft.netcore.app", "fsharp.core")
_TOOLS = ("microsoft.net.compilers", "microsoft.sourcelink.", "microsoft.codedom.providers.")


def read_project(file: Manifest) -> None:
    document = parse_document(file.text)
    project = EvaluatedProject(file.sources, file.path, document)
    frameworks = {name.strip() for name in project.property("TargetFrameworks").split(";")}
    evaluations = [
        EvaluatedProject(file.sources, file.path, document, name)
        for name in sorted(frameworks)[:_MAX_FRAMEWORKS]
        if name and "$" not in name
    ]
    if not evaluations or len(evaluations) < len(frameworks - {""}):
        evaluations.append(project)
    references = [reference for each in evaluations for reference in each.references()]
    is_project = file.path.lower().endswith("proj")
    if not is_project:
        file.only_shares_versions = (
            not references or basename(file.path).lower() == "directory.packages.props"
        )
        references += _shared_versions(file, project, document)
    is_test = (
        project.property("IsTestProject").lower() == "true"
        or document.sdk.startswith("MSTest")
        or any(
            each.name.lower() == "microsoft.net.test.sdk" and each.truth is Truth.YES for each in references
        )
    )
    is_program = project.property("OutputType").lower().endswith("exe") or document.sdk.endswith(
        (".Web", ".Worker")
    )
    file.imports = {path for each in evaluations for path in each.documents} - {file.path}
    for reference in {(each.name, str(each.values)): each for each in references}.values():
        _add(file, reference, is_test=is_test and is_project, is_program=is_program)
    for path, missing in project.missing:
        if "packages" not in missing.name.lower().replace("\\", "/").split("/"):  # restored, not committed
            file.skip(missing.name, missing.line, file.sources.why_missing(), development=is_test, path=path)
    mark_private(file)
    if is_project and not is_test:
        name = project.property("PackageId") or project.property("AssemblyName")
        is_described = any(map(project.property, ("PackageId", "PackageTags", "PackageLicenseExpression")))
        is_public = is_described and project.property("IsPackable").lower() != "false"
        if "$" not in name:
            file.publish(name, exact_version(project.property("Version")), is_public=is_public)
            file.may_be_published = True  # any project can be packed


def _shared_versions(
    file: Manifest, project: EvaluatedProject, document: ProjectFile
) -> Iterator[ItemReference]:
    for change in (change for changes in document.changes.values() for change in changes):
        if version := project.expand(change.values.get("version", ""), file.path):
            yield ItemReference(
                change.kind, change.name, {"version": version}, file.path, change.line, Truth.YES
            )


def _add(file: Manifest, reference: ItemReference, *, is_test: bool, is_program: bool) -> None:
    name, values = reference.name, reference.values
    is_tool = (
        reference.kind == "GlobalPackageReference"
        or (values.get("privateassets", "").lower() == "all" and not (is_program and _is_copied(values)))
        or values.get("referenceoutputassembly", "").lower() == "false"
        or _is_tool(name)
    )
    where: dict[str, Any] = {"development": is_test or is_tool, "path": reference.path}
    wanted = values.get("versionoverride") or values.get("version", "")
    if reference.kind == "ProjectReference":
        if not where["development"]:
            file.linked_folders.add(dirname(beside(file.path, name)).lstrip("/"))
    elif "$" in name or "@" in name:
        file.skip(
            name,
            reference.line,
            message("Its name is incomplete or depends on a property defined elsewhere."),
            **where,
        )
    else:
        if (not wanted or "$" in wanted) and name.lower() not in _IMPLICIT and not where["development"]:
            file.skip_version(name, reference.line, **where)
        # NuGet takes the lowest version that a range allows.
        lowest = wanted[1:].partition(",")[0].strip() if wanted.startswith("[") else wanted
        file.add(name, exact_version(lowest), reference.line, direct=True, **where)


def _is_copied(values: dict[str, str]) -> bool:
    """A private package still lands beside a program. Tools are included without `compile`."""
    included, excluded = values.get("includeassets", "all").lower(), values.get("excludeassets", "").lower()
    return (
        ("all" in included or "compile" in included) and "runtime" not in excluded and "all" not in excluded
    )


def _is_tool(name: str) -> bool:
    return name.lower().startswith(_TOOLS) or name.lower().endswith("analyzers")


def read_packages_config(file: Manifest) -> None:
    for item in parse_xml(file.text).iter("package"):
        name, development = item.get("id"), item.get("developmentDependency") == "true"
        line = file.seek("<package ", "<package")
        if name:
            file.add(name, item.get("version"), line, development=development or _is_tool(name))
        else:
            file.skip_unreadable("<package>", line)
    file.lists_indirect = True
    mark_private(file)


def read_nuget_lock(file: Manifest) -> None:
    file.has_graph = True
    for entries in json.loads(file.text)["dependencies"].values():
        for name, entry in entries.items():
            line = file.seek(f'"{name}": {{', f'"{name}"')
            if entry["type"] != "Project":
                requires = map(file.key, entry.get("dependencies", {}))
                file.add(
                    name,
                    entry["resolved"],
                    line,
                    direct=entry["type"] == "Direct",
                    requires=requires,
                    checksums=[("sha512", entry.get("contentHash"))],
                )
    mark_private(file)


def publishing_nuspecs(tree: Tree, paths: list[str], package: Package) -> Iterator[str]:
    for path, text in tree.texts([path for path in paths if path.endswith(".nuspec")][:MAX_OPENED]):
        if f"<id>{package.name}</id>".lower() in text.lower():
            yield path
