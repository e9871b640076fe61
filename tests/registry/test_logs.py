import base64
import contextlib
import json
import tracemalloc
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import delete, exc, insert, update

from capsmith.spec import load_spec
from kairo.handlers import executions as execution_handlers
from kairo.storage import paging
from kairo.storage.tables import audit_events, executions
from tests.support.paths import ROOT
from tests.support.site import Refused, refused

SPEC = load_spec(ROOT / "spec/capabilities.yaml")
PAGED = {
    capability.name: {"key": "note"} if capability.name in ("prompts.versions.list", "config.history") else {}
    for capability in SPEC.capabilities.values()
    if capability.shape == "page"
}


@pytest.fixture(scope="module")
def filled(shared):
    shared.release("note", "one", "two", "three")
    # Collations disagree on the order of these.
    for tenant in ("a-b", "a_a", "aa"):
        token = shared.member(f"\u00e9{tenant}", tenant, "tenant_admin")
        shared.call("prompts.pins.set", token, key="note", version=1)
        shared.call("prompts.labels.set", key="note", label=tenant, version=1)
        shared.call("prompts.rollouts.set", key="note", label=tenant, version=2, percent=5)
        shared.call("prompts.render", token, key="note")
        shared.call("config.set", key=tenant.upper(), value=1)
        shared.call("config.set", key="note", value=tenant)
        shared.call("config.set", key=tenant.upper(), value=2, tenant=tenant)
    return shared


@pytest.mark.parametrize("capability", PAGED)
def test_pages_add_up_to_the_whole_list(filled, capability):
    whole, paged, cursor = filled.items(capability, **PAGED[capability]), [], {}
    assert len(whole) > 2
    while cursor.get("cursor", True):
        page = filled.call(capability, limit=2, **PAGED[capability], **cursor)
        paged += page["items"]
        cursor = {"cursor": page["next_cursor"]}
    assert paged == whole


@pytest.mark.parametrize("capability", PAGED)
def test_a_page_ends_early_at_its_size_and_nothing_is_skipped(filled, capability, monkeypatch):
    whole, paged, cursor = filled.items(capability, **PAGED[capability]), [], {}
    monkeypatch.setattr(paging, "PAGE_BYTES", 1)
    while cursor.get("cursor", True):
        page = filled.call(capability, limit=1000, **PAGED[capability], **cursor)
        [item] = page["items"]
        paged.append(item)
        cursor = {"cursor": page["next_cursor"]}
    assert paged == whole


def test_a_page_of_large_settings_loads_few_of_them(site):
    def peak_of_a_page():
        tracemalloc.start()
        page = site.call("config.list", prefix="large.")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert (len(page["items"]), bool(page["next_cursor"])) == (1, True)
        return peak

    peaks = []
    for numbers in (range(2), range(2, 12)):
        for number in numbers:
            site.call("config.set", key=f"large.{number}", value="x" * 700_000)
        peaks.append(peak_of_a_page())
    assert peaks[1] < 1.5 * peaks[0]


def test_answers_without_pages_do_not_parse_every_large_setting(site):
    backend, large = site.member("app", portal_role="portal_backend"), [{}] * 40_000
    site.call("tenants.create", id="acme")
    site.call("config.set", key="small", value="kept")
    site.call("config.set", key="large", value=large, tenant="acme")
    site.call("snapshot.get", backend)  # For its imports.
    site.call("config.set", key="small", value="still kept")
    tracemalloc.start()
    snapshot = site.call("snapshot.get", backend)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert json.loads(snapshot["tenants"]["acme"]["settings"]["large"]) == large
    assert peak < 50 * len(large)  # Less than the dicts alone would take.

    for key, length in (("long", 600_000), ("longer", 700_000)):
        site.call("config.set", key=key, value="x" * length)
    flags = {flag["key"]: flag for flag in site.call("ofrep.evaluate_all", backend)["flags"]}
    assert (flags["small"]["value"], len(flags["long"]["value"])) == ("still kept", 600_000)
    assert flags["longer"]["errorCode"] == "GENERAL"
    assert len(site.call("ofrep.evaluate", backend, key="longer")["value"]) == 700_000


def test_reported_counts_cannot_overflow_a_tally(site):
    token = site.member("ada")
    group = dict.fromkeys(["tenant", "label", "version", "selected_by", "arm"])
    group |= {"key": "absent", "error": "prompt_not_found", "rows": [{"at": 0, "duration_ms": 1, "count": 9}]}
    site.call("executions.record", token, batch=str(uuid.uuid4()), groups=[group])
    with site.connection() as connection:
        connection.exec_driver_sql(f"UPDATE audit_tallies SET count = {2**53 - 1}")
    site.call("executions.record", token, batch=str(uuid.uuid4()), groups=[group])
    assert [event["count"] for event in site.items("audit.list", target="absent")] == [2**53]


def test_a_members_repeats_share_a_record(site):
    site.prompt("note", "{{name}}", placeholders={"name": {"required": True}})
    site.sync()
    ada, bob = site.member("ada", "acme"), site.member("bob", "acme")

    def fail(token, times):
        for number in range(times):
            with refused("forbidden"):
                site.call("users.remove", token, email=f"{number}@example.com")
            with refused("prompt_not_found"):
                site.call("prompts.render", token, key=f"absent.{number}")
            with refused("placeholder_validation_failed"):
                site.call("prompts.render", token, key="note", values={f"other{number}": 1})

    fail(ada, 1)
    fail(bob, 1)
    since = datetime.now(UTC).isoformat()
    fail(ada, 4)

    def counts(actor, **filters):
        events = site.items("audit.list", actor=f"{actor}@example.com", **filters)
        return {event["target"]: event["count"] for event in events}

    assert counts("ada") == counts("ada", since=since) == {"users.remove": 5, "absent.0": 5, "note": 5}
    assert counts("bob") == {"users.remove": 1, "absent.0": 1, "note": 1}
    assert counts("bob", since=since) == {}
    assert len(site.items("executions.list")) == 12


def test_both_databases_sort_by_code_point(filled):
    keys = [entry["key"] for entry in filled.items("config.list")]
    assert keys == sorted(keys)


def encoded(position):
    return base64.urlsafe_b64encode(json.dumps(position).encode()).decode()


PARTS = st.one_of(
    st.sampled_from(["", "\0", "\ud800", "0001-01-01T00:00+14:00", "9999-12-31T23:59-12:00", "2027-01-01"]),
    st.sampled_from([-1, 0, 2**31, 2**63, 1.5, True, None, [], {}]),
    st.text(),
)


@settings(max_examples=120)
@given(capability=st.sampled_from(list(PAGED)), data=st.data())
def test_any_cursor_gives_a_page_or_a_clear_error(filled, capability, data):
    real = filled.call(capability, limit=1, **PAGED[capability])["next_cursor"]
    position = json.loads(base64.urlsafe_b64decode(real + "=="))
    position[data.draw(st.integers(1, len(position) - 1))] = data.draw(PARTS)
    forms = [st.just(encoded(position)), st.lists(PARTS).map(encoded), PARTS.map(encoded), st.text()]
    cursor = data.draw(st.one_of(*forms, st.integers(1, len(real)).map(lambda end: real[:end])))
    try:
        filled.call(capability, cursor=cursor, **PAGED[capability])
    except Refused as refusal:
        assert [error["field"] for error in refusal.problem.get("errors", [])] == ["cursor"], refusal.problem


def test_a_cursor_belongs_to_its_list(filled):
    with refused("invalid_input"):
        filled.call("users.list", cursor=filled.call("tenants.list", limit=1)["next_cursor"])


def test_filters(filled):
    events = filled.items("audit.list", action="prompt.pin.set")
    newest, middle, oldest = events
    assert filled.items("audit.list", actor="\u00c9AA@example.com") == [newest]
    assert filled.items("audit.list", tenant="a_a", target="note") == [middle]
    in_another_zone = datetime.fromisoformat(middle["at"]).astimezone(
        datetime.fromisoformat("2027-01-01T00:00-08:00").tzinfo
    )
    assert filled.items("audit.list", action="prompt.pin.set", since=in_another_zone.isoformat()) == [
        newest,
        middle,
    ]
    assert filled.items("audit.list", action="prompt.pin.set", until=middle["at"]) == [oldest]
    widest = {"since": "0001-01-01T00:00:00+14:00", "until": "9999-12-31T23:59:59-12:00"}
    assert filled.items("audit.list", action="prompt.pin.set", **widest) == events
    assert [row["tenant"] for row in filled.items("executions.list", key="note", tenant="aa")] == ["aa"]
    assert filled.items("executions.list", outcome="failed") == []


@pytest.mark.parametrize("statement", [delete(audit_events), update(audit_events).values(actor="other")])
def test_the_database_itself_keeps_the_audit_log_append_only(filled, statement):
    with pytest.raises(exc.DBAPIError, match="append-only"), filled.connection() as connection:
        connection.execute(statement)


def test_every_change_of_the_spec_is_audited(site):
    """Runs each example that changes something. A new capability without a record fails here."""
    site.release("example.summarize", "A second version")
    changed = 0
    for capability in SPEC.capabilities.values():
        for example in capability.examples if capability.effect != "read" else ():
            before = site.dump()
            with contextlib.suppress(Refused):
                site.call(capability.name, **example.input)
            after = site.dump()
            grew = len(after.pop("audit_events")) > len(before.pop("audit_events"))
            assert grew or after == before, capability.name
            changed += after != before
    assert changed >= 9


def test_pruning_deletes_only_what_is_old(site, monkeypatch):
    monkeypatch.setattr(execution_handlers, "PRUNED_AT_ONCE", 2)
    site.call("tenants.create", id="acme")
    row = {"key": "note", "actor": "a", "outcome": "succeeded", "duration_ms": 1, "request_id": "r"}
    ages = [(days, tenant) for days in (1, 29, 31, 32, 33) for tenant in ("acme", None)]
    with site.connection() as connection:
        rows = [row | {"at": datetime.now(UTC) - timedelta(days), "tenant": tenant} for days, tenant in ages]
        connection.execute(insert(executions), rows)
    assert site.call("executions.prune", older_than_days=30, tenant="acme")["deleted"] == 3
    assert site.call("executions.prune", older_than_days=30)["deleted"] == 3
    assert len(site.items("executions.list")) == 4
    assert (
        sum(event["details"]["deleted"] for event in site.items("audit.list", action="execution.log.pruned"))
        == 6
    )
