"""Errors as JSON for programs and as a page for people."""

from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from orchestrator.ledger.views import NotFoundError
from orchestrator.reports.escaping import shorten
from orchestrator.web.rendering import render
from schemas.errors import LedgerUnavailableError, UsageError


class ConflictError(UsageError):
    """The request is well formed, but the state of things forbids it."""


_STATUSES = {NotFoundError: 404, ConflictError: 409, UsageError: 422, LedgerUnavailableError: 503}


def is_for_programs(request: Request) -> bool:
    return bool(request.scope["path"].startswith(("/api/", "/metrics", "/openapi.json")))


def problem(request: Request, status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    detail = shorten(detail, 2000)
    if is_for_programs(request):
        return JSONResponse({"detail": detail}, status, headers)
    return render(request, "problem", status, status_code=status, detail=detail)


def explained(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return problem(request, error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        return problem(request, 422, "; ".join(map(_fault, error.errors()[:8])))
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 409)
    return problem(request, status, str(error))


def _fault(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "json_invalid":
        return f"The body is not JSON: {fault['ctx']['error']} at character {fault['loc'][-1]}."
    if isinstance(fault.get("input"), bytes):
        return "Send the body as JSON, with the header `Content-Type: application/json`."
    return f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))}: {fault['msg']}"
