"""A snapshot that builds on an earlier one, or on kept results, equals one that is read afresh."""

import os
import random
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from datetime import date, timedelta

import pytest

from schemas.errors import PermanentError
from tests.support.git_server import GitServer
from tests.support.repos import RepoBuilder
from tests.support.snapshots import import_history, whole_snapshot
from workers.collectors import fingerprint, snapshot
from workers.collectors.code import measure

# More seeds search longer.
SEEDS = range(int(os.environ.get("TEST_WARM_SEEDS", "2")))
EVENTS_A_SEED = 7
PEOPLE = [f"{name} Dev <{name.lower()}@{name.lower()}.example>" for name in ("Ann", "Bo", "Cy", "Di")]
SOURCES = [f"{folder}/m{number}.py" for folder in ("app", "packages/core") for number in range(5)]
SUBJECTS = ["Add a case", "Fix a crash", "chore: tidy up"]
START = date(2026, 6, 1)


@dataclass
class Project:
    """A repository and what is asked about it. Each public method is something that happens overnight."""

    repo: RepoBuilder
    draw: random.Random
    day: date = START
    options: dict = field(default_factory=dict)

    def __post_init__(self):
        days = sorted(START - timedelta(self.draw.randrange(1, 1100)) for _ in range(60))
        choose = self.draw.choice
        import_history(
            self.repo, [(day, choose(PEOPLE), [choose(SOURCES)], choose(SUBJECTS)) for day in days]
        )
        self.repo.git("tag", "v1.0.0", "HEAD~20")
        self.repo.git("reset", "--hard")
        manifest = '[project]\nname = "{}"\nversion = "1.0.0"\n'.format
        self._commit(
            {"pyproject.toml": manifest("project"), "packages/core/pyproject.toml": manifest("core")}
        )

    def _when(self):
        return {"date": str(self.day + timedelta(self.draw.choice([-400, -30, -1, 0, 0, 1, 3, 200])))}

    def _commit(self, files):
        self.repo.commit(files, self.draw.choice(SUBJECTS), author=self.draw.choice(PEOPLE), **self._when())

    def _name(self):
        return f"n{self.draw.randrange(10**9)}"

    def commit(self):
        self._commit({self.draw.choice(SOURCES): f"{self._name()} = 1\n" * self.draw.randint(1, 40)})

    def merge(self):
        self.repo.git("checkout", "-b", self._name(), f"HEAD~{self.draw.randint(1, 9)}")
        self._commit({f"app/{self._name()}.py": "value = 1\n"})
        self.repo.git("checkout", "-")
        self.repo.git("merge", "--no-ff", "-m", "Merge", "@{-1}", **self._when())

    def move_file(self):
        path = self.draw.choice(self.repo.git("ls-files", "app").split())
        self.repo.git("mv", path, self.draw.choice(["app", "packages/core"]) + f"/{self._name()}.py")
        self._commit({})

    def deprecate(self):
        self._commit({"README.md": f"# project\n\nThis project is no longer maintained.\n\n{self._name()}\n"})

    def merge_identities(self):
        self._commit({".mailmap": " ".join(self.draw.sample(PEOPLE, 2)) + "\n"})

    def tag(self):
        self.repo.git("tag", "-fam", "Release", f"v{self.draw.randint(1, 3)}.1.0", **self._when())

    def move_tag(self):
        self.repo.git("tag", "-f", "v1.0.0", f"HEAD~{self.draw.randint(0, 9)}")

    def force_push(self):
        self.repo.git("reset", "--hard", "HEAD~2")
        self.commit()

    def change_default_branch(self):
        self.repo.git("checkout", "-b", self._name(), "HEAD~1")

    def move_branch_in_use(self):
        self.repo.git("branch", "-f", "stable", f"HEAD~{self.draw.randint(0, 9)}")
        self.options |= {"ref": "stable", "packages": []}

    def use_other_version(self):
        version, name = self.draw.choice(["1.0.0", "2.1.0"]), self.draw.choice(["project", "core"])
        self.options |= {
            "ref": version,
            "packages": [{"ecosystem": "PyPI", "name": name, "version": version}],
        }

    def change_limit(self):
        self.options["max_commits"] = self.draw.choice([30, 62, 1000])

    def confirm_day_or_not(self):
        self.options["given"] = not self.options.get("given", True)

    def go_back(self):
        self.day -= timedelta(self.draw.choice([2, 40, 500]))

    def wait(self):
        self.day += timedelta(self.draw.choice([1, 2, 30, 400]))


EVENTS = [name for name in vars(Project) if not name.startswith("_") and name != "day"]


@pytest.fixture
def readings(monkeypatch):
    """One entry for each time that git was read."""
    read, made = snapshot._read, []
    monkeypatch.setattr(snapshot, "_read", lambda *given: made.append(1) or read(*given))
    return made


@pytest.fixture
def project(repo):
    return Project(repo, random.Random(0))


def taken(project, home, earlier, **location):
    """The snapshot, and what later steps see of it. A refusal must be the same too."""
    options = {"max_commits": 1000} | project.options
    settings = {"home": home, "max_commits": options.pop("max_commits")}
    home.mkdir(exist_ok=True)
    try:
        result = whole_snapshot(as_of=project.day, settings=settings, earlier=earlier, **options, **location)
    except PermanentError as error:
        return earlier, str(error)
    return result, result.model_dump(mode="json", exclude={"basis"})


@pytest.mark.parametrize("seed", SEEDS)
def test_warm_equals_cold_whatever_happens_overnight(repo, tmp_path, readings, seed):
    project, happened = Project(repo, random.Random(seed)), []
    with GitServer(tmp_path) as server:
        location = {"url": server.url_of("owner/project")} if seed % 4 == 1 else {"path": str(repo.path)}
        earlier, _ = taken(project, tmp_path / "warm", None, **location)
        for event in project.draw.sample(EVENTS, EVENTS_A_SEED):
            for step in (event, "wait") if project.draw.random() < 0.5 else (event,):
                getattr(project, step)()
                happened.append(step)
                earlier, warm = taken(project, tmp_path / "warm", earlier, **location)
                assert warm == taken(project, tmp_path / f"cold{len(happened)}", None, **location)[1], (
                    happened
                )
    assert len(readings) < 2 * len(happened) + 1 or seed > 1, "nothing was reused"


def test_an_unchanged_server_is_asked_for_its_refs_alone(project, tmp_path, readings):
    with GitServer(tmp_path) as server:
        url = server.url_of("owner/project")
        first = whole_snapshot(url=url, as_of="2027-01-01")
        project.repo.git("branch", "somebody-elses-work", "HEAD~3")
        server.requests.clear()
        later = whole_snapshot(url=url, as_of="2028-01-01", earlier=first)
    assert len(readings) == 1
    assert len(server.requests) == 2  # its capabilities, and its refs
    assert later.facts != first.facts


def test_another_build_reads_again(project, monkeypatch, readings):
    first = whole_snapshot(project.repo)
    monkeypatch.setattr(fingerprint, "build", lambda: "another")
    whole_snapshot(project.repo, earlier=first)
    assert len(readings) == 2


def test_a_partial_clone_is_read_again_once_it_is_completed(project, tmp_path):
    blob = project.repo.git("rev-parse", "HEAD:pyproject.toml")
    file = project.repo.path / ".git/objects" / blob[:2] / blob[2:]
    shutil.move(file, tmp_path / "blob")
    partial = whole_snapshot(project.repo)
    shutil.move(tmp_path / "blob", file)
    completed = whole_snapshot(project.repo, earlier=partial)
    assert "File contents" in [str(gap.what) for gap in partial.gaps]
    assert completed == whole_snapshot(project.repo)


def test_what_met_a_limit_of_time_or_memory_is_not_built_on(repo, monkeypatch):
    repo.commit({"app.py": "def run():\n" + "    step()\n" * 100})
    monkeypatch.setattr(measure, "find_function_definitions", lambda *file: None)
    assert whole_snapshot(repo).basis is None


@pytest.mark.parametrize("argument", ["--name-status", "diff-tree"])
def test_what_a_killed_git_left_unread_is_not_built_on(repo, tmp_path, monkeypatch, argument):
    repo.commit({"app.py": "value = 1\n", "LICENSE": "SPDX-License-Identifier: MIT\n"})
    dying = tmp_path / "bin" / "git"
    dying.parent.mkdir()
    dying.write_text(
        f'#!/bin/sh\ncase "$*" in *{argument}*) kill -9 $$;; esac\nexec {shutil.which("git")} "$@"'
    )
    dying.chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(dying.parent))
        spoiled = whole_snapshot(repo)
    assert spoiled.facts != whole_snapshot(repo, earlier=spoiled).facts


def test_a_language_without_a_grammar_is_built_on(repo):
    repo.commit({"app.erl": "run() ->\n" + "    step(),\n" * 100})
    result = whole_snapshot(repo)
    assert [file.is_parsed for file in result.core_files] == [False]
    assert result.basis


def test_a_warm_snapshot_loads_no_parser_and_no_licence_text():
    script = "import sys, workers.collectors.snapshot; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    heavy = ("tree_sitter", "workers.collectors.licence", "workers.collectors.syntax", "httpx", "sqlalchemy")
    assert [name for name in loaded.split() if name.startswith(heavy)] == []
