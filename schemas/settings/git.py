from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from schemas.settings.section import SettingsSection


class GitSettings(SettingsSection):
    """Limits on repositories and the clone cache."""

    max_clone_mb: PositiveInt = Field(8192, description="Past this, the download stops and the target fails.")
    max_files: PositiveInt = Field(500_000, description="A commit with more files is refused.")
    max_commits: PositiveInt = Field(
        200_000, description="Newest commits that are read. Figures that need older ones are then unknown."
    )
    git_stall_seconds: PositiveFloat = Field(
        30,
        description="A download that brings no byte for this long is tried again. A server that has not "
        "begun its pack gets four times as long.",
    )
    clone_cache_mb: NonNegativeInt = Field(
        10_240,
        description="Size of the cache of clones and search indexes. The least recently used go first. "
        "Those in use stay until their step ends.",
    )
