from typing import Annotated

import typer

from orchestrator.cli.session import session

commands = typer.Typer()

_RUNS_A_LINE = 5_000


@commands.command()
def migrate(
    schema_only: Annotated[
        bool, typer.Option("--schema-only", help="Do not compact the runs that an earlier release stored.")
    ] = False,
) -> None:
    """Bring the ledger to this version. It is safe to repeat, to interrupt, and while workers run."""
    from orchestrator.ledger import Ledger
    from orchestrator.ledger.conversion import Conversion

    # Patient, because a deployment may start this before its database.
    ledger = Ledger(session.settings, patience_seconds=10)
    before = ledger.schema.version()
    ledger.schema.migrate()
    after = ledger.schema.version()
    print(
        f"The ledger already has schema {after}."
        if before == after
        else f"The ledger now has schema {after}."
    )
    if schema_only:
        return
    if ledger.fleet.outdated():  # they could not read what it writes
        print("Run this again when the earlier release's workers have stopped, to compact the older runs.")
        return
    count = 0
    for count, _ in enumerate(Conversion(ledger.database).run(), start=1):
        if count % _RUNS_A_LINE == 0:
            print(f"Compacted {count:,} older runs so far.", flush=True)
    if count:
        print(f"Compacted {count:,} older run{'' if count == 1 else 's'}.")
