"""One record for each package ecosystem: what services call it, and its rules for names and versions.

Its files are the business of its adapter, in `workers/collectors/dependencies/adapters/`.
"""

import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from packaging.utils import canonicalize_name

from schemas.diligence.request import Package
from schemas.diligence.version_keys import (
    VersionKey,
    gem_key,
    label_key,
    numbers_and_label,
    pep_440_key,
    pom_key,
    semantic_key,
)


@dataclass(frozen=True)
class Ecosystem:
    name: str  # as OSV spells it
    _: KW_ONLY
    languages: tuple[str, ...] = ()  # of the code that is written for it

    is_looked_up: bool = True  # in OSV
    is_for_workflows: bool = False  # its packages are the steps of CI workflows
    osv_minds_case: bool = False  # of a name, although the registry does not
    forge_word: str | None = None  # in a forge's advisories
    purl_type: str | None = None
    purl_separator: str = "/"  # between a package URL's namespace and name
    cyclonedx_development_flag: str | None = None  # the property that marks a development dependency
    deps_dev_system: str | None = None
    has_resolved_graph: bool = False  # on deps.dev
    has_p2_metadata: bool = False  # its registry serves Composer's format, and is asked itself
    counts_dependents: bool = False  # deps.dev does
    page: str | None = None  # a pattern for a package's web page, after the scheme. Its group is the name
    public_hosts: tuple[str, ...] = ()  # of the registry, and of those that serve the same packages

    canonical_name: Callable[[str], str] = str  # the same for all spellings of a package's name
    major_version_suffix: str | None = None  # a pattern, where each major version has a name of its own
    binding_suffix: str | None = None  # a pattern, for packages that build another project's source
    is_named_by_last_part: bool = False  # people leave out the group or host
    name_is_address: bool = False  # a package is fetched from the repository that its name gives
    guesses_name: bool = False  # manifests often compute the name, and it is mostly the repository's
    version_key: VersionKey = semantic_key


def _composer_key(version: str) -> Any:
    stages = {"dev": 0, "a": 1, "alpha": 1, "b": 2, "beta": 2, "rc": 3, "": 4, "p": 5, "pl": 5, "patch": 5}
    numbers, label = numbers_and_label(version)
    stage, *parts = re.findall(r"[a-z]+|\d+", label.lower()) or [""]
    return numbers, stages.get(stage, 0), label_key(parts)


def _pub_key(version: str) -> Any:
    """A build comes after its release: 1.0.0+1 may fix 1.0.0."""
    build = version.partition("+")[2]
    return semantic_key(version), label_key(build.split(".") if build else [])


PYPI = Ecosystem(
    "PyPI",
    languages=("Python", "Cython"),
    forge_word="pip",
    purl_type="pypi",
    deps_dev_system="pypi",
    has_resolved_graph=True,
    counts_dependents=True,
    page=r"pypi\.org/project/([\w.-]+)",
    public_hosts=("pypi.org", "pypi.python.org", "pythonhosted.org", "pytorch.org", "piwheels.org"),
    canonical_name=canonicalize_name,
    guesses_name=True,
    version_key=pep_440_key,
)
NPM = Ecosystem(
    "npm",
    languages=("JavaScript", "TypeScript", "CoffeeScript", "LiveScript", "Vue", "Svelte"),
    forge_word="npm",
    purl_type="npm",
    cyclonedx_development_flag="cdx:npm:package:development",
    deps_dev_system="npm",
    has_resolved_graph=True,
    counts_dependents=True,
    page=r"npmjs\.com/package/((?:@[\w.-]+/)?[\w.-]+)",
    public_hosts=("npmjs.org", "npmjs.com", "yarnpkg.com", "cnpmjs.org"),
)
GO = Ecosystem(
    "Go",
    languages=("Go",),
    forge_word="go",
    purl_type="golang",
    deps_dev_system="go",
    page=r"pkg\.go\.dev/([\w./-]+)",
    major_version_suffix=r"/v\d+$",
    is_named_by_last_part=True,
    name_is_address=True,
)
CRATES_IO = Ecosystem(
    "crates.io",
    languages=("Rust",),
    forge_word="rust",
    purl_type="cargo",
    deps_dev_system="cargo",
    has_resolved_graph=True,
    counts_dependents=True,
    page=r"crates\.io/crates/([\w-]+)",
    public_hosts=("crates.io", "rsproxy.cn"),
    binding_suffix=r"[-_](?:sys\d?|src)$",
)
MAVEN = Ecosystem(
    "Maven",
    languages=("Java", "Kotlin", "Scala", "Groovy", "Clojure"),
    forge_word="maven",
    purl_type="maven",
    purl_separator=":",
    deps_dev_system="maven",
    has_resolved_graph=True,
    counts_dependents=True,
    public_hosts=("maven.org", "repo.maven.apache.org", "maven.google.com", "plugins.gradle.org"),
    is_named_by_last_part=True,
    version_key=pom_key,
)
RUBYGEMS = Ecosystem(
    "RubyGems",
    languages=("Ruby",),
    forge_word="rubygems",
    purl_type="gem",
    deps_dev_system="rubygems",
    page=r"rubygems\.org/gems/([\w.-]+)",
    public_hosts=("rubygems.org", "gem.coop", "ruby-china.com"),
    version_key=gem_key,
)
PACKAGIST = Ecosystem(
    "Packagist",
    languages=("PHP",),
    forge_word="composer",
    purl_type="composer",
    cyclonedx_development_flag="cdx:composer:package:isDevRequirement",
    has_p2_metadata=True,
    public_hosts=("packagist.org",),
    canonical_name=str.lower,
    version_key=_composer_key,
)
NUGET = Ecosystem(
    "NuGet",
    languages=("C#", "F#", "Visual Basic"),
    osv_minds_case=True,
    forge_word="nuget",
    purl_type="nuget",
    deps_dev_system="nuget",
    public_hosts=("nuget.org",),
    canonical_name=str.lower,
    version_key=lambda version: semantic_key(version.lower()),
)
PUB = Ecosystem(
    "Pub",
    languages=("Dart",),
    forge_word="pub",
    purl_type="pub",
    page=r"pub\.dev/packages/(\w+)",
    public_hosts=("pub.dev", "pub.dartlang.org", "pub.flutter-io.cn"),
    version_key=_pub_key,
)
HEX = Ecosystem(
    "Hex",
    languages=("Elixir",),
    forge_word="erlang",
    purl_type="hex",
    page=r"hex\.pm/packages/(\w+)",
    public_hosts=("hex.pm",),
)
SWIFT = Ecosystem(
    "SwiftURL",
    languages=("Swift",),
    osv_minds_case=True,
    forge_word="swift",
    purl_type="swift",
    canonical_name=str.lower,
    is_named_by_last_part=True,
    name_is_address=True,
)
ACTIONS = Ecosystem("GitHub Actions", is_looked_up=False, is_for_workflows=True, forge_word="actions")

# In the order above, which decides between two that fit a file equally well.
ECOSYSTEMS = {each.name: each for each in list(globals().values()) if isinstance(each, Ecosystem)}
_OTHER = Ecosystem("", is_looked_up=False)


def ecosystem_of(name: str) -> Ecosystem:
    """An SBOM or an advisory may name any ecosystem. One without a record has the default rules."""
    return ECOSYSTEMS.get(name, _OTHER)


def canonical_name(ecosystem: str, name: str) -> str:
    return ecosystem_of(ecosystem).canonical_name(name)


def wraps_a_library(ecosystem: str, name: str) -> bool:
    suffix = ecosystem_of(ecosystem).binding_suffix
    return bool(suffix and re.search(suffix, name))


def identity_across_versions(package: Package) -> tuple[str, str]:
    """The same for all spellings and versions of a package."""
    ecosystem = ecosystem_of(package.ecosystem)
    name = ecosystem.canonical_name(package.name).lower()
    suffix = ecosystem.major_version_suffix
    return package.ecosystem, re.sub(suffix, "", name) if suffix else name
