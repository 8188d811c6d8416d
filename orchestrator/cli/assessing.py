"""From the options of `assess`, `submit` and `compare` to a batch."""

import sys
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import TYPE_CHECKING, Any

import typer

from orchestrator.cli.delivering import check_summaries, require_verdicts
from orchestrator.cli.exits import INCOMPLETE
from orchestrator.cli.options import refuse
from orchestrator.cli.output import warn
from orchestrator.cli.session import session
from orchestrator.diligence.summary.exceptions import Suppression, as_stored
from orchestrator.intake.batch import Intake, IntakeOptions, intake_of, read_listed, require_rows
from orchestrator.intake.checkouts import paths_in_checkout
from orchestrator.intake.credentials import without_credentials
from orchestrator.intake.list_files import OpenedFile, locate, opened, rows_of_opened, suppressions_in
from orchestrator.intake.listed import Listed
from orchestrator.intake.options import MAX_FILE_BYTES
from orchestrator.intake.private_rows import mark_private
from orchestrator.intake.submission import Proposal, SubmitOptions, propose_assessments
from orchestrator.reports.status import duration
from schemas.batch import NewBatch
from schemas.diligence.gate import BaseComparison
from schemas.errors import UsageError
from schemas.language import speaking
from workers.context import NoCache

if TYPE_CHECKING:
    from orchestrator.intake.watched_inputs import WatchedInputs

# What --dry-run assumes.
_COLLECT_SECONDS = 4
_CALL_SECONDS = 1.5
_OUTPUT_TOKENS_A_SECOND = 60
_CALLS_IN_A_ROW = 7  # a review, three turns of a verifier, code_review, risk_analyst and audit


def read_list(name: str) -> tuple[str, bytes]:
    try:
        with sys.stdin.buffer if name == "-" else session.path(name).open("rb") as file:
            # One byte more than the limit is enough to refuse the file.
            return name, file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {name}: {error.strerror}.") from error


def _opened(name: str, may_be_new: bool = False) -> AbstractContextManager[OpenedFile]:
    file = locate(name, session.base_dir, session.settings)
    if name == "-":
        return nullcontext(OpenedFile(file, read_list(name)[1], None))
    return opened(file, session.settings, may_be_new=may_be_new)


def rows_of(name: str, column: str | None) -> list[Listed]:
    with _opened(name) as found:
        return rows_of_opened(found, column, session.settings)


def exceptions_in(names: Iterable[str]) -> list[Suppression]:
    files = (locate(name, session.base_dir, session.settings) for name in names)
    return [each for file in files for each in suppressions_in(file, session.settings)]


def submit_options_from(options: Mapping[str, Any]) -> SubmitOptions:
    """`options` holds a command's parameters by name. Those that it does not have take their defaults."""
    check_summaries(options.get("summaries"))
    return SubmitOptions(
        name=options.get("name"),
        model=options.get("model"),
        budget_usd=options.get("budget"),
        priority=options.get("priority", "normal"),
        language=options.get("lang", "en"),
        start_at=options["start_at"].timestamp() if options.get("start_at") else None,
        out=session.path(options["out"]) if options.get("out") else None,
        fail_on=options.get("fail_on"),
        exceptions=as_stored(exceptions_in(options.get("exceptions") or ())),
    )


def proposal_from(options: Mapping[str, Any], inputs: "WatchedInputs | None" = None) -> Proposal:
    """`inputs` has the lists and exceptions, where they have been read already."""
    if not (options["targets"] or options.get("sources")):
        raise UsageError("Name a repository, such as `repovet assess pallets/flask`, or pass --from FILE.")
    if not options.get("sources"):
        refuse("without --from", "Add --from FILE.", column=options.get("column"))
    requested = submit_options_from({**options, "exceptions": None} if inputs else options)
    requested.exceptions.extend(inputs.stored_exceptions if inputs else ())
    reading = IntakeOptions(
        as_of=options["as_of"],
        need="; ".join(options.get("need") or ()),
        offline=options["offline"],
        column=options.get("column"),
        base_dir=session.base_dir,
        depth=options.get("depth", "standard"),
        cache=NoCache() if options.get("dry_run") else session.ledger.cache,
    )
    targets, names = options["targets"] or [], options.get("sources") or []
    comparison = None
    with speaking(requested.language):
        if bases := options.get("bases"):
            listed, comparison = _read_change(targets, names, bases, reading)
        else:
            listed = inputs.listed if inputs else _read_rows(targets, names, reading)
            require_rows(listed, names)
        intake = intake_of(listed, reading, session.settings)
    flow = None
    if options.get("flow"):
        from orchestrator.intake.flows import open_flow

        flow = open_flow(str(options["flow"]), session.base_dir, session.settings)
        gating = {name: options.get(name) for name in ("fail_on", "exceptions")}
        require_verdicts(flow, **gating, summary=options.get("summaries"), base=bases)
    proposal = propose_assessments(intake, requested, session.settings, flow)
    if not (inputs or reading.offline):  # a schedule asks again at its next firing
        _keep_failed_lookups(proposal, listed, intake, reading)
    rows = [row for row, _ in proposal.batch.rows if not row.is_base]
    proposal.batch.options.base = comparison.model_dump() if comparison else None
    proposal.batch.options.paths = paths_in_checkout(
        {row.source for row in rows if row.source}, session.base_dir
    )
    if comparison and not requested.name:
        proposal.batch.name = f"Change to {without_credentials(names[0]) if names else 'a list'}"
    # The first screen of a change names its bad rows, and says which of them count.
    bad_rows = [row for row in rows if row.error and (not comparison or options.get("dry_run"))]
    proposal.warnings[:0] = [f"{row.place or row.text}: {row.error}" for row in bad_rows]
    return proposal


def _keep_failed_lookups(
    proposal: Proposal, listed: list[Listed], intake: Intake, reading: IntakeOptions
) -> None:
    """So that `resume` can ask again. Such a run has no step to redo."""
    from orchestrator.intake.open_rows import LookUpTerms, as_lookups, failed_lookups

    batch = proposal.batch
    if failed := failed_lookups(listed, intake, batch):
        batch.lookups = as_lookups(failed)
        batch.options.lookup_terms = LookUpTerms.of(reading, proposal, session.settings).model_dump(
            mode="json"
        )


def _read_rows(targets: list[str], names: list[str], reading: IntakeOptions) -> list[Listed]:
    in_files = (item for name in names for item in rows_of(name, reading.column))
    return [*read_listed(targets, [], reading), *in_files]


def _read_change(
    targets: list[str], names: list[str], base_names: list[str], reading: IntakeOptions
) -> tuple[list[Listed], BaseComparison]:
    from orchestrator.intake.base_files import read_base
    from orchestrator.intake.changed_rows import changed_rows

    if [*names, *base_names].count("-") > 1:
        raise UsageError("Standard input can be read only once. Give the other list as a file.")
    listed = read_listed(targets, [], reading)
    with ExitStack() as stack:
        files = [stack.enter_context(_opened(name)) for name in names]
        bases = [stack.enter_context(_opened(name, may_be_new=True)) for name in base_names]
        for file in files:
            listed += rows_of_opened(file, reading.column, session.settings, for_change=True)
        base = read_base(bases, files, reading, session.settings)
    listed = mark_private(listed, reading, session.settings)
    return changed_rows(listed, base, [file.name for file in files])


def accept(proposal: Proposal, is_dry_run: bool = False) -> NewBatch:
    for warning in proposal.warnings:
        warn(warning)
    if is_dry_run:
        print(_estimate(proposal))
        raise typer.Exit(0 if proposal.batch.runs or not proposal.batch.rows else INCOMPLETE)
    return proposal.accepted(session.settings)


def _estimate(proposal: Proposal) -> str:
    settings, estimate, runs = session.settings, proposal.estimate, proposal.batch.unfinished
    workers = session.ledger.fleet.living() if settings.is_fleet else []
    slots = sum(worker.slots for worker in workers) or settings.slots
    model_seconds = estimate.calls * _CALL_SECONDS + estimate.output_tokens / _OUTPUT_TOKENS_A_SECOND
    limits = (settings.models.get(name) for name in proposal.batch.options.models.values())
    rates = [limit.requests_per_minute for limit in limits if limit and limit.requests_per_minute]
    seconds_a_run = max(
        _COLLECT_SECONDS / (settings.processes * (len(workers) or 1)),
        model_seconds / slots,
        *(estimate.calls * 60 / rate for rate in rates),
    )
    one_run = _COLLECT_SECONDS + _CALLS_IN_A_ROW * model_seconds / (estimate.calls or 1)
    cost, cap = f"about ${proposal.cost_usd:.2f}", f"${proposal.batch.budget.micros / 1e6:g}"
    if not proposal.is_priced:
        cost, cap = "unknown", f"{proposal.batch.budget.tokens:,} tokens"
    return (
        f"Runs: {runs:,}\n"
        f"Model calls: about {estimate.calls * runs:,}, with {estimate.total.tokens * runs:,} tokens\n"
        f"Cost: {cost}, with every reply at its length limit and none reused (cap: {cap})\n"
        f"Duration: about {duration(one_run + runs * seconds_a_run)} on {slots} slots"
    )
