"""Facts on known flaws."""

from datetime import date
from typing import Annotated, Any, Literal

from schemas.base import OMITTED_IF_EMPTY, Contract
from schemas.diligence.facts import FactType, Origin
from schemas.diligence.policy import Severity
from schemas.diligence.request import Package, PackageLink

LookUpStep = Literal["advisories", "forge", "registry"]
FlawScope = Literal["runtime", "development", "example", "library_lock", "notice"]
ExploitationCheck = Literal["made", "off", "missed"]


class KnownFlaw(Contract):
    id: str
    aliases: list[str] = []
    upstream: Annotated[list[str], OMITTED_IF_EMPTY] = []  # the flaws of the code that the package bundles
    summary: str = ""
    severity: Severity | None  # None where no database rates it
    malware: bool = False
    published: date | None = None
    url: str
    # These two are looked up only for what may ship.
    exploited_since: date | None = None  # the day on which it entered CISA's KEV catalog
    epss: float | None = None  # the chance that it is exploited within 30 days


class OwnFlaw(KnownFlaw):
    fixed_in: str | None = None
    affects: bool | None  # None where that cannot be told
    version: str | None = None


class DependencyFlaw(KnownFlaw):
    ecosystem: str
    version: str
    path: str
    line: int | None = None
    direct: bool | None = None
    via: Annotated[list[str], OMITTED_IF_EMPTY] = []  # the chain to it, from the direct dependency to upgrade
    shared_by: Annotated[list[str], OMITTED_IF_EMPTY] = []  # as on a `Dependency`
    fixed_in: str | None = None
    last_affected: str | None = None
    package: str
    scope: FlawScope
    may_ship: bool = False  # its scope sets it apart, and other evidence says that adopters get it


class LinkedPackage(Package):
    link: PackageLink | Literal["manifest"]
    path: str | None = None  # of the manifest that publishes it
    commit: str | None = None


_OSV = Origin("advisories", "OSV")

DEPENDENCIES_CHECKED = FactType[int](
    "dependencies_checked",
    _OSV,
    label="Dependencies checked",
    definition="Distinct pinned package versions that were looked up, of any scope. The sample size is all "
    "that the manifests and lock files declare, pinned or not.",
    unit="packages",
)
VULNERABLE_DEPENDENCIES = FactType[list[DependencyFlaw]](
    "vulnerable_dependencies",
    _OSV,
    label="Vulnerable runtime dependencies",
    definition="One for each flaw and package version, most urgent first. Severity is null where no database "
    "rates it. Unknown if nothing was found and fewer than half of the runtime dependencies "
    "could be checked.",
    weight=6,
)
UNCHECKED_DEPENDENCIES = FactType[int](
    "unchecked_dependencies",
    _OSV,
    label="Runtime dependencies not checked",
    definition="Those that are not pinned, come from another registry, or got no answer. The sample size "
    "is all runtime dependencies.",
    unit="packages",
)
UNLOCKED_MANIFESTS = FactType[list[str]](
    "unlocked_manifests",
    _OSV,
    label="Manifests without a lock file",
    definition="Paths of the manifests whose indirect runtime dependencies no lock file lists.",
)
VULNERABLE_OTHER_DEPENDENCIES = FactType[list[DependencyFlaw]](
    "vulnerable_other_dependencies",
    _OSV,
    label="Vulnerable development or example dependencies",
    definition="The same list for what is not held against the project. `scope` says why: `development`, "
    "`example`, `library_lock` (in a library's own lock file, where adopters can get the fix) "
    "or `notice` (the record reports no flaw, only that the package is unmaintained). `may_ship` is "
    "true where other evidence says that adopters get it all the same.",
)
OWN_ADVISORIES = FactType[list[OwnFlaw]](
    "own_advisories",
    _OSV,
    label="The project's own advisories",
    definition="One for each flaw, from the forge and from OSV. `affects` is true when the assessed version "
    "has the flaw, which `version` then names, and null when its range or the version cannot be read.",
    weight=8,
)
LOWEST_FIXED_VERSION = FactType[str](
    "lowest_fixed_version",
    _OSV,
    label="Lowest version that fixes them",
    definition="The lowest later version free of all the project's advisories, or failing that, of those "
    "that affect the assessed version. With the package's name in front where a repository's "
    "packages are numbered apart from its releases. Not applicable if none affects it; unknown "
    "if one has no fix.",
    shown_in=("digest",),
)
CURRENT_VERSION = FactType[str](
    "current_version",
    Origin("advisories", "deps.dev"),
    label="The registry's current version",
    definition="For a package that was listed without a version. Its own advisories are judged at this one.",
    shown_in=("digest",),
)
ADVISORY_DATA_DATE = FactType[date](
    "advisory_data_date",
    _OSV,
    label="Advisory records up to",
    definition="The day of the look-up, or of the newest local record, in the ecosystem whose records end "
    "first. Never after `as_of`.",
)
EXPLOITATION_CHECK = FactType[ExploitationCheck](
    "exploitation_check",
    Origin("advisories", "OSV"),
    label="Check for known exploitation",
    definition="Whether the flaws that may ship were held against CISA's KEV catalog: `made`, `off` (offline "
    "or switched off, with no local file) or `missed` (the catalog failed, or is stale). Not applicable "
    "if none has a CVE id.",
    shown_in=("digest",),
)
KEV_DATE = FactType[date](
    "kev_date",
    Origin("advisories", "CISA KEV"),
    label="KEV catalog up to",
    definition="The release of the catalog that gave each flaw's `exploited_since`. Never after `as_of`.",
)
EPSS_DATE = FactType[date](
    "epss_date",
    Origin("advisories", "EPSS"),
    label="EPSS scores of",
    definition="The day of the oldest score that gave a flaw's `epss`. Never after `as_of`.",
)
MISSED_LOOK_UPS = FactType[list[LookUpStep]](
    "missed_look_ups",
    _OSV,
    label="Missed look-ups",
    definition="`forge`, `advisories` and `registry`, where that look-up was not switched off and still "
    "gave no whole, fresh answer.",
)
PACKAGE_LINKS = FactType[list[LinkedPackage]](
    "package_links",
    Origin("snapshot", "git tree"),
    label="What ties the package to this repository",
    definition="One for each package in use. `link` is "
    "`attestation`, `module_path`, `git_source`, `manifest` (the one at `path` publishes the "
    "name), or, unproven, `registry` or `listed`.",
)
DEPENDENTS = FactType[int](
    "dependents",
    Origin("advisories", "deps.dev"),
    label="Dependent packages",
    definition="Packages that depend, directly or not, on the current version of the project's package; "
    "the highest count among up to three packages that the registry ties to the repository. "
    "Always as of today.",
    unit="packages",
    shown_in=("digest",),
)

FLAW_LISTS: tuple[FactType[Any], ...] = (
    OWN_ADVISORIES,
    VULNERABLE_DEPENDENCIES,
    VULNERABLE_OTHER_DEPENDENCIES,
)
