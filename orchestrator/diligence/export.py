"""From the ledger to files: each repository's report, and the batch's summary."""

import itertools
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from orchestrator.diligence.gate.stored import gate_terms, note_changes
from orchestrator.diligence.report.files import file_stem
from orchestrator.diligence.report.html import to_html, traced_within_the_page
from orchestrator.diligence.report.markdown import to_markdown
from orchestrator.diligence.report.view import ReportView
from orchestrator.diligence.summary.baselines import RunChanges, changes_of
from orchestrator.diligence.summary.entries import Entry, Summary
from orchestrator.diligence.summary.exceptions import Suppression, from_stored
from orchestrator.diligence.summary.formats import suffix_of, write
from orchestrator.diligence.summary.list_changes import ListComparison
from orchestrator.diligence.summary.stored_reports import REPORTS_AT_A_TIME, report_reader
from orchestrator.diligence.summary.summary import summarise
from orchestrator.ledger import Ledger
from orchestrator.ledger.lineage import Lineage
from orchestrator.ledger.records import StoredBatch
from schemas.diligence.catalogue import CATALOGUE
from schemas.diligence.catalogue.package import REPOSITORY_UNREAD
from schemas.diligence.facts import Fact
from schemas.diligence.report import REPORT_FORMAT, Digest, Report
from schemas.diligence.rows import Row
from schemas.errors import UsageError
from schemas.flow import Flow
from schemas.language import speaking
from schemas.usage import Usage

REPORT_FORMATS = ("md", "json", "html")
MAX_PACKAGE_REPORTS = 25  # a lock file has thousands, and a report takes longer to write than to judge
_IDENTITY = ("target", "version", "subfolder", "need", "language")


def writes_reports(flow: Flow) -> bool:
    """True for the due-diligence flow and a team's copies of it."""
    return flow.input == "schemas.diligence.request:Request" and flow.digest is not None


def report_of(output: dict[str, Any]) -> Report:
    if output["format"] > REPORT_FORMAT:
        raise UsageError("This report was written by a newer repovet. Upgrade this one.")
    report = Report.model_validate(output)
    if why := REPOSITORY_UNREAD.of(report.facts) and REPOSITORY_UNREAD.note(report.facts):
        # A package is stored without the facts that only a repository has.
        report.facts = _all_unknown(str(why)) | report.facts
    return report


@lru_cache(maxsize=8)
def _all_unknown(why: str) -> dict[str, Fact]:
    return {name: declared.unknown(why) for name, declared in CATALOGUE.items()}


def rendered(report: Report, format: str, view: ReportView | None = None) -> str:
    """Formats that are given the same `view` share the work on it."""
    if format == "json":
        return report.model_dump_json(indent=2) + "\n"
    if format in REPORT_FORMATS:
        shared = view or traced_within_the_page(report)
        return (to_markdown if format == "md" else to_html)(report, lambda _: shared)
    raise UsageError(f"A report has no format {format!r}. Choose from {', '.join(REPORT_FORMATS)}.")


def summary_of(
    ledger: Ledger,
    batch_id: str,
    stems: dict[str, str] | None = None,
    exceptions: Sequence[Suppression] | None = None,
    fail_on: str | None = None,
    *,
    ignores_base: bool = False,
) -> Summary:
    """`exceptions` and `fail_on` replace those that the batch was submitted with.

    With `ignores_base`, each assessment of a change, earlier versions included, stands for itself.
    """
    batch = ledger.views.batch(batch_id)
    options = ledger.batches.terms(batch.id).options
    is_whole_list = options.base is None
    previous_id = _previous_batch(ledger, batch.id) if is_whole_list else None
    with speaking(options.language):
        entries, departed = _entries(ledger, batch, previous_id, stems or {})
    accepted = from_stored(options.exceptions) if exceptions is None else exceptions
    if ignores_base and not is_whole_list:
        entries = [replace(entry, row=entry.row.model_copy(update={"change": None})) for entry in entries]
    gate = gate_terms(ledger, batch.id, entries, fail_on)
    if not is_whole_list:  # its rows are compared with the base, not with their last assessments
        entries = [replace(entry, changes=(), earlier=()) for entry in entries if not entry.row.is_base]
    today = datetime.now(UTC).date()
    ranked = summarise(
        batch.name, entries, accepted, today, options.language, is_whole_list, options.stale_inputs
    )
    summary = replace(
        ranked,
        departed=departed,
        previous_batch_id=previous_id,
        gate=replace(gate, base=None) if ignores_base else gate,
        paths=options.paths,
        report_of=report_reader(ledger.views, [str(one.entries[0].run_id) for one in ranked.assessed]),
    )
    if summary.gate.base:
        with speaking(options.language):
            note_changes(summary)
    return summary


def _previous_batch(ledger: Ledger, batch_id: str) -> str | None:
    found = Lineage(ledger.database).previous_batch(batch_id)
    terms = ledger.batches.terms(found) if found else None
    return found if terms and writes_reports(terms.flow) and terms.options.base is None else None


def _entries(
    ledger: Ledger, batch: StoredBatch, previous_id: str | None, stems: Mapping[str, str]
) -> tuple[list[Entry], list[Entry]]:
    """Those of the batch's rows, and those of the rows that have left the list, each with its changes."""
    parse_row = cache(Row.model_validate_json)  # most rows are those of the batch before
    parse_usage = cache(Usage.model_validate_json)

    def rows_of(batch_id: str) -> list[tuple[str | None, Row]]:
        return [(line.run_id, parse_row(line.content_json)) for line in ledger.views.rows(batch_id)]

    lineage, rows = Lineage(ledger.database), rows_of(batch.id)
    runs = {run.id: run for run in ledger.views.outcomes(batch.id)}
    digests = {
        run.id: Digest.model_validate_json(run.digest_json) for run in runs.values() if run.digest_json
    }
    lists = None
    if previous_id:
        lists = ListComparison(lineage, batch, rows, (previous_id, rows_of(previous_id)), digests)
    changed = {}
    if len(ledger.views.batches(limit=2)) > 1:  # in CI, the ledger is new
        changed = changes_of(lineage, digests, lists.baselines() if lists else {})

    def entry(run_id: str | None, row: Row) -> Entry:
        if run_id is None or (run := runs.get(run_id)) is None:
            return Entry(row, run_id)
        earlier, changes = changed.get(run_id) or RunChanges()
        return Entry(
            row,
            run_id,
            state=run.state,
            error=run.error,
            digest=digests.get(run_id),
            usage=parse_usage(run.usage_json) if run.usage_json else None,
            stem=stems.get(run_id),
            changes=changes,
            earlier=earlier,
        )

    entries = [entry(run_id, row) for run_id, row in rows]
    return (lists.with_changes(entries), lists.departures()) if lists else (entries, [])


class Exporter:
    def __init__(self, ledger: Ledger, folder: Path) -> None:
        self.ledger = ledger
        self.folder = folder
        self.stems: dict[str, str] = {}  # by run
        self._taken: set[str] = set()
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(
                f"Cannot use {folder} for reports: {error.strerror}. Pass another --out."
            ) from error

    def write_batch(self, batch_id: str, without: Collection[str] = ()) -> None:
        """With the runs whose redo is unfinished."""
        unwanted = {*without, *self.ledger.views.baseline_ids(batch_id)}
        self.write_runs(one for one in self.ledger.views.run_ids_with_output(batch_id) if one not in unwanted)

    def write_foremost(self, summary: Summary, run_ids: Collection[str]) -> None:
        """Writes these runs' reports, and links the summary to them. Of many, only the most urgent few."""
        chosen = [one for one in summary.assessed if one.entries[0].run_id in run_ids]
        if len(chosen) > MAX_PACKAGE_REPORTS:
            chosen = [one for one in chosen[:MAX_PACKAGE_REPORTS] if one.needs_attention]
        self.write_runs(str(one.entries[0].run_id) for one in chosen)
        for one in chosen:
            one.entries = [replace(entry, stem=self.stems.get(str(entry.run_id))) for entry in one.entries]

    def write_runs(self, run_ids: Iterable[str]) -> None:
        remaining = (run_id for run_id in run_ids if run_id not in self.stems)
        while some := list(itertools.islice(remaining, REPORTS_AT_A_TIME)):
            outputs = self.ledger.views.outputs(some)
            for run_id in filter(outputs.__contains__, some):
                self.write_report(report_of(outputs[run_id]))

    def write_report(self, report: Report) -> Path:
        stem = self.stems[report.run_id] = self._free_stem(report)
        view = traced_within_the_page(report)
        for format in REPORT_FORMATS:
            self.write_file(f"{stem}.{format}", rendered(report, format, view).encode())
        return self.folder / f"{stem}.md"

    def write_summary(self, summary: Summary, formats: Iterable[str] = ()) -> None:
        for format in {"csv", "html", *formats}:
            self.write_file(f"summary.{suffix_of(format)}", write(summary, format))

    def write_file(self, name: str, content: bytes) -> None:
        # Renamed into place: no reader sees half a file, and a link left under that name is not followed.
        unfinished = self.folder / f".{name}.{os.getpid()}.part"
        try:
            unfinished.unlink(missing_ok=True)
            unfinished.write_bytes(content)
            unfinished.replace(self.folder / name)
        except OSError as error:
            raise UsageError(
                f"Cannot write {self.folder / name}: {error.strerror}. "
                "The reports are safe in the ledger: `repovet report --out DIR` writes them again."
            ) from error

    def _free_stem(self, report: Report) -> str:
        """An earlier report of the same day is replaced only by one about the very same thing."""
        plain = file_stem(f"{report.name}-{report.version}" if report.version else report.name, report.as_of)
        stems = itertools.chain([plain], (f"{plain}-{number}" for number in itertools.count(2)))
        stem = next(s for s in stems if s.casefold() not in self._taken and self._may_replace(s, report))
        self._taken.add(stem.casefold())
        return stem

    def _may_replace(self, stem: str, report: Report) -> bool:
        try:
            earlier = from_json((self.folder / f"{stem}.json").read_bytes())
            return all(earlier[field] == getattr(report, field) for field in _IDENTITY)
        except FileNotFoundError:
            return True
        except (OSError, ValueError, LookupError, TypeError):
            return False
