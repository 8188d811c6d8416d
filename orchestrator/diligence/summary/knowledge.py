"""What an assessment could not tell, so that a later one is compared with the last that could."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from schemas.diligence.catalogue.forge import ARCHIVED
from schemas.diligence.catalogue.licence import LICENSE
from schemas.diligence.catalogue.maintenance import MAINTENANCE
from schemas.diligence.facts import FactType
from schemas.diligence.report import Digest

Point = Literal["verdict", "license", "advisory", "deprecation", "key_maintainer"]

MAX_LOOK_BACK = 60  # earlier assessments
FAILED_LOOK_UP = "services_unchecked"
NO_KEV_CATALOG = "exploitation_unchecked"
_STALE_RECORDS = "recent_flaws_unchecked"
_COMPLETENESS_STEP = 0.01  # less than this is rounding
_ADVISORY_LOOK_UPS = frozenset({"flaws_unchecked", "dependencies_unchecked"})

# Whether an earlier assessment had all the data for one point that the later one has.
Knew = Callable[[Digest, Digest], bool]


def is_about_missing_data(rule: str) -> bool:
    return rule.endswith(("_unknown", "_unchecked", "_undecided")) or rule == "thin_evidence"


def learnt(before: Digest, after: Digest) -> int:
    """1 if the later assessment had more data, -1 if it had less, else 0."""
    gain = after.completeness - before.completeness
    return (gain >= _COMPLETENESS_STEP) - (gain <= -_COMPLETENESS_STEP)


def unchecked(digest: Digest) -> frozenset[str]:
    return _ADVISORY_LOOK_UPS if digest.advisories is None else _ADVISORY_LOOK_UPS.intersection(digest.rules)


def _knew_fact(before: Digest, after: Digest, fact: FactType[Any]) -> bool:
    return before.knows(fact) or not after.knows(fact)


def knew_license(before: Digest, after: Digest) -> bool:
    return _knew_fact(before, after, LICENSE)


def knew_advisories(before: Digest, after: Digest) -> bool:
    return not after.advisories or unchecked(before) <= unchecked(after)


def knew_parts(before: Digest, after: Digest) -> bool:
    return "license_look_ups_unchecked" not in before.rules or "license_look_ups_unchecked" in after.rules


def knew_deprecation(before: Digest, after: Digest) -> bool:
    # A forge that did not answer hides that a repository is archived.
    knew_both = _knew_fact(before, after, MAINTENANCE) and _knew_fact(before, after, ARCHIVED)
    return knew_both or before.fact(MAINTENANCE) == "deprecated"


def knew_key_people(before: Digest, after: Digest) -> bool:
    return before.key_people is not None or after.key_people is None


def names_a_gap(before: Digest, after: Digest) -> bool:
    """Whether a rule says that the earlier assessment lacked data which the later one has."""
    return any(is_about_missing_data(rule) for rule in before.rules if rule not in after.rules)


def knew_verdict(before: Digest, after: Digest) -> bool:
    return learnt(before, after) <= 0 and not names_a_gap(before, after)


def without_gaps(digest: Digest) -> Digest:
    """Stands for a coming assessment that can tell every point. Its values mean nothing."""
    facts = {LICENSE.id: "NONE", MAINTENANCE.id: "active", ARCHIVED.id: False}
    return digest.model_copy(update={"key_facts": facts, "advisories": [""], "key_people": [], "rules": []})


POINTS: Sequence[Knew] = (
    knew_license,
    knew_parts,
    knew_advisories,
    knew_deprecation,
    knew_key_people,
    knew_verdict,
)


def compared_points(earlier: Sequence[Digest], after: Digest) -> list[Point]:
    """The points on which finding no change means that there was none."""
    if not earlier:
        return []

    has_answers = FAILED_LOOK_UP not in after.rules
    is_checked = not unchecked(after) and _STALE_RECORDS not in after.rules
    points: dict[Point, bool] = {
        "verdict": True,
        "license": _both_knew(earlier, after, LICENSE),
        "advisory": has_answers and is_checked and NO_KEV_CATALOG not in after.missed_checks,
        "deprecation": has_answers and _both_knew(earlier, after, MAINTENANCE),
        "key_maintainer": after.stopped_people is not None
        and any(one.key_people is not None for one in earlier),
    }
    return [point for point, is_compared in points.items() if is_compared]


def _both_knew(earlier: Sequence[Digest], after: Digest, fact: FactType[Any]) -> bool:
    return after.knows(fact) and (earlier[0].knows(fact) or any(one.knows(fact) for one in earlier))


def back_to(knew: Knew, earlier: Sequence[Digest], after: Digest) -> Sequence[Digest]:
    """The assessments from the last one to the last that knew. Only the last one, if none knew."""
    if len(earlier) == 1:
        return earlier
    return earlier[: next((count for count, one in enumerate(earlier, 1) if knew(one, after)), 1)]
