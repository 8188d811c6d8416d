"""Which packages are really the repository's. Any manifest can claim any name."""

import re
from dataclasses import dataclass

from schemas.diligence.ecosystems import ECOSYSTEMS, ecosystem_of
from schemas.diligence.request import Package
from schemas.diligence.steps import AdvisoriesInput
from workers.collectors.advisories.database import Query
from workers.collectors.advisories.records import Advisory
from workers.collectors.public_api import REGISTRY_FAULTS
from workers.collectors.registries.links import source_links
from workers.collectors.truth import Truth
from workers.context import ToolContext

_MAX_REGISTRY_CHECKS = 10
_TELLING_RELEASES = 5  # fewer shared version numbers may be chance


def packages_asked_about(given: AdvisoriesInput) -> list[Package]:
    """By their name, or by their folder. Empty where the whole repository is meant."""
    return given.request.packages or ([given.snapshot.member] if given.snapshot.member else [])


def own_packages(given: AdvisoriesInput) -> list[Package]:
    """The packages in use, else those that the manifests publish, else what the code may be published as."""
    packages = packages_asked_about(given) or given.snapshot.packages or _guesses(given)
    return list({Query.of(package, None): package for package in packages}.values())


def _guesses(given: AdvisoriesInput) -> list[Package]:
    """Code that is fetched by its address needs no manifest, and some manifests compute their name."""
    languages = {file.language for file in given.snapshot.core_files}
    ecosystems = [each for each in ECOSYSTEMS.values() if not languages.isdisjoint(each.languages)]
    if address := given.request.location.forge:
        path = f"{address.web_url.partition('://')[2]}/{address.path}"
        if by_address := [
            Package(ecosystem=each.name, name=path) for each in ecosystems if each.name_is_address
        ]:
            return by_address
    name = given.request.name.rpartition("/")[2]
    return [Package(ecosystem=each.name, name=name) for each in ecosystems if each.guesses_name]


@dataclass
class Ownership:
    given: AdvisoriesInput
    context: ToolContext | None  # None where the registry may not be asked

    def __post_init__(self) -> None:
        request, forge = self.given.request, self.given.forge
        address = request.location.forge
        urls = (forge and forge.url, address and f"{address.web_url}/{address.path}")
        self.urls = {url.lower() for url in urls if url}
        self.in_use = {Query.of(package, None) for package in request.packages}
        self.answers: dict[Query, Truth] = {}

    def registry_confirms(self, package: Package) -> Truth:
        """Whether the registry's package points back to this repository. MAYBE if it cannot say."""
        key = Query.of(package, None)
        if key in self.in_use:
            return Truth.YES
        if (
            key not in self.answers
            and self.context
            and self.urls
            and len(self.answers) < _MAX_REGISTRY_CHECKS
        ):
            try:
                current = package.model_copy(update={"version": None})
                links = source_links(current, self.context)
                self.answers[key] = Truth.of(any(link.url.lower() in self.urls for link in links))
            except REGISTRY_FAULTS:
                self.answers[key] = Truth.MAYBE
        return self.answers.get(key, Truth.MAYBE)

    def owns(self, package: Package, advisories: list[Advisory]) -> Truth:
        """MAYBE where a manifest names the package, and nothing ties it to this repository or another."""
        is_declared = (
            ecosystem_of(package.ecosystem).name_is_address or package in self.given.snapshot.packages
        )
        if is_declared and not advisories:  # nothing is at stake
            return Truth.YES
        if Query.of(package, None) in self.in_use or self._is_linked_from(advisories):
            return Truth.YES
        confirmed = self.registry_confirms(package)
        if confirmed is not Truth.MAYBE:
            return confirmed
        if self._has_the_releases_of(advisories):
            return Truth.YES
        if not is_declared:
            return Truth.NO
        return Truth.YES if is_namesake(package, self.given.request.name) else Truth.MAYBE

    def _is_linked_from(self, advisories: list[Advisory]) -> bool:
        names = {self.given.request.name.lower(), *(url.split("/", 3)[-1] for url in self.urls)}
        links = (f"{link.lower()}/" for item in advisories for link in item.references)
        return any(link.split("/", 3)[-1].startswith(f"{name}/") for link in links for name in names)

    def _has_the_releases_of(self, advisories: list[Advisory]) -> bool:
        """A clone may have any name and no address, but its tags are still the package's versions."""
        named = {version for item in advisories for version in (*item.versions, *item.fixes)}
        released = {release.version for release in self.given.snapshot.releases}
        return len(named & released) >= max(_TELLING_RELEASES, min(len(named), len(released)) / 2)


def is_namesake(package: Package, repository: str) -> bool:
    return letters(short_name(package.name)) == letters(short_name(repository))


def short_name(name: str) -> str:
    """Without an owner, a scope, a group or a major version."""
    return re.split(r"[/:]", re.sub(r"/v\d+$", "", name))[-1]


def letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
