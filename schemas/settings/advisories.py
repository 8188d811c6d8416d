from pydantic import BaseModel, Field

from schemas.settings.paths import AbsolutePath


class AdvisorySettings(BaseModel):
    """Advisory and registry look-ups."""

    osv_url: str = Field("https://api.osv.dev", description="Base URL of the OSV API.")
    osv_dir: AbsolutePath | None = Field(
        None,
        description="Folder of OSV records (JSON files or all.zip dumps), read instead of the OSV API "
        "and also under `--offline`.",
    )
    deps_dev_url: str = Field("https://api.deps.dev", description="Base URL of the deps.dev API.")
    share_private_packages: bool = Field(
        False,
        description="Whether package names from a repository not known to be public may go to OSV "
        "and deps.dev.",
    )
