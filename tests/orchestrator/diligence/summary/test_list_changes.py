"""Batches of one name in a ledger. A row is its text, and what came of it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import update

from orchestrator.diligence.export import summary_of
from orchestrator.diligence.summary import phrases
from orchestrator.diligence.summary.formats import write
from orchestrator.diligence.summary.membership import ListMember, pair
from orchestrator.diligence.summary.pruning import plan_prune
from orchestrator.engine.loading import SHIPPED_FLOWS, load_flow
from orchestrator.intake.submission import SubmitOptions, propose
from orchestrator.ledger.payloads import pack
from orchestrator.ledger.retention import PruneRule, Retention
from schemas.batch import NewRun
from schemas.diligence.request import Package
from schemas.diligence.rows import Row
from schemas.tables import batches
from tests.support.entries import digest

FLOW = load_flow(SHIPPED_FLOWS / "due-diligence")
GOOD, BAD, GONE, UNRESOLVED, UNFINISHED = {}, {"verdict": "caution", "rules": ["abandoned"]}, 1, 2, 3
NEWER = {"method": "newer"}
WORSE = "!Verdict: Recommend → Caution"


def row_of(text, outcome):
    """`npm:NAME@VERSION` is a package, and `org/NAME` comes from the listing of `org`."""
    name, _, version = text.partition("@")
    package = Package(ecosystem="npm", name=name[4:], version=version) if text.startswith("npm:") else None
    return Row(
        text=text,
        package=package,
        listed_by="org" if text.startswith("org/") else None,
        error="Unknown." if outcome == UNRESOLVED else None,
    )


def night(product, outcomes, name="ours"):
    ledger = product.ledger
    with_runs = [text for text, outcome in outcomes.items() if outcome != UNRESOLVED]
    runs = [
        NewRun(text, text.lower() + outcome_of(outcomes, text).get("suffix", ""), {}) for text in with_runs
    ]
    batch = propose(FLOW, runs, SubmitOptions(name), product.settings).batch
    batch.rows = [
        (row_of(text, outcome), with_runs.index(text) if text in with_runs else None)
        for text, outcome in outcomes.items()
    ]
    batch_id = ledger.batches.create(batch)
    for run_id, _ in ledger.runs.admit(99, None, 0):
        run = ledger.runs.load(run_id)[0]
        if outcomes[run.label] == GONE:
            ledger.runs.finish(run, error="Not found.")
        elif outcomes[run.label] != UNFINISHED:
            made = digest(run.label.partition("@")[0].lower(), **outcomes[run.label])
            ledger.runs.finish(run, pack({}), made.model_dump(mode="json"))
    ledger.batches.cancel(batch_id)
    return batch_id


def outcome_of(outcomes, text):
    return outcomes[text] if isinstance(outcomes[text], dict) else {}


def told(product, batch_id):
    """An alarm starts with an exclamation mark."""
    return {
        one.assessed.entries[0].row.text if one.assessed else one.title: [
            "!" * change.alarm + change.text for change in one.changes
        ]
        for one in summary_of(product.ledger, batch_id).changed
    }


CASES = [
    ([{"a/b": GOOD}, {"a/b": GOOD, "c/d": GOOD}], {"c/d": ["New in the list: Recommend"]}),
    ([{"a/b": GOOD}, {"a/b": GOOD, "c/d": GONE}], {"c/d": ["!New in the list: Not assessed"]}),
    ([{"a/b": GOOD}, {"A/B": GOOD}], {}),
    ([{"a/b": GOOD}, {"a/b": UNRESOLVED}], {"a/b": ["!Can no longer be assessed: Unknown."]}),
    ([{"a/b": GOOD}, {"a/b": GONE}, {"a/b": GONE}], {}),
    ([{"a/b": GOOD}, {"a/b": UNFINISHED}], {}),
    ([{"a/b": BAD}, {"a/b": GONE}, {"a/b": BAD}], {"a/b": ["Can now be assessed: Caution"]}),
    ([{"a/b": GONE}, {"a/b": BAD}], {"a/b": ["!Can now be assessed: Caution"]}),
    (
        [{"a/b": GOOD}, {"a/b": GOOD, "c/d": UNFINISHED}, {"a/b": GOOD, "c/d": BAD}],
        {"c/d": ["!New in the list: Caution"]},
    ),
    ([{"a/b@v1": BAD}, {"a/b@v2": BAD}], {"a/b@v2": ["Version: v1 → v2"]}),
    ([{"a/b": GOOD}, {"a/b@v2": BAD}], {"a/b@v2": ["Version: default branch → v2", WORSE]}),
    (
        [{"npm:x@3.0": BAD, "npm:x@4.0": GOOD}, {"npm:x@4.1": BAD}],
        {"npm:x@4.1": ["Version: 4.0 → 4.1", WORSE], "npm:x@3.0": ["No longer in the list"]},
    ),
    (
        [{"npm:x@4.0": GOOD}, {"npm:x@3.0": BAD, "npm:x@4.0": GOOD}],
        {"npm:x@3.0": ["!New in the list: Caution"]},
    ),
    # An upgrade gave the package a subject of its own.
    ([{"npm:x@1": BAD}, {"npm:x@1": BAD | NEWER | {"suffix": "#npm/x"}}], {}),
    ([{"npm:x@1": GOOD}, {"npm:x@1": BAD | {"suffix": "#npm/x"}}], {"npm:x@1": [WORSE]}),
    ([{"org/a": GOOD, "org/b": GOOD}, {"org/a": GOOD}], {"org/b": ["!No longer listed by org"]}),
    ([{"org/a": GOOD}, {"org": UNRESOLVED}], {"org": ["!New in the list: Not assessed"]}),
]


@pytest.mark.parametrize(("nights", "expected"), CASES)
def test_what_a_list_tells_after_its_nights(embedded, nights, expected):
    assert told(embedded, [night(embedded, one) for one in nights][-1]) == expected


def test_another_batch_takes_no_change_away_and_a_prune_keeps_the_last_list(either_mode):
    first = night(either_mode, {"a/b": GOOD, "c/d": GOOD})
    others = [night(either_mode, {"a/b": BAD}, name) for name in (None, "theirs")]
    second = night(either_mode, {"a/b": BAD})
    assert told(either_mode, second) == {"a/b": [WORSE], "c/d": ["No longer in the list"]}

    third = night(either_mode, {"e/f": GOOD})
    old = [first, *others, second]
    either_mode.ledger.database.change(update(batches).where(batches.c.id.in_(old)).values(finished_at=1))
    kept = [
        batch.id
        for batch, reason in plan_prune(Retention(either_mode.ledger.database), PruneRule(2))
        if reason
    ]
    assert (kept, len(told(either_mode, third))) == ([second], 2)


def test_batches_that_nobody_named_tell_only_of_a_loss(embedded):
    night(embedded, {"a/b": GOOD, "c/d": GOOD}, None)
    second = night(embedded, {"a/b": GONE, "e/f": BAD}, None)
    assert told(embedded, second) == {"a/b": ["!Can no longer be assessed: Not found."]}


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        ({"a/b": GOOD}, "No change in verdict, licence, advisories, deprecation or key maintainers."),
        (
            {"a/b": {"advisories": None, "stopped_people": None}},
            "No change in verdict, licence or deprecation. "
            "Not compared, for lack of data: advisories (1), key maintainers (1).",
        ),
        (
            {"a/b": {"rules": ["services_unchecked"]}, "c/d": GONE},
            "1 of 2 could be compared, and had no change in verdict, licence or key maintainers. "
            "Not compared, for lack of data: advisories (1), deprecation (1).",
        ),
    ],
)
def test_no_change_is_said_only_of_what_was_compared(embedded, outcomes, expected):
    *_, second = (night(embedded, outcomes) for _ in range(2))
    assert phrases.comparison(summary_of(embedded.ledger, second)) == expected


def test_a_batch_without_any_report_names_no_report_file(embedded):
    summary = summary_of(embedded.ledger, night(embedded, {"a/b": GONE}), stems={})
    assert json.loads(write(summary, "jsonl"))["report"] is None


def members(texts):
    return [ListMember(row_of(text, GOOD), text, text, text, "done") for text in texts]


LISTS = st.lists(st.sampled_from([f"{n}@{v}" for n in ("npm:x", "npm:y", "a/b") for v in "123"]), unique=True)


@given(LISTS, LISTS)
def test_each_earlier_row_stays_is_replaced_once_or_leaves(before, now):
    earlier, left = pair(members(before), members(now))
    assert sorted(member.label for member in (*earlier.values(), *left)) == sorted(before)
    for new, old in earlier.items():
        assert old.label.partition("@")[0] == new.label.partition("@")[0]
        assert (old.label == new.label) == (new.label in before)
