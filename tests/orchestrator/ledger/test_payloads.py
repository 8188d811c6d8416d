import json
import random
from copy import deepcopy

from hypothesis import given
from hypothesis import strategies as st
from pydantic_core import from_json, to_json
from sqlalchemy import func, select

from orchestrator.ledger.payloads import MAX_DEPTH, pack
from orchestrator.ledger.references import Sources, resolve
from schemas.tables import payloads
from tests.support.past_work import add_batch

LEAVES = st.none() | st.booleans() | st.integers() | st.text(max_size=5) | st.just("long " * 50)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
)


def store(ledger, run_id, payload):
    with ledger.database.transaction() as connection:
        ledger.payloads.store(connection, run_id, [payload])
    return ledger.payloads.read([payload.id])[payload.id]


def stored_bytes(ledger):
    return ledger.database.first(select(func.sum(func.length(payloads.c.body))))[0]


def test_every_value_of_a_long_series_comes_back_and_costs_only_its_change(either_mode):
    ledger, chance = either_mode.ledger, random.Random(0)
    run_id = f"{add_batch(ledger, 'a')}-1"
    value, latest, series = [chance.randbytes(20).hex() for _ in range(500)], None, {}
    for _ in range(2 * MAX_DEPTH):
        value[chance.randrange(500)] = chance.choice([None, "é\0\U0001f600", chance.random()])
        latest = store(ledger, run_id, pack(value, like=latest))
        series[latest.id] = list(value)
        assert latest.depth <= MAX_DEPTH

    assert ledger.payloads.values([(one, None) for one in series]) == list(series.values())
    assert stored_bytes(ledger) < 3 * len(pack(value).body)


def test_an_equal_value_is_not_stored_again_and_tiny_and_huge_ones_serve_as_bases(embedded):
    ledger = embedded.ledger
    run_id = f"{add_batch(ledger, 'a')}-1"
    huge = random.Random(0).randbytes(3_000_000).hex()
    for first, second in ((1, [1] * 500), (huge, f"new {huge}")):
        base = store(ledger, run_id, pack(first))
        before = stored_bytes(ledger)
        assert store(ledger, run_id, pack(first, like=base)).id == base.id
        assert stored_bytes(ledger) == before
        assert from_json(store(ledger, run_id, pack(second, like=base)).text) == second
        assert stored_bytes(ledger) - before < 2_000


def parts_of(value):
    yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from parts_of(part)


@given(st.dictionaries(st.sampled_from("abc"), VALUES, min_size=1), st.sampled_from([id, to_json]), st.data())
def test_an_input_comes_back_from_its_references(outputs, mark, data):
    sources, parts = Sources(mark), st.sampled_from(list(parts_of(outputs)))
    for key, output in outputs.items():
        sources.add(key, output)
    step_input = data.draw(st.dictionaries(st.text(max_size=2), parts | st.lists(parts) | VALUES))

    stored = from_json(to_json(sources.refer(step_input)))

    assert json.dumps(resolve(stored, deepcopy(outputs))) == json.dumps(step_input)


def test_an_input_holds_nothing_of_the_outputs_that_it_is_made_of():
    snapshot, sources = {"readme": "words " * 100, "files": [{"path": "core.py"}], "commit": "abc"}, Sources()
    sources.add("snapshot", snapshot)

    stored = sources.refer({"text": snapshot["readme"], "first": snapshot["files"][0], "all": [snapshot, 1]})

    assert stored["data"] == {"text": None, "first": None, "all": [None, 1]}
