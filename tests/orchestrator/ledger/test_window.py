from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import update

from orchestrator.ledger.payloads import pack
from orchestrator.ledger.window import OpenBatch, share_window
from orchestrator.reports.status import status_of
from schemas.tables import batches
from tests.faults.probes import fan_out_flow, submit, texts

BATCHES = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9), st.integers(0, 30)), max_size=6)


@given(st.integers(1, 40), BATCHES)
def test_places_go_as_they_would_one_by_one(window, drawn):
    open_batches = [
        OpenBatch(str(n), priority, active) for n, (priority, active, _) in enumerate(sorted(drawn))
    ]
    queued = {str(n): count for n, (_, _, count) in enumerate(sorted(drawn))}
    expected = {batch.id: 0 for batch in open_batches}
    for is_urgent in (True, False):
        rivals = [batch for batch in open_batches if (batch.priority == 0) == is_urgent]
        for _ in range(window - sum(batch.active for batch in rivals)):
            if wanting := [batch for batch in rivals if expected[batch.id] < queued[batch.id]]:
                expected[min(wanting, key=lambda one: (one.priority, one.active + expected[one.id])).id] += 1
    got = dict.fromkeys(expected, 0)

    def take(batch_id, places):
        got[batch_id] += (taken := min(places, queued[batch_id] - got[batch_id]))
        return taken

    share_window(window, open_batches, take)
    assert got == expected


def test_a_small_batch_says_what_it_waits_for_and_gets_the_next_place(either_mode):
    ledger = either_mode.ledger
    large = submit(either_mode, fan_out_flow(), texts(50, 1))
    [(run_id, _)] = ledger.runs.admit(1, None, 60)
    small = submit(either_mode, fan_out_flow(), texts(1, 1))
    ledger.database.change(update(batches).values(start_at=batches.c.start_at - 10))

    def waits(batch_id):
        return [warning for warning in status_of(ledger, batch_id).warnings if "window" in warning]

    assert ledger.runs.admit(1, None, 60) == []
    assert waits(large) == []
    assert waits(small) == [
        f"Batch {small} (normal priority) waits for a place in the window, "
        f"which is full with runs of {large} (normal priority)."
    ]
    ledger.runs.finish(ledger.runs.load(run_id)[0], output=pack({}))
    assert [run_id for run_id, _ in ledger.runs.admit(1, None, 60)] == [f"{small}-1"]
    assert waits(small) == []
