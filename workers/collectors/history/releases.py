"""Releases: the tags that name a version."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from schemas.diligence.snapshot import Release
from workers.collectors.git.repository import Repository
from workers.collectors.history.dates import YEAR, credible_time, day_of

_FORMAT = "%(refname:strip=2)%00%(objecttype) %(objectname) %(*objecttype) %(*objectname)%00"
_FORMAT += "%(creatordate:unix) %(*committerdate:unix)%00"
_MAX_NAME_LENGTH = 120
# In order: 1.2.3 after any prefix, then 1_2_3 or 2024-01-31, then a lone number such as v12 or r2024.
_VERSIONS = (
    re.compile(r"(|.*?\D)(\d+(?:\.\d+)+)(.*)"),
    re.compile(r"(|.*?\D)(\d+(?:_\d+)+|\d{4}-\d\d-\d\d)(.*)"),
    re.compile(r"([a-z]?|(?:release|version|rel)[-_/]?)(\d+)(|[-_.].*)", re.IGNORECASE),
)
_FILLER = re.compile(r"(?:^|[-_/@.])(?:v|r|rel|releases?|ver|version|tags?|stable)(?=$|[-_/@.])")
_DEVELOPMENT_PREFIX = re.compile(
    r"(?:^|[-_/@.])(?:nightly|weekly|daily|canary|snapshot|alpha|beta|rc|pre|preview|untagged|backup)\b"
    r"|^(?:dev|test|build|ci|tmp|wip|archive)$"
)
_STABLE_SUFFIX = re.compile(r"(?:[-._]?(?:final|release|ga|stable|lts|post\d*)|[-_]p?\d{1,2})?(?:\+.*)?")


@dataclass(frozen=True, slots=True)
class VersionTag:
    name: str
    series: str  # the package that the tag's prefix names; empty for the repository as a whole
    numbers: tuple[int, ...]  # padded to at least three
    version: str
    stable: bool
    commit: str
    time: int

    @property
    def order(self) -> tuple[tuple[int, ...], bool, int]:
        return self.numbers, self.stable, self.time

    def as_release(self) -> Release:
        return Release(
            tag=self.name,
            version=self.version,
            commit=self.commit,
            date=day_of(self.time),
            stable=self.stable,
        )


def parse_tag(name: str, commit: str = "", time: int = 0) -> VersionTag | None:
    found = next(filter(None, (pattern.fullmatch(name[:_MAX_NAME_LENGTH]) for pattern in _VERSIONS)), None)
    if found is None:
        return None
    prefix, suffix, parts = found[1].lower(), found[3].lower(), re.split(r"\D", found[2])
    series = _FILLER.sub("", prefix).strip("-_/@.")
    is_lettered_patch = len(parts) == 3 and len(suffix) == 1 and suffix.isalpha() and suffix != "x"
    is_development = bool(_DEVELOPMENT_PREFIX.search(series))
    return VersionTag(
        name=name,
        series="" if is_development else series,
        numbers=(*map(int, parts), 0, 0)[: max(3, len(parts))],
        version=".".join(parts) + found[3],
        stable=not is_development and bool(is_lettered_patch or _STABLE_SUFFIX.fullmatch(suffix)),
        commit=commit,
        time=time,
    )


def read_tags(repository: Repository, now: int) -> list[VersionTag]:
    """The version tags that existed at `now`, oldest first."""
    records = repository.records("for-each-ref", f"--format={_FORMAT}", "refs/tags")
    listed = [
        (name, target.split()[-2:], stamps) for name, target, stamps in zip(*[records] * 3, strict=True)
    ]
    peeled = _peel(repository, [oid for _, (kind, oid), _ in listed if kind == "tag"])
    tags = []
    for name, target, stamps in listed:
        kind, commit = peeled.get(target[1], target)
        time = credible_time(stamps.split())
        if kind == "commit" and time and time <= now:
            tags.append(parse_tag(name.lstrip("\n"), commit, time))
    return sorted(filter(None, tags), key=lambda tag: (tag.time, tag.order, tag.name))


def _peel(repository: Repository, tags: list[str]) -> dict[str, list[str]]:
    """The kind and id of the object that each tag finally names. Tags of tags need this."""
    if not tags:
        return {}
    question = "".join(f"{oid}^{{}}\n" for oid in tags).encode()
    answer = repository.git("cat-file", "--batch-check=%(objecttype) %(objectname)", stdin=question)
    return dict(zip(tags, map(str.split, answer.decode().splitlines()), strict=True))


def release_line(tags: list[VersionTag], series: str | None = None) -> list[VersionTag]:
    """One tag for each version of one package, oldest first. By default that is the main package."""
    by_series: defaultdict[str, list[VersionTag]] = defaultdict(list)
    for tag in tags:
        by_series[tag.series].append(tag)
    if not by_series:
        return []
    main = _main_series(by_series)
    line = by_series.pop(main)
    # Projects rename their tags. A series that ended below the first version of this one is its past.
    for other in sorted(by_series.values(), key=lambda other: -other[-1].time):
        first = next((tag for tag in line if tag.stable), line[0])
        if other[-1].time < first.time and other[-1].numbers < first.numbers:
            line = other + line
    if series is not None and series in by_series and all(tag.series != series for tag in line):
        line = by_series[series]
    # `v2` beside `v2.1.0` is a moving pointer, not a release.
    majors = {tag.numbers[0] for tag in line if "." in tag.version}
    versions: dict[object, VersionTag] = {}
    for tag in line:
        if "." in tag.version or tag.numbers[0] not in majors:
            versions.setdefault(_identity(tag), tag)
    return sorted(versions.values(), key=lambda tag: (tag.time, tag.order))


def stable_times(tags: list[VersionTag]) -> list[int]:
    """Of the main package's releases."""
    return [tag.time for tag in release_line(tags) if tag.stable]


def _main_series(by_series: dict[str, list[VersionTag]]) -> str:
    """Of the series still in use, the one without a prefix, or else the longest."""
    stable = {name: [tag.time for tag in tags if tag.stable] for name, tags in by_series.items()}
    newest = max((times[-1] for times in stable.values() if times), default=0)
    in_use = [name for name, times in stable.items() if times and times[-1] > newest - 2 * YEAR]
    return max(in_use or by_series, key=lambda name: (not name, len(by_series[name]), name))


def package_series(tags: list[VersionTag], packages: Iterable[str]) -> str | None:
    """The series whose prefix names one of the packages, unless that is the main package."""
    main = {"", *(tag.series for tag in release_line(tags))}
    by_name = {spelling(tag.series): tag.series for tag in tags if tag.series not in main}
    for package in packages:
        words = re.split(r"[/:]", package)
        for start in range(len(words)):
            if found := by_name.get(spelling("".join(words[start:]))):
                return found
    return None


def find_version(tags: list[VersionTag], version: str, series: str | None) -> VersionTag | None:
    """The tag of a version such as 2.0.1: in the package's own series if it has one, else the main one."""
    wanted = parse_tag(version)
    if wanted is None or wanted.series:
        return None
    same = (tag for tag in release_line(tags, series) if _identity(tag) == _identity(wanted))
    return next(same, None)


def is_same_version(one: str, other: str) -> bool:
    first, second = parse_tag(one), parse_tag(other)
    return _identity(first) == _identity(second) if first and second else one == other


def _identity(tag: VersionTag) -> tuple[tuple[int, ...], str]:
    """What is equal for two spellings of a version, such as 2.0rc1 and v2.0.0-rc.1."""
    suffix = spelling(tag.version.lstrip("0123456789.").partition("+")[0])
    suffix = suffix.replace("alpha", "a").replace("beta", "b")
    return tag.numbers, "" if suffix in ("final", "release", "ga", "stable") else suffix


def spelling(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())
