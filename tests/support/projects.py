"""Small but whole projects for tests that assess something."""

import json
import re

from tests.support.repos import RepoBuilder

AS_OF = ("--offline", "--as-of", "2026-02-01")


def only_report(folder):
    [file] = folder.glob("due-diligence-*.json")
    return json.loads(file.read_text())


def source(name, functions=6):
    return f'"""The {name} module."""\n\n' + "\n\n".join(
        f'def {name}_{number}(value):\n    """Scale a value."""\n    if value > {number}:\n'
        f"        return value * {number}\n    return value\n"
        for number in range(functions)
    )


def build_project(path, modules=3, salt=""):
    """A living library, to be assessed as of 2026-02-01. Another `salt` gives other prompts."""
    repo = RepoBuilder(path)
    files = {f"widget/part{number}.py": source(f"part{number}{salt}") for number in range(modules)}
    files["README.md"] = f"# Widget\n\nWidget{salt} is a library that scales values for other programs.\n"
    files["pyproject.toml"] = '[project]\nname = "widget"\nversion = "1.0.0"\nlicense = "MIT"\n'
    files["tests/test_part0.py"] = "from widget import part0\n\n\ndef test_part0():\n    assert part0\n"
    repo.commit(files, date="2025-03-01")
    repo.commit({"widget/part0.py": source(f"part0{salt}", 7)}, date="2026-01-15")
    repo.tag("v1.0.0")
    return repo


def sound_answer(call):
    """A scripted reply to each due-diligence role that passes its checks."""
    fields = call.schema["properties"]
    if "verdict" in fields:
        verdict = re.search(r"Best allowed verdict: (\w+)", str(call.messages))[1]
        return {
            "raised_risks": [],
            "verdict": verdict,
            "conclusion": "The evidence decides.",
            "reasoning": "The facts agree.",
            "facts": [],
        }
    if "architecture" in fields:
        line, quote = re.search(r"(?m)^(\d+)\| (.*\w{4}.*)", call.messages[0]["content"]).groups()
        return {
            "risks": [{"line": int(line), "quote": quote[:200], "text": "This could be plainer."}],
            "highlights": [],
            **dict.fromkeys(("architecture", "naming", "tests", "docs", "complexity"), 4),
        }
    if "summary" in fields:
        return {"summary": "It scales values.", "notable_issues": [], "fit": "unknown", "fit_reason": ""}
    return {"text": "Work goes on.", "facts": []} if "text" in fields else {"risks": [], "strengths": []}
