from tests.support.site import refused


def chosen(site, token=None, **choice):
    answer = site.call("prompts.render", token, key="note", **choice)
    shown = site.call("prompts.get", token, key="note", **choice)
    assert (shown["version"], shown["selected_by"]) == (answer["version"], answer["selected_by"])
    return answer["text"], answer["selected_by"]


def test_a_render_says_which_version_it_used_and_why(site):
    site.release("note", "one", "two", "three")
    pinned, other = site.member("ada", "acme", "tenant_admin"), site.member("bob", "globex")
    site.call("prompts.pins.set", pinned, key="note", version=1)
    site.call("prompts.labels.set", key="note", label="staging", version=2)

    assert chosen(site, other) == ("three", "active")
    assert chosen(site, pinned) == ("one", "pin")
    assert chosen(site, pinned, label="staging") == ("two", "label")
    assert chosen(site, pinned, version=3) == ("three", "version")
    logged = [(row["version"], row["selected_by"]) for row in site.items("executions.list")]
    assert logged == [(3, "version"), (2, "label"), (1, "pin"), (3, "active")]
    versions = site.items("prompts.versions.list", pinned, key="note")
    assert [(row["version"], row["active"], row["labels"], row["pinned"]) for row in versions] == [
        (3, True, [], False),
        (2, False, ["staging"], False),
        (1, False, [], True),
    ]
    assert not any(row["pinned"] for row in site.items("prompts.versions.list", other, key="note"))
    assert site.items("prompts.pins.list") == [
        {"key": "note", "tenant": "acme", "label": None, "version": 1, "active_version": 3}
    ]
    assert site.call("prompts.mcp.get", pinned, name="note")["messages"][0]["content"] == "one"

    for code, choice in (
        ("version_not_found", {"version": 4}),
        ("label_not_found", {"label": "absent"}),
        ("label_not_found", {"label": "staging", "version": 1}),
    ):
        with refused(code):
            chosen(site, pinned, **choice)
    site.call("prompts.pins.remove", pinned, key="note")
    assert chosen(site, pinned) == ("three", "active")


def test_an_activation_holds_until_the_file_changes(site):
    site.release("note", "one", "two")
    assert site.call("prompts.activate", key="note", version=1)["previous_version"] == 2
    site.sync()
    site.start("serve")
    site.prompt("note", "two", description="Only the description is new.")
    site.sync()
    assert chosen(site) == ("one", "active")
    site.release("note", "three")
    assert chosen(site) == ("three", "active")


def test_each_release_is_audited_once(site):
    site.release("note", "one", "two")
    site.call("tenants.create", id="acme")
    for _ in range(2):
        site.call("prompts.activate", key="note", version=1)
        site.call("prompts.labels.set", key="note", label="staging", version=1)
        site.call("prompts.pins.set", key="note", version=2, tenant="acme")
    assert site.call("prompts.labels.set", key="note", label="staging", version=2)["previous_version"] == 1
    site.call("prompts.labels.remove", key="note", label="staging")
    site.call("prompts.pins.remove", key="note", tenant="acme")
    events = site.items("audit.list", target="note")[-3::-1]
    assert [(event["action"], event["tenant"], event["details"].get("version")) for event in events] == [
        ("prompt.version.activated", None, 1),
        ("prompt.label.set", None, 1),
        ("prompt.pin.set", "acme", 2),
        ("prompt.label.set", None, 2),
        ("prompt.label.removed", None, None),
        ("prompt.pin.removed", "acme", None),
    ]


def test_comparing_defaults_to_the_last_release(shared):
    shared.release("compared", "Hello\nOne\n", "Hello\nTwo\n")
    answer = shared.call("prompts.compare", key="compared")
    assert (answer["from_version"], answer["to_version"]) == (1, 2)
    assert answer["changes"] == [{"part": "body", "kind": "changed"}]
    changed = ["".join(line.split()) for line in answer["diff"].splitlines()[2:] if line[0] in "+-"]
    assert changed == ["-One", "+Two"]


def test_a_version_keeps_what_it_included(shared):
    shared.prompt("letter", "Hello. {{> signature}}")
    shared.release("signature", "Old team", "New team")
    assert shared.call("prompts.render", key="letter")["text"] == "Hello. New team"
    assert shared.call("prompts.render", key="letter", version=1)["text"] == "Hello. Old team"
