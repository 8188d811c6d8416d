"""Reads a flow's folder: `flow.yaml`, and one file for each role in `roles/`."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from schemas.errors import UsageError
from schemas.flow import Flow
from schemas.shapes import explain

SHIPPED_FLOWS = Path(__file__).parents[1] / "flows"


def _read(file: Path) -> Any:
    try:
        return yaml.load(file.read_bytes(), yaml.CSafeLoader)
    except (OSError, yaml.YAMLError) as error:
        raise UsageError(f"Cannot read {file}: {error}") from error


def load_flow(folder: Path) -> Flow:
    roles = {file.stem: _read(file) for file in sorted((folder / "roles").glob("*.yaml"))}
    try:
        return Flow.model_validate(_read(folder / "flow.yaml") | {"roles": roles})
    except ValidationError as error:
        raise UsageError(f"{folder}: {explain(error)}") from error
