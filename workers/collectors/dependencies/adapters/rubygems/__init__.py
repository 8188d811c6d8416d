"""Ruby: RubyGems and Bundler."""

from schemas.diligence.ecosystems import RUBYGEMS
from workers.collectors.dependencies.adapter import Adapter, DependencyFileKind, Form, Lazy
from workers.collectors.dependencies.install_commands import InstallCommand
from workers.collectors.dependencies.manifest_fields import (
    ASSIGNED_FILE_CONTENT,
    ASSIGNED_LICENCE,
    InstallHook,
    LicenceFields,
)


def _allows(requirement: str, version: str) -> bool:
    from univers.gem import GemRequirement, GemVersion

    wanted = GemRequirement.from_string(requirement)  # type: ignore[no-untyped-call]
    return bool(wanted.satisfied_by(GemVersion(version)))  # type: ignore[no-untyped-call]


ADAPTER = Adapter(
    RUBYGEMS,
    [
        DependencyFileKind(
            "Gemfile",
            Lazy("rubygems.files:read_gemfile"),
            pattern=r"Gemfile|gems\.rb",
            mark=r"""^(?:gem ["'][\w-]|source ["']https?:|gemspec$)""",
            installers=("bundle",),
            is_for_checkout=True,
        ),
        DependencyFileKind(
            "project.gemspec",
            Lazy("rubygems.files:read_gemspec"),
            pattern=r".+\.gemspec",
            mark=r"Gem::Specification\.new",
        ),
        DependencyFileKind(
            "Gemfile.lock",
            Lazy("rubygems.files:read_gemfile_lock"),
            Form.LOCK,
            follows="Gemfile",
            pattern=r"Gemfile\.lock|gems\.locked",
            mark=r"^(?:GEM|GIT|PATH)\n  remote:",
        ),
    ],
    allows=_allows,
    manifests_name_registries=True,
    computes_single_entries=True,
    other_publishers=Lazy("rubygems.files:publishing_rakefiles"),
    licence_fields=[LicenceFields((".gemspec",), (ASSIGNED_LICENCE,), (ASSIGNED_FILE_CONTENT,))],
    install_hooks=[InstallHook(".gemspec", r"\.extensions {0,40}(?:<<|\+?=(?! {0,9}\[\]))")],
    tools=r"(?:cocoapods|danger|fastlane|github-pages|jazzy|jekyll|xcode|xcpretty|minitest|rspec|rubocop).*|bundler",
    install_commands=[
        InstallCommand(
            "gem install",
            r"(?P<name>[A-Za-z][\w.-]*)(?::(?P<version>\d[\w.]*))?",
            ("-i", "--install-dir", "--platform"),
            ("-v", "--version"),
        )
    ],
)
