"""A change can swap a package's code, or the version of an indirect one, and leave every listed version."""

import json
from urllib.parse import quote

import pytest

from orchestrator.intake.base_files import BaseRows
from orchestrator.intake.changed_rows import changed_rows
from orchestrator.intake.files import read_file
from schemas.errors import UsageError
from tests.support.gate import package_lock

CRATES = "registry+https://github.com/rust-lang/crates.io-index"
TOML = '[[package]]\nname = "a"\nversion = "1.0.0"\n'
UV = TOML + 'source = { registry = "https://pypi.org/simple" }\n'
WHEEL = '{ url = "https://files.pythonhosted.org/a-1.0.0-%s.whl", hash = "sha256:%s" },'
YARN = '__metadata:\n  cacheKey: 8\n\n"a@npm:^1":\n  version: 1.0.0\n  checksum: X\n'
GEMS = "GEM\n  remote: https://rubygems.org/\n  specs:\n    a (1.0)\n\n"
COMPOSER = (
    '{"packages": [{"name": "a/a", "version": "%s", '
    '"source": {"url": "https://github.com/a/a.git", "reference": "%s"}}]}'
)
GRADLE = 'dependencies { implementation "g:a:1" }\n'
POM = "<project><groupId>g</groupId><artifactId>app</artifactId>%s</project>"
ITEM = "<dependencies><dependency><groupId>g</groupId><artifactId>%s</artifactId><version>%s</version>"
NEEDS = ITEM % ("a", "1") + "</dependency></dependencies>"
MANAGES = "<dependencyManagement>" + ITEM % ("b", "X") + "</dependency></dependencies></dependencyManagement>"


def changed(folder, files, old, new):
    """The first file is the list. X stands for what changes."""

    def read(value):
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text.replace("X", value))
        return read_file(first, (folder / first).read_bytes(), None, folder, for_change=True)

    first = next(iter(files))
    base = BaseRows(read(old))
    return [item.row for item in changed_rows(read(new), base, [first])[0] if not item.row.is_base]


@pytest.mark.parametrize(
    "files",
    [
        {"package-lock.json": package_lock({"a": {"integrity": "sha512-X"}})},
        {"yarn.lock": 'a@^1:\n  version "1.0.0"\n  integrity sha512-X\n'},
        {"yarn.lock": YARN},
        {"pnpm-lock.yaml": "packages:\n  a@1.0.0:\n    resolution: {integrity: sha512-X}\n"},
        {"bun.lock": '{"packages": {"a": ["a@1.0.0", "", {}, "sha512-X"]}}'},
        {"Cargo.lock": f'{TOML}source = "{CRATES}"\nchecksum = "X"\n'},
        {"uv.lock": f"{UV}wheels = [{WHEEL % ('any', 'X')}]\n"},
        {"poetry.lock": TOML + 'files = [{file = "a.whl", hash = "sha256:X"}]\n'},
        {"Pipfile.lock": json.dumps({"default": {"a": {"version": "==1", "hashes": ["sha256:X"]}}})},
        {"requirements.txt": "a==1 \\\n  --hash=sha256:0 \\\n  --hash=sha256:X\n"},
        {"go.mod": "module m\ngo 1.21\nrequire a.org/a v1.0.0\n", "go.sum": "a.org/a v1.0.0 h1:X\n"},
        {"Gemfile.lock": f"{GEMS}CHECKSUMS\n  a (1.0) sha256=X\n"},
        {"composer.lock": COMPOSER % ("1.0", "X" * 20)},
        {"mix.lock": '%{"a": {:hex, :a, "1.0.0", "0", [:mix], [], "hexpm", "X"}}'},
        {
            "packages.lock.json": json.dumps(
                {"dependencies": {"net8.0": {"A": {"type": "Direct", "resolved": "1.0", "contentHash": "X"}}}}
            )
        },
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_new_checksum_for_the_same_version_is_not_cleared(tmp_path, files):
    [row] = changed(tmp_path, files, "aa", "bb")
    assert "checksum changed" in row.error
    assert changed(tmp_path, files, "aa", "aa") == []


@pytest.mark.parametrize(
    ("files", "old", "new"),
    [
        ({"package-lock.json": package_lock({"a": {"integrity": "X"}})}, "sha1-aa", "sha512-bb"),
        ({"uv.lock": UV + "wheels = [X]\n"}, WHEEL % ("cp38", "aa"), WHEEL % ("cp314", "bb")),
        ({"requirements.txt": "a==1 --hash=sha256:aa X\n"}, "", "--hash=sha256:bb"),
        ({"yarn.lock": YARN}, "aa", "10c0/bb"),
        ({"composer.lock": COMPOSER % ("1.0", "X")}, "v1.0", "a" * 40),
        ({"build.gradle": GRADLE + "X"}, "", "publishing { repositories { maven { url 'https://a.org' } } }"),
        ({"requirements.txt": "-i X\na==1\n"}, "https://one.example/simple", "https://pypi.org/simple"),
    ],
)
def test_what_tools_rewrite_by_themselves_is_no_change(tmp_path, files, old, new):
    assert changed(tmp_path, files, old, new) == []


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "--extra-index-url https://user:secret@X/simple\na==1\n"},
        {"uv.lock": UV.replace("pypi.org", "X")},
        {"package-lock.json": package_lock({"a": {"resolved": "https://X/a/-/a-1.0.0.tgz"}})},
        {"yarn.lock": YARN.replace("X", "0"), ".npmrc": "registry=https://X/\n"},
        {"uv.lock": UV + 'wheels = [{ url = "https://X/a-1.0.0-any.whl" }]'},
        {"Gemfile.lock": GEMS.replace("rubygems.org", "X")},
        {
            "Cargo.lock": f'{TOML}source = "{CRATES}"',
            ".cargo/config.toml": '[source]\ncrates-io.replace-with = "b"\nb.registry = "sparse+https://X/"',
        },
        {
            "pom.xml": POM
            % f"{NEEDS}<repositories><repository><url>https://X</url></repository></repositories>"
        },
        {"build.gradle": GRADLE + "repositories { mavenCentral()\n maven { url 'https://X/m2' } }"},
        {"build.gradle.kts": GRADLE + 'val host = "X"\nrepositories { maven("https://$host/m2") }'},
        {
            "build.gradle": GRADLE,
            "settings.gradle": 'a { repositories { maven { url = uri("https://X") } } }',
        },
        {"pyproject.toml": '[project]\ndependencies = ["a"]\n[[tool.uv.index]]\nurl = "https://X/simple"\n'},
    ],
    ids=lambda files: next(iter(files)),
)
def test_another_registry_for_the_whole_file_is_not_cleared(tmp_path, files):
    rows = changed(tmp_path, files, "mirror.one.example", "mirror.two.example")
    assert {row.registry for row in rows} == {"mirror.two.example"}
    assert all(row.error and "secret" not in row.model_dump_json() for row in rows)


@pytest.mark.parametrize(
    "files",
    [
        {"pom.xml": POM % (NEEDS + MANAGES)},
        {"requirements.txt": "-c pins.txt\na==1\n", "pins.txt": "b==X\n"},
        {"package.json": '{"dependencies": {"a": "1.0.0"}, "overrides": {"b": "X"}}'},
        {"package.json": '{"dependencies": {"a": "1.0.0"}, "overrides": {"a": {"b": {".": "X"}}}}'},
        {"package.json": '{"dependencies": {"a": "1.0.0"}, "resolutions": {"@s/a/**/b": "X"}}'},
        {"package.json": '{"dependencies": {"a": "1.0.0"}, "pnpm": {"overrides": {"a@1>b@>0.1 <3": "X"}}}'},
        {"build.gradle": GRADLE + 'dependencies { constraints { implementation "g:b:X" } }'},
        {"build.gradle": GRADLE + 'configurations.all { resolutionStrategy.force "g:b:X" }'},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_pin_of_an_indirect_package_is_compared_like_a_version(tmp_path, files):
    [row] = changed(tmp_path, files, "2.0.0", "1.0.0")
    assert (row.package.version, row.change.kind, row.change.is_pin) == ("1.0.0", "version", True)
    assert row.package.name in ("b", "g:b")


def test_a_new_checksum_counts_where_another_copy_keeps_the_old_one(tmp_path):
    lock = package_lock({"a": {"integrity": "sha512-aa"}, "b/node_modules/a": {"integrity": "sha512-X"}})
    [row] = changed(tmp_path, {"package-lock.json": lock}, "aa", "bb")
    assert "checksum changed" in row.error


def test_another_commit_of_a_branch_is_a_change(tmp_path):
    [row] = changed(tmp_path, {"composer.lock": COMPOSER % ("dev-main", "X")}, "a" * 40, "b" * 40)
    assert row.change.kind == "version"


@pytest.mark.parametrize(
    "files",
    [
        {"uv.lock": TOML + 'source = { directory = "X" }\n'},
        {"package-lock.json": package_lock({"a": {"link": True, "resolved": "X"}})},
        {"pnpm-lock.yaml": "packages:\n  a@file:X:\n    resolution: {directory: X}\n"},
        {"Cargo.lock": TOML, "Cargo.toml": '[workspace]\n[patch.crates-io]\na = { path = "X" }'},
        {"Gemfile.lock": "PATH\n  remote: X\n  specs:\n    a (1.0)\n"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_folder_outside_the_checkout_is_not_cleared(tmp_path, files):
    (tmp_path / ".git").mkdir()
    assert changed(tmp_path, files, "one", "two") == []
    [row] = changed(tmp_path, files, "one", "../two")
    assert (row.text, "file or folder" in row.error) == ("a", True)


def test_the_manifest_tells_of_such_a_folder_where_the_lock_file_does_not(tmp_path):
    (tmp_path / ".git").mkdir()
    files = {"Cargo.lock": TOML, "Cargo.toml": '[package]\nname = "app"\n[dependencies]\nX'}
    [row] = changed(tmp_path, files, "", 'a = { path = "../a" }')
    assert (row.text, row.source) == ("a", "Cargo.toml")


def test_a_pinned_package_that_starts_to_be_used_is_new_and_one_that_stops_is_not(tmp_path):
    files = {"requirements.txt": "-c pins.txt\na==1\nX\n", "pins.txt": "b==1\n"}
    assert [row.change.kind for row in changed(tmp_path, files, "", "b")] == ["added"]
    assert changed(tmp_path, files, "b", "") == []


def test_a_new_checksum_leaves_the_gate_undecided_until_an_exception_accepts_it(team):
    before, after = ({"a": {"integrity": f"sha512-{digest}"}} for digest in "xy")
    done = team.change(before, after)
    assert (done.exit_code, "0 added, 0 changed" in done.stdout) == (3, True)
    team.write(
        "ok.yaml", "{package: pkg:npm/a@1.0.0, rules: not_assessed, reason: Seen, expires: 2999-01-01}"
    )
    assert team.change(before, after, "--exceptions ok.yaml").exit_code == 0


def test_a_folder_of_the_project_stands_for_what_it_needs(team):
    team.write("requirements.txt", "-e .\nfine==1.0.0\n")
    for needed, status in (("other", 0), ("bad", 1)):
        team.write("pyproject.toml", f'[project]\nname = "app"\ndependencies = ["{needed}==1.0.0"]\n')
        assert team.assess("--from requirements.txt --fail-on caution").exit_code == status
    team.write("requirements.txt", "-e ./missing\nfine==1.0.0\n")
    assert team.assess("--from requirements.txt --fail-on caution").exit_code == 3


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[project]\ndependencies=["a"]\noptional-dependencies={b=["b"], C_c=["c"]}'),
        ("setup.py", 'setup(install_requires=["a"], extras_require={"b": ["b"], "c-c": ["c"]})'),
        ("setup.cfg", "[options]\ninstall_requires = a\n[options.extras_require]\nb = b\nc.c = c\n"),
        (
            "pyproject.toml",
            '[tool.poetry]\nextras={b=["b"], c-c=["c"]}\n'
            'dependencies={a="*", b={optional=true}, c={optional=true}}',
        ),
    ],
)
def test_a_folder_brings_only_the_extras_that_are_asked_for(tmp_path, name, text):
    files = {"requirements.txt": "X\n", name: text}
    for entry, wanted in (("-e .", ["a"]), ("-e .[c-c]", ["a", "c"])):
        assert [row.text for row in changed(tmp_path, files, "#", entry)] == wanted


def test_an_extra_may_bring_in_the_others(tmp_path):
    project = '[project]\nname = "app"\noptional-dependencies = {b = ["b"], all = ["app[b]"]}'
    [row] = changed(tmp_path, {"requirements.txt": "X\n", "pyproject.toml": project}, "#", ".[all]")
    assert row.text == "b"


def test_a_misspelt_rule_is_refused(team):
    team.write(
        "ok.yaml", "{package: pkg:npm/a, rules: [package_depreciated], reason: R, expires: 2999-01-01}"
    )
    with pytest.raises(UsageError, match="Did you mean package_deprecated"):
        team.assess("pkg:npm/a@1.0.0 --exceptions ok.yaml")


ARCHIVE = "https://user:secret@cdn.example.org/a-1.0.0.tgz"
BERRY = '"a@npm:^1":\n  version: 1.0.0\n  resolution: "a@X"\n'
ZIPBALL = "https://api.github.com/repos/a/a/zipball/" + "a" * 40
DIST = (COMPOSER % ("1.0", "a" * 40)).replace(
    "}}", f'}}, "dist": {{"url": "X", "reference": "{"a" * 40}"}}}}'
)


@pytest.mark.parametrize(
    ("name", "text", "old", "new"),
    [
        ("yarn.lock", BERRY, "npm:1.0.0", ARCHIVE),
        ("yarn.lock", BERRY, "npm:1.0.0", f"npm:1.0.0::__archiveUrl={quote(ARCHIVE, safe='')}"),
        ("package-lock.json", package_lock({"a": {"resolved": "X"}}), "", "file:../a-1.0.0.tgz"),
        ("uv.lock", TOML + "source = { X }", 'registry = "https://pypi.org/simple"', f'url = "{ARCHIVE}"'),
        ("uv.lock", TOML + 'source = { path = "X/a.whl" }', "one", "two"),
        ("pdm.lock", TOML + "X", "", f'url = "{ARCHIVE}"'),
        ("pylock.toml", TOML.replace("package", "packages") + "X", "", f'archive = {{url = "{ARCHIVE}"}}'),
        ("composer.lock", DIST, ZIPBALL, ARCHIVE),
        ("composer.lock", DIST, ZIPBALL, ZIPBALL.replace("/a/a/", "/fork/a/")),
        ("composer.lock", DIST, ZIPBALL, ZIPBALL.replace("aa", "bb")),
    ],
    ids=range(10),
)
def test_the_same_version_from_another_archive_is_not_cleared(tmp_path, name, text, old, new):
    [row] = changed(tmp_path, {name: text}, old, new)
    assert (row.change.kind, "secret" in row.model_dump_json()) == ("supply", False)
    assert changed(tmp_path, {name: text}, new, new) == []


@pytest.mark.parametrize(
    ("files", "entry"),
    [
        (
            {"package-lock.json": package_lock({"a": {}}), "package.json": '{"dependencies": {X}}'},
            '"%s": "^%s"',
        ),
        (
            {
                "yarn.lock": YARN.replace("X", "0"),
                "package.json": '{"workspaces": ["b"]}',
                "b/package.json": '{"dependencies": {X}}',
            },
            '"%s": "%s.0.0"',
        ),
        (
            {
                "Cargo.lock": f'{TOML}source = "{CRATES}"',
                "Cargo.toml": '[package]\nname = "app"\n[dependencies]\nX',
            },
            '%s = "%s"',
        ),
        ({"uv.lock": UV, "pyproject.toml": "[project]\ndependencies = [X]"}, '"%s>=%s"'),
        ({"Gemfile.lock": GEMS, "Gemfile": "X"}, 'gem "%s", "~> %s.0"'),
    ],
    ids=range(5),
)
def test_what_a_manifest_asks_for_beyond_its_lock_file_is_not_cleared(tmp_path, files, entry):
    locked = entry % ("a", 1)
    for unlocked in (entry % ("a", 2), entry % ("c", 1)):
        [row] = changed(tmp_path, files, locked, unlocked)
        assert "Update the lock file" in row.error
        assert changed(tmp_path, files, unlocked, unlocked) == []
        assert changed(tmp_path, files, unlocked, locked) == []


@pytest.mark.parametrize(
    ("files", "new"),
    [
        ({"yarn.lock": YARN.replace("X", "0"), "package.json": '{"peerDependencies": {X}}'}, '"b": "^1"'),
        ({"Gemfile.lock": GEMS, "Gemfile": "X"}, 'gem "b" if ENV["B"]'),
    ],
    ids=range(2),
)
def test_a_lock_file_may_leave_out_what_is_conditional(tmp_path, files, new):
    assert changed(tmp_path, files, "", new) == []


UNVERSIONED = 'dependencies { implementation "g:a" }\n'
BOOT = 'plugins { id "org.springframework.boot" version "3" }\n'
PARENT = "<parent><groupId>g</groupId><artifactId>outside</artifactId><version>1</version></parent>"
CHILD = POM % (PARENT + "<properties>%s</properties>" + NEEDS.replace("<version>1</version>", ""))


@pytest.mark.parametrize(
    "files",
    [
        {"pom.xml": CHILD % "<snakeyaml.version>X</snakeyaml.version><java.version>X</java.version>"},
        {"build.gradle": UNVERSIONED + 'dependencies { implementation platform("g:bom:X") }'},
        {"build.gradle": UNVERSIONED + 'dependencyManagement { imports { mavenBom "g:bom:X" } }'},
        {"build.gradle": BOOT.replace("3", "X") + UNVERSIONED},
        {"build.gradle.kts": 'plugins { id("org.springframework.boot") version "X" }\n' + UNVERSIONED},
        {
            "build.gradle.kts": "plugins { alias(libs.plugins.boot) }\n" + UNVERSIONED,
            "gradle/libs.versions.toml": '[plugins]\nboot = {id = "org.springframework.boot", version = "X"}',
        },
        {"build.gradle": BOOT + UNVERSIONED + 'ext["snakeyaml.version"] = "X"'},
        {"build.gradle": BOOT + UNVERSIONED, "gradle.properties": "snakeyaml.version=X"},
    ],
    ids=range(8),
)
def test_a_change_to_versions_that_are_set_outside_the_tree_is_not_cleared(tmp_path, files):
    [row] = changed(tmp_path, files, "2", "1")
    assert "Give a lock file" in row.error
    assert changed(tmp_path, files, "1", "1") == []


def test_a_property_that_the_build_uses_overrides_nothing_outside_it(tmp_path):
    pom = CHILD % "<tool.version>X</tool.version><other>${tool.version}</other>"
    assert changed(tmp_path, {"pom.xml": pom}, "2", "1") == []


def test_of_cargos_folder_only_the_settings_are_read(tmp_path):
    files = {"requirements.txt": "X\n", ".cargo/credentials.toml": "secret\n"}
    [row] = changed(tmp_path, files, "#", "-r .cargo/credentials.toml")
    assert "outside the project's folder" in row.error
