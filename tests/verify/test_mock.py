import asyncio
import json
import re

import httpx2
import pytest

from capsmith.runtime import Launch
from capsmith.runtime.backend import Call, local_caller
from capsmith.runtime.executor import Executor
from capsmith.runtime.mock import mock_handlers
from capsmith.runtime.mock.patterns import text_matching
from capsmith.runtime.mock.samples import Samples
from capsmith.runtime.service import Service
from capsmith.spec import load_spec
from capsmith.verify.compare import difference
from capsmith.verify.steps import Answer
from tests.support.paths import BOOKSHOP, ROOT
from tests.support.project import Project

BOOK = {"isbn": "9780000000002", "title": "Tides", "format": "paper", "tags": [], "price_cents": 1500}


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    without_handlers = Project(tmp_path_factory.mktemp("mock"), BOOKSHOP)
    with (
        without_handlers.serve("--mock", env={"BOOKSHOP_TOKENS": "clerk=clerk,customer=customer"}) as url,
        httpx2.Client(base_url=f"{url}/api", headers={"authorization": "Bearer clerk"}) as http,
    ):
        yield http


def test_an_examples_output_is_completed_from_the_others(http):
    assert http.get("/books/9780000000002").json() == BOOK


def test_an_examples_error_has_its_fields(http):
    problem = http.get("/books/9789999999991").json()
    assert (problem["status"], problem["code"], problem["isbn"]) == (404, "book_not_found", "9789999999991")


def test_another_input_is_echoed(http):
    book = {"isbn": "1111111111111", "title": "Sands", "subtitle": None, "format": "ebook", "price_cents": 1}
    added = http.post("/books", json=book)
    assert (added.status_code, added.json()) == (201, book | {"tags": []})


def test_a_capability_without_examples_answers_too(http):
    assert http.get("/books").json() == {"items": [BOOK], "next_cursor": None}
    assert http.delete("/books/9780000000002").status_code == 204


def test_tokens_and_input_are_checked(http):
    assert http.get("/books", headers={"authorization": "Bearer other"}).status_code == 401
    assert http.post("/books", json=BOOK, headers={"authorization": "Bearer customer"}).status_code == 403
    assert http.get("/books/123").json()["errors"][0]["field"] == "isbn"


async def execute(executor, capability, surface, given):
    caller = local_caller(executor.service, tenant="acme")
    reply = await executor.execute(Call(capability, surface, lambda _: given, caller=caller))
    if reply.items:
        return Answer(output=[json.loads(item) async for item in reply.items])
    return Answer(output=json.loads(reply.json() or "null"), problem=reply.problem)


def test_the_mock_of_kairo_agrees_with_every_example():
    spec, service = load_spec(ROOT / "spec/capabilities.yaml"), Service.load("kairo_api")

    async def compare():
        executor = Executor(service, Launch("cli"), mock_handlers(service))
        for capability in spec.capabilities.values():
            for example in capability.examples:
                answer = await execute(executor, capability.name, min(capability.surfaces), example.input)
                assert difference(spec, capability, example, answer) == "", capability.name
        await executor.stop()

    asyncio.run(compare())


AWKWARD = r"""
capsmith: 1
service: {name: awkward_samples, version: '1', summary: Bounds.}
types:
  Chain: {fields: {next: Chain | null, all: list<Chain>}}
  Sum: {fields: {left: Term, right: Term}}
  Term: {union: {sum: Sum, chain: Chain}, tag: kind}
  Tag: {type: string, pattern: '^[a-z]+$'}
  Nest: {type: list<Nest> | integer}
capabilities:
  all.get:
    summary: Everything.
    access: public
    output:
      fields:
        term: Term
        nest: Nest
        negative: {type: integer, exclusiveMaximum: -5, multipleOf: 4}
        narrow: {type: number, exclusiveMinimum: 0.1, maximum: 0.2}
        large: {type: integer, minimum: 9007199254740993}
        short: {type: string, maxLength: 2}
        long: {type: string, minLength: 30, pattern: '^id_[^\W_]+$'}
        distinct: {type: list<uuid>, minItems: 3, uniqueItems: true}
        tags: {type: list<Tag>, minItems: 2, uniqueItems: true}
        empty: {type: list<string>, maxItems: 0}
        blob: bytes
        file: file
        scores: map<date>
        level: {enum: [3, 4]}
        anything: json
"""


TWO_EXAMPLES = """
capsmith: 1
service: {name: two_examples, version: '1', summary: Names.}
capabilities:
  names.get:
    summary: Show a name.
    access: public
    input: {id: integer, verbose: optional boolean}
    output: string
    examples: [{input: {id: 1}, output: one}, {input: {id: 2}, output: two}]
"""


def test_the_nearest_example_answers_another_input(tmp_path):
    service = Service.load(Project(tmp_path, TWO_EXAMPLES).module().__name__)

    async def ask(given):
        executor = Executor(service, Launch("cli"), mock_handlers(service))
        answer = await execute(executor, "names.get", "cli", given)
        await executor.stop()
        return answer.output

    assert [asyncio.run(ask({"id": id, "verbose": True})) for id in (2, 3)] == ["two", "one"]


def test_every_capability_gets_a_valid_answer(workshop, tmp_path):
    async def problems(service):
        executor = Executor(service, Launch("cli"), mock_handlers(service))
        for operation in map(service.operation, service.module("routes").HANDLERS):
            given = Samples(operation.input_shape).complete(..., [{}])
            answer = await execute(executor, operation.name, operation.surfaces[0], given)
            assert answer.problem is None or answer.problem["code"] in operation.errors, operation.name
            assert not operation.streams or len(answer.output) == 1
        await executor.stop()

    for package in ("kairo_api", workshop.module().__name__, Project(tmp_path, AWKWARD).module().__name__):
        asyncio.run(problems(Service.load(package)))


@pytest.mark.parametrize(
    ("pattern", "shortest", "longest"),
    [
        (r"^[0-9]{13}$", 0, None),
        (r"^VA[0-9a-fA-F]{32}$", 34, 34),
        (r"^(\+|00)\d+( \d{2,})*$", 12, 12),
        (r"^[^a-z0-9\s]\S?.[α-ω]$", 0, 3),
        (r"@", 5, None),
        (r"^(a|bbbb)$", 3, None),
    ],
)
def test_a_text_is_made_up_for_a_pattern(pattern, shortest, longest):
    text = text_matching(pattern, shortest, longest)
    assert re.search(pattern, text)
    assert shortest <= len(text) <= (longest or 100)
