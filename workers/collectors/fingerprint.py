"""Everything but the day that a snapshot depends on, as one hash."""

import hashlib
import json
import time
from functools import cache

from schemas.diligence.method import build
from schemas.diligence.request import Request
from schemas.settings import Settings
from workers.collectors.git.command import run

# Named by what is left out, so that a new field counts until somebody shows that it need not.
_NOT_READ = {"target", "as_of", "need", "requirements", "depth", "verifiers", "offline", "policy"}
_VERSION_SECONDS = 60


def fingerprint(request: Request, settings: Settings, state: str) -> str:
    """`state` is the repository's."""
    asked = request.model_dump(mode="json", exclude=_NOT_READ)
    limits = [settings.max_files, settings.max_commits, settings.max_clone_mb]
    parts = [build(), _git_version(), asked, limits, state]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def reads_branches(request: Request) -> bool:
    """Whether a branch besides the default one may matter. A plain version is looked for in tags alone."""
    ref = request.location.ref
    is_plain_version = any(each.version == ref for each in request.packages) and "-" not in (ref or "")
    return bool(request.location.tree_path or (ref and not is_plain_version))


@cache
def _git_version() -> str:
    return run(["git", "--version"], time.monotonic() + _VERSION_SECONDS).decode()
