import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from tests.support.past_work import add_batch, add_call, add_step, end_batch
from tests.support.projects import build_project
from workers.telemetry import run_exporter

REPLY = json.dumps({"choices": [{"message": {"content": "the answer"}, "finish_reason": "stop"}]})


@pytest.fixture
def collected(monkeypatch):
    """The bodies that a collector on loopback receives."""
    bodies = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            assert self.path == "/v1/traces"
            bodies.append(self.rfile.read(int(self.headers["content-length"])))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Collector) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield bodies
        server.shutdown()


def export_a_run(ledger, collected):
    batch = add_batch(ledger, "owner/widget")
    run = f"{batch}-1"
    add_step(ledger, run, "forge", seconds=2, ago=50, kind="tool", state="failed", error="no route")
    add_step(ledger, run, "recon", seconds=10, ago=30)
    add_step(ledger, run, "render", state="pending")
    request = {"messages": [{"role": "user", "content": "private code"}]}
    add_call(ledger, run, "recon", ago=39, seconds=3, request=request, reply=REPLY)
    add_call(ledger, run, "recon", ago=35, kind="tool", name="read_file", request={"path": "private code"})
    end_batch(ledger, batch)
    exporter = run_exporter(ledger)
    exporter.export("no such run")
    exporter.export(run)
    exporter.close()
    [resource] = ExportTraceServiceRequest.FromString(b"".join(collected)).resource_spans
    assert attributes(resource.resource)["service.name"] == "repovet"
    return {span.name: span for span in resource.scope_spans[0].spans}


def attributes(holder):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in holder.attributes}


def seconds(span):
    return round((span.end_time_unix_nano - span.start_time_unix_nano) / 1e9)


def test_a_run_is_one_trace_with_its_true_times_and_no_prompt(embedded, collected):
    spans = export_a_run(embedded.ledger, collected)

    names = {span.span_id: name for name, span in spans.items()}
    assert {name: (names.get(span.parent_span_id), seconds(span)) for name, span in spans.items()} == {
        "invoke_workflow due-diligence": (None, pytest.approx(52, abs=2)),
        "execute_tool forge": ("invoke_workflow due-diligence", 2),
        "invoke_agent recon": ("invoke_workflow due-diligence", 10),
        "chat deepseek-flash": ("invoke_agent recon", 3),
        "execute_tool read_file": ("invoke_agent recon", 0),
    }
    assert len({span.trace_id for span in spans.values()}) == 1
    assert spans["execute_tool forge"].status == Status(code=Status.STATUS_CODE_ERROR, message="no route")
    chat = spans["chat deepseek-flash"]
    assert chat.kind == Span.SPAN_KIND_CLIENT
    expected = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "deepseek",
        "gen_ai.request.model": "deepseek-flash",
        "gen_ai.usage.input_tokens": 100,
        "gen_ai.usage.output_tokens": 10,
    }
    assert expected.items() <= attributes(chat).items()
    assert not any(text in b"".join(collected) for text in (b"private code", b"the answer"))


def test_prompts_and_replies_are_sent_on_request(embedded, collected, monkeypatch):
    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "True")
    chat = attributes(export_a_run(embedded.ledger, collected)["chat deepseek-flash"])

    asked = {"role": "user", "parts": [{"type": "text", "content": "private code"}]}
    assert json.loads(chat["gen_ai.input.messages"]) == [asked]
    assert json.loads(chat["gen_ai.output.messages"])[0]["parts"][0]["content"] == "the answer"


def test_a_command_sends_its_trace_before_it_exits(embedded, collected, tmp_path):
    embedded.run("assess", build_project(tmp_path / "owner" / "widget").path, "--offline")

    sent = ExportTraceServiceRequest.FromString(b"".join(collected)).resource_spans
    names = [span.name for resource in sent for span in resource.scope_spans[0].spans]
    assert (names.count("invoke_workflow due-diligence"), names.count("invoke_agent file_review")) == (1, 3)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("EXPORTER_OTLP_ENDPOINT", ""),
        ("SDK_DISABLED", "true"),
        ("TRACES_EXPORTER", "none"),
        ("EXPORTER_OTLP_PROTOCOL", "grpc"),
    ],
)
def test_the_standard_variables_switch_traces_off(collected, monkeypatch, name, value):
    monkeypatch.setenv(f"OTEL_{name}", value)
    assert run_exporter(None) is None
