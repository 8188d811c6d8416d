"""The summary of a batch: ranked by what needs attention, and led by what changed."""

from orchestrator.reports.batch.changes import Change
from orchestrator.reports.batch.entries import Alarm, Assessed, Entry, Summary
from orchestrator.reports.batch.exceptions import Acceptance, read_exceptions
from orchestrator.reports.batch.formats import FORMATS, write
from orchestrator.reports.batch.phrases import exception_draft
from orchestrator.reports.batch.summary import failing, summarise
from orchestrator.reports.batch.terminal import renderable

__all__ = [
    "FORMATS",
    "Acceptance",
    "Alarm",
    "Assessed",
    "Change",
    "Entry",
    "Summary",
    "exception_draft",
    "failing",
    "read_exceptions",
    "renderable",
    "summarise",
    "write",
]
