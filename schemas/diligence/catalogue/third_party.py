"""Facts on what comes with a project: packages, copied code, submodules and runtimes."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from schemas.base import OMITTED_IF_EMPTY, Contract
from schemas.diligence.catalogue.dependencies import ShippedImage
from schemas.diligence.dependencies import Scope
from schemas.diligence.facts import FactType, Origin

# A minimum is the oldest version that it accepts, and a library's own pin serves only its developers.
RuntimeRole = Literal["pinned", "minimum", "development"]


class ListedPackage(Contract):
    name: str
    version: str | None = None
    requirement: str | None = None  # the range or commit that is asked for, where that is not the version
    line: int | None = None
    direct: bool | None = None
    via: list[str] = Field(default_factory=list)  # from a direct dependency down to the one that needs it
    license: str | None = None
    published: date | None = None
    deprecated: str | None = None  # the reason, which may be empty
    registry: str | None = None  # where that is not the public one


class PackageList(Contract):
    ecosystem: str
    path: str | None  # of the file that lists them; None for what the registry resolves
    scope: Scope
    packages: list[ListedPackage]


class LicenceUse(Contract):
    license: str
    count: int
    packages: list[ListedPackage]  # the first few, those with the shortest way in first


class CopiedLibrary(Contract):
    name: str
    path: str
    scope: Scope
    version: str | None = None
    ecosystem: str | None = None  # where its name and version are those of a public package
    license: str | None = None
    stated_in: str | None = None  # the file that gives its version


class LicensedFiles(Contract):
    license: str
    folder: str
    count: int
    paths: list[str]  # the first few
    is_notice: bool = False  # a licence file speaks for them, and `paths` has that file


class Submodule(Contract):
    path: str
    url: str | None
    commit: str | None  # None where it is declared, and the tree does not hold it
    scope: Scope
    license: str | None = None
    is_missed: Annotated[bool, OMITTED_IF_EMPTY] = False  # fetching it failed for now, or had no consent

    @property
    def ships(self) -> bool:
        return self.scope == "runtime" and self.commit is not None


class Runtime(Contract):
    name: str
    product: str  # as endoflife.date calls it
    version: str
    role: RuntimeRole
    path: str
    line: int | None = None
    below: str | None = None  # the version at which its range ends
    cycle: str | None = None
    end_of_life: date | None = None
    has_ended: bool | None = None  # None where no release cycle is known for it


_TREE = Origin("snapshot", "git tree")
_REGISTRIES = Origin("advisories", "lock files and registries")
END_OF_LIFE_ORIGIN = Origin("advisories", "endoflife.date")

PACKAGES = FactType[list[PackageList]](
    "packages",
    _REGISTRIES,
    label="Packages",
    definition="Every package of every scope, and the actions of its CI workflows, by the file that lists "
    "them. `path` is null for those that only the registry's graph shows. Each has a `name`, and where "
    "known `version`, `requirement`, `line`, "
    "`direct`, `via`, `license`, `published`, `deprecated` and `registry`.",
    omits_defaults=True,
)
PACKAGE_LICENSES = FactType[list[LicenceUse]](
    "package_licenses",
    _REGISTRIES,
    label="Licences of its packages",
    definition="Each licence among the packages that ship, with their number and the first few. The sample "
    "size is all that ship, whether their licence is known or not.",
    omits_defaults=True,
)
UNRESOLVED_MANIFESTS = FactType[list[str]](
    "unresolved_manifests",
    _REGISTRIES,
    label="Manifests whose indirect packages are unknown",
    definition="Those without a lock file, for which the registry's graph did not stand in.",
)
DEPRECATED_DEPENDENCIES = FactType[list[str]](
    "deprecated_dependencies",
    _REGISTRIES,
    label="Deprecated direct dependencies",
    definition="Names of the direct runtime dependencies that their lock file or registry marks as "
    "deprecated or yanked. The sample size is those that the registry was asked about and knew.",
)
LICENSE_LOOK_UP_MISSED = FactType[bool](
    "license_look_up_missed",
    _REGISTRIES,
    label="Licence look-up missed",
    definition="True when a registry was to be asked for a package's licence, and failed or was not allowed.",
)
COPIES_CHECKED = FactType[list[str]](
    "copies_checked",
    Origin("advisories", "OSV"),
    label="Copied libraries checked for flaws",
    definition="Each as its name and version. Their flaws are among `vulnerable_dependencies`.",
)
COPIED_LIBRARIES = FactType[list[CopiedLibrary]](
    "copied_libraries",
    _TREE,
    label="Copied libraries",
    definition="Other people's libraries in the tree that no lock file lists, with the version and licence "
    "that they state. With an `ecosystem`, it is that public package, and is looked up in the advisories.",
)
OTHER_LICENSED_FILES = FactType[list[LicensedFiles]](
    "other_licensed_files",
    _TREE,
    label="Files under other licences",
    definition="Source files that ship, whose header or whose folder's licence file gives other terms than "
    "the project or the copied library around them. By licence and folder.",
)
STRICTER_PACKAGE_FILES = FactType[list[LicensedFiles]](
    "stricter_package_files",
    _TREE,
    label="Files of vendored packages under stricter licences",
    definition="The same for the locked packages that lie under a vendor folder, where those terms are not "
    "permissive.",
)
SUBMODULES = FactType[list[Submodule]](
    "submodules",
    _TREE,
    label="Submodules",
    definition="Each with its address and commit. One that ships has the `license` that it states, if it "
    "could be read, and then its own submodules are listed too. The note says why any was not read.",
)
BASE_IMAGES = FactType[list[ShippedImage]](
    "base_images",
    _TREE,
    label="Base images",
    definition="What the product's Dockerfiles build on, beside `shipped_images`.",
)
RUNTIMES = FactType[list[Runtime]](
    "runtimes",
    _TREE,
    label="Runtimes and frameworks",
    definition="`role` is `pinned` (it runs on this version), `minimum` (the oldest that it accepts) or "
    "`development`. A range that ends does so at `below`, and counts as pinned once all of it has ended. "
    "`cycle`, `end_of_life` and `has_ended` are from endoflife.date, as of `as_of`, and "
    "null where that has no answer.",
)
