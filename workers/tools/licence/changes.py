"""How the licence changed, judged by the licence files of each commit and never by its message."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise

from schemas.diligence.snapshot import Release
from workers.tools.git.repository import Repository, Tree
from workers.tools.licence.files import Reading, is_licence_file, is_side_file, read_licence_file
from workers.tools.licence.resolve import resolve
from workers.tools.licence.spdx import NO_LICENCE, base_ids

_MAX_VERSIONS = 400
_MAX_TEXT_BYTES = 200_000
_MAX_THOROUGH_READS = 2

Files = dict[str, str]  # path to blob id


class HistoryUnreadableError(Exception):
    """The clone lacks earlier commits or the licence files in them."""


@dataclass(frozen=True)
class _Era:
    commit: str
    date: str
    licence: str


def licence_changes(tree: Tree, current: str, releases: list[Release]) -> list[dict[str, str | None]]:
    """Changes along the first-parent history, oldest first. Adding the first licence is not one."""
    repository = tree.repository
    if repository.is_shallow:
        raise HistoryUnreadableError
    versions = list(_versions(tree))[-_MAX_VERSIONS:]
    if len(versions) < 2:
        return []
    readings = _read_blobs(repository, [oid for _, _, files in versions for oid in files.values()])
    eras: list[_Era] = []
    for commit, date, files in versions:
        licence = _licence_of(files, readings, current)
        if not files and commit == versions[-1][0] and current == NO_LICENCE:
            licence = NO_LICENCE
        if licence and not (eras and base_ids(eras[-1].licence) == base_ids(licence)):
            eras.append(_Era(commit, date, licence))
    if len(eras) < 2:
        return []
    if base_ids(eras[-1].licence) == base_ids(current):
        eras[-1] = _Era(eras[-1].commit, eras[-1].date, current)
    paths = sorted({path for _, _, files in versions for path in files})
    release_files = list(_release_files(repository, releases, paths))
    released = [(release, _licence_of(files, readings, current) or "") for release, files in release_files]
    return [
        {
            "date": new.date,
            "commit": new.commit,
            "before": old.licence,
            "after": new.licence,
            "last_release": _last_release(released, old, eras[index + 2 :]),
        }
        for index, (old, new) in enumerate(pairwise(eras))
    ]


def _versions(tree: Tree) -> Iterator[tuple[str, str, Files]]:
    """Each commit that touched a licence file at the top, with its date and all such files after it."""
    listing = tree.repository.git("rev-list", "--first-parent", "--reverse", "--timestamp", tree.commit)
    times = {commit: int(time) for time, commit in map(str.split, listing.decode().splitlines())}
    pairs = [next(iter(times)), *(f"{commit} {parent}" for parent, commit in pairwise(times))]
    # Without -r git compares the top folders only, which is what keeps this fast.
    output = tree.repository.git(
        "diff-tree", "--stdin", "--root", "-z", stdin="\n".join([*pairs, ""]).encode()
    )
    fields = iter(output.decode(errors="replace").split("\0"))
    touched: dict[str, list[tuple[str, str | None]]] = {}
    verdicts: dict[str, bool] = {}
    commit = ""
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        path = next(fields)
        if path not in verdicts:
            verdicts[path] = is_licence_file(path) and not is_side_file(path) and path.isprintable()
        if verdicts[path]:
            _, mode, _, oid, _ = field.split()
            touched.setdefault(commit, []).append((path, oid if mode.startswith("100") else None))
    files: Files = {}
    for commit, edits in touched.items():
        files = {path: oid for path, oid in (files | dict(edits)).items() if oid}
        yield commit, datetime.fromtimestamp(min(times[commit], 2**37), UTC).date().isoformat(), files


def _read_blobs(repository: Repository, oids: list[str]) -> dict[str, Reading]:
    sizes = _look_up(repository, list(dict.fromkeys(oids)), "%(objectsize)")
    if None in sizes.values():
        raise HistoryUnreadableError
    wanted = [oid for oid, size in sizes.items() if int(size or 0) <= _MAX_TEXT_BYTES]
    readings, thorough_reads = {}, 0
    for oid, blob in zip(wanted, repository.blobs(wanted), strict=True):
        text = (blob or b"").decode("utf-8-sig", errors="replace")
        readings[oid] = read_licence_file(text, thorough=False)
        if not readings[oid].own and thorough_reads < _MAX_THOROUGH_READS:
            thorough_reads += 1
            readings[oid] = read_licence_file(text, thorough=True)
    return readings


def _look_up(repository: Repository, names: list[str], field: str) -> dict[str, str | None]:
    output = repository.git(
        "cat-file", f"--batch-check={field}", stdin="".join(f"{name}\n" for name in names).encode()
    )
    answers = output.decode(errors="replace").splitlines()
    return {
        name: None if answer.endswith(" missing") else answer
        for name, answer in zip(names, answers, strict=True)
    }


def _licence_of(files: Files, readings: dict[str, Reading], current: str) -> str | None:
    """Files that hold all of today's licences are taken to combine them as today's manifest does."""
    read = {path: readings.get(oid, Reading()) for path, oid in files.items()}
    present = {name for reading in read.values() for found in reading.own for name in base_ids(found.licence)}
    return resolve(read, [current] if base_ids(current) <= present else []).expression


def _release_files(
    repository: Repository, releases: list[Release], paths: list[str]
) -> Iterator[tuple[Release, Files]]:
    """By each release's own files, since an old branch may keep the old licence after the change."""
    stable = sorted((release for release in releases if release.stable), key=lambda release: release.date)
    oids = _look_up(
        repository,
        list(dict.fromkeys(f"{release.commit}:{path}" for release in stable for path in paths)),
        "%(objectname)",
    )
    for release in stable:
        yield release, {path: oid for path in paths if (oid := oids[f"{release.commit}:{path}"])}


def _last_release(released: list[tuple[Release, str]], old: _Era, later: list[_Era]) -> str | None:
    names = base_ids(old.licence)
    back_again = next((era.date for era in later if base_ids(era.licence) == names), "9999")
    tags = [
        release.tag
        for release, licence in released
        if base_ids(licence) == names and str(release.date) < back_again
    ]
    return tags[-1] if tags else None
