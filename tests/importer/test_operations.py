import pytest

from tests.importer.documents import INTEGER, STRING, array, content, gives, parameter, record, ref, takes


def tagged(tag, identifier):
    return {"tags": [tag], "operationId": identifier}


def test_names_come_from_tags_and_ids(imported):
    paths = {
        "/pets": {"get": tagged("Pets", "findPets"), "post": tagged("Pets", "pets_create")},
        "/pets/{id}": {"get": tagged("Pets", "getPetById"), "put": tagged("Pets", "pets/replace")},
        "/pets/{id}/toys": {"get": tagged("Pets", "list_toys_pets__id__toys_get")},
        "/servers": {"get": tagged("mcp", "listServers")},
    }
    names = ["pets.list", "pets.create", "pets.get", "pets.replace", "pets.list_toys", "mcp_api.list_servers"]
    assert list(imported(paths).capabilities) == names


def test_a_missing_summary_names_the_right_thing(imported):
    paths = {
        "/assets": {"get": tagged("Assets", "listSiteAssets"), "post": tagged("Assets", "assets_create")},
        "/assets/{id}": {"delete": tagged("Assets", "deleteSiteAsset")},
    }
    summaries = [declared["summary"] for declared in imported(paths).capabilities.values()]
    assert summaries == ["List site assets.", "Create assets.", "Delete site asset."]


def test_names_come_from_routes_without_them(imported):
    paths = {
        "/api/v1/orders": {"get": {}, "post": {}},
        "/api/v1/orders/{id}": {"get": {}, "patch": {}, "delete": {}, "head": {}},
        "/api/v1/orders/{id}/cancel": {"post": {}},
        "/api/v1/orders/{id}/lines/{line}": {"get": {}},
        "/api/v1/version": {"get": {}},
    }
    result = imported(paths)
    actions = ["list", "create", "get", "update", "delete", "head", "cancel", "get_line"]
    assert list(result.capabilities) == [*(f"orders.{action}" for action in actions), "api.get_version"]
    assert result.written["service"]["prefix"] == "/api/v1"


def test_no_operation_is_lost_to_a_clash(imported):
    same = {"get": tagged("pets", "look" + "Closely" * 20)}
    paths = ["/pets/{a}", "/pets/{b}", "/pets/{a}#again", "/pets/{a}?beta=true", "/healthz", "/a b/é/", "/"]
    spec = imported(dict.fromkeys(paths, same)).spec
    targets = [
        "/pets/{a}",
        "/pets/{b}",
        "/pets/{a}",
        "/pets/{a}?beta=true",
        "/healthz",
        "/a%20b/%C3%A9/",
        "/",
    ]
    assert [capability.http.target for capability in spec.capabilities.values()] == targets


def test_one_name_in_the_path_the_query_and_the_body(imported):
    parameters = [parameter("id", "path"), parameter("id", "query", required=True)]
    result = imported({"/pets/{id}": {"parameters": parameters, "put": takes(record("id", id=INTEGER))}})
    assert result.only["http"] == "PUT /pets/{path_id}"
    query = {"type": "string", "in": "query", "wire": "id"}
    assert result.only["input"] == {"path_id": "string", "id": "integer", "query_id": query}


@pytest.mark.parametrize(
    ("declared", "fields", "warnings"),
    [
        (
            parameter("a", "query", array(STRING), explode=False),
            {"a": {"type": "optional list<string>", "explode": False}},
            0,
        ),
        (parameter("a", "query", {"oneOf": [INTEGER, array(INTEGER)]}), {"a": "optional list<integer>"}, 0),
        (parameter("a", "query", {"type": ["string", "null"]}), {"a": "optional string"}, 0),
        (
            parameter("a", "query", record(x=STRING, y=INTEGER)),
            {"x": "optional string", "y": "optional integer"},
            0,
        ),
        (
            parameter("a", "query", {"type": "object"}, style="deepObject"),
            {"a": {"type": "optional map<json>", "style": "brackets"}},
            0,
        ),
        (parameter("X-A", "header"), {"x_a": {"type": "optional string", "in": "header", "wire": "X-A"}}, 0),
        (parameter("Content-Type", "header"), None, 0),
        (
            parameter("a", "query", array(STRING), style="pipeDelimited"),
            {"a": {"type": "optional string", "doc": "Write it as values joined by `|`."}},
            1,
        ),
        (
            {"name": "a", "in": "query", **content(record(x=STRING))},
            {"a": {"type": "optional string", "doc": "Write it as JSON text."}},
            1,
        ),
    ],
)
def test_parameters(imported, declared, fields, warnings):
    result = imported({"/pets": {"get": {"parameters": [declared]}}})
    assert (result.only.get("input"), len(result.warnings)) == (fields, warnings)


def whole(expression):
    return {"body": {"type": expression, "in": "body"}}


@pytest.mark.parametrize(
    ("method", "operation", "keys"),
    [
        ("post", takes(array(STRING)), {"input": whole("list<string>")}),
        (
            "post",
            takes(STRING, media_type="text/csv"),
            {
                "input": {"body": {"type": "string", "in": "body", "display": "long_text"}},
                "media_type": "text/csv",
            },
        ),
        ("post", takes({}, media_type="image/*"), {"input": whole("file")}),
        (
            "post",
            {"requestBody": {"required": False, **content(ref("Pet"))}},
            {"input": whole("optional Pet")},
        ),
        (
            "patch",
            takes(ref("Pet"), media_type="application/merge-patch+json"),
            {"input": "Pet", "media_type": "application/merge-patch+json"},
        ),
        ("delete", takes(ref("Pet")), {"input": "Pet", "encoding": "json"}),
        ("get", takes(record(), media_type="application/x-www-form-urlencoded"), {}),
        (
            "post",
            takes(record("a", a=array({**STRING, "format": "binary"})), media_type="multipart/form-data"),
            {"input": {"a": "list<file>"}, "encoding": "multipart", "open": True},
        ),
        ("get", {"responses": {"200": content(ref("Pet")), "204": {}}}, {"output": "Pet | null"}),
        ("get", {"responses": {"default": content(ref("Pet"))}}, {"output": "Pet"}),
        ("get", {"responses": {"202": {}, "404": content(STRING)}}, {"status": 202}),
        ("get", {"responses": {"302": {}}}, {"output": "file"}),
        (
            "get",
            gives(STRING, media_type="application/xml"),
            {"output": "string", "produces": "application/xml"},
        ),
        ("get", gives(STRING, media_type="image/png"), {"output": "file", "produces": "image/png"}),
        (
            "get",
            gives(ref("Pet"), media_type="application/x-ndjson"),
            {"output": "stream<Pet>", "framing": "ndjson"},
        ),
        (
            "get",
            gives(record(event=STRING, data=ref("Pet")), media_type="text/event-stream"),
            {"output": "stream<Pet>"},
        ),
        ("get", gives(STRING, media_type="text/event-stream"), {"output": "stream<json>"}),
    ],
)
def test_bodies_and_answers(imported, method, operation, keys):
    declared = imported({"/pets": {method: operation}}, {"Pet": record("name", name=STRING)}).only
    assert {key: declared[key] for key in declared.keys() - {"summary", "access", "http"}} == keys


def test_an_input_is_open_if_an_example_has_more_keys(imported):
    spec = imported({"/pets": {"post": takes(record(a=STRING), example={"a": "", "b": ""})}}).spec
    assert [spec.record(capability.input).open for capability in spec.capabilities.values()] == [True]


def test_response_headers_that_say_something_are_outputs(imported):
    headers = {name: {"schema": STRING} for name in ("Link", "Content-Length", "X-RateLimit-Limit")}
    result = imported(
        {"/pets": {"get": {"responses": {"200": content(array(STRING)) | {"headers": headers}}}}}
    )
    link = {"type": "optional string", "in": "header"}
    assert result.only["output"] == {"fields": whole("list<string>") | {"Link": link}}


def test_keys_that_are_all_required_go_together(imported):
    schemes = {name: {"type": "apiKey", "in": "query", "name": name} for name in ("key", "user")}
    required = [{"name": name, "in": "query", "required": True} for name in schemes]
    operation = {"parameters": required, "security": [{"key": []}, {"user": []}]}
    result = imported({"/a": {"get": operation}}, components={"securitySchemes": schemes})
    assert result.written["service"]["security"] == [["key", "user"]]


def test_a_token_that_is_listed_beside_its_scheme_is_no_input(imported):
    token = {"description": "Authentication token."}
    form = {"schema": {"properties": {"token": token, "text": {"type": "string"}}}}
    operations = {
        "get": {"parameters": [{"name": "token", "in": "query", "required": True, **token}]},
        "put": {"parameters": [{"name": "token", "in": "header", **token}]},
        "post": {"requestBody": {"content": {"application/x-www-form-urlencoded": form}}},
    }
    schemes = {"securitySchemes": {"oauth": {"type": "oauth2"}}}
    result = imported({"/a": operations}, components=schemes, security=[{"oauth": []}])
    assert [list(one.get("input", ())) for one in result.capabilities.values()] == [[], [], ["text"]]
    assert result.spec.service.auth.scheme == "bearer"


def test_an_optional_key_goes_beside_the_token_or_alone(imported):
    docs = {"key": "API key.", "oauth_token": "", "token": "Of the page."}
    listed = [{"name": name, "in": "query", "description": doc} for name, doc in docs.items()]
    operation = {"parameters": listed, "tags": ["files"], "operationId": "drive.files.list"}
    schemes = {"securitySchemes": {"oauth": {"type": "oauth2"}}}
    result = imported({"/files": {"get": operation}}, components=schemes, security=[{"oauth": []}])
    assert list(result.capabilities["files.list"]["input"]) == ["token"]
    assert {("token", "key"), ("token",), ("key",)} < set(result.spec.service.auth.security)


def test_security_becomes_access(imported):
    schemes = {
        "key": {"type": "apiKey", "in": "header", "name": "X-Key"},
        "oauth": {"type": "oauth2", "flows": {"implicit": {"scopes": {"pets:write": "change pets"}}}},
    }
    needs = {
        "get": [],
        "head": [{}, {"oauth": []}],
        "put": [{"oauth": ["pets:write"]}],
        "post": [{"key": [], "oauth": []}],
    }
    operations = {method: {"security": ways} for method, ways in needs.items()} | {"delete": {}}
    result = imported(
        {"/pets": operations}, components={"securitySchemes": schemes}, security=[{"oauth": []}]
    )
    declared = list(result.capabilities.values())
    assert [one["access"] for one in declared] == ["public", "public", "pets:write", *["authenticated"] * 2]
    assert result.written["permissions"] == {"pets:write": "Change pets."}
    assert (declared[3]["security"], "input" in declared[3]) == ([["key", "token"]], False)
    assert result.written["service"]["credentials"] == {"key": {"header": "X-Key"}}


@pytest.mark.parametrize(
    ("server", "settings"),
    [
        (
            {"url": "https://{zone}.example.com/v2/", "variables": {"zone": {"default": "eu"}}},
            {"url": "https://eu.example.com/v2"},
        ),
        ({"url": "/v2"}, {"prefix": "/v2"}),
        ({"url": "api/v2"}, {"prefix": "/api/v2"}),
        ({"url": "api.example.com/v2"}, {"url": "https://api.example.com/v2"}),
        ({"url": "https://{yours}/"}, {}),
    ],
)
def test_servers(imported, server, settings):
    service = imported({"/pets": {"get": {}}}, servers=[server]).written["service"]
    assert {key: service[key] for key in service.keys() & {"url", "prefix"}} == settings


def test_a_body_that_does_not_forbid_other_keys_takes_them(imported):
    body = record("a", a=STRING)
    assert imported({"/a": {"post": takes(body)}}).only["open"] is True
    assert "open" not in imported({"/a": {"post": takes(body | {"additionalProperties": False})}}).only


def test_a_form_that_may_be_left_out(imported):
    body = content(record("a", a=STRING), "application/x-www-form-urlencoded") | {"required": False}
    result = imported({"/a": {"post": {"requestBody": body}}})
    assert (result.only["input"], len(result.warnings)) == ({"a": "optional string"}, 1)


def test_free_form_objects_are_the_query_s_own_keys(imported):
    one = parameter("a", "query", {"type": "object", "additionalProperties": STRING})
    result = imported({"/a": {"get": {"parameters": [one]}}})
    assert result.only["input"] == {"a": {"type": "optional map<string>", "style": "flat"}}
    result = imported({"/a": {"get": {"parameters": [one, one | {"name": "b"}]}}})
    assert result.only["input"] == {"a": {"type": "optional map<json>", "style": "flat"}}


def test_the_mock_s_tokens_have_a_role(imported):
    schemes = {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}}
    result = imported({"/a": {"get": {"security": [{"key": []}]}}}, components=schemes)
    assert result.written["roles"] == {"user": []}


def test_a_form_s_stated_styles(imported):
    schema = record(a=record(b=STRING), c=array(STRING)) | {"additionalProperties": False}
    styles = {"a": {"explode": True}, "c": {"style": "spaceDelimited"}}
    result = imported(
        {"/a": {"post": takes(schema, media_type="application/x-www-form-urlencoded", encoding=styles)}}
    )
    assert result.only["input"] == {
        "c": {"type": "optional string", "doc": "Write it as values joined by spaces."}
    }
    assert (result.only["open"], len(result.warnings)) == (True, 2)


def test_the_token_is_never_half_of_a_pair_where_a_scheme_stands_alone(imported):
    schemes = {name: {"type": "apiKey", "in": "header", "name": f"X-{name}"} for name in ("Mail", "Key")}
    schemes["bearer"], pair = {"type": "http", "scheme": "bearer"}, {"Mail": [], "Key": []}
    paths = {"/a": {"get": {"security": [{"bearer": []}, pair]}, "put": {"security": [pair]}}}
    result = imported(paths, components={"securitySchemes": schemes})
    assert result.spec.service.auth.scheme == "bearer"
    assert [one.http.wire.security[-1] for one in result.spec.capabilities.values()] == [("mail", "key")] * 2


@pytest.mark.parametrize(("version", "one"), [("3.1.0", "file"), ("3.0.3", "json")])
def test_a_part_without_a_type_is_a_file_from_3_1_on(imported, version, one):
    body = takes(record("a", "b", a={}, b=array({})), media_type="multipart/form-data")
    assert imported({"/a": {"post": body}}, version=version).only["input"] == {"a": one, "b": f"list<{one}>"}


@pytest.mark.parametrize(
    ("field", "encodings"),
    [
        (STRING, {"api.send": "multipart"}),
        (array(record(a=STRING)), {"api.send": None, "api.send_with_files": "multipart"}),
    ],
)
def test_files_that_are_offered_beside_json(imported, field, encodings):
    with_file = {"allOf": [ref("Message"), record(file={**STRING, "contentEncoding": "binary"})]}
    offers = content(ref("Message"))["content"] | content(with_file, "multipart/form-data")["content"]
    operation = {"operationId": "send", "requestBody": {"content": offers}}
    result = imported({"/messages": {"post": operation}}, {"Message": record(text=field)})
    assert {name: one.get("encoding") for name, one in result.capabilities.items()} == encodings
    upload = result.spec.capabilities[list(encodings)[-1]]
    assert result.spec.record(upload.input).fields[-1].type.name == "file"


def test_no_name_starts_with_a_number(imported):
    paths = {"/files/{id}": {"get": tagged("files", "files_v2.0_get"), "put": tagged("files", "files 0 put")}}
    assert [name for name in imported(paths).capabilities if "call" in name] == []


def test_a_tool_s_name_leaves_room_for_the_host_s_prefix(imported):
    middles = ["very_long_" * 5, "rather_long_" * 4, "x" * 45]
    paths = {f"/{at}": {"get": tagged("pets", f"fetch_{words}_toys")} for at, words in enumerate(middles)}
    tools = [capability.tool for capability in imported(paths).spec.capabilities.values()]
    assert len(set(tools)) == 3 and all(len(f"mcp__zoo__{tool}") <= 64 for tool in tools)
    assert all(tool.startswith("pets_fetch_") and tool.endswith("_toys") for tool in tools)
