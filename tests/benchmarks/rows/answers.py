"""The test model's replies: every list and text as long as its schema allows, and true to the prompt."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256

import httpx

from tests.benchmarks.rows.bench import ROOT

_SENTENCE = "The parts are kept apart and a reader can follow how they work together. "
_SCORES = dict.fromkeys(("architecture", "naming", "tests", "docs", "complexity"), 3)


def _prose(characters):
    return _SENTENCE * (characters // len(_SENTENCE))


def _recon(prompt):
    numbers = re.findall(r"^#(\d+) ", prompt, re.M)[:5]
    notable = [{"number": int(number), "why": _prose(240)} for number in numbers]
    return {"summary": _prose(1200), "notable_issues": notable, "fit": "unknown", "fit_reason": _prose(400)}


def _file_review(prompt):
    lines = re.findall(r"^(\d+)\| +([^\[\n]{20,120})$", prompt, re.M)
    remarks = [
        {"line": int(number), "quote": quote, "text": _prose(280)}
        for number, quote in lines[:: len(lines) // 5 + 1]
    ]
    return {"risks": remarks[:3], "highlights": remarks[3:5], **_SCORES}


def _code_review(prompt):
    def chosen(kind, count):
        found = re.findall(rf"^\[(\w+)\] {kind}:", prompt, re.M)
        return [{"id": each, "text": _prose(280)} for each in found[:count]]

    return {"risks": chosen("risk", 5), "strengths": chosen("highlight", 3)}


def _health(prompt):
    return {"text": _prose(1000), "facts": re.findall(r"^(\w+): \d", prompt, re.M)[:16]}


def _analyst(prompt):
    verdict = re.search(r"Best allowed verdict: (\w+)", prompt)[1]
    facts = re.findall(r"^(\w+): \d", prompt, re.M)[:16]
    texts = {"conclusion": _SENTENCE, "reasoning": _prose(900)}
    return {"raised_risks": [], "verdict": verdict, "facts": facts, **texts}


_BY_SCHEMA = {
    "ReconReply": _recon,
    "FileReviewReply": _file_review,
    "CodeReviewReply": _code_review,
    "HealthReply": _health,
    "AnalystReply": _analyst,
}


def full(call):
    prompt = call.messages[0]["content"]
    if "note" in call.schema["properties"]:  # a light role; the hash keeps later prompts apart
        return {"note": sha256(prompt.encode()).hexdigest()[:16]}
    return _BY_SCHEMA[call.schema_name](prompt)


def at_limit(call):
    """Padded, so that the server bills the call's whole output limit."""
    return json.dumps(full(call)).ljust(4 * call.max_output_tokens)


@dataclass(frozen=True)
class ModelProcess:
    pid: int
    url: str
    environment: dict

    def stats(self):
        return httpx.get(f"{self.url}/stats", trust_env=False).json()


@contextmanager
def model_process(latency_seconds=0, answer="full"):
    command = [sys.executable, "-m", "tests.support.model_server", f"--answer={__name__}:{answer}"]
    command.append(f"--latency-seconds={latency_seconds}")
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as process:
        try:
            model = ModelProcess(process.pid, **json.loads(process.stdout.readline()))
            yield model
            violations = model.stats()["violations"]
            assert not violations, violations[0]
        finally:
            process.kill()
