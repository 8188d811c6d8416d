"""Package names that a user's own tools are set up to keep from the public registry."""

from fnmatch import fnmatchcase

from schemas.base import Contract
from schemas.diligence.ecosystems import canonical_name, ecosystem_of
from schemas.diligence.request import Package


class PrivateNames(Contract):
    ecosystem: str
    pattern: str  # a glob. Where a name is an address, for its leading parts
    registry: str | None = None  # None where each name gives its own host

    def include(self, package: Package) -> bool:
        if package.ecosystem != self.ecosystem:
            return False
        name, pattern = (canonical_name(self.ecosystem, each) for each in (package.name, self.pattern))
        if ecosystem_of(self.ecosystem).name_is_address:
            name = "/".join(name.split("/")[: pattern.count("/") + 1])
        return fnmatchcase(name, pattern)
