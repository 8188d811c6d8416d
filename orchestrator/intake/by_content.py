"""Lists and SBOMs, and dependency files whose name does not tell their kind."""

import re
from typing import Any

from orchestrator.intake.cyclonedx import read_cyclonedx, read_cyclonedx_xml
from orchestrator.intake.delimited import read_delimited
from orchestrator.intake.documents import read_document
from orchestrator.intake.listed import Listed
from orchestrator.intake.manifests import Surroundings, kind_by_content, read_packages, refuse_unread
from orchestrator.intake.parsed import load_json, load_yaml
from orchestrator.intake.spdx import read_spdx, read_spdx_tags
from orchestrator.intake.spdx3 import is_spdx3, read_spdx3
from schemas.errors import UsageError

# An SBOM may quote any other kind of file.
_SBOM = re.compile(r"bomFormat|spdxVersion|cyclonedx\.org/schema|spdx\.org/rdf")
_JSON_START = re.compile(r'\s*(?:\{|\[\s*["{\[\]])')
_YAML_START = re.compile(
    r"(?:(?:#.*|---| *)\n){0,200}(?:- +)?[\w./@-][\w ./@-]{0,200}:(?: .*)?\n+ *(?:- |[\w-]+:\s)"
)


def read_by_content(
    source: str, suffix: str, text: str, column: str | None, folder: Surroundings
) -> list[Listed]:
    if re.search(r"^SPDXVersion:", text[:10_000], re.M):
        return read_spdx_tags(source, text)
    if not _SBOM.search(text[:10_000]):
        refuse_unread(source, text, by_content=True)
        if kind := kind_by_content(text):
            return read_packages(source, kind, text, folder)
    if re.match(r"\s*<(?:[?!]|[\w:]+[\s>])", text):
        return read_cyclonedx_xml(source, text)
    if suffix in (".json", ".jsonl", ".ndjson") or (
        _JSON_START.match(text) and suffix not in (".yaml", ".yml")
    ):
        return _read_data(source, text, load_json(source, text), column)
    if suffix in (".yaml", ".yml") or _YAML_START.match(text):
        return _read_data(source, text, load_yaml(source, text), column)
    return read_delimited(source, text, column, is_table=False)


def _read_data(source: str, text: str, values: list[Any], column: str | None) -> list[Listed]:
    top = values[0] if len(values) == 1 and isinstance(values[0], dict) else {}
    for wrapper in ("sbom", "predicate"):  # GitHub's export, and an attestation
        top = top[wrapper] if isinstance(top.get(wrapper), dict) else top
    if "bomFormat" in top:
        return read_cyclonedx(source, text, top)
    if "spdxVersion" in top:
        return read_spdx(source, text, top)
    if is_spdx3(top):
        return read_spdx3(source, text, top)
    if "@graph" in top or "artifactRelationships" in top:
        raise UsageError(f"{source} is an SBOM in another format. Export it as CycloneDX or SPDX.")
    return read_document(source, text, values, column)
