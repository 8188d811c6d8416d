""".NET: NuGet and MSBuild."""

from schemas.diligence.ecosystems import NUGET
from workers.collectors.dependencies.adapter import Adapter, DependencyFileKind, Form, Lazy
from workers.collectors.dependencies.manifest_fields import LicenceFields

ADAPTER = Adapter(
    NUGET,
    [
        DependencyFileKind(
            "project.csproj",
            Lazy("nuget.files:read_project"),
            pattern=r".+\.(?:cs|fs|vb)proj|Directory\.(?:Packages\.props|Build\.(?:props|targets))",
            mark=r"<Project[\s>]",
        ),
        DependencyFileKind("packages.config", Lazy("nuget.files:read_packages_config"), mark=r"<packages>"),
        DependencyFileKind(
            "packages.lock.json",
            Lazy("nuget.files:read_nuget_lock"),
            Form.LOCK,
            pattern=r"packages\.(?:.+\.)?lock\.json",
            mark=r'"type"\s*:\s*"(?:Direct|Transitive|CentralTransitive|Project)"',
        ),
    ],
    private_names=Lazy("nuget.feeds:private_prefixes"),
    other_publishers=Lazy("nuget.files:publishing_nuspecs"),
    licence_fields=[
        LicenceFields(
            (".csproj", ".fsproj", ".vbproj", ".nuspec", "Directory.Build.props"),
            names=(r"<(?:PackageLicenseExpression|license type=.expression.)>([^<]{1,120})<",),
            pointers=(r"<(?:PackageLicense(?:File|Url)|licenseUrl|license type=.file.)>([^<]{1,300})<",),
        )
    ],
)
