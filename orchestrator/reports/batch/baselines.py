"""Reads as many earlier assessments as a comparison needs: mostly one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice

from orchestrator.ledger.lineage import Lineage
from orchestrator.reports.batch.changes import Change, changes
from orchestrator.reports.batch.knowledge import MAX_LOOK_BACK, POINTS
from schemas.diligence.report import Digest

_RUNS_AT_A_TIME = 500


def changes_of(lineage: Lineage, digests: Mapping[str, Digest]) -> Iterator[tuple[str, list[Change]]]:
    """For each of these runs that has an earlier one."""
    remaining = iter(digests.items())
    while some := dict(islice(remaining, _RUNS_AT_A_TIME)):
        for run_id, earlier in _earlier(lineage, some).items():
            yield run_id, changes(earlier, some[run_id])


def _earlier(lineage: Lineage, digests: Mapping[str, Digest]) -> dict[str, list[Digest]]:
    earlier: dict[str, list[Digest]] = defaultdict(list)
    open_points = dict.fromkeys(digests, POINTS)
    reached = {run_id: run_id for run_id in digests}  # how far back each run that needs more has got
    for _ in range(MAX_LOOK_BACK):
        found = {row[0]: row[1:] for row in lineage.previous(set(reached.values()))}
        steps = [(run_id, *found[last]) for run_id, last in reached.items() if last in found]
        reached = {}
        for run_id, previous_id, stored in steps:
            earlier[run_id].append(before := Digest.model_validate_json(stored))
            open_points[run_id] = [knew for knew in open_points[run_id] if not knew(before, digests[run_id])]
            if open_points[run_id]:
                reached[run_id] = previous_id
        if not reached:
            break
    return earlier
