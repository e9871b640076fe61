"""Files and streams."""

import base64
import re

import httpx2
import pytest
from playwright.sync_api import expect

from tests.support.servers import wait_for

CONTENT = bytes(range(256)) + b"\r\n\n"
FILE = {"name": "naïve (1).bin", "mimeType": "application/x-sample", "buffer": CONTENT}


def test_a_file_goes_up_and_comes_down_unchanged(console, workshop_url):
    console.open(workshop_url, "master", "files.put?key=from-cockpit")
    console.control("content").set_input_files(FILE)
    console.submit()
    assert console.json() == {"name": FILE["name"], "media_type": FILE["mimeType"], "size": len(CONTENT)}

    console.go("files.get?key=from-cockpit")
    console.submit()
    with console.page.expect_download() as download:
        console.press(f"Download {FILE['name']}")
    assert download.value.suggested_filename == FILE["name"]
    assert download.value.path().read_bytes() == CONTENT


def test_a_slow_transfer_shows_its_progress_and_can_be_cancelled(console, context, workshop_url):
    def limit(bytes_per_second):
        speeds = {"downloadThroughput": bytes_per_second, "uploadThroughput": bytes_per_second}
        network.send("Network.emulateNetworkConditions", {"offline": False, "latency": 0, **speeds})

    def cancel(verb):
        limit(20_000)
        console.front.locator("[type=submit]").click()
        expect(console.answer).to_contain_text(re.compile(rf"{verb} [\d.]+ kB of 2\.0 MB \(\d+%\)"))
        console.press("Cancel")
        expect(console.answer).to_contain_text("Cancelled")
        limit(-1)

    network = context.new_cdp_session(console.page)
    network.send("Network.enable")
    console.open(workshop_url, "master", "files.put?key=slow")
    console.control("content").set_input_files(FILE | {"buffer": bytes(2_000_000)})
    cancel("Sent")
    expect(console.answer).to_contain_text("may have happened")
    console.submit()
    console.press("Send again")
    assert console.json()["size"] == 2_000_000
    console.go("files.get?key=slow")
    cancel("Received")


def test_multipart_keeps_files_and_line_breaks(console, workshop_url):
    console.open(workshop_url, "master", "files.attach?title=one%0Atwo")
    for name in ("a.bin", 'é "b".bin'):
        console.press("Add item")
        console.field("files").locator("input").last.set_input_files(FILE | {"name": name})
    console.submit()
    answer = console.json()
    assert answer["title"] == "one\ntwo"
    assert [file["name"] for file in answer["files"]] == ["a.bin", 'é "b".bin']
    assert {base64.b64decode(file["data"]) for file in answer["files"]} == {CONTENT}


@pytest.mark.parametrize(("name", "first"), [("events", 0), ("lines", {"side": 0})])
def test_a_stream_shows_its_items_and_then_its_failure(console, workshop_url, name, first):
    console.open(workshop_url, "master", f"count.{name}?to=5&fail_at=3").submit()
    expect(console.answer).to_contain_text("Failed: 3 items")
    expect(console.answer.get_by_role("alert")).to_contain_text("Degrees: 3")
    assert console.json()[0] == first
    console.fill(fail_at="")
    console.submit()
    expect(console.answer).to_contain_text("Ended: 5 items")


def test_stopping_or_leaving_an_endless_stream_ends_its_handler(console, workshop):
    with workshop.serve() as url:

        def running():
            return httpx2.get(f"{url}/v1/count/running").json()

        console.open(url, "master", "count.events").submit()
        expect(console.answer).to_contain_text("the last 1,000 are kept")
        assert running() == 1
        expect(console.answer.get_by_text("Stop")).to_be_in_viewport()
        console.press("Stop")
        expect(console.answer.locator(".tally")).to_be_focused()
        expect(console.answer.locator("li").last).to_be_in_viewport()
        wait_for(lambda: running() == 0)
        expect(console.answer.locator("li")).to_have_count(1000)

        console.submit()
        expect(console.answer).to_contain_text("Receiving")
        console.go("files")
        wait_for(lambda: running() == 0)
