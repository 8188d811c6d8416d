import csv
import io
import json
from datetime import timedelta

import openpyxl
import pytest
from rich.console import Console

from orchestrator.diligence.summary.entries import Entry
from orchestrator.diligence.summary.exceptions import as_stored, from_stored, read_exceptions
from orchestrator.diligence.summary.formats import write
from orchestrator.diligence.summary.phrases import exception_draft
from orchestrator.diligence.summary.summary import summarise
from orchestrator.diligence.summary.terminal import to_terminal
from schemas.diligence.rows import Row
from schemas.errors import UsageError
from tests.support.entries import TODAY, digest, entry
from tests.support.flawed_entries import flaw, flawed, package, package_entry

USUAL = {"reason": "Leaving soon", "expires": "2028-01-01", "rules": ["abandoned"]}
OLD = package_entry("Old_Thing@1.0", rules=["abandoned"], verdict="caution", ecosystem="PyPI")
HEALTHY = entry(digest("a/healthy"))


def summary_with(exceptions, entries=(OLD, HEALTHY), **options):
    read = read_exceptions("e.json", json.dumps([USUAL | each for each in exceptions]).encode())
    return summarise("night", entries, from_stored(as_stored(read)), TODAY, "en", **options)


def states(*arguments, **options):
    return [each.state for each in summary_with(*arguments, **options).register]


@pytest.mark.parametrize(
    ("purl", "state"),
    [
        ("pkg:pypi/old-thing", "accepted"),
        ("pkg:pypi/old.thing@1.0", "accepted"),
        ("pkg:pypi/old-thing@1.1", "unmatched"),
        ("pkg:npm/old-thing", "unmatched"),
    ],
)
def test_an_exception_names_a_package_at_one_version_or_at_all(purl, state):
    summary = summary_with([{"package": purl}])
    assert [each.state for each in summary.register] == [state]
    assert any(one.needs_attention for one in summary.assessed) == (state != "accepted")


@pytest.mark.parametrize(
    ("days", "state"), [(-1, "expired"), (0, "expiring"), (14, "expiring"), (15, "accepted")]
)
def test_the_last_fourteen_days(days, state):
    assert states([{"package": "pkg:pypi/old-thing", "expires": str(TODAY + timedelta(days))}]) == [state]


def test_one_that_no_longer_covers_its_row_is_not_listed_as_accepted():
    worse = entry(digest("a/b", "caution", rules=["abandoned", "no_license"]))
    assert states([{"repository": "a/b"}], [worse]) == ["insufficient"]


def failed(text, error=None, **row):
    return Entry(Row(text=text, error=error, **row), run_id=None if error else "run", state="failed")


@pytest.mark.parametrize(
    ("named", "other_row", "state"),
    [
        ({"repository": "a/gone"}, HEALTHY, "unmatched"),
        ({"repository": "a/healthy"}, HEALTHY, "unmatched"),
        ({"repository": "a/gone"}, failed("a/other"), "unmatched"),
        ({"repository": "a/gone"}, failed("https://github.com/a/gone.git"), "unchecked"),
        ({"repository": "a/gone"}, failed("./clones/x"), "unchecked"),
        ({"repository": "a/gone"}, failed("https://github.com/a", "The forge is down."), "unchecked"),
        ({"repository": "a/gone"}, failed("x@1", package=package("x@1")), "unchecked"),
        ({"package": "pkg:npm/y"}, failed("x@1", package=package("x@1")), "unmatched"),
        ({"package": "pkg:npm/x"}, failed("x@1", package=package("x@1")), "unchecked"),
        ({"repository": "a/b"}, entry(digest("a/b", rules=["maintenance_unknown"])), "unchecked"),
        ({"repository": "a/b"}, entry(digest("a/b", missed_checks={"services_unchecked": "."})), "unchecked"),
        ({"package": "pkg:npm/x", "advisories": ["GHSA-1"]}, failed("a/app"), "unchecked"),
    ],
)
def test_matching_nothing_needs_evidence(named, other_row, state):
    assert states([named], [OLD, other_row]) == [state]


def test_a_part_of_the_list_cannot_show_that_an_exception_matches_nothing():
    exceptions = [{"package": "pkg:pypi/old-thing"}, {"package": "pkg:npm/other"}]
    assert states(exceptions, is_whole_list=False) == ["unchecked", "accepted"]


def test_a_flaw_of_a_package_is_accepted_by_any_alias_in_each_repository_that_ships_it():
    shipped = flaw("GHSA-1", "CVE-1", dependency="x@1")
    entries = [
        entry(flawed("a/one", shipped)),
        entry(flawed("a/two", shipped, flaw("GHSA-2", dependency="x@1"))),
        entry(flawed("a/three", flaw("GHSA-1", dependency="y@1"))),
    ]
    exception = {"package": "pkg:npm/x", "advisories": "cve-1", "rules": []}
    summary = summary_with([exception], entries)
    assert {one.name for one in summary.assessed if not one.needs_attention} == {"a/one"}
    assert summary.register[0].titles == ["a/one", "a/two"]
    lapsed = summary_with([exception | {"expires": "2020-01-01"}], entries[:1]).assessed[0]
    assert (lapsed.needs_attention, lapsed.exception.state) == (True, "expired")


def test_every_format_names_who_answers_for_it_as_text():
    who = {"owner": "=Payments<b>", "Approved by": ["Legal", "Security"], "ticket": 4711}
    summary = summary_with([{"package": "pkg:pypi/old-thing", "expires": "2027-01-10"} | who])
    console = Console(file=io.StringIO(), width=200)
    console.print(to_terminal(summary))
    pages = [write(summary, format).decode() for format in ("html", "md")]
    for text in (console.file.getvalue(), *pages):
        assert all(each in text for each in ("Expires within 14 days", "Payments", "Legal, Security", "4711"))
    assert not any("<b>" in page.replace("\\<", "") for page in pages)
    sheet = openpyxl.load_workbook(io.BytesIO(write(summary, "xlsx")))["Accepted risks"]
    assert [(cell.value, cell.data_type) for cell in sheet[2]][4] == ("=Payments<b>", "s")
    rows = csv.DictReader(io.StringIO(write(summary, "csv").decode("utf-8-sig")))
    [row] = [each for each in rows if each["exception"]]
    fields = [row[f"exception_{name}"] for name in ("state", "expires", "owner", "ticket")]
    assert fields == ["expiring", "2027-01-10", "'=Payments<b>", "4711"]


def test_the_draft_for_a_package_names_the_package():
    [assessed] = summary_with([], [OLD]).assessed
    draft = exception_draft(assessed).replace('""', "why", 1).replace("YYYY-MM-DD", "2028-01-01")
    [filled] = read_exceptions("e.yaml", draft.encode())
    assert filled.package == "pkg:pypi/old-thing@1.0"
    assert summarise("night", [OLD], [filled], TODAY, "en").assessed[0].is_accepted


@pytest.mark.parametrize(
    ("named", "message"),
    [
        ({"package": "lodash"}, "package: write a package URL"),
        ({}, "either `repository` or `package`"),
        ({"package": "pkg:npm/x", "repository": "a/b"}, "either `repository` or `package`"),
    ],
)
def test_an_exception_names_one_thing(named, message):
    with pytest.raises(UsageError, match=message):
        summary_with([named])


def test_valid_utf_8_is_not_taken_for_another_encoding():
    reason = "  reason: Faë Môlä-Teçgôtî\n"
    text = (
        f"- package: pkg:npm/lodash@4.17.15\n{reason}  expires: 2027-06-30\n  advisories: [CVE-2021-23337]\n"
    )
    [read] = read_exceptions("e.yaml", text.encode())
    assert read.reason == "Faë Môlä-Teçgôtî"
