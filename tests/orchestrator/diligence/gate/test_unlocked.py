"""Changes to manifests that have no lock file, and to packages that no public record describes."""

import random

import pytest
from packaging.specifiers import SpecifierSet

from orchestrator.cli.session import session
from orchestrator.intake.batch import IntakeOptions, read_listed
from schemas.errors import UsageError
from tests.support.deps_dev_server import DepsDevServer
from tests.support.gate import package_lock
from workers.collectors.advisories.allowed_versions import affects_range
from workers.collectors.advisories.records import Advisory
from workers.collectors.advisories.spans import VersionSpan
from workers.collectors.dependencies.adapters import admits
from workers.collectors.truth import Truth

PRIVATE = {"@acme/ui": {"resolved": "https://npm.acme.example/@acme/ui/-/ui-1.0.0.tgz"}}
PUBLIC = {"fine": {"resolved": "https://registry.npmjs.org/fine/-/fine-1.0.0.tgz"}}
POM = (
    "<project><parent><groupId>org.boot</groupId><artifactId>parent</artifactId><version>{}</version></parent>"
    "<artifactId>app</artifactId><dependencies><dependency><groupId>org.boot</groupId>"
    "<artifactId>web</artifactId></dependency></dependencies></project>"
)


def change(team, name, before, after, options="--offline"):
    team.write(name, after)
    team.write("../before", before)
    return team.run(f"assess --out out --from {name} --base ../before --fail-on caution {options}")


def accepting(team, subject, rule="not_assessed", expires="2999-01-01"):
    team.write("accepted.yaml", f"- {{{subject}, reason: Ours, expires: {expires}, rules: [{rule}]}}")
    return "--exceptions accepted.yaml"


@pytest.mark.parametrize(
    ("before", "after", "status", "told"),
    [
        ("bad>=2", "bad<2", 1, "Upgrade to 2.0.0"),
        ("bad==2.1", "bad==1.*", 1, "was 2.1"),
        ("", "bad>=2.0.0", 0, "whose own dependencies were not looked up"),
        ("bad>=2", "bad>=1", 3, "Pin a version"),
        ("bad<2", "bad>=1.5,<2", 0, "the earlier version had it too"),
        ("bad>=1,<2", "bad <2, >=1", 0, "adds no package"),
    ],
)
def test_a_range_is_judged_by_the_versions_that_it_admits(team, before, after, status, told):
    done = change(team, "requirements.txt", before, after)
    assert (done.exit_code, told in done.stdout) == (status, True)


@pytest.mark.parametrize(
    ("ecosystem", "requirement", "inside", "outside"),
    [
        ("PyPI", "~5.3", "5.3.9", "5.4.0"),
        ("PyPI", "5.*", "5.4.0", "6.0.0"),
        ("Maven", "[2.9,2.9.9)", "2.9.8", "2.9.9"),
        ("Maven", "2.9.+", "2.9.10.3", "2.10.0"),
        ("Packagist", "~1.2", "v1.9.0", "2.0.0"),
        ("Packagist", "^1.0|~3.1.0@beta", "3.1.4", "3.2.0"),
    ],
)
def test_each_tool_has_its_own_notation(ecosystem, requirement, inside, outside):
    assert [admits(ecosystem, requirement, each) for each in (inside, outside)] == [Truth.YES, Truth.NO]
    assert admits(ecosystem, "[nonsense", inside) is Truth.MAYBE


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("https://files.example.org/fine/-/fine-1.0.0.tgz", 3),
        ("https://registry.npmjs.org/other/-/other-1.0.0.tgz", 3),
        ("https://registry.npmjs.org/fine/-/fine-0.1.0.tgz", 3),
        ("https://registry.yarnpkg.com/fine/-/fine-1.0.0.tgz#abc", 0),
    ],
)
def test_a_download_from_elsewhere_is_news_once(team, address, status):
    others = dict.fromkeys("ab", "1.0.0")
    moved = others | {"fine": {"resolved": address}}
    assert team.change(others | PUBLIC, moved).exit_code == status
    assert team.change(moved, moved).exit_code == 0


def test_a_move_of_the_whole_file_to_a_mirror_needs_an_exception_once(team):
    mirrored = {"fine": {"resolved": "https://npm.acme.example/all/fine/-/fine-1.0.0.tgz"}}
    assert team.change(PUBLIC, mirrored).exit_code == 3
    team.write("ok.yaml", "{registry: npm.acme.example, rules: not_assessed, reason: R, expires: 2999-01-01}")
    assert team.change(PUBLIC, mirrored, "--exceptions ok.yaml").exit_code == 0
    assert team.change(mirrored, mirrored | {"other": {}}).exit_code == 0


def test_a_gradle_script_stands_for_the_projects_below_it(team):
    team.write("build.gradle", "plugins { id 'java' }")
    team.write("app/build.gradle.kts", 'dependencies { implementation("org:json:1.0") }')
    files = [("build.gradle", b"plugins { id 'java' }")]
    [item] = read_listed([], files, IntakeOptions(base_dir=team.folder))
    assert (item.row.place, item.row.text) == ("app/build.gradle.kts:1", "org:json@1.0")


def test_two_ranges_of_one_package_get_an_answer_each(team):
    team.write("a/requirements.txt", "bad>=2")
    team.write("b/requirements.txt", "bad<2")
    team.assess("--from a/requirements.txt --from b/requirements.txt")
    assert [line.count("GHSA-bad") > 0 for line in team.written("csv").splitlines()[1:]] == [True, False]


def test_online_a_range_means_the_highest_release_that_fits(team):
    with DepsDevServer() as registry:
        for version in ("1.0.0", "1.5.0", "2.0.0"):
            registry.publish("pypi", "bad", version, licenses=["MIT"])
        session.settings.deps_dev_url = registry.url
        session.settings.look_up_exploitation = False
        wanted = ("bad<2", "bad>=1", "bad>=9")
        capped, open_ended, impossible = (change(team, "requirements.txt", "", each, "") for each in wanted)
    assert (capped.exit_code, open_ended.exit_code, impossible.exit_code) == (1, 0, 3)
    assert "bad 1.5.0" in capped.stdout
    assert "No release fits >=9" in impossible.stdout


def test_a_range_is_cleared_or_condemned_only_if_the_releases_bear_that_out():
    chance = random.Random(1)
    releases = [f"{major}.{minor}.{patch}" for major in range(5) for minor in range(4) for patch in range(4)]
    named = [each for each in releases if "3" not in each and "4" not in each]
    for _ in range(150):
        first, end = sorted(chance.sample(named, 2))
        span = VersionSpan(first=first, **{chance.choice(["fixed", "last"]): end})
        item = Advisory(id="A", url="", ecosystem="PyPI", package="x", spans=[span])
        wanted = ",".join(
            chance.choice(["<", "<=", ">", ">=", "~=", "!="]) + chance.choice(named) for _ in "ab"
        )
        hit = [item.affects(each) is Truth.YES for each in SpecifierSet(wanted).filter(releases)]
        if hit:
            expected = Truth.YES if hit[-1] else Truth.MAYBE if any(hit) else Truth.NO
            assert affects_range(item, wanted) is expected, (wanted, span)


def test_a_new_release_of_a_parent_outside_the_tree_is_undecided_until_accepted(team):
    done = change(team, "pom.xml", POM.format("3.0"), POM.format("2.0"))
    assert (done.exit_code, "org.boot/parent@2.0" in done.stdout) == (3, True)
    options = "--offline " + accepting(team, "package: pkg:maven/org.boot/parent")
    assert change(team, "pom.xml", POM.format("3.0"), POM.format("2.0"), options).exit_code == 0


def test_a_package_whose_version_is_set_elsewhere_is_accepted_by_its_package_url(team):
    before, after = POM.format("3.0"), POM.format("3.0").replace(">web<", ">data<")
    assert change(team, "pom.xml", before, after).exit_code == 3
    options = "--offline " + accepting(team, "package: pkg:maven/org.boot/data")
    assert change(team, "pom.xml", before, after, options).exit_code == 0


def test_a_manifest_that_lists_indirect_packages_is_as_good_as_a_lock_file(team):
    team.write("go.mod", "module app\n\ngo 1.22\n\nrequire example.org/x v1.0.0\n")
    files = [("go.mod", (team.folder / "go.mod").read_bytes()), ("requirements.txt", b"x==1.0")]
    listed = read_listed([], files, IntakeOptions(base_dir=team.folder))
    assert [item.is_locked for item in listed] == [True, False]


def test_a_pom_stands_for_its_modules_and_names_one_that_is_missing(team):
    def pom(name, needs="", modules=()):
        own = "<groupId>app</groupId><version>1</version>"
        needed = (f"<dependency>{each}</dependency>" for each in needs)
        listed = "".join(f"<module>{each}</module>" for each in modules)
        return (
            f"<project>{own}<artifactId>{name}</artifactId><modules>{listed}</modules>"
            f"<dependencies>{''.join(needed)}</dependencies></project>"
        )

    def needing(group, name):
        return f"<groupId>{group}</groupId><artifactId>{name}</artifactId><version>1</version>"

    team.write("pom.xml", pom("root", modules=["core", "web/pom.xml", "examples", "gone"]))
    team.write("core/pom.xml", pom("core", [needing("org", "json")], [".."]))
    team.write("web/pom.xml", pom("web", [needing("app", "core")]))
    team.write("examples/pom.xml", pom("demo", [needing("org", "plot")]))
    rows = [
        item.row
        for item in read_listed(
            [], [("pom.xml", (team.folder / "pom.xml").read_bytes())], IntakeOptions(base_dir=team.folder)
        )
    ]
    assert {(row.source, row.text, row.scope, bool(row.error)) for row in rows} == {
        ("core/pom.xml", "org:json@1", "runtime", False),
        ("examples/pom.xml", "org:plot@1", "development", False),
        ("pom.xml", "gone/pom.xml", None, True),
    }


@pytest.mark.parametrize(
    ("subject", "expires", "status"),
    [
        ("registry: 'https://NPM.acme.example/'", "2999-01-01", 0),
        ("package: pkg:npm/@acme/ui", "2999-01-01", 0),
        ("registry: npm.acme.example", "2020-01-01", 3),
        ("registry: npm.other.example", "2999-01-01", 3),
    ],
)
def test_an_exception_lets_a_private_package_pass_and_it_is_still_named(team, subject, expires, status):
    done = team.change(PUBLIC, PUBLIC | PRIVATE, accepting(team, subject, expires=expires))
    assert done.exit_code == status
    assert "1 not assessed" in done.stdout
    assert ("Accepted until" if status == 0 else "for the registry npm.acme.example") in done.stdout


def test_a_registry_is_accepted_in_a_whole_list_and_excuses_no_flaw(team):
    options = "--from package-lock.json " + accepting(team, "registry: npm.acme.example")
    team.write("package-lock.json", package_lock(PUBLIC | PRIVATE))
    assert team.assess(options).exit_code == 0
    team.write("package-lock.json", package_lock(PUBLIC | PRIVATE | {"bad": "1.0.0"}))
    assert team.assess(f"{options} --fail-on caution").exit_code == 1


def test_a_moved_git_dependency_says_how_to_accept_it_and_that_it_was(team):
    before, after = (
        {"ours": {"resolved": f"git+https://forge.invalid/a/b.git#{each * 40}"}} for each in "ab"
    )
    assert "list source_unchecked in an exception" in team.change(before, after).stdout
    done = team.change(before, after, accepting(team, "package: pkg:npm/ours", "source_unchecked"))
    assert (done.exit_code, "Accepted until" in done.stdout) == (0, True)


def test_a_package_from_git_is_not_read_back_as_its_public_namesake(team):
    team.write(
        "package-lock.json", package_lock({"ours": {"resolved": "git+https://forge.invalid/a/b.git#c"}})
    )
    team.assess("--from package-lock.json --summary cyclonedx")
    done = team.assess("--from out/summary.cdx.json --fail-on caution")
    assert (done.exit_code, "installed from git" in done.stdout) == (3, True)


def test_a_job_that_would_pass_everything_is_refused(team):
    with pytest.raises(UsageError, match="is empty, and was not before"):
        change(team, "requirements.txt", "bad==1.0", "\n")
    team.write("requirements.txt", "bad==1.0")
    with pytest.raises(UsageError, match="is the new file itself"):
        team.assess("--from requirements.txt --base ./requirements.txt --fail-on caution")
