"""A lock file that does not say what its packages are for learns that from its project's manifests."""

import csv
import json

import pytest

GATE = "--fail-on caution --from"
YARN = (
    '# yarn lockfile v1\n\ntool@^1:\n  version "1.0.0"\n  dependencies:\n    bad "^1"\n\n'
    'bad@^1:\n  version "1.0.0"\n\nfine@^1:\n  version "1.0.0"\n'
)
ROOT = {"name": "shop", "dependencies": {"fine": "^1"}, "devDependencies": {"tool": "^1"}}
WORKSPACE = ROOT | {"workspaces": ["*/*"]}
NEEDS_TOOL = {"name": "member", "dependencies": {"tool": "^1"}}


def write(team, files):
    for name, content in files.items():
        team.write(name, content if isinstance(content, str) else json.dumps(content))


def rows(team):
    found = csv.DictReader(team.written("csv").splitlines())
    return {row["package"]: (row["direct"].lower(), row["scope"]) for row in found}


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"package.json": ROOT}, 0),
        ({}, 1),
        ({"package.json": "{"}, 1),
        ({"package.json": WORKSPACE, "apps/web/package.json": NEEDS_TOOL}, 1),
        ({"package.json": WORKSPACE, "apps/web/package.json": {"name": "web"}}, 0),
        ({"package.json": WORKSPACE, "apps/web/package.json": "{"}, 1),
        ({"package.json": WORKSPACE}, 1),
        ({"package.json": WORKSPACE, "tools/a/package.json": NEEDS_TOOL}, 0),
        (
            {
                "package.json": WORKSPACE | {"dependencies": {"member": "*"}},
                "tools/a/package.json": NEEDS_TOOL,
            },
            1,
        ),
        ({"package.json": ROOT | {"dependencies": {"part": "file:missing"}}}, 1),
        ({"package.json": ROOT, "node_modules/x/package.json": NEEDS_TOOL}, 0),
        ({"package.json": ROOT, "other/package.json": NEEDS_TOOL, "other/yarn.lock": YARN}, 0),
    ],
)
def test_a_tool_is_spared_only_where_every_manifest_says_that_it_does_not_ship(team, files, status):
    write(team, {"yarn.lock": YARN} | files)
    assert team.assess(f"{GATE} yarn.lock").exit_code == status


@pytest.mark.parametrize(("manifest", "status"), [(ROOT, 0), (NEEDS_TOOL, 3)])
def test_a_base_without_its_manifest_clears_no_flaw_that_may_have_started_to_ship(team, manifest, status):
    write(team, {"yarn.lock": YARN, "package.json": manifest, "../before": YARN})
    done = team.assess(f"{GATE} yarn.lock --base ../before")
    assert (done.exit_code, "could not be compared" in done.stdout) == (status, True)


@pytest.mark.parametrize(("before", "status"), [(ROOT, 1), (NEEDS_TOOL, 0)])
def test_a_base_without_its_manifest_finds_that_in_the_checkout(team, before, status):
    write(team, {"yarn.lock": YARN, "package.json": before, "../before": YARN})
    team.commit()
    write(team, {"package.json": NEEDS_TOOL})
    team.commit()
    assert team.assess(f"{GATE} yarn.lock --base ../before").exit_code == status


@pytest.mark.parametrize(
    ("default", "first", "last", "status"),
    [("main", ROOT, NEEDS_TOOL, 0), ("main", NEEDS_TOOL, ROOT, 1), ("unheard-of", NEEDS_TOOL, ROOT, 3)],
)
def test_that_manifest_is_the_default_branchs_and_not_an_older_one(team, default, first, last, status):
    for manifest in (first, last):
        write(team, {"yarn.lock": YARN, "package.json": manifest, "../before": YARN})
        team.commit()
    team.git(f"branch -M {default}")
    team.git("checkout -q -b change")
    write(team, {"package.json": NEEDS_TOOL})
    team.commit()
    team.commit()
    assert team.assess(f"{GATE} yarn.lock --base ../before").exit_code == status


def test_the_manifest_tells_what_is_direct(team):
    write(team, {"web/yarn.lock": YARN, "web/package.json": ROOT})
    team.assess("--from web/yarn.lock")
    wanted = {"fine": ("true", "runtime"), "tool": ("true", "development"), "bad": ("false", "development")}
    assert rows(team) == wanted


def test_a_gem_that_no_manifest_names_ships_though_a_tool_needs_it_too(team):
    lock = "GEM\n  remote: https://rubygems.org/\n  specs:\n    a (1.0)\n    b (1.0)\n      a\n\n"
    gemfile = "gem 'b', group: :test\nNAMES.each { |name| gem name }\n"
    write(team, {"Gemfile.lock": f"{lock}DEPENDENCIES\n  a\n  b\n", "Gemfile": gemfile})
    team.assess("--from Gemfile.lock")
    assert rows(team) == {"a": ("true", "runtime"), "b": ("true", "development")}


def test_a_package_that_several_need_is_itself_the_one_to_upgrade(team):
    other = '\nother@^1:\n  version "1.0.0"\n  dependencies:\n    bad "^1"\n'
    manifest = {"dependencies": {"tool": "^1"}, "devDependencies": {"other": "^1"}}
    write(team, {"yarn.lock": YARN + other, "package.json": manifest})
    assert "Upgrade what tool brings in (bad to 2.0.0)" in team.assess("--from yarn.lock").stdout
    write(team, {"package.json": {"dependencies": {"tool": "^1", "other": "^1"}}})
    printed = team.assess("--from yarn.lock").stdout
    assert "Upgrade bad to 2.0.0" in printed
    assert "through other, tool" in printed


@pytest.mark.parametrize(("name", "status"), [("checkout", 0), ("shop", 0), ("vendor-appliance", 1)])
def test_a_vex_statement_holds_for_the_product_that_the_manifest_or_the_checkout_names(team, name, status):
    statement = {
        "vulnerability": "GHSA-bad-npm",
        "products": [{"@id": f"pkg:oci/{name}", "subcomponents": ["pkg:npm/bad"]}],
        "status": "fixed",
    }
    vex = {"timestamp": "2026-01-01T00:00:00Z", "statements": [statement]}
    write(team, {"yarn.lock": YARN, "package.json": NEEDS_TOOL | {"name": "shop"}, "vex.json": vex})
    assert team.assess(f"{GATE} yarn.lock --exceptions vex.json").exit_code == status


def test_a_flawed_tool_that_starts_to_ship_raises_an_alarm_once(team):
    def night(manifest):
        write(team, {"yarn.lock": YARN, "package.json": manifest})
        team.assess("--from yarn.lock --name starts-to-ship")
        found = csv.DictReader(team.written("csv").splitlines())
        return {row["package"]: row["changes"] for row in found if row["alarm"].lower() == "true"}

    night(ROOT)
    assert night(NEEDS_TOOL) == {"bad": "Now ships: Caution"}
    assert night(NEEDS_TOOL) == {}
