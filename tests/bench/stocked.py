"""The Kairo that is measured: any number of prompts, log rows, models and steps."""

import json

from tests.support.site import Site

TENANT = "tenant-0"
PAGE = 10
VALUES = {"customer": "Ada", "question": "When does the oak shelf ship?", "orders": ["A-17", "B-4"]}

_PLACEHOLDERS = {
    "customer": {"type": "string", "required": True},
    "question": {"type": "string", "required": True},
    "orders": {"type": "array"},
    "sentences": {"type": "number", "default": 3},
}
_BODY = """\
You answer questions for a furniture shop. Lead with the answer, in at most {{sentences}} sentences.
Say so when you do not know. Never invent a price, a date or a promise.
{{#orders}}
Open order: {{.}}
{{/orders}}
{{customer}} asks desk NN: {{question}}
"""
# A row a second, up to now. A hundred tenants take turns, a page at a time.
_FILL = f"""\
WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < :rows)
INSERT INTO {{table}} (at, tenant, actor, outcome, {{columns}})
SELECT datetime('now', (n - :rows) || ' seconds') || '.000000', 'tenant-' || (n / {PAGE} % 100),
    'user-' || (n % 1000) || '@example.com', 'succeeded', {{values}}
FROM numbers
"""
_LOGS = {
    "audit_events": {"action": "'config.set'", "target": "'setting.' || (n % 1000)", "details": "'{}'"},
    "executions": {"key": "'desk.' || (n % 10000)", "version": "1", "duration_ms": "1", "request_id": "n"},
}


def with_prompts(folder, count):
    return add_prompts(Site(folder), count)


def add_prompts(site, count):
    for number in range(count):
        site.prompt(f"desk.{number}", _BODY.replace("NN", str(number)), placeholders=_PLACEHOLDERS)
    site.sync()
    return site


def with_tenants(folder, count):
    """As many features as tenants, and each tenant has switched one off."""
    site = Site(folder)
    features = [{"key": f"f.n{number}", "module": "f", "name": "F"} for number in range(count)]
    site.write("features.yaml", json.dumps({"features": features}))
    for number in range(count):
        site.call("tenants.create", id=f"t{number}")
        site.call("config.set", key=f"features.f.n{number}.enabled", value=False, tenant=f"t{number}")
    return site


def rendered(number):
    """What only a render of this prompt holds."""
    return f"Ada asks desk {number}: When does the oak shelf ship?"


def fill_logs(site, rows, tables=tuple(_LOGS)):
    with site.connection() as connection:
        connection.exec_driver_sql("PRAGMA cache_size = -200000")
        connection.exec_driver_sql("DELETE FROM executions")  # The audit log can only grow.
        for table in tables:
            cells = _LOGS[table]
            filling = _FILL.format(table=table, columns=", ".join(cells), values=", ".join(cells.values()))
            connection.exec_driver_sql(filling, {"rows": rows})


def last_execution(site):
    with site.connection() as connection:
        return connection.exec_driver_sql("SELECT coalesce(max(id), 0) FROM executions").scalar()


def write_models(site, count):
    """Every second model has vision, so an answer lists half as fallbacks and half as excluded."""
    entries = (
        {
            "id": f"model-{number}",
            "vendor": "lab",
            "native_id": f"lab/{number}",
            "capabilities": ["text", "structured_output", "vision" if number % 2 else "tools"],
            "context_window": 200_000,
            "status": "available",
            "source": {"reference": "https://example.com/models", "checked": "2027-01-01"},
        }
        for number in range(count)
    )
    head = "version: 1\nvendors:\n  - {id: lab, title: Lab, inference: local}\nmodels:\n"
    site.write("models.yaml", head + "".join(f"  - {json.dumps(entry)}\n" for entry in entries))


def write_pipeline(site, count):
    """Each step reads the one before it, and keeps its result under a new name."""
    steps = [
        {
            "key": f"step_{number}",
            "type": "template",
            "template": f"{{{{customer}}}} is at step {number} of {count}",
            "output_mapping": {f"result_{number}": "result"},
        }
        | ({"when": {"path": f"result_{number - 1}", "exists": True}} if number > 1 else {})
        for number in range(1, count + 1)
    ]
    pipeline = {"key": f"pipeline.{count}", "name": "Pipeline", "execution_mode": "pipeline", "steps": steps}
    site.write(f"prompts/pipeline.{count}.yaml", json.dumps(pipeline | {"placeholders": _PLACEHOLDERS}))
