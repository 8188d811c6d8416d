import time

import pytest

from schemas.errors import PermanentError
from workers.tools.git.command import GitTimeoutError, run
from workers.tools.git.repository import Tree


def test_a_tree_holds_regular_files_with_any_name(repo):
    (repo.path / "link").symlink_to("a.py")
    repo.commit({"a.py": "a", "two\nlines.py": "b", "caf\udce9.py": b"\xff", "big.py": "c" * 100})
    tree = repo.tree()
    assert dict(tree.texts([*tree.files, "absent"], max_bytes=10)) == {
        "a.py": "a",
        "two\nlines.py": "b",
        "caf\ufffd.py": "\ufffd",
    }


def test_blobs_answer_each_name_once(repo):
    repo.commit({"a.py": "a"})
    names = ["HEAD:absent 12", "HEAD:a.py\nHEAD:a.py", "HEAD:a.py"]
    assert list(repo.tree().repository.blobs(names)) == [None, None, b"a"]


def test_too_many_files_are_refused(repo):
    repo.commit({"a.py": "a", "b.py": "b"})
    repository = repo.tree().repository
    assert len(Tree(repository, "HEAD", max_files=2).files) == 2
    with pytest.raises(PermanentError, match="REPOVET_MAX_FILES"):
        list(Tree(repository, "HEAD", max_files=1).files)


def test_a_command_ends_at_its_deadline():
    with pytest.raises(GitTimeoutError):
        run(["sleep", "1000"], time.monotonic() + 0.05)
