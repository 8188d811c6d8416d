"""The modules that the user's Go is told to keep from the public proxy and checksum database."""

import os
import sys
from collections.abc import Iterator

from schemas.diligence.ecosystems import GO
from schemas.diligence.private_names import PrivateNames
from workers.collectors.dependencies.user_settings import users_settings

_VARIABLES = ("GOPRIVATE", "GONOPROXY", "GONOSUMDB")


def private_modules() -> Iterator[PrivateNames]:
    """As in Go, a variable that is not empty overrules what `go env -w` wrote."""
    path = os.environ.get("GOENV") or f"{_config_folder()}/go/env"
    written = {} if path == "off" else users_settings(path, _assignments) or {}
    for variable in _VARIABLES:
        for listed in (os.environ.get(variable) or written.get(variable, "")).split(","):
            if pattern := listed.strip().rstrip("/"):
                yield PrivateNames(ecosystem=GO.name, pattern=pattern.replace("[^", "[!"))


def _config_folder() -> str:
    if sys.platform == "darwin":
        return "~/Library/Application Support"
    return os.environ.get("XDG_CONFIG_HOME") or "~/.config"


def _assignments(text: str) -> dict[str, str]:
    return {name: value for name, _, value in (row.partition("=") for row in text.split("\n"))}
