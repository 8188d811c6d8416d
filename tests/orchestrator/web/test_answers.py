"""Comparisons, evidence links, who uses a package, and the register."""

from datetime import UTC, date, datetime, timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from orchestrator.diligence.summary.exceptions import Acceptance, as_stored
from orchestrator.web import package_index
from schemas.diligence.request import Package
from schemas.diligence.rows import Row
from schemas.language import speaking
from schemas.tables import batches, rows, runs
from tests.support.dashboard import store_batch
from tests.support.facts import known
from tests.support.reports import ABANDONED, collected, rendered, requirement_check, supporting

PHONE = {"width": 390, "height": 800}
NO_PARTS = {"copied_libraries": [], "submodules": []}
NEED = "Retries a failed request with exponential back-off, and a limit on the total time that this may take"


def assessed(name, facts=None, *, status=None, packages=None, as_of=None, language="en"):
    given = collected(facts, name=name, target=name, need=status and NEED, language=language)
    given.request.as_of = as_of or given.request.as_of
    checks = [requirement_check(NEED, status)] if status else []
    outputs = {"requirements": checks, "audit": supporting(*checks[0].statements)} if status else {}
    if packages is not None:
        listing = {"ecosystem": "PyPI", "path": "uv.lock", "scope": "runtime", "packages": packages}
        outputs["packages"] = known("packages", [listing])
    with speaking(language):
        return rendered(given, **outputs)


def store(client, *assessments, name=None, listed=(), **options):
    """A finished batch. `listed` replaces its first rows."""
    ledger = client.site.ledger
    dumped = [each.model_dump(mode="json") for each in assessments]
    digests, reports = ([each[part] for each in dumped] for part in ("digest", "report"))
    run_ids = store_batch(ledger, client.site.settings, digests, reports)
    batch = ledger.views.batch(ledger.views.run(run_ids[0]).batch_id)
    stored = ledger.batches.terms(batch.id).options.model_copy(update=options)
    ledger.database.change(
        update(batches).where(batches.c.id == batch.id).values(name=name or batch.name, options=stored)
    )
    ledger.batches.terms.cache_clear()
    for position, row in enumerate(listed):
        ledger.database.change(
            update(rows).where(rows.c.batch_id == batch.id, rows.c.position == position).values(content=row)
        )
    return run_ids


def row_of(name, version):
    return Row(
        text=name, source="requirements.txt", package=Package(ecosystem="PyPI", name=name, version=version)
    )


def users(client, query):
    found = client.get("/api/v1/packages", params={"q": query}).json()
    return [(use["user"]["name"], use["version"]) for use in found["items"]]


def gaps(client):
    found = client.get("/api/v1/packages").json()["not_searched"]
    return {gap["kind"]: [source["name"] for source in gap["sources"]] for gap in found}


def compare_url(dashboard, *run_ids):
    return f"{dashboard.url}/compare?" + "&".join(f"run={each}" for each in run_ids)


def is_in_view(locator):
    box = locator.bounding_box()
    return box["x"] >= 0 and box["x"] + box["width"] <= PHONE["width"]


def test_in_a_browser(dashboard, page):
    for walk in (follow_figures, compare_candidates, compare_dates, find_users, read_the_register):
        page.set_viewport_size(PHONE)
        walk(dashboard, page)
        page.wait_for_load_state()  # a click returns before the next page has its stylesheets
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def follow_figures(dashboard, page):
    grant = "You may make production use of the work, provided that you do not compete with us. " * 6
    facts = {"bus_factor": 1, "source_files": 1, "archived": None, "license_terms": {"use_grant": grant}}
    [run] = store(dashboard, assessed("a/small", facts, status="met"))
    page.goto(f"{dashboard.url}/runs/{run}/report")
    page.locator(".banner").get_by_role("link", name="1 person").click()
    expect(page.locator(".evidence h2")).to_have_text("Bus factor: 1 person")
    page.go_back()

    page.set_viewport_size({"width": 700, "height": 900})
    page.emulate_media(media="print")
    for cell in ("#fact-license_terms td:nth-child(2)", ".requirements td:last-child"):
        assert page.locator(cell).bounding_box()["width"] > 300
    page.emulate_media(media="screen")
    page.set_viewport_size(PHONE)

    page.get_by_role("link", name="of the evidence").click()
    expect(page.locator("h1")).to_contain_text("% of the evidence")
    expect(page.locator(".list tbody tr").first).to_contain_text("Archived 5 Unknown Offline.")


def compare_candidates(dashboard, page):
    dead = [assessed(f"a/dead{number}", {"archived": True}, status="partly") for number in range(4)]
    unknown = assessed("a/unknown", {"days_since_activity": None, "commits_365d": None}, status="met")
    chinese, sound = (
        assessed("a/left", ABANDONED, status="met", language="zh"),
        assessed("a/sound", status="met"),
    )
    *dead, unknown, abandoned, sound = store(dashboard, *dead, unknown, chinese, sound)
    for run_ids in ([abandoned, *dead[:2]], [unknown, sound]):
        page.goto(compare_url(dashboard, *run_ids))
        expect(page.locator(".banner h2")).to_have_text("No clear choice")

    page.goto(compare_url(dashboard, abandoned, *dead, sound))
    expect(page.locator("h1")).to_have_text("Comparison")
    requirements, others = page.locator(".side-by-side").all()
    assert is_in_view(others.locator("th", has_text="a/sound Preferred"))
    expect(requirements.locator("td")).to_contain_text([NEED, "Met src/core.py:7-9", "Met", "Partly met"])
    others.locator("tr", has_text="Bus factor").get_by_role("link").first.click()
    expect(page.locator("h1")).to_contain_text("a/sound")
    expect(page.locator(".evidence h2")).to_contain_text("Bus factor")


def compare_dates(dashboard, page):
    [new] = store(dashboard, assessed("a/moved", {"license": "BUSL-1.1"}))
    [old] = store(dashboard, assessed("a/moved", as_of=date(2026, 5, 31)))
    page.goto(compare_url(dashboard, new, old))
    expect(page.locator(".side-by-side th")).to_have_text(
        ["", "a/moved (2026-05-31)", "a/moved (2026-06-01)"]
    )
    expect(page.locator(".paper")).not_to_contain_text("Prefer")
    expect(page.get_by_text("Licence: MIT → BUSL-1.1")).to_be_visible()
    changes = dashboard.get("/api/v1/comparison", params={"run": [new, old]}).json()["changes"]
    assert "Licence: MIT → BUSL-1.1" in changes[new]


def find_users(dashboard, page):
    marked_up = {"name": "<b>bold</b>", "version": "1"}
    yaml = {"name": "PyYAML", "version": "5.3", "via": ["celery"]}
    run, _ = store(
        dashboard,
        assessed("a/app", NO_PARTS, packages=[yaml, marked_up]),
        assessed("a/tool", NO_PARTS, packages=[{"name": "pyyaml", "version": "6.0"}]),
    )
    page.goto(f"{dashboard.url}/runs/{run}/report")
    page.get_by_role("link", name="all of its packages").click()
    expect(page.get_by_role("link", name="<b>bold</b>")).to_be_visible()
    page.get_by_role("link", name="PyYAML").click()
    expect(page.locator(".uses .lead a")).to_have_text(["a/app", "a/tool"])
    page.get_by_role("link", name="5.3").click()
    expect(page.locator(".uses tbody tr")).to_contain_text(["Ships, through celery"])
    page.get_by_label("Package", exact=True).fill("left-pad")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_contain_text("not found in the 2 projects and lists searched. Some")
    expect(page.locator("#not-searched")).to_contain_text("a/small")


def read_the_register(dashboard, page):
    today = datetime.now(UTC).date()
    accepted = [
        Acceptance(
            repository=name,
            reason="Soon gone",
            expires=today + timedelta(days),
            rules=["abandoned"],
            owner="Payments",
        )
        for name, days in (("a/kept", 90), ("a/lapsed", -1))
    ]
    both = [assessed(name, ABANDONED) for name in ("a/kept", "a/lapsed")]
    store(dashboard, *both, name="nightly", exceptions=as_stored(accepted[:1]))
    store(dashboard, *both, name="nightly", exceptions=as_stored(accepted))
    page.get_by_role("link", name="Exceptions").click()
    expect(page.locator(".list .lead")).to_contain_text(["a/lapsed", "a/kept"])
    expect(page.locator(".list .badge").first).to_have_text("Expired")
    page.locator(".tallies a", has_text="Expired").click()
    expect(page.locator(".list tbody tr")).to_have_count(1)
    expect(page.locator(".list tbody tr")).to_contain_text("Owner Payments")


@pytest.mark.parametrize("query", ["ruamel_yaml@1.0", " Ruamel.YAML==1.0", "pkg:pypi/ruamel-yaml@1.0"])
def test_a_version_is_found_in_any_spelling_and_a_range_may_be_it(client, query):
    wanted = {
        "a/pinned": {"version": "1.0"},
        "a/other": {"version": "2.0"},
        "a/loose": {"requirement": ">=1"},
    }
    store(
        client,
        *(assessed(name, NO_PARTS, packages=[{"name": "ruamel.yaml"} | how]) for name, how in wanted.items()),
    )
    assert users(client, query) == [("a/loose", None), ("a/pinned", "1.0")]
    assert client.get("/packages?q=pkg:").status_code == 422


def test_only_the_latest_report_and_list_count_and_a_change_is_no_list(client):
    six = {"name": "six", "version": "1.0"}
    store(client, assessed("a/app", NO_PARTS, packages=[six]), name="shop", listed=[row_of("six", "1.1")])
    assert users(client, "six") == [("a/app", "1.0"), ("requirements.txt in shop", "1.1")]
    store(client, assessed("a/new", NO_PARTS, packages=[]), name="shop", listed=[row_of("six", "9")], base={})
    assert users(client, "six") == [("a/app", "1.0"), ("requirements.txt in shop", "1.1")]
    store(client, assessed("a/app", NO_PARTS, packages=[]), name="shop", listed=[row_of("attrs", "1")])
    assert users(client, "six") == []
    assert gaps(client) == {}


def test_what_could_not_be_searched_is_named(client):
    unread = {
        "unread_dependency_files": [{"path": "pom.xml", "why": "Broken."}],
        "unresolved_manifests": ["a"],
    }
    old = assessed("a/old")
    del old.report.facts["copied_libraries"]
    *_, failed = store(
        client,
        old,
        assessed("a/lost", NO_PARTS),
        assessed("a/part", NO_PARTS | unread, packages=[]),
        assessed("a/failed"),
        name="all",
        listed=[Row(text="?", source="list.csv", error="Not a repository.")],
    )
    client.site.ledger.database.change(
        update(runs).where(runs.c.id == failed).values(state="failed", digest=None)
    )
    assert gaps(client) == {
        "failed": ["a/failed"],
        "outdated": ["a/old"],
        "unlisted": ["a/lost"],
        "files_unread": ["a/part"],
        "rows_unread": ["list.csv in all"],
        "no_lock_file": ["a/part"],
    }


def test_reports_are_read_once_and_an_early_answer_says_what_is_pending(client, monkeypatch):
    store(client, assessed("a/app", NO_PARTS, packages=[{"name": "six", "version": "1.0"}]))
    monkeypatch.setattr(package_index, "_VISITOR_PATIENCE_SECONDS", 0)
    assert "not complete yet" in client.get("/packages?q=six").text
    client.site.package_index.refresh()
    monkeypatch.undo()
    monkeypatch.setattr(
        client.site.ledger.views, "outputs", lambda run_ids: pytest.fail("It was read again.")
    )
    assert users(client, "six") == [("a/app", "1.0")]
