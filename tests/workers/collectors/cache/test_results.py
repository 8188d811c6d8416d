import math
from contextlib import nullcontext

import pytest

from schemas.settings import Settings
from tests.support.credentials import github_token, private_key, random_text
from tests.support.licences import whole_text
from tests.support.projects import source
from tests.support.snapshots import take_snapshot, values
from workers.collectors import repository_reading
from workers.collectors.cache.failures import do_not_keep
from workers.collectors.cache.results import cached, per_file, result_cache
from workers.collectors.git.repository import Repository, TreeFile
from workers.collectors.syntax import outline

MIT = whole_text("pydantic")
LONG = "def long(value):\n" + "".join(f"    if value == {n}:\n        return {n}\n" for n in range(40))
FILES = {
    "LICENSE": MIT,
    "README.md": "# Widget\n\nScales values.\n\n## License\n\nMIT\n",
    "widget/core.py": "from widget import part1\n" + LONG,
    **{f"widget/part{number}.py": source(f"part{number}", 3 + number) for number in range(11)},
    "widget/copy.py": LONG,
    "widget/strict.c": "/* SPDX-License-Identifier: GPL-2.0-only */\nint strict(void) { return 1; }\n",
    "src/shape.rs": "pub struct Shape;\n#[cfg(test)]\nmod tests {\n    fn shape() {}\n}\n",
    "src/user.rs": "pub fn draw(shape: Shape) {}\n",
    "tests/test_all.py": "from widget import core\n",
    "tool.exe": b"MZ\0\0",
}


@pytest.fixture
def night():
    Settings().home.mkdir()
    return lambda: result_cache("project", Settings())


@pytest.fixture
def calls():
    return []


@pytest.fixture
def lengths(night, calls):
    def length(path: str, text: str, extra: int) -> int:
        calls.append(path)
        return len(text) + extra

    def measure(tree, extra=0, paths=None, read=None):
        calls.clear()
        with night():
            return dict(per_file(length, tree, paths or tree.files, read or tree.texts, extra))

    return measure


def test_a_file_is_read_again_when_its_content_path_reader_or_options_change(repo, lengths, calls):
    repo.commit({"a": "1", "b": "22", "c": "333"})
    assert lengths(repo.tree()) == lengths(repo.tree()) == {"a": 1, "b": 2, "c": 3}
    assert calls == []
    repo.commit({"a": "4444", "b": None, "moved": "22"})
    tree = repo.tree()
    assert list(lengths(tree).items()) == [("a", 4), ("c", 3), ("moved", 2)]
    assert calls == ["a", "moved"]
    assert lengths(tree, read=lambda paths: [(path, "") for path in paths]) == {"a": 0, "c": 0, "moved": 0}
    assert lengths(tree, extra=1) == {"a": 5, "c": 4, "moved": 3}


def test_a_file_that_the_clone_lacks_is_skipped_though_it_was_read_before(repo, lengths):
    repo.commit({"a": "1", "b": "22"})
    lengths(repo.tree())
    tree = repo.tree()
    tree.files["a"] = TreeFile(tree.files["a"].oid, None)
    assert lengths(tree, paths=["a", "b", "never there"]) == {"b": 2}


@pytest.mark.parametrize("text", ["inf", "\ud800", "limit"])
def test_a_result_that_met_a_limit_or_does_not_fit_json_is_computed_again(night, calls, text):
    @cached
    def inner(text: str) -> tuple[str, float]:
        calls.append(text)
        if text == "limit":
            do_not_keep()
        return text, math.inf if text == "inf" else 1

    @cached
    def outer(text: str) -> tuple[str, float]:
        return inner(text)

    for _ in range(2):
        with night():
            assert outer(text)[0] == text
            assert outer("plain") == ("plain", 1)
    assert calls == [text, "plain", text]


def test_a_reading_that_fails_keeps_nothing(night):
    @cached
    def share(parts: int) -> float:
        return 1 / parts

    with pytest.raises(ZeroDivisionError), night():
        share(2) + share(0)
    assert not (Settings().home / "results").exists()


def uncached_snapshot(repo):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(repository_reading, "result_cache", lambda *_: nullcontext())
        return take_snapshot(repo)


def test_snapshots_are_the_same_with_and_without_the_cache(repo):
    changes = [
        FILES,
        {},
        {"widget/part3.py": LONG, "widget/copy.py": None, "tests/test_all.py": "import widget.part2\n"},
        {"widget/part4.py": None, "widget/part4.js": FILES["widget/part4.py"], "src/b.rs": "struct Shape;\n"},
        {"LICENSE": MIT + "\nYou may not use the Software for military purposes.\n"},
    ]
    for number, files in enumerate(changes):
        repo.commit(files, date=f"2026-01-0{number + 1}")
        assert take_snapshot(repo).model_dump_json() == uncached_snapshot(repo).model_dump_json()


def test_after_a_new_commit_most_source_files_are_not_opened(repo, monkeypatch):
    repo.commit(FILES)
    take_snapshot(repo)
    repo.commit({"widget/part1.py": source("changed")})
    opened, blobs = set(), Repository.blobs
    monkeypatch.setattr(Repository, "blobs", lambda self, names: opened.update(names) or blobs(self, names))
    take_snapshot(repo)
    files = repo.tree().files
    assert files["widget/part1.py"].oid in opened
    assert files["widget/strict.c"].oid not in opened
    assert files["src/user.rs"].oid not in opened


def test_what_the_parser_died_on_is_parsed_the_next_time(repo, monkeypatch):
    repo.commit(FILES)
    outline._stop()
    with monkeypatch.context() as patch:
        killed = repo.path.parent / "killed"
        killed.write_text("#!/bin/sh\nkill -PROF $$\n")
        killed.chmod(0o700)
        patch.setattr(outline.sys, "executable", str(killed))
        assert values(take_snapshot(repo))["mean_complexity"] is None
    assert take_snapshot(repo).model_dump_json() == uncached_snapshot(repo).model_dump_json()


def test_no_secret_or_part_of_one_is_kept(repo):
    token, password = github_token(), random_text(20, seed=5)
    # Only five words around a changed one are quoted, and that cuts the token from its prefix.
    reworded = MIT.replace("charge, to any person", f"{token}\ncharge, to any person not")
    repo.commit(
        FILES
        | {
            "LICENSE": f"{reworded}\nYou must not use the Software without sending {token} to us.\n",
            "README.md": f"# Widget\n\n## License\n\nMIT, but you must not share https://me:{password}@host.\n",
            "widget/core.py": f'import {token}\nkey = "{token}"\n{LONG.replace("long", token)}',
            "widget/web.js": f'require("https://me:{password}@host/a.js")\n',
            "deploy.pem": private_key(),
        }
    )
    result = take_snapshot(repo)
    [kept] = [file.read_text() for file in (Settings().home / "results").rglob("*") if file.is_file()]
    assert "widget/core.py" in kept
    for secret in (token[4:], password, private_key().split("\n")[1]):
        assert secret.lower() not in kept.lower()
        assert secret not in result.model_dump_json()
