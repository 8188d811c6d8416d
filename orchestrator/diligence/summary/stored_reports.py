"""The reports behind a summary. Its formats go down the ranking, so neighbours are read together."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

from orchestrator.ledger.views import Views
from schemas.diligence.report import Report

REPORTS_AT_A_TIME = 50
_REPORTS_KEPT = 8


def report_reader(views: Views, ranked_run_ids: Sequence[str]) -> Callable[[str], Report | None]:
    """It also reads the report of a run that is not among these."""

    @cache
    def positions() -> dict[str, int]:
        return {run_id: position for position, run_id in enumerate(ranked_run_ids)}

    @lru_cache(maxsize=1)
    def outputs_from(start: int) -> dict[str, Any]:
        return views.outputs(ranked_run_ids[start : start + REPORTS_AT_A_TIME])

    @lru_cache(maxsize=_REPORTS_KEPT)
    def report_of(run_id: str) -> Report | None:
        position = positions().get(run_id)
        if position is None:
            outputs = views.outputs([run_id])
        else:
            outputs = outputs_from(position - position % REPORTS_AT_A_TIME)
        return Report.model_validate(outputs[run_id]) if outputs.get(run_id) else None

    return report_of
