"""Jinja environments in which whatever a template prints is escaped for its format.

Both offer `say` and `ui.j2`: the same macros, written once for each format.
HTML pages extend `page.html.j2`, which carries the stylesheet.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from jinja2.compiler import CodeGenerator
from jinja2.runtime import Context
from markupsafe import Markup, escape

from orchestrator.reports import charts, treemap
from orchestrator.reports.escaping import markdown_code, markdown_text, safe_url, shorten, terminal_text
from schemas.language import current_language, say

_SHARED = Path(__file__).with_name("templates")
_TEXTS_KEPT = 4096  # labels, headings and sources, which every report repeats


class _EscapingOnce(CodeGenerator):
    """What `finalize` returns is escaped already, so Jinja need not copy it once more."""

    def _output_child_pre(self, *_: Any) -> None:
        self.write("environment.finalize(")

    def _output_child_post(self, *_: Any) -> None:
        self.write(")")


class _DirectCalls(Context):
    """Jinja asks each callable whether it wants the context, which costs more than most calls. None does."""

    def call(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        if options:
            options.pop("_loop_vars", None)
            options.pop("_block_vars", None)
        return function(*arguments, **options)


@cache
def stylesheet() -> Markup:
    return Markup((_SHARED / "html" / "style.css").read_text("utf-8"))


def html_environment(*folders: Path) -> Environment:
    """Templates are looked up in `folders`, then among the shared ones."""
    environment = _environment([*folders, _SHARED / "html"], _for_html)
    environment.globals |= {"stylesheet": stylesheet, "charts": charts, "treemap": treemap}
    return environment


def markdown_environment(*folders: Path) -> Environment:
    """Pass what it renders through `tidy_markdown`. Join escaped parts by printing them, not with `~`."""
    environment = _environment([*folders, _SHARED / "markdown"], _for_markdown)
    environment.filters["code"] = lambda text: Markup(markdown_code(text))
    return environment


def tidy_markdown(text: str) -> str:
    """Drop the template's own indentation and spare blank lines."""
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.strip() for line in text.split("\n"))).strip() + "\n"


def _for_html(value: object) -> str:
    if isinstance(value, Markup):
        return value
    return str(value) if type(value) in (int, float) else _html_text(str(value))


@lru_cache(maxsize=_TEXTS_KEPT)
def _html_text(text: str) -> Markup:
    return escape(terminal_text(text))


def _for_markdown(value: object) -> Markup:
    return value if isinstance(value, Markup) else _markdown_text(str(value))


@lru_cache(maxsize=_TEXTS_KEPT)
def _markdown_text(text: str) -> Markup:
    return Markup(markdown_text(text))


def _environment(folders: list[Path], finalize: Any) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(folders),
        autoescape=True,
        finalize=finalize,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        # Compiling takes far longer than rendering. The result depends on the format and on this file.
        bytecode_cache=FileSystemBytecodeCache(
            pattern=f"repovet{finalize.__name__}-{Path(__file__).stat().st_mtime_ns}-%s"
        ),
    )
    environment.code_generator_class = _EscapingOnce
    environment.context_class = _DirectCalls
    environment.globals |= {"say": say, "language": current_language}
    environment.filters |= {"safe_url": safe_url, "shorten": shorten}
    return environment
