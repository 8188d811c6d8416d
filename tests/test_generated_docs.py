import json

import jsonschema
import pytest

from tests.generate_docs import DOCS, PAGES
from tests.support.reports import rendered


@pytest.mark.parametrize("page", PAGES)
def test_the_page_is_current(page):
    is_current = (DOCS / page).read_text("utf-8") == PAGES[page]()
    assert is_current, f"docs/{page} is stale: run `python -m tests.generate_docs`"


def test_a_report_matches_the_published_schema():
    schema = json.loads((DOCS / "report.schema.json").read_bytes())
    report = rendered().report.model_dump(mode="json")
    jsonschema.validate(report, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(report | {"verdict": "splendid"}, schema)
