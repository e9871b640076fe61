"""OpenTelemetry's context, for a program that uses it. No other program imports anything."""

import sys
from importlib import import_module


def trace_headers() -> dict[str, str]:
    """`traceparent`, and whatever else the configured propagators carry."""
    headers: dict[str, str] = {}
    if "opentelemetry.context" in sys.modules and import_module("opentelemetry.context").get_current():
        import_module("opentelemetry.propagate").inject(headers)
    return headers
