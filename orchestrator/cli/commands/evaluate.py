from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from orchestrator.cli import options as o
from orchestrator.cli.session import session
from schemas.errors import UsageError

if TYPE_CHECKING:
    from orchestrator.diligence.evaluation.scores import Evaluation, Failure, ScoredCase
    from orchestrator.intake.batch import Intake
    from schemas.batch import NewBatch

commands = typer.Typer()


class _Prepared(NamedTuple):
    batch: "NewBatch"
    cases: list["ScoredCase"]
    ignored_columns: list[str]
    left_out: list["Failure"]


@commands.command("eval")
def evaluate(
    cases: Annotated[
        str, typer.Argument(metavar="CASES", help="A table of repositories and expected values.")
    ],
    clones: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Read each repository from its clone in this folder.")
    ] = None,
    backtest: Annotated[
        datetime | None,
        typer.Option(
            metavar="DATE",
            formats=["%Y-%m-%d"],
            help="Assess as of this day, over three years ago, and hold the forecasts and verdicts against "
            "what happened since.",
        ),
    ] = None,
    column: o.Column = None,
    model: o.Model = None,
    flow: o.FlowFolder = None,
    offline: o.Offline = False,
    budget: o.Budget = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Assess the cases, and score facts, verdicts and agents against the expected values."""
    given = dict(locals())
    session.warm_up(["workers.collectors.snapshot"])
    from orchestrator.cli.delivering import warn_of_fallbacks
    from orchestrator.cli.exits import CANNOT_GO_ON, DONE, INCOMPLETE
    from orchestrator.cli.output import warn
    from orchestrator.cli.watching import watch
    from orchestrator.diligence.evaluation import scores
    from orchestrator.diligence.export import Exporter, summary_of

    batch, questions, ignored, left_out = _prepare(given)
    exporter = Exporter(session.ledger, session.path(out)) if out else None
    batch_id = session.start(batch)
    status = watch(batch_id, lambda runs: exporter.write_runs(run.id for run in runs) if exporter else None)
    if status.batch.state != "done":
        warn(f"Batch {batch_id} is {status.batch.state}, so nothing was scored. Run the command again.")
        raise typer.Exit(CANNOT_GO_ON)
    result = scores.evaluate(session.ledger, batch_id, questions, ignored)
    result.left_out = left_out
    if exporter:
        exporter.write_file("evaluation.json", result.model_dump_json(indent=2).encode() + b"\n")
    _show(result, as_json)
    warn_of_fallbacks(summary_of(session.ledger, batch_id))
    raise typer.Exit(INCOMPLETE if result.failures else DONE)


def _prepare(given: dict[str, Any]) -> _Prepared:
    """Every cell is checked here, before anything is paid for."""
    from orchestrator.cli.assessing import accept, read_list, submit_options_from
    from orchestrator.cli.output import warn
    from orchestrator.diligence.evaluation.columns import match_columns
    from orchestrator.diligence.evaluation.expectations import read_expectation
    from orchestrator.diligence.evaluation.scores import ScoredCase
    from orchestrator.diligence.export import writes_reports
    from orchestrator.intake.cases import read_cases
    from orchestrator.intake.flows import open_flow
    from orchestrator.intake.options import IntakeOptions
    from orchestrator.intake.submission import propose_assessments

    source = given["cases"]
    flow = open_flow(str(given["flow"] or "due-diligence"), session.base_dir, session.settings)
    if not writes_reports(flow):
        raise UsageError(f"The flow {flow.name} writes no reports. Give a copy of the due-diligence flow.")
    reading = IntakeOptions(offline=given["offline"], column=given["column"], base_dir=session.base_dir)
    clones = given["clones"] and session.path(given["clones"])
    past_day = given["backtest"] and given["backtest"].date()
    cases, intake = read_cases(*read_list(source), reading, clones, session.settings, past_day)

    columns = match_columns(source, dict.fromkeys(name for case in cases for name in case.cells), flow)
    if not (past_day or any(columns.values())):
        raise UsageError(
            f"{source} has no column of expected values. Add one that is named after a fact (license, "
            "bus_factor), verdict, or an agent's output (recon.fit), or give --backtest."
        )
    if ignored := [heading for heading, column in columns.items() if column is None]:
        warn(f"Ignored, since no fact, report field or agent's output has such a name: {', '.join(ignored)}")
    questions = []
    for case in cases:
        cells = ((column, cell) for heading, cell in case.cells.items() if (column := columns[heading]))
        expected = (read_expectation(column, cell, case.row.place) for column, cell in cells)
        questions.append(ScoredCase(case.row, case.file, list(filter(None, expected))))
    left_out: list[Failure] = []
    if past_day:
        questions, intake, left_out = _with_outcomes(questions, intake)
    elif not any(question.expectations for question in questions):
        raise UsageError(f"{source} has no expected value. Fill in at least one cell.")

    requested = submit_options_from(given | {"name": f"eval {Path(source).name}"})
    # One commit on two dates is two cases, which the flow would take for one repository under two names.
    unmerged = flow.model_copy(update={"same_as": None})
    batch = accept(propose_assessments(intake, requested, session.settings, unmerged))
    return _Prepared(batch, questions, ignored, left_out)


def _with_outcomes(
    cases: list["ScoredCase"], intake: "Intake"
) -> tuple[list["ScoredCase"], "Intake", list["Failure"]]:
    """Only the cases whose outcome can be told are assessed. The rest are named."""
    from orchestrator.diligence.evaluation.scores import Failure
    from orchestrator.intake.outcomes import read_outcomes

    outcomes = read_outcomes([each.request for each in intake.requests], session.settings)
    told = [index for index, outcome in enumerate(outcomes) if isinstance(outcome, bool)]
    positions = {index: position for position, index in enumerate(told)}
    kept, left_out = [], []
    shorter = replace(intake, requests=[intake.requests[index] for index in told], rows=[])
    for case, (row, index) in zip(cases, intake.rows, strict=True):
        assert index is not None  # a bad row has stopped the command
        if isinstance(outcome := outcomes[index], bool):
            kept.append(replace(case, fell_silent=outcome))
            shorter.rows.append((row, positions[index]))
        else:
            left_out.append(Failure(target=row.text, error=str(outcome)))
    if not kept:
        raise UsageError(f"No case has an outcome to test against. {left_out[0].target}: {left_out[0].error}")
    return kept, shorter, left_out


def _show(result: "Evaluation", as_json: bool) -> None:
    from orchestrator.cli.output import print_json, print_table, warn
    from orchestrator.diligence.evaluation.tables import tables_of

    for failure in result.failures:
        warn(f"{failure.target}: {failure.error}")
    for case in result.left_out:
        warn(f"{case.target}: Left out. {case.error}")
    if result.left_out:
        warn(
            f"Left out of the backtest: {len(result.left_out):,}. Old copies and vanished repositories are "
            "more often of dead projects, so the share that fell silent is likely too low."
        )
    if as_json:
        print_json(result.model_dump(mode="json"))
        return
    for header, rows in tables_of(result):
        print_table(header, rows)
        print()
    print(f"Batch {result.batch}, by {' and '.join(dict.fromkeys(result.models.values())) or 'rules alone'}")
