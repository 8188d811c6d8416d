import typer

from orchestrator.cli.session import session

commands = typer.Typer()


@commands.command()
def migrate() -> None:
    """Bring the ledger's tables to this version. It is safe to repeat, and while workers run."""
    from orchestrator.ledger import Ledger

    # Patient, because a deployment may start this before its database.
    schema = Ledger(session.settings, patience_seconds=10).schema
    before = schema.version()
    schema.migrate()
    after = schema.version()
    print(
        f"The ledger already has schema {after}."
        if before == after
        else f"The ledger now has schema {after}."
    )
