"""One package of several is judged by its own folder, releases and notices."""

import json
import shutil

import pytest

from tests.support.online import online
from tests.support.repos import RepoBuilder

MIT = "MIT"
ENDED = "# ended\n\nThis package is deprecated and no longer maintained.\n"
FIRST_AUTHOR = "First Author <first@example.org>"


def package(folder, name, version="1.0.0", **fields):
    manifest = {"name": name, "version": version, "license": MIT, "exports": "./index.js", **fields}
    return {f"{folder}/package.json": json.dumps(manifest), f"{folder}/index.js": f"run('{name}')\n"}


def build(path):
    repo = RepoBuilder(path)
    early = {"date": "2020-01-01", "author": FIRST_AUTHOR}
    files = {"package.json": '{"private": true}', "README.md": "# kit\n"}
    for name in ("busy", "dead", "finished", "ended", "gone"):
        files |= package(f"libs/{name}", f"@kit/{name}")
    files |= package("libs/dead", "@kit/dead", license="GPL-3.0-only") | {"libs/ended/README.md": ENDED}
    repo.commit(files, **early)
    for tag in ("@kit/busy@1.0.0", "dead-v1.0.0", "libs/gone/v1.0.0", "v1.0.0"):
        repo.tag(tag, **early)
    repo.git("mv", "libs", "packages")
    repo.commit({}, "Move the packages", date="2021-01-01")
    repo.git("rm", "-rq", "packages/gone")
    repo.commit({}, "Remove one", date="2022-01-01")
    repo.commit(package("packages/busy", "@kit/busy", "2.0.0", dependencies={"@kit/finished": "workspace:*"}))
    names = ("busy", "dead", "finished", "ended")
    for month in (3, 4):
        swept = {f"packages/{name}/index.js": f"run('{name}', {month})\n" for name in names}
        repo.commit(swept, "Apply a new lint", date=f"2026-0{month}-01")
    repo.commit({"packages/busy/test/run.test.js": "check()\n"}, date="2026-05-01")
    for day in range(10, 24):
        repo.commit({"packages/busy/index.js": f"run({day})\n"}, date=f"2026-05-{day}")
    for tag in ("@kit/busy@2.0.0", "v2.0.0"):
        repo.tag(tag)
    return repo


@pytest.fixture(scope="module")
def assessed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("monorepo")
    with online(folder) as world:
        url = world.host("kit", {}, tags=())
        shutil.rmtree(world.git.root / "owner" / "kit")  # its maintainers still answer on the forge
        repo = build(world.git.root / "owner" / "kit")
        names = [f"@kit/{name}" for name in ("busy", "dead", "gone")]
        for name in names:
            world.registry.publish("npm", name, "1.0.0", links={"SOURCE_REPO": url})
        targets = [f"pkg:npm/{name}@1.0.0" for name in names]
        targets += [repo.path / "packages" / name for name in ("finished", "ended")]
        out = world.assess(*targets, url, "--as-of", "2026-06-01").folder
    reports = [json.loads(path.read_text()) for path in out.glob("due-diligence-*.json")]
    return out, {report["name"]: report for report in reports}


def values(assessed, name, *facts):
    return [assessed[1][name]["facts"][fact]["value"] for fact in facts]


def test_reports_and_their_files_bear_the_packages_name(assessed):
    folder, reports = assessed
    assert (folder / "due-diligence-kit-dead-1.0.0-2026-06-01.json").exists()
    assert [reports["@kit/dead"][key] for key in ("repository", "subfolder")] == ["owner/kit", "libs/dead"]
    assert "@kit/dead@1.0.0" in (folder / "summary.html").read_text()


@pytest.mark.parametrize(
    ("name", "state", "release"),
    [
        ("@kit/busy", "active", "@kit/busy@2.0.0"),
        ("@kit/dead", "abandoned", "dead-v1.0.0"),
        ("@kit/finished", "stable", "v1.0.0"),
        ("@kit/ended", "deprecated", "v1.0.0"),
        ("@kit/gone", "abandoned", "libs/gone/v1.0.0"),
        ("owner/kit", "active", "v2.0.0"),
    ],
)
def test_each_has_its_own_state_and_releases(assessed, name, state, release):
    assert values(assessed, name, "maintenance", "latest_release") == [state, release]


def test_history_follows_a_move_and_licence_the_folder(assessed):
    found = values(assessed, "@kit/dead", "first_commit_date", "commit_count", "package_folder", "license")
    assert found == ["2020-01-01", 4, "packages/dead", "GPL-3.0-only"]
    assert values(assessed, "@kit/busy", "releases_behind", "license") == [1, MIT]


def test_commits_that_sweep_all_packages_are_no_work_on_one(assessed):
    commits, days = values(assessed, "@kit/dead", "commits_365d", "days_since_activity")
    assert commits == 0
    assert days > 5 * 365


def test_the_tests_of_a_package_that_needs_it_may_cover_it(assessed):
    assert values(assessed, "@kit/finished", "test_ratio") == [None]
    assert values(assessed, "@kit/dead", "test_ratio") == [0]


def test_a_removed_package_is_named_as_such(assessed):
    assert values(assessed, "@kit/gone", "package_removed") == ["2022-01-01"]
    assert assessed[1]["@kit/gone"]["verdict"] == "caution"
