"""Follows docs/writing-flows.md as a reader would."""

import re
import shlex
from pathlib import Path

from tests.support.model_server import ModelServer
from tests.support.projects import build_project

PAGE = Path(__file__).parents[2] / "docs" / "writing-flows.md"


def follow(product, sentence, language, block, target):
    """Returns what the last command printed, if the block holds commands."""
    if language == "sh":
        commands = block.replace("pallets/flask", f"{target} --offline").splitlines()
        return [product.run(*shlex.split(command)[1:]).stdout for command in commands][-1]
    name, *quoted = re.findall("`(.+?)`", sentence)
    file = product.folder / name
    if "above the line" in sentence:
        block = file.read_text().replace(f"  {quoted[0]}\n", f"{block}\n  {quoted[0]}\n")
    elif "replace" in sentence:
        block = file.read_text().replace(quoted[0], block.strip())
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(block)
    return None


def answer(call):
    if call.schema_name == "newcomer":
        return {"ease": "hard", "obstacles": ["No install command."]}
    return (
        {"summary": f"In short: {call.messages[0]['content'].count('tea')} teas."}
        if call.schema_name == "summariser"
        else None
    )


def test_both_walk_throughs(embedded, tmp_path):
    target = build_project(tmp_path / "widget").path
    (embedded.folder / "handbook.md").write_text("# Morning\n\ntea tea tea\n\n# Evening\n\ntea\n")
    with ModelServer(answer) as model:
        embedded.environment |= model.environment
        for sentence, language, block in re.findall(
            r"(?m)^(.+)\n\n```(\w+)\n((?s:.+?))```", PAGE.read_text()
        ):
            printed = follow(embedded, sentence, language, block, target)

    [report] = embedded.folder.glob("repovet-reports/due-diligence-*.md")
    assert re.search(r"(?s)## Getting started\n.*hard.*No install command\.", report.read_text())
    assert printed.split("\n\n")[:5] == [
        "In short: 2 teas.",
        "## Morning",
        "In short: 3 teas.",
        "## Evening",
        "In short: 1 teas.",
    ]
    files = [file for file in (embedded.folder / "summarise").rglob("*") if file.is_file()]
    assert sum(len(file.read_text().splitlines()) for file in files) < 60
