"""A flow's output as Markdown, by the flow's own template. Whatever the template prints stays text."""

import json
import re
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template
from markupsafe import Markup

from orchestrator.engine.expressions import sandbox
from orchestrator.reports.escaping import markdown_code, markdown_text, terminal_text
from schemas import language
from schemas.errors import PermanentError

_CODE_SPAN = re.compile(r"(?<![^\s(])`([^`\n]{1,200})`(?![^\s.,;:)?!'])")


def _printed(value: object) -> str:
    return value if isinstance(value, Markup) else "" if value is None else markdown_text(value)


def _prose(text: str) -> Markup:
    """Keeps paragraphs and code spans, and nothing else that Markdown would act on."""
    return Markup("\n\n".join(filter(None, map(_line, re.split(r"\n[ \t\r]*\n", text)))))


def _line(text: str) -> Markup:
    parts = _CODE_SPAN.split(terminal_text(text))
    escaped = []
    for index, part in enumerate(parts):
        if index % 2:
            escaped.append(markdown_code(part))
        else:
            escaped.append(" " * part.startswith(" ") + markdown_text(part) + " " * part[1:].endswith(" "))
    return Markup("".join(escaped))


def _quoted(value: Any) -> Markup:
    """For front matter: JSON is YAML."""
    tidy = [terminal_text(item) for item in value] if isinstance(value, list) else terminal_text(value)
    return Markup(json.dumps(tidy, ensure_ascii=False).replace("<", "\\u003c"))


def _mermaid(text: str) -> Markup:
    return Markup(re.sub(r"[^\w ./-]", lambda found: f"#{ord(found[0])};", terminal_text(text)))


@lru_cache(maxsize=32)
def compiled(template: str) -> Template:
    """Raises TemplateSyntaxError."""
    environment = sandbox(StrictUndefined)
    environment.finalize = _printed
    environment.filters |= {"prose": _prose, "line": _line, "quoted": _quoted, "mermaid": _mermaid}
    environment.filters["code"] = lambda text: Markup(markdown_code(text))
    return environment.from_string(template, {"say": language.say})


def to_document(template: str, output: Any) -> str:
    try:
        text = compiled(template).render(result=output)
    except Exception as error:
        raise PermanentError(f"The flow's template failed: {error}") from error
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"
