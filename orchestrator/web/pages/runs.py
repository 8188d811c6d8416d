from typing import Any

from fastapi import APIRouter, Request, Response

from orchestrator.ledger.views import NotFoundError
from orchestrator.reports.view import ReportView
from orchestrator.web import graph
from orchestrator.web.api import runs as api
from orchestrator.web.api.reports import get_report
from orchestrator.web.rendering import render
from orchestrator.web.shapes import Id, StepDetail
from orchestrator.web.site import Here, Site
from schemas.diligence.facts import catalogue

router = APIRouter()


@router.get("/runs/{run_id}")
def run(
    request: Request, site: Here, run_id: Id, step: str | None = None, fact: str | None = None
) -> Response:
    """The graph, and under it the step that was clicked or the one that produced `fact`."""
    found = api.get_run(site, run_id)
    steps = api.list_steps(site, found.id)
    evidence = _evidence(site, found.id, fact) if fact else None
    chosen: StepDetail | None
    if evidence:
        # A team's copy of the flow may have renamed the step, but not its tool.
        chosen = next((one for one in steps if evidence["fact"].step in (one.key, one.name)), None)
    else:
        chosen = api.step_among(steps, step) if step else None
    has_output = found.state == "done" and not found.digest
    return render(
        request,
        "run",
        run=found,
        graph=graph.lay_out(steps),
        node_size=(graph.WIDTH, graph.HEIGHT),
        step=chosen,
        evidence=evidence,
        messages_of=_messages_of,
        output=[api.get_output(site, found.id)] if has_output else [],
    )


def _evidence(site: Site, run_id: str, fact_id: str) -> dict[str, Any]:
    report = get_report(site, run_id)
    if fact_id not in report.facts:
        raise NotFoundError(f"This report has no fact {fact_id!r}.")
    return {"fact": report.facts[fact_id], "defined": catalogue().get(fact_id), "view": ReportView(report)}


def _messages_of(sent: Any) -> list[tuple[str, Any]]:
    """Who said what in a request to a model. The wire protocols differ in where the system prompt goes."""
    if not isinstance(sent, dict):
        return []
    system = [("system", sent["system"])] if "system" in sent else []
    return system + [(message["role"], message.get("content")) for message in sent.get("messages", ())]
