from collections.abc import Callable

from orchestrator.diligence.environments import REPORT_TEMPLATES, html_environment
from orchestrator.diligence.report.view import ReportView
from schemas.diligence.report import Report
from schemas.language import speaking


def traced_within_the_page(report: Report) -> ReportView:
    return ReportView(report, lambda fact: f"#fact-{fact.id}")


def to_html(report: Report, view_of: Callable[[Report], ReportView] = traced_within_the_page) -> str:
    """One self-contained page without scripts, in the report's own language.

    Figures link to the view's addresses, which are trusted: by default, to the page's own table of facts.
    """
    template = html_environment(REPORT_TEMPLATES).get_template("report.html.j2")
    with speaking(report.language):
        return template.render(report=report, view=view_of(report))
