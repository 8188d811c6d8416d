"""Choosing the core files: those that others depend on, that keep changing and that hold the logic."""

import hashlib
import math
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import accumulate
from typing import NamedTuple

from schemas.messages import Text, joined, message
from workers.collectors.code.inventory import Inventory, count_lines
from workers.collectors.code.paths import language_of
from workers.collectors.code.references import HEADERS, count_users
from workers.collectors.code.source_texts import per_text
from workers.collectors.code.translations import find_translations

CORE_FILES = 10
_USERS_WEIGHT, _CHURN_WEIGHT, _SIZE_WEIGHT = 0.3, 0.35, 0.35
_SMALL_BYTES, _LARGE_BYTES = 500, 40_000
_SAME_FOLDER = 0.95  # for each file already chosen there
_MAIN_LANGUAGE_SHARE = 0.1
_BRANCHES = (" if ", "\tif ", "\nif ", "if(", "(if ", " match ", " case ", " when ", " unless ")
_SUPPORTING = re.compile(
    r"(?:^|/)(?:\.[^/]+|scripts?|contrib|locales?|i18n|migrations?|deprecated|cmake)/"
    r"|^(?:tools?|build|ci|hack|tasks|packaging|misc)/"
    r"|(?:^|/)(?:setup\.py|noxfile\.py|build\.(?:rs|zig)|mix\.exs|package\.swift|g(?:runt|ulp)file\.js"
    r"|\.[^/]+|[^/]+\.conf(?:ig)?\.\w+)$",
    re.IGNORECASE,
)


class _Traits(NamedTuple):
    digest: str  # the same for copies
    lines: int
    is_blank: bool
    has_little_logic: bool


def choose_core_files(found: Inventory, churn: Mapping[str, int]) -> dict[str, Text]:
    """Each core file with the reason for it, best first. Ties go to the earlier path."""
    users = count_users(found.texts)
    traits = dict(per_text(_traits_of, found.texts, found.texts, is_masked=True))
    scores = _scores(found, traits, users, churn)
    chosen: dict[str, Text] = {}
    taken: Counter[str] = Counter()
    while scores and len(chosen) < CORE_FILES:
        path = max(scores, key=lambda each: scores[each] * _SAME_FOLDER ** taken[each.rpartition("/")[0]])
        chosen[path] = _reason(users[path], churn.get(path, 0), traits[path].lines)
        taken[path.rpartition("/")[0]] += 1
        scores = {
            other: score for other, score in scores.items() if traits[other].digest != traits[path].digest
        }
    return chosen


def find_supporting(paths: Collection[str], prefix: str) -> set[str]:
    """Build scripts, migrations, translations and the like."""
    return find_translations(paths) | {path for path in paths if _SUPPORTING.search(path[len(prefix) :])}


def _traits_of(path: str, text: str) -> _Traits:
    digest = hashlib.sha256(text.encode()).hexdigest()[:16]
    return _Traits(digest, count_lines(text), not text or text.isspace(), _has_little_logic(text))


def _scores(
    found: Inventory, traits: Mapping[str, _Traits], users: Mapping[str, int], churn: Mapping[str, int]
) -> dict[str, float]:
    paths = sorted(path for path in traits if path.isprintable() and not traits[path].is_blank)
    supporting = find_supporting(paths, found.prefix)
    own = [path for path in paths if path not in supporting]
    # Build scripts, translations and stubs are reviewed only where there is nothing else.
    paths = [path for path in own if found.sources[path] >= _SMALL_BYTES] or own or paths
    most_users = math.log1p(max((users[path] for path in paths), default=0)) or 1
    most_churn = math.log1p(max((churn.get(path, 0) for path in paths), default=0)) or 1
    languages: Counter[str | None] = Counter()
    for path in paths:
        languages[language_of(path)] += found.sources[path]
    implemented = {posixpath.splitext(path)[0] for path in paths if not path.endswith(HEADERS)}
    scores = {}
    least_bytes = _MAIN_LANGUAGE_SHARE * languages.total()
    for path in paths:
        size = min(max(found.sources[path], _SMALL_BYTES), _LARGE_BYTES)
        scores[path] = (
            _USERS_WEIGHT * math.log1p(users[path]) / most_users
            + _CHURN_WEIGHT * math.log1p(churn.get(path, 0)) / most_churn
            + _SIZE_WEIGHT * math.log(size / _SMALL_BYTES) / math.log(_LARGE_BYTES / _SMALL_BYTES)
        )
        is_interface = path.endswith(HEADERS) and posixpath.splitext(path)[0] in implemented
        if is_interface or languages[language_of(path)] < least_bytes or traits[path].has_little_logic:
            scores[path] *= 0.7
    return scores


def _has_little_logic(text: str) -> bool:
    """True of lists of re-exports, constants and types."""
    start = text[:_LARGE_BYTES]
    enough = 1 + len(start) / 4000
    return all(count < enough for count in accumulate(map(start.count, _BRANCHES)))


def _reason(users: int, commits: int, lines: int) -> Text:
    parts = [message("1 line") if lines == 1 else message("{count:,} lines", count=lines)]
    if users:
        parts.append(
            message("used by 1 file") if users == 1 else message("used by {count:,} files", count=users)
        )
    if commits:
        many = message("changed in {count:,} commits", count=commits)
        parts.append(message("changed in 1 commit") if commits == 1 else many)
    return joined(message(", "), parts)
