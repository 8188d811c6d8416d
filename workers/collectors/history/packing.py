"""A history as short text for the ledger, and back."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable
from itertools import accumulate, chain, pairwise
from os.path import commonprefix
from typing import TypeVar

from schemas.diligence.basis import PackedHistory
from workers.collectors.history.commits import Commit, History, Person

Item = TypeVar("Item", bound=Hashable)

_MERGE, _FIX, _WORK = 1, 2, 4
_GONE = "\0"  # as no path holds
_FLAGS = {str(kind): (bool(kind & _MERGE), bool(kind & _FIX), bool(kind & _WORK)) for kind in range(8)}


def pack(history: History) -> PackedHistory:
    commits = history.commits[::-1]
    signers = _numbered((commit.people, commit.organisation) for commit in commits)
    people = _numbered(person for signer, _ in signers for person in signer)
    kept = _kept_paths(chain(*(commit.changed for commit in commits), history.source_files), history)
    paths = _numbered(kept.values())
    numbers = {path: paths[short] for path, short in kept.items()}
    times = pairwise([0, *(commit.time for commit in commits)])
    return PackedHistory(
        people=[person.name for person in people],
        signers=[f"{','.join(map(people.__getitem__, signer))} {domain}" for signer, domain in signers],
        paths=list(paths),
        sizes=[history.source_files.get(path) for path in paths],
        translations=[number for number, path in enumerate(paths) if path in history.translations],
        times=" ".join(str(time - before) for before, time in times),
        signed_by=" ".join(signers[commit.people, commit.organisation] for commit in commits),
        kinds="".join(
            str(_MERGE * each.is_merge + _FIX * each.is_fix + _WORK * each.is_work) for each in commits
        ),
        changes=" ".join(",".join(map(numbers.__getitem__, commit.changed)) for commit in commits),
        is_cut=history.is_cut,
    )


def pack_without_paths(history: History) -> PackedHistory:
    """Enough for a forecast."""
    left_out = {"paths": [], "sizes": [], "translations": [], "changes": " " * (len(history.commits) - 1)}
    return pack(history).model_copy(update=left_out)


def unpack(packed: PackedHistory) -> History:
    people = _by_number(map(Person, packed.people))
    paths = _by_number(packed.paths)
    signers = _by_number(
        (_listed(numbers, people), domain)
        for numbers, _, domain in (signer.partition(" ") for signer in packed.signers)
    )
    changes = packed.changes.split(" ")
    changed = {numbers: _listed(numbers, paths) for numbers in set(changes)}
    times = accumulate(map(int, packed.times.split()))
    commits = [
        Commit(time, *_FLAGS[kind], changed[numbers], *signers[signer])
        for time, kind, numbers, signer in zip(
            times, packed.kinds, changes, packed.signed_by.split(), strict=True
        )
    ]
    sizes = {path: size for path, size in zip(packed.paths, packed.sizes, strict=True) if size is not None}
    translations = {packed.paths[number] for number in packed.translations}
    return History(commits[::-1], sizes, translations, packed.is_cut)


def _kept_paths(paths: Iterable[str], history: History) -> dict[str, str]:
    """Of a file that is gone, all that counts is which of today's folders and names its path begins with."""
    today = sorted(history.source_files)

    def shortened(path: str) -> str:
        place = bisect_left(today, path)
        neighbours = today[max(place - 1, 0) : place + 1]
        starts = (commonprefix([path, each]) for each in neighbours)  # noqa: RUF071 (names count too)
        return max(starts, key=len, default="") + _GONE

    return {path: path if path in history.source_files else shortened(path) for path in dict.fromkeys(paths)}


def _numbered(items: Iterable[Item]) -> dict[Item, str]:
    """In the order of their first use."""
    return {item: str(number) for number, item in enumerate(dict.fromkeys(items))}


def _by_number(items: Iterable[Item]) -> dict[str, Item]:
    return {str(number): item for number, item in enumerate(items)}


def _listed(numbers: str, items: dict[str, Item]) -> tuple[Item, ...]:
    return tuple(map(items.__getitem__, numbers.split(","))) if numbers else ()
