"""What is particular to the Python client: its own types, its lifetime and its package."""

import asyncio
import inspect
import pickle
import sys
import zipfile
from datetime import UTC, date, datetime, timedelta, timezone
from uuid import uuid4

import httpx2
import pytest

from tests.clients.scripted import answer
from tests.support.servers import wait_for


@pytest.fixture(scope="module")
def client(workshop, workshop_url):
    with workshop.module("client").Client(workshop_url, token="master") as client:
        yield client


@pytest.fixture(scope="module")
def models(workshop):
    return workshop.module("models")


def test_values_have_pythons_types(client):
    moment = datetime(2027, 2, 28, 1, 2, 3, 456789, timezone(timedelta(hours=-3)))
    given = {
        "count": 2**64 + 1,
        "day": date(2027, 2, 28),
        "moment": moment,
        "id": uuid4(),
        "blob": bytes(range(256)),
    }
    assert client.echo.values(**given).model_dump(exclude_unset=True) == given


def test_a_datetime_without_an_offset_is_refused(client, workshop):
    with pytest.raises(workshop.module("errors").InvalidInput, match=r"moment: .*timezone"):
        client.echo.values(moment=datetime(2027, 1, 1))


def test_an_answer_is_made_of_models_that_can_be_sent_again(client, models):
    tree = models.Stamped(label="a", children=[models.Tree(label="b")])
    first = client.echo.values(stamped=tree, shape=models.ShapeSquare(kind="square", side=2))
    assert isinstance(first.shape, models.Square)
    assert (first.stamped.at, first.stamped.children[0].children) == (datetime(2027, 1, 1, tzinfo=UTC), [])
    assert client.echo.values(stamped=first.stamped, shape=first.shape) == first


def test_a_reserved_word_takes_an_underscore(client):
    names = client.echo.names(self_="a", from_="b", default="c", timeout=0)
    assert (names.self_, names.from_, names.default, names.timeout) == ("a", "b", "c", 0)


def test_a_doc_string_survives(client):
    assert 'Ends a comment */ or a string """ with a backslash \\ or {{ a template }}.' in inspect.getdoc(
        client.echo.names
    )


@pytest.mark.parametrize("name", ["plain.bin", 'é "漢" 100%.bin', "a;b'c.bin"])
def test_files_go_up_and_down(client, models, name):
    file = models.File(name=name, media_type="image/png", data=bytes(range(256)) + b"\r\n--")
    assert client.files.put(key="python", content=file).size == 260
    assert client.files.get(key="python") == file
    attached = client.files.attach(title="a\nb", files=[file, file])
    assert attached == {"title": "a\nb", "files": [file.model_dump(mode="json")] * 2}


def test_leaving_a_stream_stops_the_handler(client):
    for number in client.count.events():
        if number == 3:
            assert client.count.running() >= 1
            break
    wait_for(lambda: client.count.running() == 0)


def test_closing_an_async_stream_stops_the_handler(client, workshop, workshop_url):
    async def leave():
        async with workshop.module("client").AsyncClient(workshop_url, token="master") as other:
            lines = other.count.lines()
            assert (await anext(lines)).side == 0
            await lines.aclose()
            await asyncio.to_thread(wait_for, lambda: client.count.running() == 0)

    asyncio.run(leave())


def test_an_async_page_can_be_awaited_or_made_a_task(workshop, workshop_url):
    async def read():
        async with workshop.module("client").AsyncClient(workshop_url, token="master") as other:
            first = await other.count.pages.list(to=3, limit=2)
            again = await asyncio.create_task(other.count.pages.list(to=3, limit=2))
            return len(first.items), len([item async for item in again])

    assert asyncio.run(read()) == (2, 3)


@pytest.mark.parametrize("value", [float("nan"), object(), b"\xff"])
def test_what_json_cannot_hold_is_refused(client, workshop, value):
    with pytest.raises(workshop.module("errors").InvalidInput, match="anything: JSON cannot hold"):
        client.echo.values(anything={"inside": value})


@pytest.mark.parametrize(
    "rest", ["", "user:secret@127.0.0.1", "127.0.0.1?key=secret", "127.0.0.1#", "a:99999"]
)
def test_a_url_that_would_misdirect_calls_is_refused(workshop, rest):
    with pytest.raises(ValueError, match=r"URL|Port") as caught:
        workshop.module("client").Client(f"http://{rest}")
    assert "secret" not in str(caught.value)


def test_with_options_leaves_the_first_client_as_it_was(client):
    assert client.with_options(token="lodger").bench.whoami().tenant == "north"
    assert client.bench.whoami().subject == "master"


def test_one_tokens_cookie_does_not_go_out_with_another(workshop, scripted):
    server = scripted(answer(1, set_cookie="session=first"))
    with workshop.module("client").Client(server.url, token="first") as client:
        client.count.running()
        client.with_options(token="second").count.running()
    assert "cookie" not in server.received[1].headers


def test_an_http_clients_own_auth_does_not_follow_a_redirect(workshop, scripted):
    other = scripted(answer(1))
    server = scripted(answer(b"", 302, location=other.url))
    with httpx2.Client(auth=("user", "secret")) as http:
        workshop.module("client").Client(server.url, http=http).count.running()
    assert ["authorization" in one.received[0].headers for one in (server, other)] == [True, False]


def test_an_error_has_its_fields_and_can_cross_processes(client, workshop):
    with pytest.raises(workshop.module("errors").TooHot) as caught:
        client.bench.fail(how="declared")
    assert pickle.loads(pickle.dumps(caught.value)).degrees == 90


def test_the_clients_wheel_works_without_capsmith(workshop, workshop_url, tmp_path):
    built = workshop.execute(
        sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=workshop.generated
    )
    assert built.returncode == 0, built.stderr
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    [metadata] = tmp_path.glob("*.dist-info/METADATA")
    needs = [
        line
        for line in metadata.read_text().splitlines()
        if line.startswith("Requires-Dist") and "extra" not in line
    ]
    assert [line.split()[1].partition(">")[0].partition("<")[0] for line in needs] == ["httpx2", "pydantic"]
    code = f"""
        import sys
        sys.modules.update(capsmith=None, kairo=None)
        from workshop_api.client import Client
        client = Client({workshop_url!r}, token="master")
        print(client.echo.list(items=[1]), sys.modules["workshop_api"].__file__)
    """
    assert workshop.python(code, cwd=tmp_path, env={"PYTHONPATH": ""}).startswith(f"[1] {tmp_path}")
