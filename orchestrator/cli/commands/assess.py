import importlib
import os
from typing import Any

import typer

from orchestrator.cli import options as o
from orchestrator.cli.session import session
from schemas.errors import UsageError

commands = typer.Typer()

_WAITING = "Assess repositories, wait, and write their reports (by default to ./repovet-reports)."
_NOT_WAITING = "Hand a batch to the fleet and print its id."
_SNAPSHOT = "workers.collectors.snapshot"
_SHARED_WITH_CHILDREN = (
    "schemas.diligence.steps",
    "schemas.diligence.ecosystems",
    "workers.collectors.git.local",
    "workers.steps.perform",
)


@commands.command("assess", help=_WAITING)
@commands.command("submit", help=_NOT_WAITING)
def assess(
    context: typer.Context,
    targets: o.Targets = None,
    sources: o.From = None,
    bases: o.Base = None,
    column: o.Column = None,
    out: o.Out = None,
    as_of: o.AsOf = None,
    model: o.Model = None,
    need: o.Need = None,
    depth: o.Depth = "standard",
    offline: o.Offline = False,
    budget: o.Budget = None,
    fail_on: o.FailOn = None,
    exceptions: o.Exceptions = None,
    summaries: o.Summaries = None,
    lang: o.Lang = "en",
    name: o.BatchName = None,
    priority: o.Priority = "normal",
    start_at: o.StartAt = None,
    flow: o.FlowFolder = None,
    dry_run: o.DryRun = False,
) -> None:
    given = dict(locals())
    if context.info_name == "submit":
        _submit(given)
    else:
        raise typer.Exit(_assess(given)[1])


def _submit(given: dict[str, Any]) -> None:
    later = "Pass it to `repovet resume BATCH` or `repovet report BATCH --out DIR`."
    o.refuse("on `submit`, which writes no files", later, summary=given["summaries"])
    if not given["dry_run"]:
        session.require_fleet("submit", "Without one, `repovet assess` does the same in its own process.")
    from orchestrator.cli.assessing import accept, proposal_from
    from orchestrator.cli.output import warn
    from orchestrator.reports.status import status_of

    batch_id = session.start(accept(proposal_from(given), given["dry_run"]))
    print(batch_id)
    if given["fail_on"]:
        warn(f"`submit` waits for no verdict. --fail-on sets the exit status of `repovet resume {batch_id}`.")
    for warning in status_of(session.ledger, batch_id).warnings:
        warn(warning)


def _may_read_a_repository(given: dict[str, Any]) -> bool:
    """A guess from the options alone. Offline, files are mostly lock files."""
    return not given["offline"] or any(not target.startswith("pkg:") for target in given["targets"] or ())


def _warm_up(given: dict[str, Any]) -> None:
    for module in _SHARED_WITH_CHILDREN:
        importlib.import_module(module)
    from schemas.diligence.method import build

    build()  # which each child would otherwise work out again
    if given.get("sources"):
        session.warm_up([_SNAPSHOT])
    else:
        session.warm_up([_SNAPSHOT], len(given["targets"] or ()))


def _assess(given: dict[str, Any], is_quiet: bool = False) -> tuple[str, int]:
    from workers.memory import keeping

    with keeping():
        if not given.get("dry_run") and _may_read_a_repository(given):
            _warm_up(given)
        from orchestrator.cli.assessing import accept, proposal_from
        from orchestrator.cli.delivering import deliver
        from orchestrator.diligence.export import Exporter

    out = session.path(given["out"] or o.DEFAULT_OUT)
    with keeping():
        batch = accept(proposal_from(given | {"out": out}), given.get("dry_run", False))
    Exporter(session.ledger, out)  # a folder that cannot be made is refused before anything is paid for
    is_local = all(run.input.location.path for run in batch.runs if run.input.has_repository)
    if is_local and "processes" not in session.settings.model_fields_set:
        # With no network to wait for, more processes than cores would only repeat their warm-up.
        session.settings = session.settings.model_copy(update={"processes": os.cpu_count() or 1})
    batch_id = session.start(batch)
    if batch.unfinished == 1:
        session.import_ahead()
    del batch  # the summary reuses its memory
    return batch_id, deliver(batch_id, out, given.get("summaries") or (), is_quiet)


@commands.command()
def compare(
    targets: o.Targets = None,
    need: o.Need = None,
    depth: o.Depth = "standard",
    out: o.Out = None,
    as_of: o.AsOf = None,
    model: o.Model = None,
    offline: o.Offline = False,
    budget: o.Budget = None,
    lang: o.Lang = "en",
) -> None:
    """Assess candidates and put them side by side for a stated need."""
    given = dict(locals())
    if len(targets or ()) < 2:
        raise UsageError("Name at least two candidates, such as `repovet compare psf/requests encode/httpx`.")
    batch_id, status = _assess(given, is_quiet=True)
    from orchestrator.cli.comparing import show_comparison

    show_comparison(batch_id, session.path(out or o.DEFAULT_OUT))
    raise typer.Exit(status)
