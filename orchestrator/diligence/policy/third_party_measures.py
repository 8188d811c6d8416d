"""What comes with a project, sorted into the classes that the policy table reads."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath
from posixpath import basename, dirname
from typing import Any

from orchestrator.diligence.policy.licence_terms import terms_of
from orchestrator.diligence.policy.measure import Measure, named
from orchestrator.diligence.policy.shipped_parts import FILE_FACTS, ShippedPart, shipped_parts
from orchestrator.diligence.wording import listed
from schemas.diligence.catalogue.dependencies import SHIPPED_IMAGES, UNREAD_DEPENDENCY_FILES
from schemas.diligence.catalogue.licence import BUNDLED_LICENSES, LICENSE
from schemas.diligence.catalogue.third_party import (
    COPIED_LIBRARIES,
    LICENSE_LOOK_UP_MISSED,
    OTHER_LICENSED_FILES,
    PACKAGE_LICENSES,
    RUNTIMES,
    SUBMODULES,
    UNRESOLVED_MANIFESTS,
    Runtime,
)
from schemas.diligence.facts import Facts, FactType
from schemas.diligence.licences.families import UNCLASSIFIED
from schemas.diligence.licences.spdx import FOR_CONTENT, base_ids
from schemas.diligence.policy import Policy
from schemas.diligence.request import Request
from schemas.language import say

_PARTS_NAMED = 2
_UPSTREAM_FOLDERS = ("src", "source", "upstream", "repo")


def third_party_measures(facts: Facts, request: Request) -> Iterator[tuple[str, Measure]]:
    if COPIED_LIBRARIES.of(facts) is None:  # no tree was read
        return
    by_terms = parts_by_terms(facts, request.policy)
    yield from ((name, _measure(parts)) for name, parts in parts_by_measure(by_terms).items())
    unread = dict(_unread(facts, by_terms[UNCLASSIFIED])) | dict(_announced(facts, request.policy, by_terms))
    origins = tuple(each.id for each in unread.values())
    yield "unread_parts", Measure(bool(unread), listed(list(unread), 4), origins)
    if own_terms := _own_terms(facts, request.policy):
        yield "own_terms", Measure(True, own_terms, (LICENSE.id,))
    yield "copyleft_submodules", named(_copyleft_submodules(facts, by_terms), SUBMODULES)
    # Whoever lists a package lists what it brings, too.
    has_missed = LICENSE_LOOK_UP_MISSED.of(facts) is not False and not request.packages
    has_missed = has_missed or any(each.is_missed for each in SUBMODULES.of(facts) or [])
    yield "licenses_are_due", Measure(has_missed, "", ())
    ended = (each for each in RUNTIMES.of(facts) or [] if each.role == "pinned" and each.has_ended)
    yield "ended_runtimes", named(map(_ended, ended), RUNTIMES)


def parts_by_measure(by_terms: defaultdict[str, list[ShippedPart]]) -> dict[str, list[ShippedPart]]:
    denied, weak = by_terms["denied"], by_terms["weak_copyleft"]
    others = [
        part for terms, parts in by_terms.items() if terms not in ("allowed", "denied") for part in parts
    ]
    return {
        "denied_parts": [part for part in denied if not part.is_files],
        "denied_files": [part for part in denied if part.is_files],
        "unlisted_parts": others,
        "restricted_parts": [*by_terms["source_available"], *by_terms["none"]],
        "network_copyleft_parts": by_terms["network_copyleft"],
        "strong_copyleft_parts": by_terms["strong_copyleft"],
        "weak_copyleft_parts": weak,
        "weak_copyleft_code": [part for part in weak if part.origin is not PACKAGE_LICENSES],
    }


def parts_by_terms(facts: Facts, policy: Policy) -> defaultdict[str, list[ShippedPart]]:
    terms = cache(lambda licence: terms_of(licence, policy, is_part=True))
    found = defaultdict(list)
    for part in shipped_parts(facts):
        found[terms(part.licence)].append(part)
    return found


def denied_parts(facts: Facts, policy: Policy) -> list[ShippedPart]:
    return parts_by_terms(facts, policy)["denied"] if policy.denied_licenses else []


def _measure(parts: list[ShippedPart]) -> Measure:
    shown = listed([str(part) for part in parts[:_PARTS_NAMED]])
    if (more := sum(part.stands_for for part in parts) - _PARTS_NAMED) > 0:
        shown = say("{items} and {count} more", items=shown, count=more)
    return Measure(bool(parts), shown, tuple(dict.fromkeys(part.origin.id for part in parts)))


def _own_terms(facts: Facts, policy: Policy) -> str | None:
    """Where they raise no concern. Then no other reason names them, once a part's terms are unknown."""
    licence = LICENSE.of(facts)
    terms = terms_of(licence, policy) if licence else None
    if terms == "allowed":
        return say("Your policy allows its own licence, {license}", license=licence)
    if terms == "permissive":
        return say("Its own licence, {license}, allows commercial use", license=licence)
    return say("Its own licence is {license}", license=licence) if licence else None


def _unread_submodules(facts: Facts) -> list[str]:
    return [each.path for each in SUBMODULES.of(facts) or [] if each.ships and not each.license]


def _copyleft_submodules(facts: Facts, by_terms: dict[str, list[ShippedPart]]) -> Iterator[str]:
    """One that lies in `NAME/src` has its generated and patched files beside it, which bear its notices."""
    homes = {dirname(path) for path in _unread_submodules(facts) if basename(path) in _UPSTREAM_FOLDERS}
    for part in (part for terms, parts in by_terms.items() if terms.endswith("copyleft") for part in parts):
        above = PurePosixPath(part.path or "").parents if part.origin is OTHER_LICENSED_FILES else ()
        if home := next((str(folder) for folder in above if str(folder) in homes), None):
            yield say("{part} ({licence})", part=basename(home), licence=part.licence)


def _unread(facts: Facts, unclassified: list[ShippedPart]) -> Iterator[tuple[str, FactType[Any]]]:
    """In words, each kind of part whose terms are not known."""
    uses = PACKAGE_LICENSES.of(facts)
    if uses is None:
        yield say("its packages"), PACKAGE_LICENSES
    elif (count := (facts[PACKAGE_LICENSES.id].sample_size or 0) - sum(use.count for use in uses)) > 0:
        yield say("1 package") if count == 1 else say("{n:,} packages", n=count), PACKAGE_LICENSES
    if UNRESOLVED_MANIFESTS.of(facts):
        yield say("its indirect packages"), UNRESOLVED_MANIFESTS
    submodules = _unread_submodules(facts)
    if len(submodules) == 1:
        yield say("the submodule {path}", path=submodules[0]), SUBMODULES
    elif submodules:
        yield say("{n:,} submodules", n=len(submodules)), SUBMODULES
    copies = COPIED_LIBRARIES.of(facts) or []
    unlicensed = [each.path for each in copies if each.scope == "runtime" and not each.license]
    if len(unlicensed) == 1:
        yield say("the copied library {path}", path=unlicensed[0]), COPIED_LIBRARIES
    elif unlicensed:
        yield say("{n:,} copied libraries", n=len(unlicensed)), COPIED_LIBRARIES
    counted = {
        ".gitmodules",
        *(str(folder) for each in copies for folder in PurePosixPath(each.path).parents),
    }
    if files := [each.path for each in UNREAD_DEPENDENCY_FILES.of(facts) or [] if each.path not in counted]:
        yield say("the packages in {files}", files=listed(files, 1)), UNREAD_DEPENDENCY_FILES
    if SHIPPED_IMAGES.of(facts):
        yield say("its container images"), SHIPPED_IMAGES
    if COPIED_LIBRARIES.note(facts) or any(each.note(facts) for each in FILE_FACTS):
        yield say("the files that were not read"), OTHER_LICENSED_FILES
    yield from ((str(part), part.origin) for part in unclassified[:1])


def _announced(
    facts: Facts, policy: Policy, by_terms: dict[str, list[ShippedPart]]
) -> Iterator[tuple[str, FactType[Any]]]:
    """Terms that its licence files give for third-party code, where no part was found with them."""
    found = {name for parts in by_terms.values() for part in parts for name in base_ids(part.licence)}
    for each in BUNDLED_LICENSES.of(facts) or []:
        is_at_top = dirname(each.path).lower() in ("", "licenses", "licences")
        is_for_code = not each.license.startswith(FOR_CONTENT)
        is_strict = terms_of(each.license, policy, is_part=True) not in ("allowed", "permissive")
        if is_at_top and is_for_code and is_strict and found.isdisjoint(base_ids(each.license)):
            yield (
                say("what {path} lists under {licence}", path=each.path, licence=each.license),
                BUNDLED_LICENSES,
            )


def _ended(runtime: Runtime) -> str:
    name = f"{runtime.name} {runtime.cycle or runtime.version}"
    return say("{name} (ended {day})", name=name, day=runtime.end_of_life) if runtime.end_of_life else name
