"""What is stored after an operator's clicks, in a service that has almost no hints."""

import json
import re
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect

from tests.cockpit.console import Console
from tests.support.project import Project

HANDLERS = {
    "__init__": """
        from capsmith.runtime import Caller

        db = {}

        def authenticate(state, token):
            return None if token in db["revoked"] else Caller(token.partition("-")[0])

        def sent(request):
            return request.model_dump(exclude_unset=True)
    """,
    "state": """
        from desk import db

        def state_reset(ctx, request):
            def note(id, workspace, title):
                return dict(id=id, workspace=workspace, title=title, status="open", text="Body", revision=1)

            notes = [note(1, "north", "Kelp"), note(2, "south", "Moss"), note(3, "north", "Fern")]
            options = {"colour@": "grey", "colour@north": "blue", "size@": "small"}
            card = {"id": 1, "front": "Q", "back": "A", "starred": False}
            db.update(notes=notes, options=options, cards=[card], patches=[], letters=[], revoked=[])

        def state_dump(ctx, request):
            return db

        def state_revoke(ctx, request):
            db["revoked"].append(request.token)
    """,
    "options": """
        from desk import db

        def option(name, workspace):
            own = workspace if f"{name}@{workspace}" in db["options"] else None
            value = db["options"][f"{name}@{own or ''}"]
            return {"name": name, "value": value, "level": "workspace" if own else "site", "workspace": own}

        def slot(request):
            return f"{request.name}@{request.workspace if request.level == 'workspace' else ''}"

        def options_list(ctx, request):
            return [option(name, request.workspace) for name in ("colour", "size")]

        def options_get(ctx, request):
            return option(request.name, request.workspace)

        def options_set(ctx, request):
            db["options"][slot(request)] = request.value

        def options_remove(ctx, request):
            del db["options"][slot(request)]
    """,
    "notes": """
        from desk import db, sent

        def notes_list(ctx, request):
            found = [
                {key: note[key] for key in ("id", "workspace", "title", "status")}
                for note in db["notes"]
                if request.workspace in (None, note["workspace"]) and (request.search or "") in note["title"]
            ]
            start = int(request.cursor or 0)
            end = start + request.limit
            return {"items": found[start:end], "next_cursor": str(end) if end < len(found) else None}

        def notes_get(ctx, request):
            return next(note for note in db["notes"] if note["id"] == request.id)

        def notes_add(ctx, request):
            db["notes"].append({"id": len(db["notes"]) + 1, "status": "open", **sent(request)})

        def notes_update(ctx, request):
            db["patches"].append(sent(request))
            note = notes_get(ctx, request)
            note.update(sent(request), revision=note["revision"] + 1)
            return note

        def notes_remove(ctx, request):
            db["notes"].remove(notes_get(ctx, request))

        def notes_purge(ctx, request):
            db["notes"] = [note for note in db["notes"] if request.workspace not in (None, note["workspace"])]
    """,
    "cards": """
        from desk import db, sent

        def cards_list(ctx, request):
            return db["cards"]

        def cards_replace(ctx, request):
            db["cards"] = [sent(request)]
    """,
    "letters": """
        from desk import db
        from desk_api.errors import Unfit

        def letters_schema(ctx, request):
            return {
                "type": "object",
                "required": ["subject"],
                "$defs": {"tone": {"enum": ["warm", "curt"]}},
                "properties": {
                    "subject": {"type": "string", "description": "What it is about."},
                    "copies": {"type": "integer", "default": 2},
                    "tone": {"$ref": "#/$defs/tone"},
                    "version": {"type": "string"},
                },
            }

        def letters_write(ctx, request):
            if request.gaps.get("subject") == "unfit":
                faults = [{"field": "version", "message": "is needed here"}]
                raise Unfit(faults=faults, remarks=[{"file": "a.txt", "line": 7}])
            db["letters"].append(request.gaps)
            return request.gaps
    """,
}


class Desk:
    def __init__(self, url, client):
        self.url, self.client = url, client

    def __getitem__(self, table):
        return self.client.get("/state").json()[table]

    def titles(self):
        return [note["title"] for note in self["notes"]]

    def revoke(self, token):
        self.client.post("/revoked", json={"token": token}).raise_for_status()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    spec = (Path(__file__).parent / "desk" / "spec.yaml").read_text()
    project = Project(tmp_path_factory.mktemp("desk"), spec, HANDLERS)
    with project.serve() as url, httpx2.Client(base_url=url) as client:
        yield Desk(url, client)


@pytest.fixture
def desk(server):
    server.client.post("/state").raise_for_status()
    return server


def test_a_filter_goes_with_each_row_and_button(console, desk):
    console.open(desk.url, "ada", "options.list?workspace=north")
    assert "Remove" not in console.entries("size"), "an inherited row has nothing to remove"
    console.act("size", "Set")
    console.fill(value="large")
    console.submit()
    console.escape()
    assert desk["options"] == {
        "colour@": "grey",
        "colour@north": "blue",
        "size@": "small",
        "size@north": "large",
    }

    console.rows.get_by_role("link", name="colour").click()
    expect(console.answer.locator("dl")).to_contain_text("blue")
    console.press("Remove")
    console.submit()
    expect(console.front).to_contain_text(re.compile("colour.*north.*blue"))
    console.press("Remove")
    expect(console.page).to_have_url(re.compile(r"#/options.list\?workspace=north$"))
    assert desk["options"] == {"colour@": "grey", "size@": "small", "size@north": "large"}


def test_a_sweep_keeps_the_filter_and_says_what_it_will_hit(console, desk):
    console.open(desk.url, "ada", "notes")
    console.fill(workspace="north", search="Kelp")
    console.submit()
    console.press("More")
    console.choose("Purge")
    console.fill(workspace="")
    console.submit()
    expect(console.front).to_contain_text(
        re.compile("all workspaces.*Not limited by the page's filter on search")
    )
    assert console.violations() == []
    console.press("Cancel")
    console.escape()
    console.press("More")
    console.choose("Purge")
    expect(console.control("workspace")).to_have_value("north")
    console.submit()
    console.press("Purge")
    console.settle()
    assert desk.titles() == ["Moss"]


def test_a_removal_names_its_row_and_hands_the_focus_to_the_next(console, desk):
    console.open(desk.url, "ada", "notes.remove?id=3").submit()
    expect(console.front).to_contain_text("Fern")
    console.press("Cancel")

    console.go("notes.list?limit:=2")
    console.press("Load more")
    expect(console.page.get_by_label("Details of 3")).to_be_focused()
    console.act("2", "Remove")
    console.submit()
    expect(console.front).to_contain_text("Moss")
    console.press("Remove")
    console.settle()
    console.escape()
    expect(console.page.get_by_label("Actions for 3")).to_be_focused()
    assert desk.titles() == ["Kelp", "Fern"]


def test_an_update_starts_from_the_present_values_and_sends_what_changed(console, desk):
    console.open(desk.url, "ada", "notes.list?status=open").act("1", "Update")
    expect(console.control("text")).to_have_value("Body")
    expect(console.control("title")).to_be_focused()
    expect(console.control("id")).not_to_be_editable()
    console.submit()
    expect(console.front).to_contain_text("Nothing has changed")
    console.fill(title="Kelp forest")
    console.submit()
    console.press("Back to the form")
    console.fill(text="")
    console.submit()
    console.escape()

    console.go("notes.update")
    console.fill(id="2")
    console.page.keyboard.press("Tab")
    expect(console.control("title")).to_have_value("Moss")
    console.control("status").select_option("done")
    console.submit()
    assert desk["patches"] == [
        {"id": 1, "title": "Kelp forest", "revision": 1},
        {"id": 1, "text": None, "revision": 2},
        {"id": 2, "status": "done", "revision": 1},
    ]


def test_a_switch_on_a_replacing_call_keeps_the_other_values(console, desk):
    switch = console.open(desk.url, "ada", "cards").page.get_by_role("switch")
    switch.dblclick()
    expect(switch).to_be_checked()
    assert console.violations() == []
    assert desk["cards"] == [{"id": 1, "front": "Q", "back": "A", "starred": True}]


def test_a_change_is_not_made_twice_unasked(console, desk):
    console.open(desk.url, "ada", "notes.add?workspace=north")
    console.fill(title="Once")
    console.front.locator("[type=submit]").dblclick(delay=150)
    expect(console.answer).to_contain_text("Done")
    console.control("title").press("Enter")
    expect(console.front).to_contain_text("was just done with the same input")
    console.press("Cancel")
    assert desk.titles().count("Once") == 1

    console.page.route("**/notes", lambda route: (route.fetch(), route.abort()), times=1)
    console.fill(title="Cut")
    console.submit()
    expect(console.answer).to_contain_text("may have happened")
    console.submit()
    expect(console.front).to_contain_text("may already have happened")
    assert desk.titles().count("Cut") == 1


def test_line_breaks_are_kept_and_a_pattern_is_put_in_words(console, desk):
    console.open(desk.url, "ada", "notes.add?workspace=north")
    for key in ("title", "key"):
        console.page.evaluate("navigator.clipboard.writeText('one\\ntwo')")
        console.control(key).press("ControlOrMeta+v")
    console.fill(code="abc")
    console.submit()
    expect(console.field("code").locator(".field-error")).to_have_text(
        "This is not in the expected form. Three capital letters."
    )
    console.fill(code="")
    console.submit()
    assert (desk["notes"][-1]["title"], desk["notes"][-1]["key"]) == ("one\ntwo", "one\ntwo")

    console.fill(count="many")
    console.submit()
    expect(console.answer).to_be_empty()


def test_a_map_takes_its_fields_from_a_schema(console, desk):
    console.open(desk.url, "ada", "letters.write/form?name=thanks")
    expect(console.field("subject")).to_contain_text(re.compile("text.*required.*What it is about"))
    expect(console.control("copies")).to_have_attribute("placeholder", "2")
    console.fill(subject="unfit")
    console.submit()
    expect(console.field("gaps", "version")).to_contain_text("is needed here")
    expect(console.front.locator(".invalid")).to_have_count(1)
    expect(console.answer).to_contain_text("File: a.txtLine: 7")
    assert console.violations() == []

    console.fill(subject="[URGENT] Server is down", copies="3")
    console.control("tone").select_option("curt")
    console.submit()
    assert desk["letters"] == [{"subject": "[URGENT] Server is down", "copies": 3, "tone": "curt"}]


def test_text_stays_out_of_the_history_and_is_not_run_again_nor_left_for_the_next(console, desk):
    page = console.open(desk.url, "ada", "letters.write/form?name=thanks").page
    console.fill(subject="Salary")
    console.submit()
    console.press("Copy link")
    link = page.evaluate("navigator.clipboard.readText()")
    assert "Salary" in link and "Salary" not in page.url

    console.go("notes")
    console.fill(search="Kelp")
    console.submit()
    assert "Kelp" not in page.url
    page.reload()
    expect(console.rows).to_have_count(1)
    page.go_back()
    expect(console.control("subject")).to_have_value("Salary")
    page.reload()
    expect(console.control("subject")).to_have_value("Salary")
    assert len(desk["letters"]) == 1

    page.goto(link)
    expect(console.answer).to_contain_text("Salary")
    assert "Salary" not in page.url
    console.press("Sign out", page)
    assert page.url.endswith("#/")
    assert page.evaluate("JSON.stringify(sessionStorage)") == "{}"
    page.go_back()
    assert "letters" in page.url
    console.sign_in("bob")
    console.settle()
    assert "letters" not in page.url
    console.go("letters.write/form?name=thanks")
    expect(console.control("subject")).to_have_value("")
    assert len(desk["letters"]) == 2


def test_typing_survives_escape_and_the_end_of_a_session(console, context, desk):
    page = console.open(desk.url, "ada-1", "notes").page
    console.press("Add")
    console.fill(title="Half", count="1,5", key="hush")
    console.escape()
    console.press("Add")
    for key, text in {"title": "Half", "count": "1,5", "key": "hush"}.items():
        expect(console.control(key)).to_have_value(text)
    kept = page.evaluate("dispatchEvent(new Event('pagehide')), JSON.stringify(sessionStorage)")
    assert "Half" in kept and "hush" not in kept

    other = Console(context.new_page()).open(desk.url, at="notes")
    expect(other.rows).to_have_count(3)
    desk.revoke("ada-1")
    console.fill(workspace="north", count="")
    for each in (console, other):
        each.submit()
        expect(each.front).to_contain_text("Your session has ended")
    other.press("Close")
    other.submit()
    other.sign_in("ada-2")
    expect(console.control("title")).to_have_value("Half")
    console.submit()
    assert json.dumps(desk["notes"][-1]).count("hush") == 1
