import random
import subprocess

import pytest

from schemas.settings import Settings
from workers.collectors.cache.results import result_cache
from workers.collectors.history import logged
from workers.collectors.history.logged import log_of


def tangled_history(repo, draw, count):
    """Branches and merges, with several roots, equal dates and clocks that run backwards. Returns the ids."""
    lines = []
    for number in range(1, count + 1):
        parents = draw.sample(
            range(max(1, number - 3), number), min(number - 1, draw.choice([0, 1, 1, 1, 2]))
        )
        when = 1_700_000_000 + number // 3 + draw.choice([0, 0, -9])
        lines += [f"commit refs/heads/b{number:03}", f"mark :{number}", f"committer A <a@a> {when} +0000"]
        lines += [
            "data 0",
            *(f"{how} :{each}" for how, each in zip(("from", "merge"), parents, strict=False)),
        ]
        lines += [f"M 100644 inline m{draw.randrange(5)}.py", "data <<END", str(number), "END"]
    subprocess.run(
        ["git", "fast-import", "--quiet"], cwd=repo.path, input="\n".join([*lines, ""]).encode(), check=True
    )
    return repo.git("for-each-ref", "--format=%(objectname)").split()


def kept_log(repo, home, tip, most=100):
    with result_cache("subject", Settings().model_copy(update={"home": home})):
        return log_of(repo, tip, most)


def comparable(commits):
    return [each._replace(moves=list(map(tuple, each.moves)), subject="") for each in commits]


@pytest.mark.parametrize("most", [6, 100])
def test_a_kept_log_is_extended_to_what_git_would_say(repo, tmp_path, most):
    draw = random.Random(most)
    tips = tangled_history(repo, draw, 25)
    repository = repo.tree(tips[0]).repository
    for tip in [*tips, *draw.sample(tips, 5)]:
        assert comparable(kept_log(repository, tmp_path, tip, most)) == comparable(
            log_of(repository, tip, most)
        )


def test_git_compares_trees_only_for_new_commits(repo, tmp_path, monkeypatch):
    tips = [repo.commit({"app.py": f"x = {number}\n"}) for number in range(3)]
    repository, read, by_git = repo.tree().repository, [], logged.logged
    kept_log(repository, tmp_path, tips[1])
    monkeypatch.setattr(logged, "logged", lambda *asked: read.extend(by_git(*asked)) or by_git(*asked))
    assert [each.id for each in kept_log(repository, tmp_path, tips[2])] == tips[::-1]
    assert [each.id for each in read] == tips[2:]


def test_a_tip_that_git_has_dropped_is_not_built_on(repo, tmp_path):
    first, forced_away = (repo.commit({"app.py": f"x = {number}\n"}) for number in range(2))
    kept_log(repo.tree().repository, tmp_path, forced_away)
    repo.git("reset", "--hard", first)
    (repo.path / ".git/objects" / forced_away[:2] / forced_away[2:]).unlink()
    assert [each.id for each in kept_log(repo.tree().repository, tmp_path, first)] == [first]


def test_no_subject_is_kept(repo, tmp_path):
    tip = repo.commit({"app.py": "x = 1\n"}, "Words that may be secret")
    kept_log(repo.tree().repository, tmp_path, tip)
    [file] = tmp_path.glob("results/*/*")
    assert tip in file.read_text()
    assert "Words" not in file.read_text()
