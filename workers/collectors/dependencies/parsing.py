"""Reads a manifest or lock file of any supported kind, told by its name or its content."""

import re
from functools import cache

from pydantic import ValidationError

from schemas.diligence.dependencies import Scope
from schemas.errors import PermanentError
from schemas.messages import Text, message, text_of
from workers.collectors.dependencies.adapter import DependencyFileKind, Form
from workers.collectors.dependencies.adapters import adapters
from workers.collectors.dependencies.manifest import Manifest
from workers.collectors.dependencies.sources import NearbyFiles, beside
from workers.collectors.dependencies.supply import Supply

_MAX_NAME_CHARACTERS = 255


@cache
def file_kinds() -> list[DependencyFileKind]:
    return [kind for adapter in adapters().values() for kind in adapter.files]


@cache
def _by_place() -> tuple[re.Pattern[str], dict[str, DependencyFileKind]]:
    """The names share one expression, since every path of a tree is tried."""
    names = "|".join(f"({kind.pattern or re.escape(kind.name)})" for kind in file_kinds())
    return re.compile(names, re.IGNORECASE), {
        folder: kind for kind in file_kinds() for folder in kind.folders
    }


def kind_of(path: str) -> DependencyFileKind | None:
    names, by_folder = _by_place()
    folder, _, name = path.rpartition("/")
    match = names.fullmatch(name[-_MAX_NAME_CHARACTERS:])
    if match and match.lastindex:
        return file_kinds()[match.lastindex - 1]
    kind = by_folder.get(folder.rpartition("/")[2])
    return kind if kind and name.endswith(kind.suffixes) else None


def kind_by_content(head: str) -> DependencyFileKind | None:
    """Lock files are tried first, as they quote manifests. Bare lists come last."""
    forms = (Form.LOCK, Form.MANIFEST, Form.LIST)
    kinds = sorted(file_kinds(), key=lambda kind: forms.index(kind.form))
    return next((kind for kind in kinds if _is_marked(kind, head)), None)


def _is_marked(kind: DependencyFileKind, head: str) -> bool:
    if kind.mark is None or (kind.name.endswith(".json") and not head.lstrip().startswith("{")):
        return False
    return kind.mark(head) if callable(kind.mark) else bool(re.search(kind.mark, head, re.MULTILINE))


def read_manifest(
    file_name: str,
    text: str,
    sources: NearbyFiles | None = None,
    *,
    kind: DependencyFileKind | None = None,
    scope: Scope = "runtime",
    supply: Supply | None = None,
) -> Manifest | None:
    """The file's `dependencies`, and as `skipped` each entry that names none, with its line and the reason.

    `sources` holds what it may include, and `kind` overrules its name. None for an unknown kind of file.
    A broken one raises PermanentError, whose message is the cause alone.
    """
    kind = kind or kind_of(file_name)
    if kind is None:
        return None
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    file = Manifest(file_name, text, kind, sources or NearbyFiles(), scope, supply)
    try:
        kind.read(file)
    except (ValidationError, LookupError, TypeError, AttributeError) as error:
        # Parsers take the format's structure for granted, so these mean that the file departs from it.
        raise PermanentError(message("an entry lacks a field or has one of the wrong type")) from error
    except (RecursionError, MemoryError) as error:
        raise PermanentError(message("it is nested too deeply")) from error
    except (ValueError, SyntaxError) as error:
        raise PermanentError(_cause(error)) from error
    file.text = ""
    return file


def read_beside(lock: Manifest, name: str) -> Manifest | None:
    """The manifest beside a lock file, which tells what its packages are for. None if missing or broken."""
    path = beside(lock.path, name)
    text = lock.sources.text(path)
    try:
        return None if text is None else read_manifest(path, text, lock.sources)
    except PermanentError:
        return None


def _cause(error: Exception) -> Text:
    text = text_of(error)
    # A library's further lines quote the file, which may hold a secret.
    return text.partition("\n")[0][:200] if isinstance(text, str) else text
