from typing import Annotated

import typer

from orchestrator.cli import options as o
from orchestrator.cli.session import session

commands = typer.Typer()

_DIFF_LINES = 40


def _usd(cost_usd: float | None) -> str:
    return "unknown" if cost_usd is None else f"{cost_usd:.4f}"


@commands.command()
def trace(
    run: o.Run,
    step: Annotated[
        str | None, typer.Argument(metavar="[STEP]", help="Print this step's input, output and exchanges.")
    ] = None,
    as_json: o.AsJson = False,
) -> None:
    """Show a run's steps, with attempts, time, tokens and cost."""
    from orchestrator.cli.output import print_json, print_table
    from orchestrator.intake.replays import matching
    from orchestrator.reports.traces import trace_of

    found = session.ledger.views.run(run)
    steps = trace_of(session.ledger, found.id)
    if step:
        keys = {one.key for one in matching(step, session.ledger.views.steps(found.id))}
        chosen = [one for one in steps if one["key"] in keys]
        print_json(chosen if len(chosen) > 1 else chosen[0])
    elif as_json:
        print_json(steps)
    elif not steps and found.state == "done":
        print(f"Run {found.id} has no steps. `repovet report {found.id} --format json` has its sources.")
    else:
        rows = [
            (
                one["key"],
                one["queue"],
                "degraded" if one["degraded"] else one["state"],
                one["attempts"],
                one["seconds"] and f"{one['seconds']:.2f}",
                len(one["exchanges"]) or None,
                one["tokens"] or None,
                _usd(one["cost_usd"]) if one["exchanges"] else None,
                f"reused from {one['reused_from']}" if one["reused_from"] else one["error"],
            )
            for one in steps
        ]
        print(f"Run {found.id}: {found.state}")
        print_table(("STEP", "QUEUE", "STATE", "ATTEMPTS", "SECONDS", "CALLS", "TOKENS", "USD", "NOTE"), rows)


@commands.command()
def diff(
    first: Annotated[str, typer.Argument(metavar="A", help="A run.")],
    second: Annotated[str, typer.Argument(metavar="B", help="Another run.")],
    whole: Annotated[bool, typer.Option("--all", help="Do not shorten long differences.")] = False,
) -> None:
    """Compare two runs step by step."""
    from orchestrator.reports.escaping import terminal_text
    from orchestrator.reports.traces import differences

    views = session.ledger.views
    for key, lines in differences(session.ledger, views.run(first).id, views.run(second).id):
        print(f"{key}: {'differs' if lines else 'same'}")
        shown = lines if whole else lines[:_DIFF_LINES]
        for line in shown:
            print(f"    {line[0]} {terminal_text(line[1:])}" if line[0] in " +-" else f"    {line}")
        if len(shown) < len(lines):
            print(f"    and {len(lines) - len(shown)} more lines, which --all shows")
