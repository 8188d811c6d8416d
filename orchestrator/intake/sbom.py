"""What CycloneDX and SPDX have in common: components, a graph between them, and the rows they become."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from orchestrator.intake.credentials import without_credentials
from orchestrator.intake.listed import Listed, RowError
from orchestrator.intake.packages import parse_package
from schemas.diligence.dependencies import Scope
from schemas.diligence.rows import Row
from schemas.language import say


@dataclass
class Component:
    id: str
    name: str
    version: str
    line: int | None
    purl: str = ""
    source_url: str = ""
    scope: Scope | None = None


def records(value: Any) -> list[dict[str, Any]]:
    """The objects of a list. Generators write null, or leave the list out, where it is empty."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def directness(roots: set[str], edges: Iterable[tuple[str, str]]) -> dict[str, bool]:
    """Whether each component is a direct dependency. Empty where the graph does not start at the product."""
    direct: dict[str, bool] = {}
    for parent, child in edges:
        direct[child] = direct.get(child, False) or parent in roots
    return direct if any(direct.values()) else {}


def to_rows(source: str, components: list[Component], direct: dict[str, bool]) -> list[Listed]:
    return [_listed(source, component, direct.get(component.id)) for component in components]


def _listed(source: str, component: Component, direct: bool | None) -> Listed:
    package, url, error = None, component.source_url or None, None
    # A step of the product's CI, as syft and GitHub mark it. Other pkg:github components may well ship.
    in_ci = "-github-action-" in component.id or component.purl.startswith("pkg:githubactions/")
    scope = "development" if in_ci else component.scope
    version = None if component.version in ("", "UNKNOWN", "NOASSERTION", "(devel)") else component.version
    if component.purl:
        try:
            package, named_url = parse_package(component.purl)
        except RowError as problem:
            error = None if url else str(problem)
        else:
            url = named_url or url
            if package and not package.version:
                package.version = version
    elif not url:
        error = say("The SBOM gives this component neither a package URL nor a repository.")
    text = without_credentials(
        component.purl or " ".join(filter(None, (component.name, version))) or url or ""
    )
    row = Row(
        text=text,
        source=source,
        line=component.line,
        package=package,
        direct=direct,
        scope=scope,
        error=error,
    )
    return Listed(row, source_url=url, version=version if package is None else None)
