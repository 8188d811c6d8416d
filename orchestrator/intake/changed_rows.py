"""What a change adds to a list, and the earlier versions that each changed row is compared with."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from os.path import normpath
from typing import NamedTuple

from orchestrator.diligence.summary.names import repository_key
from orchestrator.intake.base_files import BaseRows
from orchestrator.intake.changed_supply import doubts_in, new_checksum_rows, new_host_rows
from orchestrator.intake.listed import Listed, RowError
from orchestrator.intake.packages import names_package, parse_package
from schemas.diligence.ecosystems import canonical_name, identity_across_versions
from schemas.diligence.forges import DEFAULT_HOST
from schemas.diligence.gate import BaseComparison, RowChange, RowChangeKind

_MAX_EARLIER_VERSIONS = 3


class _Use(NamedTuple):
    """A row, as far as a change to it matters."""

    file: str
    subject: Hashable  # the package or repository, at any version
    origin: Hashable  # the registry or repository that it comes from
    version: str
    spelling: Hashable  # what else makes it another release or another question
    ships: bool


class _Change(NamedTuple):
    item: Listed
    kind: RowChangeKind
    earlier_versions: list[Listed]


def changed_rows(
    listed: list[Listed], base: BaseRows, given_files: Collection[str]
) -> tuple[list[Listed], BaseComparison]:
    """The rows to assess, each with its `change`. Those of earlier versions follow the new ones."""
    listed_now, pins_now = _entries_and_pins(listed)
    listed_before, pins_before = _entries_and_pins(base.known)
    given = set(map(normpath, given_files))
    assumed = {use for use in map(_use, base.assumed) if use.file not in given}
    now, before = _by_use(listed_now), _by_use(listed_before)
    changes = list(_changes(now, before, assumed, set(map(_use, base.maybe_shipped))))
    comparison = BaseComparison(
        unchanged=len(now) - len(changes),
        removed=len({use.subject for use in before} - {use.subject for use in now}),
    )
    # A pin of a package that is asked for shows in that package's row.
    asked = {use.subject for use in now}
    of_pins = _changes(_by_use(pins_now), _by_use(pins_before), assumed)
    changes += [each for each in of_pins if _use(each.item).subject not in asked]
    doubts = [*doubts_in(listed), *new_host_rows(listed, base.known), *new_checksum_rows(listed, base.known)]
    new_doubts = _changes(_by_use(doubts), _by_use(doubts_in(base.known)))
    changes += [each._replace(kind="supply") for each in new_doubts]

    changed, earlier = [], []
    for group, (item, kind, versions) in enumerate(changes):
        # The origin, which is the same for its earlier versions, holds the error.
        was_refused = bool(versions) and item.row.error is not None
        change = RowChange(kind=kind, group=group, was_refused=was_refused, is_pin=item.provenance.is_pin)
        changed.append(_marked(item, change))
        earlier += [_marked(old, RowChange(kind="base", group=group)) for old in versions]
    return changed + earlier, comparison


def _entries_and_pins(listed: list[Listed]) -> tuple[list[Listed], list[Listed]]:
    pins = [item for item in listed if item.provenance.is_pin]
    return [item for item in listed if not (item.provenance.is_pin or item.provenance.is_doubt)], pins


def _by_use(listed: Iterable[Listed]) -> dict[_Use, Listed]:
    found: dict[_Use, Listed] = {}
    for item in listed:
        found.setdefault(_use(item), item)
    return found


def _changes(
    now: dict[_Use, Listed],
    before: dict[_Use, Listed],
    assumed: Collection[_Use] = (),
    maybe_shipped: Collection[_Use] = (),
) -> Iterator[_Change]:
    # A package that left one file for another is no news. One that a second file starts to use is.
    left = {use._replace(file=""): item for use, item in before.items() if use not in now}
    same_subject = _by_subject(before)
    left_subject = _by_subject(left)
    for use, item in now.items():
        if use in maybe_shipped:
            yield _Change(item, "uncompared", [])
        elif not (_is_among(use, before) or _is_among(use._replace(file=""), left)):
            others = same_subject.get((use.file, use.subject)) or left_subject.get(("", use.subject), [])
            comparable = [old for old in others if old.origin == use.origin and (old.ships or not use.ships)]
            kind = "uncompared" if use in assumed else _kind(use, others, comparable, now)
            nearest = [] if kind == "uncompared" else _nearest(use, comparable, now)
            yield _Change(item, kind, [before.get(old) or left[old] for old in nearest])


def _is_among(use: _Use, others: Collection[_Use]) -> bool:
    """What shipped before brings nothing new as a development tool."""
    return use in others or use._replace(ships=True) in others


def _by_subject(uses: Iterable[_Use]) -> dict[tuple[str, Hashable], list[_Use]]:
    groups = defaultdict(list)
    for use in uses:
        groups[use.file, use.subject].append(use)
    return groups


def _kind(use: _Use, others: list[_Use], comparable: list[_Use], now: Collection[_Use]) -> RowChangeKind:
    if comparable:
        return "further_version" if all(old in now for old in comparable) else "version"
    if not others:
        return "added"
    return "scope" if any(old.origin == use.origin for old in others) else "source"


def _nearest(use: _Use, earlier: list[_Use], now: Collection[_Use]) -> list[_Use]:
    """The versions that it replaced, or else those beside it. Those of its major version come first."""
    replaced = [old for old in earlier if old not in now] or earlier
    major = use.version.partition(".")[0]
    return sorted(replaced, key=lambda old: old.version.partition(".")[0] != major)[:_MAX_EARLIER_VERSIONS]


def _marked(item: Listed, change: RowChange) -> Listed:
    return replace(item, row=item.row.model_copy(update={"change": change}))


def _use(item: Listed) -> _Use:
    row, package, url = item.row, item.row.package, item.source_url
    file, ships = _file(row.source), row.ships
    if package is None and not row.error and names_package(row.text):
        with suppress(RowError):
            package, url = parse_package(row.text)
    if package:
        origin = row.error, url and _repository_and_ref(url)[0]
        spelling = (
            canonical_name(package.ecosystem, package.name),
            url,
            item.checkout,
            row.requirement,
            item.need,
        )
        return _Use(file, identity_across_versions(package), origin, package.version or "", spelling, ships)
    if row.error:
        return _Use(file, row.text, row.error, "", None, ships)
    repository, ref = _repository_and_ref(url or row.text)
    return _Use(file, repository, None, item.version or ref, item.need, ships)


@lru_cache(maxsize=1000)
def _file(source: str | None) -> str:
    return normpath(source) if source else ""


def _repository_and_ref(address: str) -> tuple[str, str]:
    plain, *pin = re.split(r"[?#]", address, maxsplit=1)
    repository, _, ref = repository_key(plain).partition("@")
    return repository.removeprefix(f"{DEFAULT_HOST}/"), ref or "".join(pin)
