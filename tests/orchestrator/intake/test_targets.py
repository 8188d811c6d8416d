from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from schemas.errors import UsageError
from schemas.language import speaking

FLASK = "github.com/pallets/flask"


@pytest.mark.parametrize(
    ("target", "subject"),
    [
        ("pallets/flask", FLASK),
        ("https://github.com/pallets/flask", FLASK),
        (" HTTP://www.GitHub.com/Pallets/Flask.git/ ", FLASK),
        ("github.com/pallets/flask?tab=readme#install", FLASK),
        ("https://github.com/pallets/flask/issues/3", FLASK),
        ("https://github.com/pallets/flask/blob/main/README.md", FLASK),
        ("git@github.com:pallets/flask.git", FLASK),
        ("ssh://git@github.com:22/pallets/flask", FLASK),
        ("git+ssh://git@github.com:pallets/flask.git", FLASK),
        ("git://github.com/pallets/flask", FLASK),
        ("github:pallets/flask", FLASK),
        ("pallets/flask@release/3.x", f"{FLASK}@release/3.x"),
        ("git@github.com:pallets/flask.git@3.0.0", f"{FLASK}@3.0.0"),
        ("pkg:github/pallets/flask@3.0.0", f"{FLASK}@3.0.0"),
        ("git+https://github.com/pallets/flask.git#v3", f"{FLASK}@v3"),
        ("git+https://github.com/pallets/flask@v3#egg=x&subdirectory=src", f"{FLASK}//src@v3"),
        ("https://github.com/pallets/flask/releases/tag/core@1.0", f"{FLASK}@core@1.0"),
        ("https://github.com/pallets/flask/tree/main/packages/@a/x", f"{FLASK}/tree/main/packages/@a/x"),
        ("https://gitlab.com/a/b/c/-/merge_requests/1", "gitlab.com/a/b/c"),
        ("git@gitlab.com:a/b/c.git", "gitlab.com/a/b/c"),
        ("https://codeberg.org/a/b/src/branch/main/x", "codeberg.org/a/b/tree/main/x"),
        ("https://git.example.org/pub/scm/a.git/log", "git.example.org/pub/scm/a"),
    ],
)
def test_every_spelling_has_one_subject(take, target, subject):
    [submission] = take(target).requests
    assert (submission.subject, submission.request.target) == (subject, target.strip())


@pytest.mark.parametrize(
    "url", ["http://127.0.0.1:8123/a/b.git", "git://127.0.0.1:9000/b", "git@example.org:a/b.git"]
)
def test_other_hosts_are_fetched_as_given(take, url):
    location = take(url).requests[0].request.location
    assert (location.url, location.forge) == (url, None)


def test_a_tree_url_leaves_the_split_to_the_repository(take):
    location = take("https://github.com/a/b/tree/main/packages/x").requests[0].request.location
    assert (location.url, location.tree_path) == ("https://github.com/a/b.git", "main/packages/x")


def test_a_forge_under_a_prefix(take):
    forges = [{"url": "https://example.org/git", "kind": "gitea"}]
    request = take("https://example.org/git/a/b/pulls", settings={"forges": forges}).requests[0].request
    assert (request.name, request.location.url) == ("a/b", "https://example.org/git/a/b.git")


@pytest.mark.parametrize(
    "target",
    [
        *("flask", "N/A", "1/2", "", "ext::sh -c id", "ftp://example.org/a/b", "ssh://-oProxyCommand=x/a"),
        *("a/b@--upload-pack=x", "https://github.com/a/../b", "https://github.com:x/a/b", "./absent"),
        *("https://github.com/a/b%00", "pkg:", "https://github.com/", "a/" + "b" * 5000, "a/b\udcff"),
    ],
)
def test_a_bad_target_keeps_its_row_and_stops_nothing(take, target):
    (bad, index), (_, good) = take(target, "a/b").rows
    assert (bool(bad.error), index, good) == (True, None, 0)
    assert bad.model_dump_json()


@pytest.mark.parametrize(
    "url",
    [
        "https://user:s3cret@github.com/a/b",
        "https://s3cret@github.com/a/b@v1",
        "https://user:s3cret/x@github.com/a/b",
        "https://user:x@s3cret#y@github.com/a/b",
        "https://github.com/a/b?private_token=s3cret",
        "ssh://git:s3cret@github.com/a/b",
        "user:s3cret@github.com/a/b",
        "pkg:npm/b@1?vcs_url=git%2Bhttps%3A%2F%2Fuser%3As3cret%40github.com%2Fa%2Fb",
    ],
)
def test_credentials_are_kept_nowhere(take, url):
    intake = take(url, files={"list.csv": f"repo,notes,need\n{url},see {url},{url}\nx {url},,"})
    assert "s3cret" not in repr(intake)
    assert {one.request.name for one in intake.requests} == {"a/b"}


def test_one_request_for_each_repository_version_and_need(take):
    table = "repo,need\na/b,\nA/B.git,\na/b@v1,\na/b,queue\n"
    intake = take(files={"l.csv": table}, need="cache", settings={"policy": {"shipping": "saas"}})
    assert [index for _, index in intake.rows] == [0, 0, 1, 2]
    assert [one.request.need for one in intake.requests] == ["cache", "cache", "queue"]
    assert intake.requests[0].request.policy.shipping == "saas"


def test_the_date_is_today_unless_given(take):
    usual, given = take("a/b").requests[0].request, take("a/b", as_of=date(2020, 1, 1)).requests[0].request
    assert (usual.as_of, usual.as_of_given) == (datetime.now(UTC).date(), False)
    assert (given.as_of, given.as_of_given) == (date(2020, 1, 1), True)


def test_a_local_clone_is_pinned_and_named_by_its_origin(take, repo):
    head = repo.commit({"src/a.py": "x = 1\n"})
    repo.git("remote", "add", "origin", "https://user:s3cret@github.com/a/b.git")
    spellings = (str(repo.path), "owner/project", "./owner/project/.git", repo.path.as_uri())
    intake = take(*spellings, "owner/project@v1", "./owner/project/src", "owner/project/src")
    assert [index for _, index in intake.rows] == [0, 0, 0, 0, 1, 2, 2]
    whole, tagged, part = (one.request for one in intake.requests)
    assert (whole.name, whole.location.head, whole.location.forge.path) == ("a/b", head, "a/b")
    assert (tagged.location.ref, part.location.subfolder) == ("v1", "src")
    assert "s3cret" not in repr(intake)


def test_a_bare_clone_and_a_folder_that_is_none(take, repo, tmp_path):
    repo.commit({"a.py": ""})
    repo.git("clone", "-q", "--bare", ".", str(tmp_path / "team" / "tool.git"))
    (tmp_path / "pallets" / "flask").mkdir(parents=True)
    intake = take("team/tool.git", "pallets/flask", "./pallets/flask")
    assert [one.request.name for one in intake.requests] == ["team/tool", "pallets/flask"]
    assert intake.requests[1].request.location.path is None
    assert "not a git repository" in intake.rows[2][0].error


def test_remote_only_takes_nothing_but_the_forges_web_address(take, repo):
    repo.commit({"a.py": ""})
    refused = (
        str(repo.path),
        "/absent",
        repo.path.as_uri(),
        "http://127.0.0.1:1/a/b",
        "https://github.com:8/a/b",
    )
    intake = take(*refused, "owner/project", "ssh://git@github.com:2222/a/b", remote_only=True)
    assert [index for _, index in intake.rows] == [None] * 5 + [0, 1]
    assert intake.rows[0][0].error == intake.rows[1][0].error
    urls = [one.request.location.url for one in intake.requests]
    assert urls == ["https://github.com/owner/project.git", "https://github.com/a/b.git"]


def test_row_errors_speak_the_current_language(take):
    with speaking("zh"):
        assert "无法识别" in take("flask").rows[0][0].error


PIECES = ["https://", "ssh://", "git@", "pkg:", "npm/", "github.com", "gitlab.com", "file:", "tree", "a", "%"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, *"/:@#?[]-"]) | st.text(max_size=2), max_size=9).map("".join))
def test_any_text_gives_one_row_with_a_request_or_an_error(take, text):
    [(row, index)] = take(text).rows
    assert (row.error is None) == (index == 0)


def test_a_date_that_has_begun_nowhere_is_refused(take):
    tomorrow = datetime.now(UTC).date() + timedelta(days=1)
    assert take("pallets/flask", as_of=tomorrow).requests[0].request.as_of == tomorrow
    with pytest.raises(UsageError, match="in the future"):
        take("pallets/flask", as_of=tomorrow + timedelta(days=2))
