"""What comes with a repository, as CycloneDX components."""

from collections.abc import Iterator

from orchestrator.diligence.gate.cyclonedx_flaws import Parts
from orchestrator.diligence.gate.cyclonedx_parts import (
    Bom,
    BomComponent,
    ListedComponent,
    licences,
    occurrence,
    package_component,
    plain_component,
    properties,
    repository_component,
)
from orchestrator.reports.escaping import safe_url
from schemas.diligence.catalogue.dependencies import SHIPPED_IMAGES
from schemas.diligence.catalogue.third_party import (
    BASE_IMAGES,
    COPIED_LIBRARIES,
    PACKAGES,
    RUNTIMES,
    SUBMODULES,
)
from schemas.diligence.facts import Facts
from schemas.diligence.request import Package


def add_inventory(bom: Bom, root: str, facts: Facts) -> Parts:
    """Returns the references of the packages among them."""
    parts, members = {}, []
    for listing in PACKAGES.of(facts) or ():
        for each in listing.packages:
            package = Package(ecosystem=listing.ecosystem, name=each.name, version=each.version)
            component = package_component(package, listing.scope, each.registry)
            if each.deprecated is not None:
                component["properties"] += properties(deprecated=each.deprecated or "true")
            ref = bom.add(component | licences(each.license) | occurrence(listing.path, each.line))
            parts[package.ecosystem, package.name, package.version] = ref
            members.append(ListedComponent(ref, listing.path, each.name, each.via, each.direct))
    for copy in COPIED_LIBRARIES.of(facts) or ():
        if copy.ecosystem:
            component = package_component(
                Package(ecosystem=copy.ecosystem, name=copy.name, version=copy.version), copy.scope
            )
            parts[copy.ecosystem, copy.name, copy.version] = component["bom-ref"]
        else:
            component = plain_component(
                f"{root}#{copy.path}#{copy.name}", copy.name, copy.version, copy.scope
            )
        ref = bom.add(component | licences(copy.license) | occurrence(copy.path))
        members.append(ListedComponent(ref, is_direct=True))
    members += [
        ListedComponent(bom.add(each), is_direct=True) for each in (*_submodules(facts), *_platforms(facts))
    ]
    bom.link(root, members)
    return parts


def _submodules(facts: Facts) -> Iterator[BomComponent]:
    for each in SUBMODULES.of(facts) or ():
        if each.commit:
            url = safe_url(each.url and each.url.removesuffix(".git"))
            component = repository_component(each.path, url, each.commit, each.scope)
            if url:
                component["externalReferences"] = [{"type": "vcs", "url": url}]
            yield component | licences(each.license) | occurrence(each.path)


def _platforms(facts: Facts) -> Iterator[BomComponent]:
    for image in (SHIPPED_IMAGES.of(facts) or []) + (BASE_IMAGES.of(facts) or []):
        component = plain_component(f"image:{image.image}", image.image, None, "runtime")
        yield component | {"type": "container"} | occurrence(image.path, image.line)
    for runtime in RUNTIMES.of(facts) or ():
        if runtime.role != "minimum":
            ref = f"platform:{runtime.product}@{runtime.version}"
            component = plain_component(
                ref, runtime.name, runtime.version, "runtime" if runtime.role == "pinned" else "development"
            )
            component |= {"type": "platform", "properties": properties(end_of_life=runtime.end_of_life)}
            yield component | occurrence(runtime.path, runtime.line)
