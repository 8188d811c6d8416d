"""What the user's own tools keep from the public registry, repovet keeps from the public services."""

import pytest

from schemas.diligence.private_names import PrivateNames
from tests.support.deps_dev_server import DepsDevServer

GO_MOD = {
    "go.mod": "module m\ngo 1.21\nrequire (\ngo.corp.example/secret/v2 v2.0.0\nexample.org/open v1.0.0\n)"
}
PACKAGE_JSON = {"package.json": '{"dependencies": {"@corp/secret": "^1", "open": "1.0.0"}}'}
PURLS = {"list.txt": "pkg:golang/go.corp.example/secret@v1.0.0\npkg:npm/open@1.0.0\n"}
NUGET = (
    '<configuration><packageSources><add key="own" value="https://nuget.corp.example/v3"/></packageSources>'
    '<packageSourceMapping><packageSource key="own"><package pattern="Corp.*"/></packageSource>'
    "</packageSourceMapping></configuration>"
)
YARNRC = "npmScopes: {corp: {npmRegistryServer: 'https://npm.corp.example'}}"


@pytest.fixture(scope="module")
def registry():
    with DepsDevServer() as server:
        yield server


@pytest.fixture
def sent(take, registry, tmp_path, monkeypatch):
    """All that deps.dev was asked, and the names that go on to OSV."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_CONFIG_HOME", "GOENV", "GOPRIVATE", "NPM_CONFIG_USERCONFIG", "npm_config_userconfig"):
        monkeypatch.delenv(name, raising=False)

    def sent(files, consent=False, **options):
        registry.calls.clear()
        settings = {"deps_dev_url": registry.url, "share_private_packages": consent}
        intake = take(files=files, offline=False, settings=settings, **options)
        return str([registry.calls, [one.request.packages for one in intake.requests]]).lower()

    return sent


@pytest.mark.parametrize(
    ("setting", "value", "files"),
    [
        ("GOPRIVATE", "other.example, *.corp.example", GO_MOD),
        ("GONOPROXY", "go.corp.example/secret/", GO_MOD),
        ("GONOSUMDB", "go.corp.example/*", PURLS),
        (".config/go/env", "GOFLAGS=-mod=mod\nGOPRIVATE=go.corp.example\n", GO_MOD),
        (".npmrc", "@corp:registry=https://npm.corp.example/\n", PACKAGE_JSON),
        (".yarnrc.yml", YARNRC, PACKAGE_JSON),
        (".nuget/NuGet/NuGet.Config", NUGET, {"list.txt": "pkg:nuget/corp.Secret@1.0\npkg:nuget/Open@1.0"}),
    ],
)
def test_a_private_name_stays_on_the_machine(sent, tmp_path, monkeypatch, setting, value, files):
    assert "secret" in sent(files)
    if setting.isupper():
        monkeypatch.setenv(setting, value)
    else:
        (tmp_path / setting).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / setting).write_text(value)
    asked = sent(files)
    assert ("secret" in asked, "open" in asked) == (False, True)


def test_a_pattern_matches_whole_parts_and_consent_overrules_it(sent, monkeypatch):
    monkeypatch.setenv("GOPRIVATE", "go.corp.example/sec")
    assert "secret" in sent(GO_MOD)
    monkeypatch.setenv("GOPRIVATE", "go.corp.example")
    assert "secret" in sent(GO_MOD, consent=True)


def test_a_worker_goes_by_the_submitters_settings_too(sent):
    assert "secret" not in sent(
        GO_MOD, private_names=[PrivateNames(ecosystem="Go", pattern="*.corp.example")]
    )
