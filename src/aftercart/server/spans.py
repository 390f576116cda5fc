"""Each turn's trace as OpenTelemetry spans. They carry names, codes and counts, and nothing that a customer wrote."""

import time

from aftercart.errors import InvalidInput
from aftercart.state.turns import Turn

try:
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
    from opentelemetry.trace import StatusCode, set_span_in_context
except ImportError as error:
    raise InvalidInput("otlp_url is set, so run: pip install '.[otel]' in aftercart's folder.") from error


class Spans:
    def __init__(self, url: str) -> None:
        self._provider = TracerProvider(resource=Resource.create({"service.name": "aftercart"}))
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(url)))
        self._tracer = self._provider.get_tracer("aftercart")

    def export(self, turn: Turn) -> None:
        began = time.time_ns() - int(turn.ms * 1e6)
        about: dict[str, str | int | float] = {
            "aftercart.trace_id": turn.trace_id,
            "aftercart.intent": turn.topic,
            "aftercart.prompts": turn.versions.prompts,
            "aftercart.flags": ",".join(turn.flags),
            "aftercart.cost_usd": turn.usage.cost_usd,
            "gen_ai.usage.input_tokens": turn.usage.input_tokens,
            "gen_ai.usage.output_tokens": turn.usage.output_tokens,
        }
        node = root = self._tracer.start_span("turn", attributes=about, start_time=began)
        for step in turn.steps:
            parent = set_span_in_context(node if step.is_call else root)
            span = self._tracer.start_span(f"{step.graph}.{step.name}", parent, start_time=began + int(step.at * 1e6))
            span.set_attributes({"aftercart.result": step.result or "", "aftercart.attempt": step.attempt})
            if step.is_call and step.result:
                span.set_status(StatusCode.ERROR)
            span.end(began + int((step.at + step.ms) * 1e6))
            node = node if step.is_call else span
        root.end(began + int(turn.ms * 1e6))

    def close(self) -> None:
        self._provider.shutdown()
