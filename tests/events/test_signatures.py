"""The server and both clients, against each other and against the Standard Webhooks libraries."""

import json
import shutil
import sqlite3
import subprocess
import sys
import time
import tomllib
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from standardwebhooks import Webhook

from capsmith.runtime.checking import BrokenDeclaration
from capsmith.runtime.webhooks import new_secret
from tests.clients.callers import compile_typescript
from tests.clients.scripted import Scripted, answer
from tests.support.docs import blocks
from tests.support.paths import node_tool
from tests.support.project import Project

HERE = Path(__file__).parent
OLD, NEW = new_secret(), new_secret()
INVOICE = {"id": "żółć 💶", "total": "12.50", "serial": 2**60 + 1, "scan": "AP8="}
PAID = {"type": "invoice.paid", "timestamp": "2030-01-31T09:30:00Z", "data": INVOICE}


class Refused(Exception):
    pass


@pytest.fixture(scope="module")
def herald(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("herald"), HERE / "spec.yaml")


@pytest.fixture(scope="module")
def node(herald):
    package = herald.generated / "typescript"
    shutil.copy(HERE / "receiver.ts", package / "src")
    compile_typescript(package)
    command = ["node", HERE / "bridge.mjs", (package / "dist").as_uri(), node_tool("standardwebhooks")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:

        def call(*request):
            print(json.dumps(request), file=process.stdin, flush=True)
            reply = json.loads(process.stdout.readline())
            if "error" in reply:
                raise Refused(reply["error"])
            return reply["value"]

        yield call


@pytest.fixture(params=["python", "typescript"])
def receive(request, herald):
    """Either client's `verify`, with the event as JSON data."""
    if request.param == "typescript":
        node = request.getfixturevalue("node")
        return lambda body, headers, secret=OLD, **options: node("receive", body, headers, secret, options)

    def in_python(body, headers, secret=OLD, **options):
        try:
            event = herald.module("events").verify(body.encode(), headers, secret, **options)
        except Exception as error:
            raise Refused(f"{type(error).__name__}: {error}") from None
        data = event.data.model_dump() if hasattr(event.data, "model_dump") else event.data
        if event.type == "invoice.paid":
            data |= {"total": str(data["total"]), "serial": str(data["serial"]), "scan": list(data["scan"])}
        return vars(event) | {"data": data, "timestamp": event.timestamp.isoformat()}

    return in_python


def signed(document, secret=OLD, age=0):
    body = document if isinstance(document, str) else json.dumps(document, ensure_ascii=False)
    sent = int(time.time()) - age
    signature = Webhook(secret).sign("msg_1", datetime.fromtimestamp(sent, UTC), body)
    return body, {"Webhook-Id": "msg_1", "WEBHOOK-TIMESTAMP": str(sent), "webhook-signature": signature}


def test_both_libraries_verify_what_the_server_signs_with_either_secret(herald, node):
    happened = datetime.fromisoformat("2030-01-31T10:30:00+01:00")
    invoice = herald.module("models").Invoice(**INVOICE)
    message = herald.module("webhooks").sign_invoice_paid(invoice, [NEW, OLD], timestamp=happened)
    for secret in (OLD, NEW):
        assert Webhook(secret).verify(message.body, message.headers) == PAID | {
            "data": INVOICE | {"state": "paid"}
        }
        assert node("verify", secret, message.body.decode(), message.headers)["data"]["id"] == INVOICE["id"]
    assert message.headers["webhook-id"] == message.id
    assert "12.50" not in repr(message)


def test_a_client_verifies_what_both_libraries_and_the_server_sign(herald, receive, node):
    body, headers = signed(PAID)
    from_npm = node("sign", OLD, "msg_1", int(headers["WEBHOOK-TIMESTAMP"]), body)
    ours = [herald.module("webhooks").sign("msg_1", kept, [NEW, OLD]) for kept in (body.encode(), body)]
    for each in (headers, headers | {"webhook-signature": f"v1a,AAAA v1,é {from_npm}"}, *ours):
        event = receive(body, each)
        assert (event["id"], event["type"]) == ("msg_1", "invoice.paid")
        assert datetime.fromisoformat(event["timestamp"]) == datetime.fromisoformat(PAID["timestamp"])
        assert event["data"] == INVOICE | {"serial": str(2**60 + 1), "scan": [0, 255], "state": "paid"}


def test_typescript_takes_the_headers_of_fetch(node):
    assert node("receive", *signed(PAID), OLD, {"fetch": True})["id"] == "msg_1"


@pytest.mark.parametrize(
    "secret",
    [[NEW, OLD], f" {OLD}\r\n", OLD.removeprefix("whsec_").rstrip("=")],
    ids=["two", "padded", "bare"],
)
def test_a_secret_may_be_one_of_two_or_as_people_paste_it(receive, secret):
    assert receive(*signed(PAID), secret)["id"] == "msg_1"


@pytest.mark.parametrize("secret", ["", "whsec_", "whsec_not base64", [], None, [OLD, ""]], ids=range(6))
def test_a_bad_secret_is_not_blamed_on_the_request(receive, secret):
    with pytest.raises(Refused, match=r"(Value|Type)Error: A webhook secret"):
        receive("{}", {}, secret)


@pytest.mark.parametrize(
    ("document", "options", "changed", "cause"),
    [
        (PAID, {"secret": NEW}, {}, "No signature matches"),
        (PAID, {}, {"Webhook-Id": "msg_2"}, "No signature matches"),
        (PAID, {}, {"webhook-signature": "v1,"}, "No signature matches"),
        (PAID, {}, {"webhook-signature": ""}, "webhook-signature is missing"),
        (PAID, {}, {"WEBHOOK-TIMESTAMP": "NaN"}, "not a time"),
        (PAID, {"age": 400}, {}, "too old"),
        (PAID, {"age": -400}, {}, "too new"),
        ("{", {}, {}, "not JSON"),
        (PAID | {"data": {"id": "x"}}, {}, {}, "payload of invoice.paid .* total: Field required"),
        ({"type": "invoice.paid"}, {}, {}, "should be an object"),
    ],
)
def test_what_is_refused(receive, document, options, changed, cause):
    body, headers = signed(document, **options)
    with pytest.raises(Refused, match=f"InvalidEvent: .*{cause}"):
        receive(body, headers | changed)


def test_neither_the_body_nor_the_time_can_be_changed(receive):
    body, headers = signed(PAID, age=400)
    assert receive(body, headers, tolerance=600)["id"] == "msg_1"
    for changed in ((body + " ", headers), (body, headers | {"WEBHOOK-TIMESTAMP": str(int(time.time()))})):
        with pytest.raises(Refused, match="No signature matches"):
            receive(*changed, tolerance=600)


def test_a_newer_servers_events_fields_and_values_are_kept(receive):
    event = receive(*signed({"type": "toString", "data": {"a": 1}}))
    assert (event["type"], event["data"]) == ("toString", {"a": 1})
    data = receive(*signed(PAID | {"data": INVOICE | {"state": "void", "note": "new"}}))["data"]
    assert (data["state"], data["note"]) == ("void", "new")


def test_an_event_without_an_envelope_or_without_data(herald, receive):
    webhooks = herald.module("webhooks")
    ping, empty = webhooks.sign_hook_ping_2({"zen": "Om"}, OLD), webhooks.sign_constructor(None, OLD)
    assert ping.body == b'{"zen":"Om"}'
    event = receive(ping.body.decode(), ping.headers, type="hook/Ping-2")
    assert (event["type"], event["data"]) == ("hook/Ping-2", {"zen": "Om"})
    assert receive(empty.body.decode(), empty.headers)["data"] is None


def test_the_server_signs_nothing_that_is_not_as_declared(herald):
    sign, invoice = herald.module("webhooks").sign_invoice_paid, herald.module("models").Invoice(**INVOICE)
    assert b"hush" not in sign(INVOICE | {"margin": "hush"}, OLD).body
    for options in ({"id": "a.b"}, {"id": "a\r\nb"}, {"id": ""}, {"timestamp": datetime(2030, 1, 1)}):
        with pytest.raises(ValueError, match="An event's"):
            sign(invoice, OLD, **options)
    invoice.id = ""
    with pytest.raises(BrokenDeclaration, match=r"payload of invoice\.paid .* id:"):
        sign(invoice, OLD)


def test_the_customers_package_verifies_without_capsmith(herald, tmp_path):
    project = tomllib.loads((herald.generated / "pyproject.toml").read_text("utf-8"))
    for path in project["tool"]["hatch"]["build"]["only-include"]:
        copy = tmp_path / path.removeprefix("python-client/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(herald.generated / path, copy)
    assert not (tmp_path / "herald_api/webhooks.py").exists()
    code = f"""import sys; sys.modules["capsmith"] = None
from herald_api import client, events
print(repr(events.verify(*{signed(PAID)!r}, {OLD!r}).data.total), client.Client("http://127.0.0.1").events.list.__name__)"""
    result = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "Decimal('12.50') list\n", result.stderr


def test_the_pages_outbox_delivers_to_its_receiver(tmp_path, capsys):
    files = {words[1][5:]: text for words, text in blocks("docs/webhooks.md") if words[1:]}
    spec = files.pop("spec/capabilities.yaml").replace("name: ledger", "name: paid")
    invoice = Project(tmp_path, spec).module("models").Invoice(id="in_1", total=Decimal("12.50"))
    page = {}
    exec("".join(files.values()).replace("ledger_api", "paid_api"), page)
    with Scripted(answer({}, 503), answer({})) as server, closing(sqlite3.connect(":memory:")) as db:
        db.executescript(page["TABLES"])
        db.execute("insert into endpoints values (1, 'acme', ?, ?)", [server.url, OLD])
        page["announce_paid"](db, "acme", invoice)
        for _ in range(2):
            page["deliver"](db)
            page["deliver"](db)  # Too soon.
            db.execute("update outbox set due = 0")
        assert db.execute("select * from outbox").fetchall() == []
    assert [page["receive"](one.body, one.headers, OLD) for one in server.received] == [204, 204]
    first, second = capsys.readouterr().out.splitlines()
    assert first == second and first.endswith(" 12.50")
