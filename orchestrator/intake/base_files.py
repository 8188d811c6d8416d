"""Reads the files before a change as their new versions are read, whatever they are called."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from posixpath import dirname, join, normpath, relpath

from orchestrator.intake.checkouts import checkout_of
from orchestrator.intake.earlier_commit import earlier_surroundings
from orchestrator.intake.files import is_piped, read_file, text_of
from orchestrator.intake.list_files import OpenedFile
from orchestrator.intake.listed import Listed
from orchestrator.intake.manifests import Surroundings, kind_by_content, kind_by_name
from orchestrator.intake.options import MAX_FILE_BYTES, IntakeOptions
from orchestrator.intake.private_rows import mark_private
from schemas.errors import UsageError
from schemas.settings import Settings

_LIST_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".yaml", ".yml", ".txt")


@dataclass
class BaseRows:
    """Each row's `source` is the new file that took its file's place."""

    known: list[Listed] = field(default_factory=list)
    # Those that a base file takes from another file, of which only today's version is at hand.
    assumed: list[Listed] = field(default_factory=list)
    # Those that ship by today's manifests, where nothing tells whether they did before.
    maybe_shipped: list[Listed] = field(default_factory=list)


def read_base(
    bases: Sequence[OpenedFile], files: Sequence[OpenedFile], options: IntakeOptions, settings: Settings
) -> BaseRows:
    rows = BaseRows()
    for base, new in zip(bases, _successors(bases, files), strict=True):
        if new:
            _refuse_mishap(base, new, options.base_dir)
        try:
            _read_one(base, new or base, options, settings, rows)
        except UsageError as error:
            read_as = f", as the earlier {new.name}" if new else ""
            raise UsageError(f"Cannot use --base {base.name}{read_as}. {error}") from None
    return rows


def _refuse_mishap(base: OpenedFile, new: OpenedFile, start: Path) -> None:
    """A slip in a CI job would otherwise pass every change."""
    if _is_blank(new) and not _is_blank(base):
        raise UsageError(f"{new.name} is empty, and was not before. If that is meant, put a comment in it.")
    if not any(each.file.repository or is_piped(each.name) for each in (base, new)):
        old_path, new_path = ((start / Path(each.name).expanduser()).resolve() for each in (base, new))
        if old_path == new_path:
            raise UsageError(
                f"--base {base.name} is the new file itself. "
                f"Name its earlier version, as in --base .@origin/main//{new_path.name}."
            )


def _is_blank(file: OpenedFile) -> bool:
    """A shell leaves at most a byte-order mark and a line end."""
    return not file.content.strip(b" \t\r\n\xef\xbb\xbf\xff\xfe\0")


def _successors(bases: Sequence[OpenedFile], files: Sequence[OpenedFile]) -> list[OpenedFile | None]:
    """For each base, the new file that shares most words with it. Path and order decide a tie."""
    if len(files) < 2:
        return [files[0] if files else None for _ in bases]
    old_words, new_words = ([set(file.content.split()) for file in each] for each in (bases, files))

    def likeness(pair: tuple[int, int]) -> tuple[float, bool, bool]:
        old, new = pair
        has_same_path = f"/{normpath(bases[old].name)}".endswith(f"/{normpath(files[new].name)}")
        shared = len(old_words[old] & new_words[new])
        return shared / (len(old_words[old] | new_words[new]) or 1), has_same_path, old == new

    pairs = [(old, new) for old in range(len(bases)) for new in range(len(files))]
    pairs.sort(key=likeness, reverse=True)
    chosen: dict[int, int] = {}
    for old, new in pairs:
        if old not in chosen and new not in chosen.values():
            chosen[old] = new
    for old, new in pairs:  # files that were merged
        chosen.setdefault(old, new)
    return [files[chosen[old]] for old in range(len(bases))]


def _read_one(
    base: OpenedFile, new: OpenedFile, options: IntakeOptions, settings: Settings, rows: BaseRows
) -> None:
    base_name, content, new_name = base.name, base.content, new.name
    if _is_blank(base):
        return  # the file is new

    def read(name: str, folder: Surroundings) -> list[Listed]:
        listed = read_file(name, content, options.column, folder, for_change=True)
        return mark_private(_moved(listed, name, new_name), options, settings)

    if base.file.repository:
        rows.known += read(base_name, base.surroundings)
        return
    name = _name_to_read_by(base, new)
    is_copy = not is_piped(base_name) and PurePosixPath(base_name).name == PurePosixPath(name).name
    alone = read(base_name, options.base_dir) if is_copy else read(name, None)
    has_own_includes = any(item.row.included_by for item in alone)
    if has_own_includes or (is_copy and _is_in_earlier_checkout(base_name, new_name, options.base_dir)):
        rows.known += alone
        return
    # Today's neighbours tell scopes and registries, but not which versions were in use before.
    stated, found = set(map(_release, alone)), set()
    beside_new = read(name, new.surroundings)
    if any(item.provenance.has_borrowed_scope for item in beside_new):
        with earlier_surroundings(new, name, content, settings) as surroundings:
            if surroundings:
                rows.known += read(name, surroundings)
                return
        rows.maybe_shipped += [item for item in beside_new if item.row.ships]
    for item in beside_new:
        found.add(_release(item))
        (rows.known if _release(item) in stated else rows.assumed).append(item)
    rows.known += [item for item in alone if item.row.package and _release(item) not in found]


def _release(item: Listed) -> Hashable:
    return item.row.source, item.row.text, item.checkout, item.row.requirement


def _name_to_read_by(base: OpenedFile, new: OpenedFile) -> str:
    """The new file's, unless the change replaced one format by another."""
    from workers.collectors.dependencies.parsing import kind_of

    old_by_content, new_by_content = map(_kind_by_content, (base, new))
    old_kind = kind_by_name(base.name) or old_by_content
    new_kind = kind_by_name(new.name) or new_by_content
    if old_by_content and old_by_content == new_by_content:
        return new.name
    if old_kind:
        is_same = new_kind is not None and kind_of(old_kind) is kind_of(new_kind)
        return new.name if is_same else join(dirname(new.name), old_kind)
    is_other_list = not new_kind and base.name.lower().endswith(_LIST_SUFFIXES)
    return base.name if is_other_list else new.name


def _kind_by_content(file: OpenedFile) -> str | None:
    name, content = file.name, file.content
    if len(content) > MAX_FILE_BYTES:
        return None  # reading it says so
    try:
        return kind_by_content(text_of(name, content))
    except UsageError:
        return None  # a workbook


def _is_in_earlier_checkout(base_name: str, new_name: str, start: Path) -> bool:
    """Whether the base lies in another checkout, or among copies of the new file's neighbours."""
    old, new = ((start / Path(name).expanduser()).parent.resolve() for name in (base_name, new_name))
    if old == new:
        return False
    if checkout_of(old) not in (None, checkout_of(new)):
        return True
    try:
        shared = {each.name for each in old.iterdir()} & {each.name for each in new.iterdir()}
    except OSError:
        return False
    return any(map(kind_by_name, shared - {Path(base_name).name}))


def _moved(listed: list[Listed], name: str, new_name: str) -> list[Listed]:
    """The rows of the file `name` and of those that it includes, as if it were called `new_name`."""
    if name == new_name:
        return listed
    sources = {item.row.source for item in listed} - {None, name, "stdin"}
    places = {
        source: normpath(join(dirname(new_name), relpath(str(source), dirname(name) or ".")))
        for source in sources
    }
    own = "stdin" if new_name == "-" else new_name
    return [
        replace(item, row=item.row.model_copy(update={"source": places.get(item.row.source, own)}))
        for item in listed
    ]
