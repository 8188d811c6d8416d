"""A run's spans, in OpenTelemetry's GenAI conventions.

They are built from the ledger once the run has ended, with their true times. So a run is one whole trace
however many workers took part or died, and no message has to carry a trace context.
"""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import SpanKind, StatusCode, set_span_in_context

from orchestrator.ledger import Ledger
from orchestrator.ledger.records import StoredExchange, StoredStep
from workers.network.proxies import route_requests
from workers.providers.model import split_name

log = logging.getLogger("repovet.telemetry")

Attributes = dict[str, Any]

_NAME_ATTRIBUTES = {
    "invoke_workflow": "gen_ai.workflow.name",
    "invoke_agent": "gen_ai.agent.name",
    "execute_tool": "gen_ai.tool.name",
    "chat": "gen_ai.request.model",
}


class RunExporter:
    def __init__(self, ledger: Ledger, with_content: bool) -> None:
        self._ledger = ledger
        self._with_content = with_content
        ours = Resource.create({"service.name": "repovet", "service.version": version("repovet")})
        self._provider = TracerProvider(resource=ours.merge(OTELResourceDetector().detect()))
        route_requests()
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = self._provider.get_tracer("repovet")

    def export(self, run_id: str) -> None:
        """Queue the run's trace. It never raises, and never waits for the collector."""
        try:
            self._run(run_id)
        except Exception as error:
            log.warning("trace.failed", extra={"run": run_id, "error": repr(error)})

    def close(self) -> None:
        """Send what is queued."""
        self._provider.shutdown()

    def _run(self, run_id: str) -> None:
        views = self._ledger.views
        run, exchanges = views.run(run_id), views.exchanges(run_id)
        if run.id != run_id:
            return  # a duplicate, whose original has its own trace
        # Generation 0 marks a step that was filled in, or that a replay copied.
        steps = [step for step in views.steps(run_id) if step.generation]
        end = run.finished_at or self._ledger.now()
        times = (min((step.started_at for step in steps if step.started_at), default=end), end)
        about = {"repovet.run": run.id, "repovet.batch": run.batch_id, "repovet.label": run.label}
        flow = views.batch(run.batch_id).flow
        with self._span(Context(), "invoke_workflow", flow, times, about, run.error) as root:
            for step in steps:
                self._step(root, step, exchanges, end)

    def _step(
        self, parent: Context, step: StoredStep, exchanges: list[StoredExchange], run_end: float
    ) -> None:
        if step.started_at is None:
            return
        own = [each for each in exchanges if each.step == step.key and each.started_at >= step.started_at]
        operation = "invoke_agent" if step.action.kind == "role" else "execute_tool"
        about = {f"repovet.{name}": getattr(step, name) for name in ("queue", "attempts", "degraded")}
        about |= {"repovet.step": step.key, "repovet.degraded_by": step.error if step.degraded else None}
        times = (step.started_at, step.finished_at or run_end)
        error = step.error if step.state == "failed" else None
        with self._span(parent, operation, step.name, times, about, error) as inside:
            for exchange in own:
                times = (exchange.started_at, exchange.started_at + (exchange.seconds or 0))
                described = self._chat(exchange) if exchange.kind == "model" else self._tool(exchange)
                operation, name, about = described
                about["repovet.outcome"] = exchange.state
                with self._span(inside, operation, name, times, about, _error_of(exchange)):
                    pass

    def _chat(self, exchange: StoredExchange) -> tuple[str, str, Attributes]:
        provider, model = split_name(exchange.name)
        about = {
            "gen_ai.provider.name": provider.name,
            "gen_ai.output.type": "json",
            "gen_ai.usage.input_tokens": exchange.input_tokens,
            "gen_ai.usage.output_tokens": exchange.output_tokens,
            "gen_ai.usage.cost": None if exchange.cost_micros is None else exchange.cost_micros / 1e6,
        }
        if self._with_content:
            turns = exchange.request["messages"]
            about["gen_ai.input.messages"] = json.dumps([_message(t["role"], t["content"]) for t in turns])
            if system := exchange.request.get("system"):
                about["gen_ai.system_instructions"] = json.dumps(_message("system", system)["parts"])
            if exchange.reply:
                completion = provider.decode(json.loads(exchange.reply))
                ending = {"finish_reason": "error" if completion.problem else "stop"}
                about["gen_ai.output.messages"] = json.dumps(
                    [_message("assistant", completion.text) | ending]
                )
        return "chat", model, about

    def _tool(self, exchange: StoredExchange) -> tuple[str, str, Attributes]:
        content = {
            "gen_ai.tool.call.arguments": json.dumps(exchange.request),
            "gen_ai.tool.call.result": exchange.reply,
        }
        return "execute_tool", exchange.name, content if self._with_content else {}

    @contextmanager
    def _span(
        self,
        parent: Context,
        operation: str,
        name: str,
        times: tuple[float, float],
        about: Attributes,
        error: str | None,
    ) -> Iterator[Context]:
        about = about | {"gen_ai.operation.name": operation, _NAME_ATTRIBUTES[operation]: name}
        span = self._tracer.start_span(
            f"{operation} {name}",
            parent,
            SpanKind.CLIENT if operation == "chat" else SpanKind.INTERNAL,
            {key: value for key, value in about.items() if value is not None},
            start_time=round(times[0] * 1e9),
        )
        if error:
            span.set_attribute("error.type", about.get("repovet.outcome", "failed"))
            span.set_status(StatusCode.ERROR, error)
        yield set_span_in_context(span, parent)
        span.end(round(times[1] * 1e9))


def _message(role: str, text: str) -> dict[str, Any]:
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def _error_of(exchange: StoredExchange) -> str | None:
    if exchange.error and exchange.state in ("valid", "reused"):
        return "the reply did not pass the checks"  # their findings quote it, and content needs consent
    return exchange.error or ("the reply was lost" if exchange.state == "lost" else None)
