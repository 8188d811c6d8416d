"""A run step by step, and how two runs differ."""

import difflib
import json
from collections.abc import Iterator
from typing import Any

from orchestrator.ledger import Ledger
from orchestrator.ledger.records import StoredExchange

_ANSWERED = ("valid", "invalid", "corrected", "reused")


def _usd(micros: int | None) -> float | None:
    return None if micros is None else micros / 1e6


def _exchange(exchange: StoredExchange) -> dict[str, Any]:
    fields = ("kind", "name", "state", "started_at", "seconds", "input_tokens", "output_tokens", "error")
    return {field: getattr(exchange, field) for field in fields} | {
        "is_rejected": exchange.kind == "model" and exchange.state in _ANSWERED and bool(exchange.error),
        "cost_usd": _usd(exchange.cost_micros),
        "request": exchange.request,
        "reply": exchange.reply,
    }


def trace_of(ledger: Ledger, run_id: str) -> list[dict[str, Any]]:
    """All that the ledger has of each step, as JSON data."""
    by_step: dict[str, list[StoredExchange]] = {}
    for exchange in ledger.views.exchanges(run_id):
        by_step.setdefault(exchange.step, []).append(exchange)
    trace = []
    for step in ledger.views.steps(run_id):
        exchanges = by_step.get(step.key, [])
        costs = [exchange.cost_micros for exchange in exchanges]
        fields = ("key", "name", "queue", "state", "needs", "attempts", "degraded", "error", "started_at")
        trace.append(
            {field: getattr(step, field) for field in fields}
            | {
                "seconds": step.finished_at and step.started_at and step.finished_at - step.started_at,
                "tokens": sum(exchange.input_tokens + exchange.output_tokens for exchange in exchanges),
                "cost_usd": None if None in costs else _usd(sum(filter(None, costs))),
                "reused_from": step.origin_run,
                "setbacks": step.history.log if step.history else [],
                "input": step.input,
                "output": step.output,
                "exchanges": [_exchange(exchange) for exchange in exchanges],
            }
        )
    return trace


def differences(ledger: Ledger, first: str, second: str) -> Iterator[tuple[str, list[str]]]:
    """Each step of either run, with the lines in which its state and output differ."""
    sides = [
        {
            step.key: {"state": step.state, "error": step.error, "output": step.output}
            for step in ledger.views.steps(run)
        }
        for run in (first, second)
    ]
    for key in sides[0] | sides[1]:
        if all(key in side for side in sides):
            before, after = (
                json.dumps(side[key], indent=1, ensure_ascii=False).split("\n") for side in sides
            )
            yield (
                key,
                [] if before == after else list(difflib.unified_diff(before, after, n=2, lineterm=""))[2:],
            )
        else:
            yield key, [f"only in {first if key in sides[0] else second}"]
