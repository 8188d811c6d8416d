"""How the licence changed, judged by the licence files of each commit and never by its message."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import cache
from itertools import pairwise

from schemas.diligence.catalogue.licence import LicenceChange
from schemas.diligence.licences.families import UNCLASSIFIED, family_of
from schemas.diligence.licences.spdx import NO_LICENCE, are_akin, base_ids
from schemas.diligence.snapshot import Release
from workers.collectors.cache.results import cached
from workers.collectors.git.repository import Repository, Tree
from workers.collectors.licence.amendments import edits_of_file
from workers.collectors.licence.edits import TextEdit, with_edits
from workers.collectors.licence.files import Reading, is_licence_file, is_side_file, read_licence_file
from workers.collectors.licence.resolve import resolve
from workers.collectors.licence.restrictions import restricts_use

_MAX_VERSIONS = 400
_MAX_TEXT_BYTES = 200_000
_MAX_THOROUGH_READS = 6
_MAX_SAMPLES = 500
_STRIDES_A_BLOCK = 32
_LONGEST_PLAIN_TEXT_CHARS = 3000

Files = dict[str, str]  # path to blob id


class HistoryUnreadableError(Exception):
    """The clone lacks earlier commits or the licence files in them."""


@dataclass(frozen=True)
class _Era:
    commit: str
    day: date
    licence: str


@dataclass(frozen=True)
class _Version:
    """Of one file."""

    reading: Reading
    edits: list[TextEdit]


def licence_changes(tree: Tree, current: str, releases: list[Release]) -> list[LicenceChange]:
    """Changes along the first-parent history, oldest first. Adding the first licence is not one.

    `current` is today's licence, as if its texts were unedited.
    """
    repository = tree.repository
    if repository.is_shallow:
        raise HistoryUnreadableError
    versions = list(_versions(tree))[-_MAX_VERSIONS:]
    if len(versions) < 2:
        return []
    readings = _read_blobs(repository, [oid for _, _, files in versions for oid in files.values()])
    latest = _licence_of(versions[-1][2], readings, current)

    lasting = {edit.words for edit in _edits_of(versions[-1][2], readings, latest)}

    @cache  # most releases have the same files
    def licence_of(*files: tuple[str, str]) -> str | None:
        """What reads like today's files is today's licence, which had more to go by."""
        licence = _licence_of(dict(files), readings, current)
        if licence and latest and base_ids(licence) == base_ids(latest):
            licence = current
        # Words that are gone ask for no review any more, so only a plain restriction among them counts.
        edits = [
            edit
            for edit in _edits_of(dict(files), readings, licence)
            if edit.words in lasting or restricts_use(edit.words)
        ]
        return licence and with_edits(licence, edits)

    found = [
        _Era(commit, day, each) for commit, day, files in versions if (each := licence_of(*files.items()))
    ]
    if not latest and (versions[-1][2] or current == NO_LICENCE):
        found.append(_Era(*versions[-1][:2], current))
    eras = _merged(_without_overlaps(_merged(found)))
    if len(eras) < 2:
        return []
    eras[-1] = replace(eras[-1], licence=found[-1].licence)
    paths = sorted({path for _, _, files in versions for path in files})
    release_files = list(_release_files(repository, releases, paths))
    released = [(release, licence_of(*files.items()) or "") for release, files in release_files]
    return [
        LicenceChange(
            date=new.day,
            commit=new.commit,
            before=old.licence,
            after=new.licence,
            last_release=_last_release(released, old, eras[index + 2 :]),
        )
        for index, (old, new) in enumerate(pairwise(eras))
    ]


def is_followed(path: str) -> bool:
    return "/" not in path and is_licence_file(path) and not is_side_file(path) and path.isprintable()


def _merged(eras: list[_Era]) -> list[_Era]:
    """The first of each run of the same terms, named without the notices of borrowed code."""
    merged: list[_Era] = []
    for era in eras:
        if not (merged and are_same(merged[-1].licence, era.licence)):
            merged.append(era)
        elif base_ids(era.licence) < base_ids(merged[-1].licence):
            merged[-1] = replace(merged[-1], licence=era.licence)
    return merged


def are_same(one: str, other: str) -> bool:
    """The notice of some borrowed, permissively licensed code is no change of licence."""
    ids, other_ids = base_ids(one), base_ids(other)
    if ids == other_ids or (len(ids) == len(other_ids) == 1 and are_akin(one, other)):
        return True
    return (
        " OR " not in f"{one} {other}"
        and (ids < other_ids or other_ids < ids)
        and all(family_of(name) == "permissive" for name in ids ^ other_ids)
    )


def _without_overlaps(eras: list[_Era]) -> list[_Era]:
    """Leaves out the times when the next licence's text lay beside one that did not restrict use."""
    return [
        era
        for era, following in pairwise(eras)
        if not (
            " AND " in era.licence
            and base_ids(following.licence) < base_ids(era.licence)
            and family_of(era.licence) not in {"source_available", UNCLASSIFIED}
        )
    ] + eras[-1:]


def _versions(tree: Tree) -> Iterator[tuple[str, date, Files]]:
    """Each commit that touched a licence file at the top, with its date and all such files after it.

    A long history is compared in strides, and commit by commit only where a stride shows a difference.
    """
    times = tree.mainline
    commits = list(reversed(times))
    stride = len(commits) // _MAX_SAMPLES + 1
    runs = [commits[start : start + stride + 1] for start in range(0, len(commits) - 1, stride)]
    ends = [f"{run[-1]} {run[0]}" for run in runs]
    # The older strides are asked for apart, as new commits leave that question and its answer the same.
    older = max(len(ends) - 1, 0) // _STRIDES_A_BLOCK * _STRIDES_A_BLOCK
    parts = filter(None, (ends[:older], ends[older:]))
    differing = {commit for part in parts for commit in _file_changes(tree.repository, part)}
    pairs = [f"{commit} {parent}" for run in runs if run[-1] in differing for parent, commit in pairwise(run)]
    files: Files = {}
    for commit, edits in _file_changes(tree.repository, [commits[0], *pairs]).items():
        files = {path: oid for path, oid in (files | edits).items() if oid}
        yield commit, datetime.fromtimestamp(min(times[commit], 2**37), UTC).date(), files


@cached
def _file_changes(repository: Repository, pairs: list[str]) -> dict[str, dict[str, str | None]]:
    """For each "COMMIT EARLIER" that differs in licence files: their new blob ids, None if they are gone."""
    # Without -r git compares the top folders only, which is what keeps this fast.
    output = repository.git("diff-tree", "--stdin", "--root", "-z", stdin="\n".join([*pairs, ""]).encode())
    fields = iter(output.decode(errors="replace").split("\0"))
    touched: dict[str, dict[str, str | None]] = {}
    verdicts: dict[str, bool] = {}
    commit = ""
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        path = next(fields)
        if path not in verdicts:
            verdicts[path] = is_followed(path)
        if verdicts[path]:
            _, mode, _, oid, _ = field.split()
            touched.setdefault(commit, {})[path] = oid if mode.startswith("100") else None
    return touched


def _read_blobs(repository: Repository, oids: list[str]) -> dict[str, _Version]:
    sizes = _look_up(repository, list(dict.fromkeys(oids)), "%(objectsize)")
    if None in sizes.values():
        raise HistoryUnreadableError
    wanted = [oid for oid, size in reversed(sizes.items()) if int(size or 0) <= _MAX_TEXT_BYTES]
    return _read_versions(repository, wanted)


@cached
def _read_versions(repository: Repository, wanted: list[str]) -> dict[str, _Version]:
    readings = {}
    # Most versions differ in a year or a name, so one thorough reading serves all that look alike.
    thorough: dict[object, Reading] = {}
    for oid, blob in zip(wanted, repository.blobs(wanted), strict=True):
        text = (blob or b"").decode("utf-8-sig", errors="replace")
        quick = read_licence_file(text, thorough=False)
        edits = edits_of_file(text, quick)
        names = (found.licence for found in quick.own)
        # An added clause may make a rare licence of a common one, but in a long file it is mere prose.
        has_clause = bool(edits) and len(text) < _LONGEST_PLAIN_TEXT_CHARS
        look = (*names, quick.is_choice, quick.has_text or len(text) // 500, has_clause)
        if look not in thorough and len(thorough) < _MAX_THOROUGH_READS:
            thorough[look] = read_licence_file(text, thorough=True)
        reading = thorough.get(look, quick)
        # The lines of a reading that another version lent may not fit this one, so it is a last resort.
        readings[oid] = _Version(
            reading, edits if _ids(reading) == _ids(quick) else edits_of_file(text, reading)
        )
    return readings


def _ids(reading: Reading) -> list[str]:
    return [found.licence for found in reading.own + reading.bundled]


def _look_up(repository: Repository, names: list[str], field: str) -> dict[str, str | None]:
    output = repository.git(
        "cat-file", f"--batch-check={field}", stdin="".join(f"{name}\n" for name in names).encode()
    )
    answers = output.decode(errors="replace").splitlines()
    return {
        name: None if answer.endswith(" missing") else answer
        for name, answer in zip(names, answers, strict=True)
    }


def _licence_of(files: Files, readings: dict[str, _Version], current: str) -> str | None:
    """Files that hold all of today's licences are taken to combine them as today's manifest does."""
    read = {path: readings[oid].reading if oid in readings else Reading() for path, oid in files.items()}
    present = {name for reading in read.values() for found in reading.own for name in base_ids(found.licence)}
    return resolve(read, [current] if base_ids(current) <= present else []).expression


def _edits_of(files: Files, readings: dict[str, _Version], licence: str | None) -> list[TextEdit]:
    ids = base_ids(licence or "")
    versions = (readings[oid] for oid in files.values() if oid in readings)
    own = (each for each in versions if any(base_ids(found.licence) <= ids for found in each.reading.own))
    return [edit for version in own for edit in version.edits]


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
    back_again = next((era.day for era in later if are_same(era.licence, old.licence)), date.max)
    tags = [
        release.tag
        for release, licence in released
        if are_same(licence, old.licence) and release.date < back_again
    ]
    return tags[-1] if tags else None
