"""Go's modules."""

from schemas.diligence.ecosystems import GO
from workers.collectors.dependencies.adapter import Adapter, DependencyFileKind, Lazy
from workers.collectors.dependencies.install_commands import InstallCommand
from workers.collectors.dependencies.manifest_fields import EndMark

# A comment counts only where it is attached to the module line; elsewhere it is about a dependency.
_DEPRECATED = EndMark(
    r"^// ?Deprecated:.*\n(?://.*\n){0,9}module\b|^module \S+ +// ?Deprecated:.*",
    syntax=r"\nmodule$|^module \S+|(?<!:)//",
    warns_installers=True,
)

ADAPTER = Adapter(
    GO,
    [
        DependencyFileKind(
            "go.mod",
            Lazy("go.modules:read_go_mod"),
            mark=r"^module \S+ *(?://.*)?$|^require \($",
            installers=("go", "xx-go"),
            end_mark=_DEPRECATED,
        )
    ],
    follows_links=False,
    private_names=Lazy("go.environment:private_modules"),
    private_folders=("internal",),
    tools=r".*/(?:testify|go-cmp|gomock|mock|ginkgo|gomega|goleak|go-sqlmock|httpmock|goconvey|quicktest|check\.v1)(?:/.*)?"
    r"|gotest\.tools.*|.*/(?:golangci-lint|air|dlv|gopls|mockgen|swag|protoc-gen-[\w-]+)",
    # It names a package, whose module cannot be told, so its version is not looked up.
    install_commands=[InstallCommand("go install", r"(?P<name>[\w-]+\.[\w./-]+)@.*")],
)
