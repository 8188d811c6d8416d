"""The pages that list runs say what went wrong, and what each row is."""

from datetime import date

from playwright.sync_api import expect
from sqlalchemy import update

from schemas.people import Question
from schemas.tables import runs
from tests.support.dashboard import TOKEN, serve
from tests.support.entries import digest
from tests.support.git_server import GitServer
from tests.support.github_server import GitHubServer
from tests.support.model_server import ModelServer
from tests.support.past_work import add_batch, add_step
from tests.support.projects import build_project

expect.set_options(timeout=90_000)

LABELS_FIT = """steps => steps.every(step => {
  const [name, note] = [...step.querySelectorAll("text")].map(text => text.getBBox());
  return name.x + name.width <= note.x;
})"""


def test_degraded_rejected_and_failed_runs_on_a_fleet(fleet, page, tmp_path):
    project = tmp_path / "forge" / "owner" / "one"
    build_project(project, modules=1)
    rows, headers = page.locator("tbody tr"), {"Authorization": f"Bearer {TOKEN}"}
    with GitServer(tmp_path / "forge") as git, GitHubServer() as forge, ModelServer() as model:
        fleet.environment |= forge.environment_for(git.url) | model.environment
        fleet.start_worker(wait=False)
        url = serve(fleet, "--offline", REPOVET_MODEL="deepseek", REPOVET_WEB_TOKEN=TOKEN).url

        def assess(**order):
            order |= {"targets": [git.url_of("owner/one")], "depth": "quick"}
            batch = page.request.post(f"{url}/api/v1/batches", data=order, headers=headers).json()
            [run] = fleet.wait_for_batch(batch["id"])
            return run

        page.goto(f"{url}/login")
        page.get_by_label("Token").fill(TOKEN)
        page.keyboard.press("Enter")
        expect(page.locator("header").get_by_role("button", name="Log out")).to_be_visible()

        run = assess(budget_usd=0.0001, need="Scales values")
        page.goto(url)
        expect(rows).to_contain_text("done degraded")
        page.goto(f"{url}/batches/{run.batch_id}")
        expect(page.locator("h1 .done")).to_have_count(0)
        expect(page.locator(".progress rect")).to_have_class(["degraded"])
        expect(page.locator(".causes")).to_contain_text("Degraded: 1 of 1 report")
        expect(page.locator(".causes li", has_text="file_review")).to_contain_text("budget of $0.0001")
        page.get_by_role("link", name="Degraded 1").click()
        page.wait_for_url("**state=degraded")
        rows.get_by_role("link", name="degraded").click()
        expect(page.locator(".causes li", has_text="file_review.0")).to_contain_text("budget of $0.0001")
        assert model.calls == []
        assert page.locator(".graph a.degraded").evaluate_all(LABELS_FIT)

        page.get_by_role("link", name="the batch").click()
        page.get_by_label("New budget").fill("2")
        page.get_by_role("button", name="Raise the budget and try again").click()
        expect(page.locator(".stats")).to_contain_text("of $2.00")
        # The model's answers fit their schemas and say nothing.
        cause = page.locator(".causes li", has_text="did not pass the checks").first
        step = cause.locator("b").inner_text().split(", ")[0]
        expect(page.locator(".causes")).not_to_contain_text("budget")
        expect(page.get_by_role("button", name="Try again", exact=True)).to_be_visible()
        page.goto(f"{url}/runs/{run.id}?step={step}")
        replies = page.locator(".step h3", has_text="Model")
        expect(replies.locator(".badge")).to_have_text(["Rejected"] * 2)
        reason = page.locator(".rejection li").first.inner_text()
        assert any(reason in call.body["messages"][-1]["content"] for call in model.calls)

        project.rename(tmp_path / "gone")
        failed = assess(rules_only=True)

    page.goto(f"{url}/portfolio?q=degraded")
    expect(rows.locator(".badge")).to_contain_text(["degraded", "latest run failed"])
    expect(rows).to_contain_text(failed.error[:40])
    page.get_by_title("History").click()
    expect(rows).to_contain_text([failed.error[:40], "First assessment"])

    page.goto(f"{url}/runs/{run.id}/report")
    expect(page.get_by_text("Click a figure")).to_be_visible()
    page.emulate_media(media="print")
    expect(page.get_by_text("Click a figure")).to_be_hidden()


def test_filters_ticks_forecasts_and_kinds_of_rows(dashboard, page):
    def on(year, chance, name="a/fading", **fields):
        return digest(name, facts={"silence_chance": chance}, as_of=date(year, 1, 1), **fields)

    for year, chance in [(2019, 0.1), (2020, 0.3), (2021, None)]:
        dashboard.store([on(year, chance)])
    unread = {"repository_unread": "offline", "license": "ISC", "maintenance": None}
    [fading, *_] = dashboard.store(
        [
            on(2022, 0.8, verdict="caution", main_reason="Fixes may stop coming."),
            on(2022, 0.2, "b/lively"),
            digest("c/ended", "not_recommended", {"maintenance": "deprecated", "silence_chance": 0.05}),
            digest("left-pad", facts=unread, missed_checks={"stale": "The advisory records are stale."}),
        ]
    )
    dashboard.store([on(2018, 0.4, "b/lively")], place="/home/clones")
    names, tallies = page.locator(".lead > a"), page.locator(".tallies b")

    def search(words):
        page.get_by_label("Search").fill(words)
        with page.expect_navigation():
            page.keyboard.press("Enter")

    page.goto(f"{dashboard.url}/portfolio")
    page.get_by_role("link", name="Going silent").click()
    expect(page.locator(".chance")).to_have_text(["80%", "40%", "20%", "ended"])
    expect(page.locator("tr", has_text="Local clone /home/clones/b/lively")).to_contain_text("2018-01-01")
    expect(page.locator("tr", has_text="forge.example/b/lively")).to_contain_text("2022-01-01")
    page.get_by_role("link", name="Packages without a repository 1").click()
    expect(page.locator("tbody tr")).to_contain_text(["Repository not read"])
    expect(page.locator(".result")).to_contain_text("Recommend check missed")

    page.goto(f"{dashboard.url}/portfolio")
    page.get_by_label("license").select_option("MIT")
    expect(tallies).to_have_text(["1", "1", "2", "0"])
    page.get_by_label("maintenance").select_option("deprecated")
    expect(tallies).to_have_text(["1", "0", "0", "0"])
    page.go_back()
    expect(page.get_by_label("maintenance")).to_have_value("")
    expect(page.get_by_label("license")).to_have_value("MIT")
    search("stop coming")
    expect(names).to_have_text(["a/fading"])

    page.get_by_label("Compare a/fading").check()
    search("clones")
    page.get_by_label("Compare b/lively").check()
    page.goto(f"{dashboard.url}/portfolio?per_page=2&sort=name&order=asc")
    expect(page.get_by_label("Compare a/fading")).to_be_checked()
    page.get_by_role("link", name="Next").click()
    page.get_by_label("Compare c/ended").check()
    page.get_by_role("link", name="Verdict").click()
    page.get_by_label("Untick b/lively (clone), 2018-01-01").click()
    page.get_by_role("button", name="Compare selected").click()
    page.wait_for_url(f"**/compare?run={fading}&run={fading[:-1]}3")

    page.goto(f"{dashboard.url}/runs/{fading}/history")
    expect(page.locator(".chance")).to_have_text(["80%", "none", "30%", "10%"])
    expect(page.locator(".forecast circle")).to_have_count(3)
    expect(page.locator(".forecast line:not(.grid)")).to_have_count(1)

    ledger = dashboard.site.ledger
    [earlier, _] = dashboard.store([digest("d/earlier"), digest("d-part", repository="d/whole")])
    ledger.database.change(update(runs).where(runs.c.id == earlier).values(is_baseline=True))
    page.goto(f"{dashboard.url}/portfolio?q=example/d")
    expect(names).to_have_text(["d-part"])

    add_batch(ledger, rows=[({"text": "a typo"}, None)])
    page.goto(dashboard.url)
    expect(page.locator("tr", has_text="1 refused").locator(".state")).to_have_class("badge state degraded")

    batch = add_batch(ledger, "ended", "asks")
    for number in (1, 2):
        add_step(ledger, f"{batch}-{number}", "first")
    ledger.runs.finish(ledger.runs.load(f"{batch}-1")[0])
    page.goto(f"{dashboard.url}/batches/{batch}")
    expect(page.locator(".stats")).to_contain_text("Time left")
    question = Question(message="Publish?", asked_at=ledger.now())
    add_step(ledger, f"{batch}-2", "draft", state="asking", output=question, started_at=ledger.now())
    ledger.runs.park(ledger.runs.load(f"{batch}-2")[0], None)
    page.reload()
    expect(page.locator(".stats")).to_contain_text("1 to approve")
    expect(page.locator(".stats")).not_to_contain_text("Time left")
