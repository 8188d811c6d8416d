"""A batch's gate as the ledger has it, so that every command that reads the batch decides alike."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from orchestrator.diligence.gate import phrases
from orchestrator.diligence.gate.decision import RowDecision, decide
from orchestrator.diligence.gate.findings import GateFinding
from orchestrator.diligence.gate.relevance import worth_telling
from orchestrator.diligence.gate.terms import EarlierVersion, GateTerms
from orchestrator.diligence.summary.changes import Change, change_of
from orchestrator.diligence.summary.entries import Entry, Summary
from orchestrator.diligence.wording import listed
from orchestrator.ledger import Ledger
from schemas.diligence.gate import BaseComparison
from schemas.diligence.policy import Policy
from schemas.diligence.report import Verdict
from schemas.language import say


def gate_terms(ledger: Ledger, batch_id: str, entries: Sequence[Entry], fail_on: str | None) -> GateTerms:
    """`entries` include those of the earlier versions. `fail_on` replaces the batch's own."""
    options = ledger.batches.terms(batch_id).options
    earlier = defaultdict(list)
    for entry in entries:
        if entry.row.change and entry.row.is_base:
            version = EarlierVersion(entry.version, entry.digest, entry.run_id, entry.row.requirement)
            earlier[entry.row.change.group].append(version)
    # The runs of a batch share one policy.
    run_id = next((entry.run_id for entry in entries if entry.digest and entry.run_id), None)
    return GateTerms(
        fail_on=cast(Verdict | None, fail_on or options.fail_on),
        policy=Policy.model_validate(ledger.views.input_of(run_id).get("policy", {})) if run_id else Policy(),
        base=None if options.base is None else BaseComparison.model_validate(options.base),
        earlier=earlier,
    )


def note_changes(summary: Summary) -> None:
    """With a base, "what changed" means since the base, in the pages and the tables too."""
    for row in decide(summary).rows:
        row.assessed.changes += [each for each in _changes(row, summary) if each not in row.assessed.changes]


def _changes(one: RowDecision, summary: Summary) -> Iterator[Change]:
    def names(findings: Iterable[GateFinding]) -> str:
        told = worth_telling(findings, summary)
        return listed([each.flaw.id if each.flaw else each.rule for each in told], 5) if told else ""

    text = say("{name}: {value}", name=say("In this change"), value=phrases.change(one))
    yield change_of("version", text, is_bad=False)
    if one.change != "uncompared" and (brought := names(one.counted)):
        yield change_of("concern", say("Brings {findings}", findings=brought), is_bad=one.outcome == "fails")
    if kept := names(one.kept):
        yield change_of("concern", say("Had before: {findings}", findings=kept), is_bad=False)
