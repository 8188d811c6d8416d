from collections.abc import Callable

from orchestrator.diligence.environments import REPORT_TEMPLATES, markdown_environment
from orchestrator.diligence.report.view import ReportView
from orchestrator.reports.templating import tidy_markdown
from schemas.diligence.report import Report
from schemas.language import speaking


def to_markdown(report: Report, view_of: Callable[[Report], ReportView] = ReportView) -> str:
    """The report in its own language."""
    template = markdown_environment(REPORT_TEMPLATES).get_template("report.j2")
    with speaking(report.language):
        return tidy_markdown(template.render(report=report, view=view_of(report)))
