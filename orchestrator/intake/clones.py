"""Local clones as targets."""

import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from orchestrator.intake.addresses import Address, check_ref, parse_address
from orchestrator.intake.listed import RowError
from schemas.diligence.request import Location
from schemas.errors import RepovetError
from schemas.language import say
from schemas.settings import Settings

LOCAL_PATH = re.compile(r"\.\.?(?:[/@]|$)|~|/|file:|[A-Za-z]:[\\/]")


def find_folder(text: str, base_dir: Path) -> tuple[Path, str | None] | None:
    """The local folder and ref that `text` names, or None if it names something else.

    Text that could also be `owner/name` is local only where that very folder is a repository.
    """
    explicit = bool(LOCAL_PATH.match(text))
    if text.startswith("file:"):
        text = unquote(urlsplit(text).path)
    elif not explicit and ":" in text:
        return None
    # A folder's name and a ref may both hold an @, so the longest folder that exists wins.
    cuts = [len(text), *(found.start() for found in reversed(list(re.finditer("@", text))))]
    for cut in cuts:
        # os.path is several times quicker than pathlib here, and takes any name without raising.
        folder = os.path.join(base_dir, os.path.expanduser(text[:cut]))  # noqa: PTH111, PTH118
        if os.path.isdir(folder) and (explicit or _is_in_repository(folder, text[:cut])):  # noqa: PTH112
            return Path(folder).resolve(), text[cut + 1 :] or None
    if explicit:
        raise RowError(say("There is no such folder. To read a list from a file, use --from."))
    return None


def _is_in_repository(folder: str, text: str) -> bool:
    """Of more than two parts, the text is no `owner/name`, and may lead to a folder inside a clone."""
    parts = Path(text).parts
    named = Path(folder).parents[: len(parts) - 1] if len(parts) > 2 else ()
    return any(_is_repository(str(each)) for each in (folder, *named))


def _is_repository(folder: str) -> bool:
    return any(os.path.exists(f"{folder}/{mark}") for mark in (".git", "HEAD"))  # noqa: PTH110


def pin_clone(folder: Path, ref: str | None, settings: Settings) -> Address:
    """Fix a clone at its present commit. Its origin, if any, gives its name and forge. Raises RowError."""
    from workers.collectors.git.local import pin

    if ref:
        check_ref(ref)
    try:
        clone = pin(folder)
    except RepovetError as error:
        raise RowError(str(error)) from error
    name, forge = f"{clone.path.parent.name}/{clone.path.name.removesuffix('.git')}".lstrip("/"), None
    if clone.origin_url and ":" in clone.origin_url:
        with suppress(RowError):
            address = parse_address(clone.origin_url, settings, trusted=True)
            if isinstance(address, Address):
                name, forge = address.name, address.location.forge
    location = Location(
        path=str(clone.path), head=clone.head, forge=forge, ref=ref, subfolder=clone.subfolder
    )
    # Two clones of one origin may stand at different commits, so the folder is the identity.
    return Address(str(clone.path), name, location)
