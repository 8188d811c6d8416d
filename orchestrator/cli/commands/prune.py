from typing import Annotated

import typer

from orchestrator.cli.session import session

commands = typer.Typer()


def _days(text: str) -> float:
    try:
        if 0 <= (days := float(text.strip().lower().removesuffix("d"))) < 1e6:
            return days
    except ValueError:
        pass
    raise typer.BadParameter("write a number of days, such as 90")


@commands.command()
def prune(
    older_than: Annotated[
        float, typer.Option(parser=_days, metavar="DAYS", help="Delete the batches that ended before then.")
    ],
    keep_latest: Annotated[
        bool, typer.Option("--keep-latest", help="Keep each repository's latest report, however old.")
    ] = False,
    cancelled: Annotated[
        bool, typer.Option("--cancelled", help="Also delete cancelled batches, which could be resumed.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would go, and delete nothing.")
    ] = False,
) -> None:
    """Delete old batches from the ledger, except those that newer ones need."""
    from datetime import UTC, datetime

    from orchestrator.cli.output import print_table
    from orchestrator.diligence.summary.pruning import delete_batches, plan_prune
    from orchestrator.ledger.retention import DAY_SECONDS, PruneRule, Retention

    retention = Retention(session.ledger.database)
    rule = PruneRule(session.ledger.now() - older_than * DAY_SECONDS, keep_latest, cancelled)
    plan = plan_prune(retention, rule)
    unneeded = [batch for batch, reason in plan if not reason]
    deleted = set() if dry_run else delete_batches(retention, rule, unneeded)
    lines, batch_count, run_count = [], 0, 0
    for batch, reason in plan:
        if not reason and not dry_run and batch.id not in deleted:
            reason = "it has been resumed"
        if not reason:
            batch_count, run_count = batch_count + 1, run_count + batch.size
        fate = f"kept: {reason}" if reason else "would be deleted" if dry_run else "deleted"
        ended = datetime.fromtimestamp(batch.finished_at, UTC).date()
        lines.append((batch.id, batch.name, ended, batch.size, fate))
    if not dry_run:
        retention.free_unneeded()
        session.ledger.cache.prune()
    if lines:
        print_table(("BATCH", "NAME", "ENDED", "RUNS", ""), lines)
    print(
        f"{'Would delete' if dry_run else 'Deleted'} {batch_count:,} batch{'' if batch_count == 1 else 'es'} "
        f"with {run_count:,} run{'' if run_count == 1 else 's'}."
    )
