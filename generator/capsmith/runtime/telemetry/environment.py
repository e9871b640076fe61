"""A trace's context in environment variables."""

import os
import re


def inherited_context() -> dict[str, str]:
    """What the parent process, such as a CI job, passed on in `TRACEPARENT` and its like."""
    values = {
        name: os.environ.get(name.upper(), "").strip() for name in ("traceparent", "tracestate", "baggage")
    }
    return {name: value for name, value in values.items() if re.fullmatch("[ -~]+", value)}
