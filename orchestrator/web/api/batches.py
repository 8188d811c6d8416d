from typing import Annotated, Any

from fastapi import APIRouter, Form, Header, Query, Response

from orchestrator.diligence.export import summary_of, writes_reports
from orchestrator.diligence.summary.formats import FORMATS, Format, write
from orchestrator.ledger.listings import Slice
from orchestrator.reports.status import status_of
from orchestrator.web import resuming
from orchestrator.web.api.files import documented, download
from orchestrator.web.degradation import DegradedRuns, degraded_runs
from orchestrator.web.listed_runs import ListedRun, listed
from orchestrator.web.problems import ConflictError
from orchestrator.web.shapes import (
    Batch,
    BatchPaging,
    FileOrder,
    Id,
    Page,
    Paging,
    Resumption,
    RunPaging,
    TargetOrder,
)
from orchestrator.web.site import CurrentSite, Site
from orchestrator.web.submitting import BatchRequest, submit
from schemas.diligence.rows import Row
from workers.memory import without_collections

router = APIRouter(prefix="/batches", tags=["batches"])

Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        max_length=255,
        description="The same key and request return the earlier batch. With another request: 409.",
    ),
]
_REPEATED: dict[int | str, dict[str, Any]] = {200: {"model": Batch, "description": "Sent before"}}


@router.get("")
def list_batches(site: CurrentSite, paging: Annotated[BatchPaging, Query()]) -> Page[Batch]:
    """Newest first."""
    batch_ids, total = site.listings.batch_ids(paging.part)
    return Page[Batch].of([get_batch(site, batch_id) for batch_id in batch_ids], total, paging)


@router.post("", status_code=201, responses=_REPEATED)
def submit_targets(site: CurrentSite, order: TargetOrder, response: Response, key: Key = None) -> Batch:
    """Assess repositories on the allowed forges, or the repositories of packages."""
    return _submit(site, BatchRequest(order, order.targets, []), key, response)


@router.post("/from-file", status_code=201, responses=_REPEATED)
def submit_file(
    site: CurrentSite,
    order: Annotated[FileOrder, Form(media_type="multipart/form-data")],
    response: Response,
    key: Key = None,
) -> Batch:
    """Assess what a list, a spreadsheet, an SBOM or a lock file names."""
    files = [(order.file.filename or "upload", order.file.file.read())]
    return _submit(site, BatchRequest(order, [], files, order.column), key, response)


def _submit(site: Site, wanted: BatchRequest, key: str | None, response: Response) -> Batch:
    submitted = submit(site, wanted, key)
    response.status_code = 201 if submitted.is_new else 200
    response.headers["Location"] = f"/api/v1/batches/{submitted.batch_id}"
    batch = get_batch(site, submitted.batch_id)
    batch.warnings += submitted.warnings
    return batch


@router.get("/{batch_id}")
def get_batch(site: CurrentSite, batch_id: Id) -> Batch:
    status = status_of(site.ledger, batch_id)
    batch = status.batch
    refused = 0 if batch.unresolved else site.listings.refused_rows(batch.id, Slice(0, 0))[1]
    return Batch(
        **status.as_json(), refused_rows=refused, is_degraded=site.ledger.redo.has_degraded(batch.id)
    )


@router.post("/{batch_id}/cancel")
def cancel_batch(site: CurrentSite, batch_id: Id) -> Batch:
    """Stop the batch and its spending. Finished reports are kept."""
    site.ledger.batches.cancel(site.ledger.views.batch(batch_id).id)
    return get_batch(site, batch_id)


@router.post("/{batch_id}/resume")
def resume_batch(site: CurrentSite, batch_id: Id, resumption: Resumption | None = None) -> Batch:
    """Go on with a stopped, paused or cancelled batch."""
    resuming.resume(site, batch_id, resumption or Resumption())
    return get_batch(site, batch_id)


@router.get("/{batch_id}/runs")
def list_runs(site: CurrentSite, batch_id: Id, paging: Annotated[RunPaging, Query()]) -> Page[ListedRun]:
    """In the order of the list."""
    runs, total = site.listings.runs_of(site.ledger.views.batch(batch_id), paging.state, paging.part)
    return Page[ListedRun].of(listed(site.ledger, runs), total, paging)


@router.get("/{batch_id}/degraded")
def get_degraded_runs(site: CurrentSite, batch_id: Id) -> DegradedRuns:
    """What failed or fell back in the runs that have a result, and why."""
    return degraded_runs(site.ledger, batch_id)


@router.get("/{batch_id}/refused")
def list_refused_rows(site: CurrentSite, batch_id: Id, paging: Annotated[Paging, Query()]) -> Page[Row]:
    """The rows of the list that led to no run, each with the reason."""
    rows, total = site.listings.refused_rows(site.ledger.views.batch(batch_id).id, paging.part)
    return Page[Row].of(list(map(Row.model_validate, rows)), total, paging)


@router.get("/{batch_id}/summary", response_class=Response, responses=documented(FORMATS))
def download_summary(site: CurrentSite, batch_id: Id, format: Format = "csv") -> Response:
    """The whole batch in one file, ranked by what needs attention."""
    batch = assessing_batch(site, batch_id)
    with without_collections():
        content = write(summary_of(site.ledger, batch), format)
    return download(content, f"summary-{batch}", format)


def assessing_batch(site: Site, id_or_name: str) -> str:
    batch = site.ledger.views.batch(id_or_name)
    if not writes_reports(site.ledger.batches.terms(batch.id).flow):
        raise ConflictError(f"The flow {batch.flow} writes no reports. Its runs have an output instead.")
    return batch.id
