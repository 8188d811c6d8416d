"""What an adapter tells about its ecosystem's files. Every field but the first few may be left out."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from schemas.diligence.ecosystems import Ecosystem
from schemas.diligence.request import Package
from workers.collectors.dependencies.install_commands import InstallCommand
from workers.collectors.dependencies.manifest_fields import EndMark, InstallHook, LicenceFields
from workers.collectors.dependencies.ranges import semantic_range_allows

if TYPE_CHECKING:
    from schemas.diligence.private_names import PrivateNames
    from workers.collectors.dependencies.manifest import Manifest
    from workers.collectors.git.repository import Tree


@dataclass(frozen=True)
class Lazy:
    """A function under `adapters`, as `folder.module:name`, whose module is imported when it is called.

    Every command that reads a list consults the adapters, and few need a parser.
    """

    target: str

    def resolve(self) -> Any:
        return resolve_name(f"{__package__}.adapters.{self.target}")

    def __call__(self, *arguments: Any) -> Any:
        return self.resolve()(*arguments)


class Form(Enum):
    MANIFEST = auto()
    LOCK = auto()
    LIST = auto()  # a bare list of packages, which may serve as either


@dataclass(eq=False)
class DependencyFileKind:
    name: str  # its usual name
    read: Callable[["Manifest"], None]
    form: Form = Form.MANIFEST
    _: KW_ONLY
    pattern: str | None = None  # for all its names, if it has several. No capturing groups
    folders: tuple[str, ...] = ()  # of their own, in which such files have any name with one of `suffixes`
    suffixes: tuple[str, ...] = ()
    mark: str | Callable[[str], bool] | None = None  # gives its start away under another name, or none
    has_common_names: bool = False  # lists of other things bear some of them too
    installers: tuple[str, ...] = ()  # the programs that install what it, or its lock file, says
    ignored_beside: str | None = None  # a file that its tool reads instead
    follows: str | None = None  # the manifest that its tool obeys, where this lock file lags behind it
    is_for_checkout: bool = False  # whoever installs the package reads another manifest beside this one
    binds_adopters: bool = False  # a lock file that is published and obeyed, even a library's
    yields_to_lock: bool = False  # its tool may raise even the versions that it pins
    passes_down: bool = False  # it may declare for the projects in the folders below it
    is_environment: bool = False  # sets up a machine, which a library's adopters do not get
    end_mark: EndMark | None = None
    adapter: "Adapter" = field(init=False, repr=False)

    @property
    def ecosystem(self) -> str:
        return self.adapter.ecosystem.name

    @property
    def is_lock(self) -> bool:
        return self.form is Form.LOCK


@dataclass(eq=False)
class Adapter:
    ecosystem: Ecosystem
    files: Sequence[DependencyFileKind]
    _: KW_ONLY
    allows: Callable[[str, str], bool] = semantic_range_allows  # a range, a version. ValueError if unclear

    # How its files bear on each other.
    follows_links: bool = True  # false where a manifest already lists what its local packages need
    prefers_siblings: bool = False  # a package of the same tree is taken by name, even where it has a version
    manifests_name_registries: bool = False  # and lock files may not
    computes_single_entries: bool = False  # a manifest that computes entries still shows the rest
    private_names: Callable[[], Iterable["PrivateNames"]] | None = None  # by the user's own settings
    private_folders: tuple[str, ...] = ()  # nobody outside the project can depend on a package in these
    # A pattern for the packages that install, check, test, release or document a project.
    tools: str | None = None

    # How its programs are built.
    install_commands: Sequence[InstallCommand] = ()
    application_files: str | None = None  # a pattern for paths that make their folder a program
    action_runtime: str | None = None  # the `using` of a CI action that runs a bundle of these packages
    launchers: tuple[str, ...] = ()  # patterns for programs that only start the next word of a command
    # The lists that a command installs, or None if it is no such command.
    installed_lists: Callable[[Sequence[str]], list[str] | None] | None = None

    # Those of the paths that publish the package although no reader finds its name in them.
    other_publishers: Callable[["Tree", list[str], Package], Iterable[str]] | None = None
    # From the shipped files that were read, a test of whether they stand in for a `may_be_locked` file.
    locked_files: Callable[["Tree", list["Manifest"]], Callable[[str], bool]] | None = None

    licence_fields: Sequence[LicenceFields] = ()
    install_hooks: Sequence[InstallHook] = ()

    def __post_init__(self) -> None:
        for kind in self.files:
            kind.adapter = self

    def is_tool(self, name: str) -> bool:
        return self.tools is not None and re.fullmatch(self.tools, name.lower()) is not None
