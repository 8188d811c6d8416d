from datetime import UTC, datetime
from typing import Annotated

import typer

from orchestrator.cli import options as o
from orchestrator.cli.session import session

commands = typer.Typer()

SomeBatch = Annotated[str | None, typer.Argument(metavar="[BATCH]", help="A batch's id or name.")]
_LISTED_BATCHES = 20
_LISTED_RUNS = 50


def _local_time(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC).astimezone():%Y-%m-%d %H:%M}"


@commands.command()
def status(batch: SomeBatch = None, as_json: o.AsJson = False) -> None:
    """Show the latest batches, or one batch and its runs."""
    from orchestrator.cli.output import print_json, print_table, warn
    from orchestrator.reports.status import status_of

    ledger = session.ledger
    chosen = [ledger.views.batch(batch)] if batch else ledger.views.batches(limit=_LISTED_BATCHES)
    statuses = [status_of(ledger, one.id) for one in chosen]
    if as_json:
        runs = [run._asdict() for run in ledger.views.run_lines(chosen[0].id)] if batch else []
        print_json(statuses[0].as_json() | {"runs": runs} if batch else [one.as_json() for one in statuses])
        return
    rows = [
        (s.batch.id, s.batch.name, _local_time(s.batch.start_at), s.batch.state, s.line()) for s in statuses
    ]
    print_table(("BATCH", "NAME", "START", "STATE", "PROGRESS"), rows)
    if batch and chosen[0].size:
        _show_runs(chosen[0].id, chosen[0].size)
    for warning in dict.fromkeys(warning for one in statuses for warning in one.warnings):
        warn(warning)


def _show_runs(batch_id: str, size: int) -> None:
    from orchestrator.cli.output import print_table
    from orchestrator.ledger.records import RunState

    most_telling_first: list[list[RunState]] = [
        ["failed"],
        ["waiting", "active"],
        ["done", "duplicate", "cancelled", "queued"],
    ]
    shown: list[tuple[str | None, ...]] = []
    for states in most_telling_first:
        lines = session.ledger.views.run_lines(batch_id, states, _LISTED_RUNS - len(shown))
        shown += [(run.id, run.label, run.state, run.error or run.verdict) for run in lines]
    print()
    print_table(("RUN", "NAME", "STATE", "RESULT"), shown)
    if size > len(shown):
        print(f"and {size - len(shown):,} more, which --json lists")


@commands.command()
def resume(
    batch: SomeBatch = None,
    out: o.Out = None,
    failed: Annotated[bool, typer.Option("--failed", help="Also retry the runs that failed.")] = False,
    degraded: Annotated[
        bool,
        typer.Option("--degraded", help="Also redo the finished runs in which a step failed or fell back."),
    ] = False,
    budget: o.Budget = None,
    summaries: o.Summaries = None,
) -> None:
    """Go on with a stopped, paused or cancelled batch, and wait for it. Default: every unfinished batch."""
    from orchestrator.cli.delivering import check_summaries, deliver, most_serious, require_verdicts
    from orchestrator.cli.exits import CANNOT_GO_ON
    from orchestrator.cli.output import warn
    from orchestrator.intake.pricing import price_resumed_batch
    from schemas.batch import Amount

    views = session.ledger.views
    chosen = [views.batch(batch)] if batch else views.batches(("running", "paused"))[::-1]
    chosen = chosen or (views.batches(limit=1) if failed or degraded else [])
    if not chosen:
        remedy = "`repovet report --out DIR` writes the latest one's reports."
        o.refuse("when every batch has ended", remedy, out=out, summary=summaries, budget=budget)
        warn(f"Every batch has ended. {remedy}")
        return
    check_summaries(summaries)
    for one in chosen:
        require_verdicts(session.ledger.batches.terms(one.id).flow, summary=summaries)
        if budget is not None:
            price_resumed_batch(session.ledger, one.id, budget, session.settings)
    ours = session.take_up([one.id for one in chosen])
    for one in chosen:
        if one.id not in ours:
            warn(f"Another repovet command is working on batch {one.id}. Wait for it, or stop it first.")
            continue
        batch_budget = None if budget is None else Amount.of(budget, session.settings.budget_tokens)
        run_budget = Amount.of(session.settings.run_budget_usd, session.settings.run_budget_tokens)
        is_run_budget_set = session.settings.model_fields_set & {"run_budget_usd", "run_budget_tokens"}
        session.ledger.batches.resume(one.id, batch_budget, run_budget if is_run_budget_set else None)
        _reopen(one.id, failed, degraded)
    statuses = [deliver(one.id, out, summaries or ()) if one.id in ours else CANNOT_GO_ON for one in chosen]
    raise typer.Exit(most_serious(statuses))


def _reopen(batch_id: str, failed: bool, degraded: bool) -> None:
    from orchestrator.cli.output import warn
    from orchestrator.ledger.lookups import RowLookUps

    redo = session.ledger.redo
    if degraded:
        warn(f"Batch {batch_id}: degraded runs to redo in part: {redo.reopen_degraded(batch_id)}")
    elif failed and redo.has_degraded(batch_id):
        warn(f"Batch {batch_id} has runs that finished although a step fell back. --degraded redoes those.")
    if failed:
        warn(f"Batch {batch_id}: failed runs to retry: {redo.reopen_failed(batch_id)}")
    if (failed or degraded) and (rows := RowLookUps(session.ledger.database).reopen_failed(batch_id)):
        warn(f"Batch {batch_id}: rows to look up again: {rows}")


@commands.command()
def cancel(batch: o.Batch) -> None:
    """Stop a batch and its spending. Finished reports are kept."""
    found = session.ledger.views.batch(batch)
    if not session.ledger.batches.cancel(found.id):
        print(f"Batch {found.id} is {found.state} already.")
    elif session.ledger.views.batch(found.id).has_work_left:
        print(f"Batch {found.id} is cancelled. `repovet resume {found.id}` would go on with it.")
    else:
        print(f"Batch {found.id} is not redone. Its earlier results stand.")
