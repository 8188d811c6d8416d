"""Going on with a batch. In embedded mode, this server's worker must hold it first."""

from orchestrator.engine.census import queues_of
from orchestrator.intake.pricing import price_resumed_batch
from orchestrator.ledger.lookups import RowLookUps
from orchestrator.web.problems import ConflictError
from orchestrator.web.shapes import Resumption
from orchestrator.web.site import Site
from orchestrator.web.submitting import check_budget
from schemas.batch import Amount


def take_up(site: Site, batch_id: str) -> None:
    """Raises ConflictError if another command holds the batch, or this worker lacks one of its queues."""
    ledger = site.ledger
    with site.leasing:
        # Taking over its own batch would make the worker drop the steps in hand.
        if site.owner in (None, ledger.views.batch(batch_id).owner):
            return
        served = (worker.queues for worker in ledger.fleet.living() if worker.id == site.owner)
        if unserved := queues_of(ledger.batches.terms(batch_id).flow).difference(*served):
            raise ConflictError(
                f"This server's worker does not serve {', '.join(sorted(unserved))}. "
                f"Run `repovet resume {batch_id}`."
            )
        if not site.take_up([batch_id]):
            raise ConflictError(
                f"Another repovet command is working on batch {batch_id}. Wait for it, or stop it first."
            )


def resume(site: Site, batch_id: str, resumption: Resumption) -> None:
    batch = site.ledger.views.batch(batch_id)
    check_budget(resumption.budget_usd, max(site.settings.budget_usd, batch.cap_micros / 1e6))
    if resumption.budget_usd is not None:
        price_resumed_batch(site.ledger, batch.id, resumption.budget_usd, site.settings)
    take_up(site, batch.id)
    budget = None if resumption.budget_usd is None else Amount.of(resumption.budget_usd, batch.cap_tokens)
    site.ledger.batches.resume(batch.id, budget)
    if resumption.redo_failed:
        site.ledger.redo.reopen_failed(batch.id)
    if resumption.redo_degraded:
        site.ledger.redo.reopen_degraded(batch.id)
    if resumption.redo_failed or resumption.redo_degraded:
        RowLookUps(site.ledger.database).reopen_failed(batch.id)
