from datetime import date

from schemas.diligence.snapshot import Release
from tests.support.licences import APACHE, BUSL, MIT
from workers.tools.licence.collect import collect_licence


def changes_of(repo, releases=()):
    facts = collect_licence(repo.tree(), list(releases)).facts
    return next(fact for fact in facts if fact.id == "license_changes")


def release(tag, commit, day, stable=True):
    return Release(tag=tag, version=tag, commit=commit, date=date.fromisoformat(day), stable=stable)


def test_change_is_read_from_the_files_with_the_last_release_under_the_old_licence(repo):
    first = repo.commit({"LICENSE": MIT}, date="2022-01-01")
    repo.git("branch", "old")
    change = repo.commit({"LICENSE": None, "LICENSE.md": BUSL}, "Move from MPL to Boost", date="2023-08-10")
    repo.git("switch", "old")
    backport = repo.commit({"fix.py": "x = 1"}, date="2023-09-01")
    repo.git("switch", "main")
    releases = [
        release("2.0", change, "2023-10-01"),
        release("1.2rc1", backport, "2023-09-02", stable=False),
        release("1.1", backport, "2023-09-01"),
        release("1.0", first, "2022-01-01"),
    ]
    assert changes_of(repo, releases).value == [
        {"date": "2023-08-10", "commit": change, "before": "MIT", "after": "BUSL-1.1", "last_release": "1.1"}
    ]


def test_adding_renaming_and_redating_are_not_changes(repo):
    repo.commit({"main.py": "x = 1"})
    repo.commit({"LICENSE": MIT})
    repo.commit({"LICENSE": None})
    repo.commit({"COPYING": MIT.replace("2020", "2026")})
    assert changes_of(repo).value == []


def test_change_and_return(repo):
    commits = [
        repo.commit({"LICENSE": text}, date=f"202{year}-01-01")
        for year, text in enumerate([MIT, APACHE, MIT])
    ]
    releases = [release(f"{year}.0", commit, f"202{year}-02-01") for year, commit in enumerate(commits)]
    steps = [
        (each["before"], each["after"], each["last_release"]) for each in changes_of(repo, releases).value
    ]
    assert steps == [("MIT", "Apache-2.0", "0.0"), ("Apache-2.0", "MIT", "1.0")]


def test_removing_the_licence_is_a_change(repo):
    repo.commit({"LICENSE": MIT, "main.py": "x = 1"})
    repo.commit({"LICENSE": None})
    assert [(each["before"], each["after"]) for each in changes_of(repo).value] == [("MIT", "NONE")]


def test_shallow_clone_cannot_tell(repo):
    repo.commit({"LICENSE": MIT})
    (repo.path / ".git" / "shallow").write_text(repo.commit({"LICENSE": APACHE}) + "\n")
    assert changes_of(repo).status == "unknown"
