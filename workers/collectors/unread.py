"""Snapshots of what could not be read."""

from schemas.diligence.catalogue import CATALOGUE
from schemas.diligence.catalogue.advisories import PACKAGE_LINKS
from schemas.diligence.facts import Gap
from schemas.diligence.request import Request
from schemas.diligence.snapshot import Snapshot
from schemas.messages import Text, message
from workers.collectors.later_day import is_date_confirmed
from workers.collectors.package_links import package_links

_SNAPSHOT_FACTS = [declared for declared in CATALOGUE.values() if declared.origin.step == "snapshot"]


def with_rest_unknown(result: Snapshot, why: Text) -> Snapshot:
    collected = {fact.id for fact in result.facts}
    result.facts += [declared.unknown(why) for declared in _SNAPSHOT_FACTS if declared.id not in collected]
    return result


def nothing_to_read(request: Request, why: Text) -> Snapshot:
    # A package has code, even where its repository has none.
    facts = {
        each.id: each.unknown(why) if request.packages else each.not_applicable(why)
        for each in _SNAPSHOT_FACTS
    }
    if request.packages and request.location.url:
        facts[PACKAGE_LINKS.id] = package_links(request, [])
    return Snapshot(
        facts=list(facts.values()),
        gaps=[Gap(what=message("Code and history"), why=why)],
        commit=None,
        head=None,
        date_is_confirmed=is_date_confirmed(request),
    )
