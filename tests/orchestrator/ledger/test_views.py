import pytest

from orchestrator.ledger.views import NotFoundError
from tests.support.past_work import add_batch, end_batch


def test_a_name_finds_its_latest_run_at_any_ref_unless_it_has_one_without(either_mode):
    ledger = either_mode.ledger

    def add(label, days_ago):
        return end_batch(ledger, add_batch(ledger, label), days_ago) + "-1"

    older, latest = add("a/b@v9", 5), add("a/b@3.0", 3)
    for label, days_ago in (("a/b@3.0", 6), ("a/b@1", 4), ("a/b-c@1", 1), ("a/bc", 1), ("night@1", 1)):
        add(label, days_ago)
    assert ledger.views.run("a/b").id == ledger.views.batch_or_run("a/b")[1].id == latest
    assert ledger.views.run("a/b@v9").id == older
    assert ledger.views.batch_or_run("night")[1] is None  # a batch has exactly this name
    for missing in ("a/b@2", "a/_", "a"):
        with pytest.raises(NotFoundError):
            ledger.views.run(missing)
    plain = add("a/b", 9)
    assert ledger.views.run("a/b").id == plain
