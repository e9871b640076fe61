"""Roll-outs, pins for a label, the backend's token, and the rest of the call that a render gives."""

import json

import pytest
from sqlalchemy import update

from kairo.storage.tables import declarations
from tests.support.site import refused

SUBJECTS = [f"user-{number}" for number in range(30)]
MODELS = """
    source: {reference: here, checked: 2027-01-01}
    vendors: [{id: lab, inference: local}]
    models:
      - {id: a, vendor: lab, capabilities: [text]}
      - {id: b, vendor: lab, capabilities: [text], aliases: [bee]}
      - {id: c, vendor: lab, capabilities: [text]}
      - {id: old, vendor: lab, capabilities: [text], status: retired}
"""


@pytest.fixture(scope="module")
def kairo(unsynced):
    site = unsynced
    site.write("models.yaml", MODELS)
    site.write("model_policies.yaml", "ordered: {models: [old, c, bee]}")
    for body in ("one", "two"):
        for key in ("sticky", "ended", "pinned", "whole"):
            site.prompt(key, body)
        site.prompt("named", "{{tenant_name}}", context_kind="kairo.tenant_context")
        site.sync()
    site.ada = site.member("ada", "acme", "tenant_admin")
    site.bob = site.member("bob", "beta")
    site.backend = site.member("backend", portal_role="portal_backend")
    return site


def chosen(site, key, token=None, **fields):
    answer = site.call("prompts.render", token, key=key, **fields)
    assert answer["text"] == ("one", "two")[answer["version"] - 1]
    return answer["version"], answer["selected_by"], answer.get("arm")


def test_raising_the_percentage_moves_nobody_back_and_the_summary_counts_each_arm(kairo):
    kairo.call("prompts.labels.set", key="sticky", label="production", version=1)
    before, candidates = set(), 0
    for percent in (30, 70):
        kairo.call("prompts.rollouts.set", key="sticky", label="production", version=2, percent=percent)
        got = {one: chosen(kairo, "sticky", label="production", subject=one) for one in SUBJECTS}
        assert set(got.values()) == {(1, "label", "stable"), (2, "label", "candidate")}
        now = {one for one in SUBJECTS if got[one][0] == 2}
        assert before < now
        before, candidates = now, candidates + len(now)
    counts = kairo.call("executions.summary", key="sticky")["items"]
    assert [(row["label"], row["version"], row["arm"], row["count"], row["failed"]) for row in counts] == [
        ("production", 1, "stable", 60 - candidates, 0),
        ("production", 2, "candidate", candidates, 0),
    ]
    assert kairo.call("executions.summary", kairo.ada, key="sticky") == {"items": []}
    assert "user-" not in json.dumps(kairo.items("executions.list", key="sticky"))
    assert chosen(kairo, "sticky", label="production") == (1, "label", "stable")
    assert chosen(kairo, "sticky", subject=SUBJECTS[0]) == (2, "active", None)


def test_a_rollout_can_keep_a_tenant_together(kairo):
    kairo.call("prompts.rollouts.set", key="whole", version=1, percent=10, sticky_by="tenant")
    assert kairo.call("prompts.rollouts.set", key="whole", version=1, percent=50)["sticky_by"] == "tenant"
    alone = chosen(kairo, "whole", kairo.ada)
    assert {chosen(kairo, "whole", kairo.ada, subject=one) for one in SUBJECTS[:10]} == {alone}
    assert kairo.items("prompts.rollouts.list", key="whole") == [
        {
            "key": "whole",
            "label": None,
            "stable_version": 2,
            "version": 1,
            "percent": 50,
            "sticky_by": "tenant",
        }
    ]


def test_every_move_of_the_stable_version_ends_its_rollout(kairo):
    labelled = {"key": "ended", "label": "live"}
    kairo.call("prompts.labels.set", version=2, **labelled)
    for place, end in (
        (labelled, lambda: kairo.call("prompts.rollouts.remove", **labelled)),
        (labelled, lambda: kairo.call("prompts.labels.set", version=2, **labelled)),
        (labelled, lambda: kairo.call("prompts.labels.remove", **labelled)),
        ({"key": "ended"}, lambda: kairo.call("prompts.activate", key="ended", version=2)),
        ({"key": "ended"}, lambda: kairo.release("ended", "three")),
    ):
        kairo.call("prompts.rollouts.set", version=1, percent=100, **place)
        assert chosen(kairo, **place)[::2] == (1, "candidate")
        end()
        assert kairo.items("prompts.rollouts.list", key="ended") == []
    assert len(kairo.items("audit.list", target="ended", action="prompt.rollout.ended")) == 5


def test_new_text_can_reach_a_percentage_first_without_a_label(kairo):
    def synced(body):
        kairo.prompt("staged", body, auto_activate=False)
        [change] = kairo.call("registry.sync")["changes"]
        return change["version"], change.get("staged_version")

    assert [synced("one"), synced("two")] == [(1, None), (1, 2)]
    assert chosen(kairo, "staged") == (1, "active", None)
    kairo.call("prompts.rollouts.set", key="staged", version=2, percent=100)
    assert synced("three") == (1, 3)
    assert chosen(kairo, "staged") == (2, "active", "candidate")
    # Back to the active text, which aborts the roll-out.
    assert synced("one") == (1, None)
    assert chosen(kairo, "staged") == (1, "active", None)


def test_what_cannot_be_rolled_out_is_refused(kairo):
    for code, token, fields in (
        ("invalid_input", None, {"version": 2}),
        ("invalid_input", None, {"percent": 101}),
        ("label_not_found", None, {"label": "typo"}),
        ("forbidden", kairo.ada, {}),
        ("forbidden", kairo.backend, {}),
    ):
        with refused(code):
            kairo.call(
                "prompts.rollouts.set", token, **{"key": "pinned", "version": 1, "percent": 5} | fields
            )


def test_a_pin_holds_for_its_label_and_wins_over_a_rollout(kairo):
    place = {"key": "pinned", "label": "production"}
    with refused("label_not_found"):
        kairo.call("prompts.pins.set", kairo.ada, version=1, **place)
    kairo.call("prompts.labels.set", version=1, **place)
    kairo.call("prompts.pins.set", kairo.ada, version=1, **place)
    kairo.call("prompts.rollouts.set", version=2, percent=100, **place)
    assert chosen(kairo, token=kairo.ada, **place) == (1, "pin", None)
    assert chosen(kairo, token=kairo.backend, tenant="acme", **place) == (1, "pin", None)
    assert chosen(kairo, token=kairo.bob, **place) == (2, "label", "candidate")
    assert chosen(kairo, "pinned", kairo.ada) == (2, "active", None)
    assert [pin["label"] for pin in kairo.items("prompts.pins.list", kairo.ada)] == ["production"]
    with refused("pin_not_found"):
        kairo.call("prompts.pins.remove", kairo.ada, key="pinned")
    kairo.call("prompts.pins.remove", kairo.ada, **place)
    assert chosen(kairo, token=kairo.ada, **place)[0] == 2


def test_a_backend_renders_and_reads_for_any_tenant_and_does_no_more(kairo):
    assert kairo.call("prompts.render", kairo.backend, key="named", tenant="beta")["text"] == "Beta"
    [row] = kairo.items("executions.list", key="named")
    assert (row["actor"], row["tenant"]) == ("backend@example.com", "beta")
    kairo.call("config.set", key="colour", value="red", tenant="beta")
    assert kairo.call("config.get", kairo.backend, key="colour", tenant="beta")["value"] == "red"
    assert kairo.items("features.list", kairo.backend, tenant="beta")
    confined = kairo.member("backend", "acme")
    for token in (kairo.ada, confined, kairo.member("plain")):
        with refused("forbidden"):
            kairo.call("prompts.render", token, key="named", tenant="beta")
    for capability, fields in (("config.set", {"key": "a", "value": 1}), ("executions.list", {})):
        with refused("forbidden"):
            kairo.call(capability, kairo.backend, tenant="beta", **fields)
    with refused("forbidden"):
        admin = kairo.member("root", "acme", portal_role="portal_admin")
        kairo.call("users.update", admin, email="ada@example.com", portal_role="portal_backend")
    with refused("tenant_not_found"):
        kairo.call("prompts.render", kairo.backend, key="named", tenant="nobody")
    kairo.call("tenants.create", id="late")
    kairo.call("tenants.update", id="late", status="suspended")
    with refused("tenant_suspended"):
        kairo.call("prompts.render", kairo.backend, key="named", tenant="late")


def test_a_render_gives_the_whole_call_and_tags_make_no_version(kairo):
    call = {
        "parameters": {"temperature": 0.2},
        "tools": [{"name": "find"}],
        "output_schema": {"type": "object"},
    }
    history = [{"role": "assistant", "content": None, "tool_calls": [{"id": "c"}], "refusal": None}]
    chat = {"messages": [{"placeholder": "history"}], "placeholders": {"history": {"type": "messages"}}}
    for described in ({}, {"tags": ["Sales", "é"], "metadata": {"owner": ["ada"]}}):
        kairo.prompt("call", None, **call, **chat, **described)
        kairo.sync()
    answer = kairo.call("prompts.render", key="call", values={"history": history})
    assert answer == answer | call | described | {"version": 1, "messages": history}
    assert kairo.call("prompts.get", key="call")["messages"] == chat["messages"]
    found = [len(kairo.items("prompts.list", tag=tag)) for tag in ("Sales", "é", "sales", "Sale")]
    assert found == [1, 1, 0, 0]


def test_a_policy_orders_its_models_and_the_explanation_comes_on_request(kairo):
    kairo.prompt("routed", "text", model_policy_key="ordered")
    kairo.sync()
    brief, whole = (kairo.call("prompts.render", key="routed", explain=one)["model"] for one in (False, True))
    assert [one["id"] for one in (brief["selected"], *brief["fallbacks"])] == ["c", "b"]
    assert brief["warnings"][0] == "old is listed earlier, but fails the lifecycle check: retired."
    assert brief["excluded"] == []
    assert whole == kairo.call("models.route", models=["old", "c", "bee"])
    assert [(one["model"], one["check"]) for one in whole["excluded"]] == [
        ("a", "model"),
        ("old", "lifecycle"),
    ]
    assert "unusable-model" in [one["code"] for one in kairo.call("registry.check")["diagnostics"]]

    # An older replica, whose files lack the policy, and which does not know one of its keys.
    kairo.write("model_policies.yaml", "{}")
    with kairo.connection() as connection:
        stored = {"require": [], "models": ["c"], "newer": 1}
        connection.execute(update(declarations).filter_by(kind="policy").values(document=stored))
    assert kairo.call("prompts.render", key="routed")["model"]["selected"]["id"] == "c"


def test_a_render_does_not_grow_with_the_catalogue(laptop):
    brief, whole = (
        laptop.call("prompts.render", key="example.extract_contact", values={"text": "a"}, explain=explain)
        for explain in (False, True)
    )
    few, all_of_them = (
        [(one["vendor"], one["id"]) for one in answer["model"]["fallbacks"]] for answer in (brief, whole)
    )
    assert few[:3] == all_of_them[:3] and dict(few[::-1]) == dict(all_of_them[::-1])
    assert len(json.dumps(brief)) < len(json.dumps(whole)) / 3
