"""From a tree and the services to the section "What comes with it", the verdict and the next night."""

import json
from datetime import date

import pytest

from orchestrator.ledger.lineage import Lineage
from tests.support.builds import package_json
from tests.support.end_of_life_server import EndOfLifeServer
from tests.support.forge_data import ago
from tests.support.online import online
from tests.support.osv_server import osv_record
from tests.support.repos import RepoBuilder

POLICY = {"REPOVET_POLICY__DENIED_LICENSES": '["GPL-*"]', "REPOVET_POLICY__SHIPPING": "distributed"}
ENDS = {"nodejs": {"12": date(2022, 4, 30)}, "jquery": {"1": True}, "python": {"2.7": date(2020, 1, 1)}}


def application(*needs):
    """It needs `top`, which needs the others."""
    packages = {
        "": {"dependencies": {"top": "^1"}, "devDependencies": {"linter": "^1"}},
        "node_modules/top": {"version": "1.0.0", "dependencies": dict.fromkeys(needs, "^1")},
        "node_modules/linter": {"version": "1.0.0", "dev": True, "license": "GPL-3.0-only"},
    } | {f"node_modules/{name}": {"version": "1.0.0"} for name in needs}
    manifest = package_json({"top": "^1"}, private=True, devDependencies={"linter": "^1"})
    return {"package.json": manifest, "package-lock.json": json.dumps({"packages": packages})}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with online(tmp_path_factory.mktemp("inventory")) as world, EndOfLifeServer(ENDS) as ends:
        world.product.environment |= POLICY | {"REPOVET_ENDOFLIFE_URL": ends.url}
        world.ends = ends
        publish = world.registry.publish
        publish("npm", "top", "1.0.0", licenses=["MIT"], published="2019-01-01", deprecated="Use *other*")
        publish("npm", "leaf", "1.0.0", licenses=["GPL-3.0-only"], published="2024-01-01")
        publish("npm", "either", "1.0.0", licenses=["GPL-2.0-only OR MIT"])
        for name, licence in (("plain", "MIT"), ("deep", "ISC")):
            publish("pypi", name, "2.0", licenses=[licence])
        world.registry.resolve("pypi", "plain@2.0", {"plain@2.0": ["deep@2.0"]})
        world.add_records(
            osv_record(
                "GHSA-jq",
                "jquery",
                "fixed 3.5.0",
                ecosystem="npm",
                database_specific={"severity": "MODERATE"},
            )
        )
        old = {
            "server.js": "run()\n" * 500,
            ".nvmrc": "12",
            "public/jquery.min.js": "/*! jQuery v1.11.0 | jquery.org/license */",
            ".github/workflows/ci.yml": "jobs:\n  a:\n    steps:\n      - uses: actions/checkout@v4\n",
        }
        library = '[project]\nname = "kit"\nrequires-python = ">=2.7"\ndependencies = ["plain>=1"]\n'
        world.urls = {
            "denied": world.host("denied", application("leaf", "either")),
            "old": world.host("old", application("either") | old),
            "library": world.host("library", {"pyproject.toml": library}),
            "private": world.host("private", application("secret-name"), private=True),
        }
        world.first = world.assess(*world.urls.values())
        yield world


def test_a_denied_licence_is_named_with_the_way_in(world):
    report = world.first.report(world.urls["denied"])
    assert (report["verdict"], report["next_step"]["action"]) == ("not_recommended", "legal_review")
    assert report["conclusion"].endswith("what ships with it: leaf 1.0.0 (GPL-3.0-only, through top).")
    page = world.first.page(world.urls["denied"])
    assert "| GPL-3.0-only | Strong copyleft | 1 | leaf (through top) |" in page
    assert "| top 1.0.0 | a direct dependency | Use \\*other\\* |" in page
    assert "The oldest is top 1.0.0, of 2019-01-01." in page


def test_a_copy_is_looked_up_and_a_pinned_runtime_has_its_end(world):
    report, page = world.first.report(world.urls["old"]), world.first.page(world.urls["old"])
    [flaw] = report["facts"]["vulnerable_dependencies"]["value"]
    assert (flaw["id"], flaw["path"]) == ("GHSA-jq", "public/jquery.min.js")
    assert "| jquery | 1.11.0 | MIT | 1 |" in page
    assert "| Node.js | 12 | **Ended 2022-04-30** |" in page
    assert "end_of_life" in [reason["rule"] for reason in report["risks"]["security"]["reasons"]]
    assert report["risks"]["license"]["level"] == "low"


def test_the_json_holds_every_scope_and_no_other_step_stores_it(world):
    report = world.first.report(world.urls["old"])
    scopes = {
        each["name"]: group["scope"]
        for group in report["facts"]["packages"]["value"]
        for each in group["packages"]
    }
    assert scopes == {
        "top": "runtime",
        "either": "runtime",
        "linter": "development",
        "actions/checkout": "development",
    }
    assert "linter" not in json.dumps(
        Lineage(world.product.ledger.database).output_of(report["run_id"], "evidence")
    )


def test_a_library_gets_the_graph_and_its_minimum_raises_no_alarm(world):
    report = world.first.report(world.urls["library"])
    [resolved] = (group for group in report["facts"]["packages"]["value"] if group["path"] is None)
    assert resolved["packages"] == [
        {"name": "deep", "version": "2.0", "direct": False, "via": ["plain"], "license": "ISC"}
    ]
    assert (report["verdict"], report["risks"]["license"]["level"]) == ("recommend", "low")
    assert "| Python | 2.7 or later | Ended 2020-01-01 (for 2.7;" in world.first.page(world.urls["library"])
    assert "end_of_life" not in json.dumps(report["risks"])


def test_a_private_projects_packages_stay_at_home_and_the_policy_is_not_called_met(world):
    report = world.first.report(world.urls["private"])
    assert "secret-name" not in str(list(world.registry.calls))
    assert "license_look_ups_unchecked" in [
        reason["rule"] for reason in report["risks"]["license"]["reasons"]
    ]


def test_the_next_night_tells_of_a_denied_licence_that_arrived(world):
    RepoBuilder(world.git.root / "owner" / "old").commit(
        application("either", "leaf"), date=str(ago(1).date())
    )
    downloads = len(world.ends.calls)
    second = world.assess(world.urls["old"], "--lang", "zh")
    assert "新增了许可证被禁止的随附内容：leaf 1.0.0" in second.printed
    assert "## 随附了什么" in second.page(world.urls["old"])
    assert len(world.ends.calls) == downloads


def test_a_denied_licence_is_found_in_a_submodule_of_a_submodule(world):
    def take_in(name, path, inner, commit):
        repo = RepoBuilder(world.git.root / "owner" / name)
        RepoBuilder(repo.path / path).commit({})
        repo.commit({".gitmodules": f'[submodule "a"]\npath = {path}\nurl = ../{inner}\n'})
        repo.git("update-index", "--cacheinfo", f"160000,{commit},{path}")
        repo.git("commit", "-qm", "Pin it", date=str(ago(1).date()))
        return repo.git("rev-parse", "HEAD")

    codec = RepoBuilder(world.git.root / "owner" / "codec")
    pinned = codec.commit({"codec.c": "// SPDX-License-Identifier: GPL-3.0-only"})
    url = world.host("player", {})
    take_in("player", "libs/media", "media", take_in("media", "codec", "codec", pinned))
    report = world.assess(url).report(url)
    assert report["verdict"] == "not_recommended"
    assert report["conclusion"].endswith("libs/media/codec (GPL-3.0-only, a submodule).")
