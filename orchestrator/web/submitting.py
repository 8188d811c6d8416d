"""From a request to a batch: remote targets only, within the operator's model and caps, and only once."""

import hashlib
import secrets
from dataclasses import replace
from typing import NamedTuple

from orchestrator.intake.batch import Intake, IntakeOptions, intake_of, read_listed, require_rows
from orchestrator.intake.open_rows import LookUpTerms, as_lookups, failed_lookups, put_off, stand_ins
from orchestrator.intake.resolving import needs_look_up
from orchestrator.intake.submission import Proposal, SubmitOptions, propose_assessments, runs_of
from orchestrator.ledger.submissions import Submissions
from orchestrator.web.problems import ConflictError
from orchestrator.web.shapes import Order
from orchestrator.web.site import Site
from schemas.batch import NewBatch
from schemas.errors import UsageError
from schemas.language import speaking
from schemas.settings import Settings

_NO_MODELS: dict[str, object] = {
    "model": None,
    "fast_model": None,
    "strong_model": None,
    "fallback_models": [],
}


class BatchRequest(NamedTuple):
    order: Order
    targets: list[str]
    files: list[tuple[str, bytes]]
    column: str | None = None
    returns_at_once: bool = False  # and leaves the rows that need a look-up to a worker

    def fingerprint(self) -> str:
        options = self.order.model_dump(mode="json", include=set(Order.model_fields))
        files = [(name, hashlib.sha256(content).hexdigest()) for name, content in self.files]
        return _hash(options, self.targets, files, self.column)


class Submitted(NamedTuple):
    batch_id: str
    is_new: bool
    warnings: list[str]


class _Prepared(NamedTuple):
    batch: NewBatch
    is_due: bool  # or else they have failed


def _hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def check_budget(usd: float | None, cap_usd: float) -> None:
    if usd is not None and usd > cap_usd:
        raise UsageError(
            f"This server caps a batch at ${cap_usd:g}. Its operator can raise REPOVET_BUDGET_USD."
        )


def submit(site: Site, wanted: BatchRequest, idempotency_key: str | None) -> Submitted:
    key = f"http:{_hash(idempotency_key or secrets.token_hex(16))}"
    # The id stands for the key and the request together, so the key's batch shows whether both are the same.
    batch_id = f"b{_hash(key, wanted.fingerprint())[:10]}"
    store = Submissions(site.ledger.database)
    warnings = []
    if is_new := store.batch_with(key) is None:
        with speaking(wanted.order.language):
            batch, is_due = _prepared(site, wanted, key)
        store.create(batch_id, batch, site.owner, is_due)
        warnings = [*_refusals(batch), *batch.options.notes]
    if store.batch_with(key) != batch_id:
        raise ConflictError("This Idempotency-Key was used for another request. Send a new key.")
    return Submitted(batch_id, is_new, warnings)


def _prepared(site: Site, wanted: BatchRequest, key: str) -> _Prepared:
    order = wanted.order
    settings = site.settings.model_copy(update=_NO_MODELS if order.rules_only else {})
    check_budget(order.budget_usd, settings.budget_usd)
    reading = IntakeOptions(
        order.as_of,
        order.need,
        order.offline or site.is_offline,
        wanted.column,
        remote_only=True,
        depth=order.depth,
        cache=site.ledger.cache,
    )
    listed = read_listed(wanted.targets, wanted.files, reading)
    require_rows(listed, [name for name, _ in wanted.files])
    later = {
        position: item
        for position, item in enumerate(listed)
        if wanted.returns_at_once and needs_look_up(item, reading, settings)
    }
    now = [put_off(item) if position in later else item for position, item in enumerate(listed)]
    intake = intake_of(now, reading, settings)
    expected = replace(intake, requests=intake.requests + stand_ins(list(later.values()), reading))
    proposal = _proposal(expected, order, key, settings)
    batch = proposal.accepted(site.settings)
    batch.options.notes = proposal.warnings
    batch.options.lookup_terms = LookUpTerms.of(reading, proposal, settings).model_dump(mode="json")
    if later:
        batch.runs = runs_of(intake)
    batch.lookups = as_lookups(later or failed_lookups(listed, intake, batch))
    return _Prepared(batch, is_due=bool(later))


def _proposal(intake: Intake, order: Order, key: str, settings: Settings) -> Proposal:
    requested = SubmitOptions(
        name=order.name,
        budget_usd=order.budget_usd,
        priority=order.priority,
        language=order.language,
        idempotency_key=key,
    )
    proposal = propose_assessments(intake, requested, settings)
    if not proposal.batch.runs:
        faults = " ".join(f"{row.text[:100]}: {row.error}" for row, _ in proposal.batch.rows[:3])
        raise UsageError(f"Nothing here can be assessed. {faults}")
    if not proposal.has_own_budget and proposal.cost_usd > settings.budget_usd:
        raise UsageError(
            f"This batch may cost ${proposal.cost_usd:.2f}, above this server's cap of "
            f"${settings.budget_usd:g}. Shorten the list, or state a budget, past which rules take over."
        )
    return proposal


def _refusals(batch: NewBatch) -> list[str]:
    refused = sum(index is None for _, index in batch.rows)
    return [f"Rows that cannot be assessed: {refused:,} of {len(batch.rows):,}."] if refused else []
