import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.diligence.catalogue import CATALOGUE
from tests.support.forge_data import Project, Ticket, ago
from workers.collectors.forges.adapters import ForgeAdapter
from workers.collectors.forges.records import RepositoryRecord
from workers.collectors.forges.values import excerpt

FACT_IDS = [name for name, definition in CATALOGUE.items() if definition.origin.step == "forge"]


def test_offline_makes_no_call_and_leaves_one_gap(github):
    evidence = github.evidence(offline=True)
    assert (evidence.kind, evidence.url, evidence.consulted) == (
        "github",
        "https://github.com/acme/app",
        False,
    )
    assert [fact.id for fact in evidence.facts if fact.status == "unknown"] == FACT_IDS
    assert ["offline" in gap.why for gap in evidence.gaps] == [True]
    assert not github.server.calls


def test_an_unknown_host_is_a_gap_with_the_remedy(visit):
    evidence = visit(None, "https://git.example.org").evidence()
    assert evidence.kind is None
    assert "forges setting" in evidence.gaps[0].why


def test_a_missing_repository_is_an_answer(any_forge):
    any_forge.server.any_name = False
    evidence = any_forge.evidence()
    assert (evidence.consulted, evidence.public) == (False, None)
    assert "does not exist or is private" in evidence.gaps[0].why
    assert "token" in evidence.gaps[0].why


def test_a_moved_repository_gets_its_new_name(any_forge):
    any_forge.server.renamed["old/name"] = "acme/app"
    evidence = any_forge.evidence("old/name")
    assert evidence.url == f"{any_forge.web_url}/acme/app"
    assert evidence == any_forge.evidence("acme/app")


def test_issue_text_is_short_clean_and_masked(any_forge):
    secret = "ghp_" + "a1B2c3" * 6
    body = f"<!-- template -->\0lone \ud83d {'x ' * 235}{secret} {'y' * 60_000}"
    any_forge.server.add(Project("acme/app", issues=[Ticket(1, ago(5), title=f"Leaked {secret}", body=body)]))
    evidence = any_forge.evidence()
    assert evidence.issues[0].body.startswith("lone ? x")
    assert len(evidence.issues[0].body) == 500
    assert "ghp_" not in evidence.model_dump_json()


@given(st.text(st.characters() | st.sampled_from("\0\ud800")), st.integers(1, 20))
def test_any_excerpt_can_be_stored(text, limit):
    short = excerpt(text, limit)
    assert len(short) <= limit
    assert b"\0" not in short.encode()


@pytest.mark.parametrize(("on_internet", "public"), [(True, True), (False, None)])
def test_public_on_a_companys_own_forge_is_not_known_to_be_public(github, visit, on_internet, public):
    entry = github.server.as_forge("https://ghe.example.org") | {"public": on_internet}
    assert visit(github.server, entry["url"], forges=[entry]).evidence().public is public


def test_gitlab_without_a_token_keeps_what_it_may_read(gitlab):
    gitlab.settings["forges"][0]["token"] = None
    evidence = gitlab.evidence("group/sub/app")
    facts = {fact.id: fact.value for fact in evidence.facts}
    assert (facts["archived"], facts["first_response_hours"], facts["pr_turnaround_hours"]) == (
        None,
        None,
        24,
    )
    assert evidence.issues[0].url == "https://gitlab.com/group/sub/app/-/issues/200"
    assert [(gap.what, "GITLAB_TOKEN" in gap.why) for gap in evidence.gaps] == [("Comments on issues", True)]


def test_lists_that_an_adapter_leaves_out_are_a_gap(github, monkeypatch):
    bare = ForgeAdapter(lambda api, path, day: RepositoryRecord(path, None, False, 3, False), None)
    monkeypatch.setattr("workers.collectors.forges.consulting.adapter_of", lambda forge: bare)
    evidence = github.evidence()
    assert [gap.what for gap in evidence.gaps] == ["Issues; Pull requests; Releases on the forge"]
    assert {fact.id for fact in evidence.facts if fact.status != "unknown"} == {"stars", "archived"}
