from typing import Any

from fastapi import Response

_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/x-ndjson",
    "json": "application/json",
    "md": "text/markdown",
    "html": "text/html",
}


def download(content: bytes, stem: str, format: str) -> Response:
    name = f"{stem}.{format}".encode("ascii", "ignore").decode()
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type=_MEDIA_TYPES[format], headers=headers)


def documented(formats: tuple[str, ...]) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {_MEDIA_TYPES[format]: {} for format in formats}}}
