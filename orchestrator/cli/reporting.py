"""What `report` shows of a run or a batch. Each function returns the exit status."""

import sys
from dataclasses import replace
from pathlib import Path

from orchestrator.cli.delivering import gate, print_summary, show_output
from orchestrator.cli.exits import DONE
from orchestrator.cli.output import warn
from orchestrator.cli.session import session
from orchestrator.diligence.export import Exporter, summary_of
from orchestrator.diligence.summary.exceptions import Suppression
from orchestrator.diligence.summary.formats import write
from orchestrator.ledger.records import StoredRun
from schemas.errors import UsageError
from workers.memory import keeping


def report_run(
    run: StoredRun,
    out: Path | None,
    format: str | None,
    fail_on: str | None,
    exceptions: list[Suppression] | None,
) -> int:
    if not (outputs := session.ledger.views.outputs([run.id])):
        raise UsageError(f"Run {run.id} is {run.state} and has no report. {run.error or ''}")
    show_output(run, outputs[run.id], out, format)
    if not fail_on:
        return DONE
    whole = summary_of(
        session.ledger, run.batch_id, exceptions=exceptions, fail_on=fail_on, ignores_base=True
    )
    its_own = [one for one in whole.assessed if one.entries[0].run_id == run.id]
    return gate(replace(whole, assessed=its_own, unassessed=[]))


def report_batch(
    batch_id: str,
    out: Path | None,
    format: str | None,
    summaries: list[str],
    fail_on: str | None,
    exceptions: list[Suppression] | None,
) -> int:
    """With `out`, `format` names one more summary to write. Without it, that summary is printed."""
    ledger = session.ledger
    if out:
        exporter = Exporter(ledger, session.path(out))
        exporter.write_batch(batch_id)
        with keeping():
            summary = summary_of(ledger, batch_id, exporter.stems, exceptions, fail_on)
        exporter.write_summary(summary, [*summaries, format] if format else summaries)
        warn(f"Reports written to {exporter.folder}: {len(exporter.stems)}")
    else:
        with keeping():
            summary = summary_of(ledger, batch_id, exceptions=exceptions, fail_on=fail_on)
    if format and not out:
        sys.stdout.buffer.write(write(summary, format))
    else:
        print_summary(summary)
    return gate(summary)
