"""Members that differ only after their children must not cost twice as much with each level."""

import httpx2
import pytest

from tests.support.project import Project

SPEC = """
capsmith: 1
service: {name: sieve, version: '1', summary: Sift., handlers: sieve.handlers}
types:
  All: {fields: {of: list<Filter>, op: {enum: [all]}, salt: optional bytes}}
  Some: {fields: {of: list<All | Some | string>, op: {enum: [some]}}}
  Filter: All | Some | string
  Left: {fields: {right: {type: optional Right, style: brackets}, n: optional integer}}
  Right: {fields: {left: {type: optional Left, style: brackets}, n: optional integer}}
capabilities:
  filters.left: {summary: Return it., access: public, input: Left, output: Left, http: GET /left}
  filters.right: {summary: Return it., access: public, input: Right, output: Right, http: GET /right}
  filters.echo: {summary: Return it., access: public, input: {filter: Filter}, output: Filter}
"""
HANDLERS = """
def filters_echo(ctx, request): return request.model_dump(exclude_unset=True)["filter"]
def filters_left(ctx, request): return request
def filters_right(ctx, request): return request
"""
DEPTH = 45


def nested(leaf):
    for _ in range(DEPTH):
        leaf = {"of": [leaf], "op": "some"}
    return {"filter": leaf}


@pytest.fixture(scope="module")
def sieve(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("sieve"), SPEC, {"filters": HANDLERS})
    with project.serve() as url:
        yield project, url


def test_a_deep_value_goes_there_and_back(kind, callers, sieve):
    project, url = sieve
    assert callers(kind, project)(url, "filters.echo", nested("leaf")) == nested("leaf")["filter"]


def test_a_deep_mistake_is_named(sieve):
    problem = httpx2.post(f"{sieve[1]}/filters/echo", json=nested(7), timeout=60).json()
    assert problem["errors"][0]["field"] == "filter" + ".of.0" * DEPTH


def test_a_query_may_hold_a_type_that_is_defined_later(sieve):
    for path, key in (("left", "right"), ("right", "left")):
        assert httpx2.get(f"{sieve[1]}/{path}?{key}[n]=1").json() == {key: {"n": 1}}
