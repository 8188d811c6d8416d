"""Takes people's addresses out of a finished report."""

import re
from typing import Any

from schemas.diligence.report import Report
from schemas.emails import without_addresses

# Fields that quote or retell others' words. Paths, targets and links must stay as they are.
_WORDS = {"quote", "text", "summary", "title", "why", "fit_reason", "conclusion", "note"}
# In JSON: one of those fields with an @ in its text, or with a list, which may hold one.
_WORDS_WITH_AT = re.compile(rf'"(?:{"|".join(sorted(_WORDS))})":(?:\[|"(?:[^"\\@]|\\.)*+@)')


def redacted(report: Report) -> Report:
    dumped = report.model_dump_json(exclude={"target", "name"})
    # Most reports with an @ have it in a package's name, which is no such field.
    if "@" not in dumped or not _WORDS_WITH_AT.search(dumped):
        return report
    return Report.model_validate(_cleaned(report.model_dump()))


def _cleaned(value: Any, field: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _cleaned(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item, field) for item in value]
    return without_addresses(value) if field in _WORDS and isinstance(value, str) else value
