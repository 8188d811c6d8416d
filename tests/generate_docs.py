"""Writes the parts of the docs that come from the code: `python -m tests.generate_docs`."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from schemas.diligence.facts import catalogue
from schemas.diligence.report import RISK_CLASSES, Report
from schemas.policy import Policy
from workers.tools.policy.completeness import DECIDING_FACTS
from workers.tools.policy.table import rules

DOCS = Path(__file__).parents[1] / "docs"
GENERATED = "<!-- Everything below is written by `python -m tests.generate_docs`. -->\n"

FACTS_INTRODUCTION = """\
# Facts

A report's `facts` maps each id below to a measured value.

| Field | Meaning |
|---|---|
| `value`, `unit` | Null unless `status` is `known` |
| `status` | `known`, `unknown` (could not tell) or `not_applicable`; the last two never mean zero |
| `note` | Why it has this value, or why it has none |
| `sample_size` | How many items a median or share rests on |
| `step`, `source`, `citations` | Which step measured it, from what, and where to check |

"Weight" is a fact's part of a report's [completeness](verdicts.md#completeness), out of 100.

"""


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    return "".join(
        "| " + " | ".join(" ".join(str(cell).split()).replace("|", "\\|") for cell in line) + " |\n"
        for line in lines
    )


def facts_page() -> str:
    by_source: dict[str, list[list[object]]] = {}
    for name, fact in catalogue().items():
        row = [f"`{name}`", fact.label, fact.unit or "", DECIDING_FACTS.get(name, ""), fact.definition]
        by_source.setdefault(f"From {fact.source} (step `{fact.step}`)", []).append(row)
    headers = ["Id", "Label", "Unit", "Weight", "Definition"]
    sections = (f"\n## {title}\n\n{table(headers, rows)}" for title, rows in by_source.items())
    return FACTS_INTRODUCTION + GENERATED + "".join(sections)


def verdicts_page() -> str:
    written = (DOCS / "verdicts.md").read_text("utf-8").partition(GENERATED)[0]
    settings = [
        [
            f"`{name}`",
            "unset" if field.default is None else f"`{json.dumps(field.default)}`",
            field.description,
        ]
        for name, field in Policy.model_fields.items()
    ]
    rows = [
        [risk or "", f"`{rule.id}`", f"`{rule.when}`", rule.level, rule.ceiling]
        for risk in (*RISK_CLASSES, None)
        for rule in rules()
        if rule.risk == risk
    ]
    return (
        f"{written}{GENERATED}\n## Settings\n\n{table(['Name', 'Default', 'Meaning'], settings)}"
        f"\n## The table\n\n{table(['Risk', 'Rule', 'When', 'Level', 'Best verdict'], rows)}"
    )


def report_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(schema | Report.model_json_schema(mode="serialization"), indent=2) + "\n"


PAGES = {"facts.md": facts_page, "verdicts.md": verdicts_page, "report.schema.json": report_schema}

if __name__ == "__main__":
    for page, generate in PAGES.items():
        (DOCS / page).write_text(generate(), "utf-8")
