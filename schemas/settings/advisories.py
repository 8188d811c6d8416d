from typing import Self

from pydantic import Field, model_validator

from schemas.settings.paths import AbsolutePath
from schemas.settings.section import SettingsSection


class AdvisorySettings(SettingsSection):
    """Advisory and registry look-ups."""

    osv_url: str = Field("https://api.osv.dev", description="Base URL of the OSV API.")
    osv_dir: AbsolutePath | None = Field(
        None,
        description="Folder of OSV records (JSON files or all.zip dumps), read instead of the OSV API "
        "and also under `--offline`.",
    )
    deps_dev_url: str = Field("https://api.deps.dev", description="Base URL of the deps.dev API.")
    packagist_url: str = Field("https://repo.packagist.org", description="Base URL of Packagist's metadata.")
    endoflife_url: str = Field("https://endoflife.date", description="Base URL of endoflife.date.")
    kev_url: str = Field(
        "https://www.cisa.gov/sites/default/files/feeds/known_exploited_vulnerabilities.json",
        description="URL of CISA's catalog of known exploited vulnerabilities.",
    )
    epss_url: str = Field("https://api.first.org/data/v1/epss", description="URL of FIRST's EPSS API.")
    look_up_exploitation: bool = Field(
        True, description="Whether to ask KEV and EPSS about the flaws found. Their local files count anyway."
    )
    data_dir: AbsolutePath | None = Field(
        None,
        description="Folder of replies of deps.dev, Packagist, endoflife.date, KEV and EPSS, read where the "
        "service may not be asked or fails.",
    )
    save_data: bool = Field(False, description="Whether to write the replies that a run uses to `data_dir`.")
    cache_hours: float = Field(
        6, ge=0, le=24 * 30, description="How long the ledger keeps those services' replies. 0 keeps none."
    )
    share_private_packages: bool = Field(
        False,
        description="Whether package names from a repository not known to be public may go to OSV, "
        "deps.dev and Packagist, and the ids of their flaws to EPSS.",
    )

    @model_validator(mode="after")
    def _saves_somewhere(self) -> Self:
        if self.save_data and self.data_dir is None:
            raise ValueError("REPOVET_SAVE_DATA needs REPOVET_DATA_DIR, the folder to write to")
        return self


URL_SETTINGS = tuple(name for name in AdvisorySettings.model_fields if name.endswith("_url"))
