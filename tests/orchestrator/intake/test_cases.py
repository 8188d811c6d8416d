from datetime import date

import pytest

from orchestrator.intake.cases import read_cases
from orchestrator.intake.options import IntakeOptions
from schemas.errors import UsageError
from schemas.settings import Settings

COMMIT = "c0ffee" + "0" * 34


def read(text, clones=None, encoding="utf-8"):
    return read_cases("cases.csv", text.encode(encoding), IntakeOptions(offline=True), clones, Settings())


def test_a_commit_pins_the_default_branch_and_equal_cases_share_a_run():
    cases, intake = read(
        "Our labels;;;;\r\nRepo;Commit;As of;File;Bus factor\r\n"
        f"a/b;{COMMIT.upper()};2026/4/10;src/x.py;1|2\r\n"
        f"https://github.com/a/b;{COMMIT};2026-04-10 00:00:00;src/y.py;\r\n"
        f"a/b;{COMMIT};2026-04-11;;3\r\na/b@v1;;;;4\r\n",
        encoding="utf-16",
    )
    assert [(case.row.line, case.file, case.cells["Bus factor"]) for case in cases[:2]] == [
        (3, "src/x.py", "1|2"),
        (4, "src/y.py", ""),
    ]
    assert [index for _, index in intake.rows] == [0, 0, 1, 2]
    first, later, version = (each.request for each in intake.requests)
    assert (first.location.head, first.location.ref) == (COMMIT, None)
    assert (first.as_of, first.as_of_given, later.as_of) == (date(2026, 4, 10), True, date(2026, 4, 11))
    assert (version.location.head, version.location.ref, version.as_of_given) == (None, "v1", False)


def test_a_clone_stands_in_for_the_url_and_keeps_the_name_and_forge(repo, tmp_path):
    head = repo.commit({"a.py": ""})
    [submission] = read("repo,license\nowner/project,MIT\n", tmp_path)[1].requests
    location = submission.request.location
    assert (location.url, location.path, location.head) == (None, str(repo.path), head)
    assert (submission.request.name, location.forge.path) == ("owner/project", "owner/project")


def test_every_bad_row_is_named_before_anything_runs(tmp_path):
    with pytest.raises(UsageError) as refusal:
        read(
            "repo,commit,as_of,license\na/b,,01/02/2026,MIT\na/c,1.23E+39,,MIT\nnonsense,,,MIT\na/d,,2026-02-30,\n"
        )
    for line, cause in ((2, "YYYY-MM-DD"), (3, "no commit id"), (4, "Not understood"), (5, "YYYY-MM-DD")):
        assert cause in str(refusal.value).partition(f"cases.csv:{line}:")[2].split("\n")[0]
    with pytest.raises(UsageError, match=r"cases\.csv:2: a/b: There is no clone at"):
        read("repo,license\na/b,MIT\n", tmp_path)
