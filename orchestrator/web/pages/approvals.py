from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic_core import from_json

from orchestrator.web.api import approvals as api
from orchestrator.web.rendering import render
from orchestrator.web.shapes import BatchPaging, Id, Reply
from orchestrator.web.site import Here
from schemas.errors import UsageError

router = APIRouter()


@router.get("/approvals")
def approvals(request: Request, site: Here, paging: Annotated[BatchPaging, Query()]) -> Response:
    return render(request, "approvals", approvals=api.list_approvals(site, paging), draft=None)


@router.post("/runs/{run_id}/steps/{key}/answer")
def answer(request: Request, site: Here, run_id: Id, key: Id, form: Annotated[Reply, Form()]) -> Response:
    try:
        edited = _parsed(form.edited) if form.decision == "edit" else None
        api.answer_step(site, run_id, key, form.model_copy(update={"edited": edited}))
    except UsageError as error:
        # The form comes back as it was typed, if its question still waits.
        waiting = api.waiting_at(site, run_id, key)
        if not waiting.items:
            raise
        return render(request, "approvals", 422, approvals=waiting, draft=form, error=str(error))
    return RedirectResponse("/approvals", 303)


def _parsed(text: object) -> object:
    try:
        return from_json(str(text), allow_inf_nan=False)
    except ValueError as error:
        raise UsageError(f"The edit is not JSON: {error}.") from error
