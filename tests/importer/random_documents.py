"""Random OpenAPI documents, full of what clashes, loops or needs quoting."""

from tests.importer.documents import ref

TEXTS = [
    *(
        "id",
        "ID",
        "_id",
        "no-id",
        "type",
        "body",
        "fields",
        "x-a",
        "a b",
        "Pet",
        "pet",
        "list",
        "None",
        "1",
        "-",
    ),
    *(
        "",
        " ",
        "名",
        "a: b",
        "#",
        "<<",
        "null",
        "1.0",
        "1.0.0",
        "'\"\\",
        "a\nb",
        " a\n\n\tb",
        "\x1b[0m",
        "\u2028",
        "\ud800",
    ),
    *("{a}", "a,b", "[", "x" * 300, "PetsListInput", "path_id", "Authorization", "mcp", "a.b"),
]
TYPES = ["string", "string", "integer", "number", "boolean", "array", "object", "object", "null"]
VALUES = [
    *TEXTS[:8],
    0,
    1,
    -1.5,
    10**30,
    1e308,
    True,
    False,
    None,
    [],
    {},
    ["a", 1],
    {"id": None},
    [{"id": "a"}],
]
MEDIA = [
    *("application/json", "application/json", "application/x-www-form-urlencoded", "multipart/form-data"),
    *("text/event-stream", "application/x-ndjson", "*/*", "text/plain", "a/b+json; c=d"),
]
STEPS = [
    "pets",
    "pets",
    "{id}",
    "{ID}",
    "{a b}.{x-a}",
    "{id}{type}",
    "v1",
    "",
    "..",
    "mcp",
    "é %",
    ":a",
    "a?b=c&d",
    "a#b",
]
NAMES = ["Pet", "pet", "a.b", "File", "PetInput", "9"]


def _some(random, chance=0.25, **members):
    return {key: make() for key, make in members.items() if random.random() < chance}


def _schema(random, depth=0):
    pick = random.choice

    def inner():
        return _schema(random, depth + 1)

    def several():
        return [inner() for _ in range(random.randint(1, 3))]

    schema = {"type": pick(TYPES)} if random.random() < 0.7 else {}
    if random.random() < 0.3:
        schema = ref(pick(NAMES))
    elif depth < 3 and schema.get("type", "object") == "object":
        names = random.sample(TEXTS[: pick([6, 99])], random.randint(0, 4))
        schema |= _some(
            random, 0.7, properties=lambda: {name: inner() for name in names}, required=lambda: names[1:]
        )
        schema |= _some(random, 0.15, oneOf=several, anyOf=several, allOf=several, additionalProperties=inner)
        schema |= _some(
            random,
            0.15,
            discriminator=lambda: {"propertyName": pick(TEXTS[:6]), "mapping": {pick(TEXTS): pick(NAMES)}},
        )
    elif depth < 3 and schema.get("type") == "array":
        schema["items"] = inner()
    numbers = dict.fromkeys(
        ("minimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "maxItems"),
        lambda: pick([0, 1, 2.5, 7]),
    )
    flags = dict.fromkeys(("nullable", "readOnly", "writeOnly", "uniqueItems", "deprecated"), lambda: True)
    texts = dict.fromkeys(("description", "title", "pattern"), lambda: pick(TEXTS))
    schema |= _some(
        random,
        0.1,
        enum=lambda: random.sample(VALUES, 2),
        const=lambda: pick(VALUES),
        default=lambda: pick(VALUES),
    )
    schema |= _some(random, 0.15, format=lambda: pick(["binary", "date", "uuid", "password", "email"]))
    return schema | _some(random, 0.05, **numbers, **flags, **texts)


def _operation(random):
    pick = random.choice

    def text():
        return pick(TEXTS)

    def style():
        styles = ["form", "deepObject", "pipeDelimited", "label", "matrix"]
        return _some(random, style=lambda: pick(styles), explode=lambda: pick([True, False]))

    def content():
        encoding = {name: style() for name in TEXTS[:6]}
        media = {
            pick(MEDIA): {
                "schema": _schema(random),
                "encoding": encoding,
                **_some(random, example=lambda: pick(VALUES)),
            }
            for _ in range(pick([0, 1, 1, 2]))
        }
        return {
            "content": media,
            "required": pick([True, False]),
            **_some(random, headers=lambda: {text(): parameter()}),
        }

    def parameter():
        location = pick(["query", "query", "header", "path", "cookie"])
        return {
            "name": pick(TEXTS[: pick([6, 99])]),
            "in": location,
            "schema": _schema(random, 1),
            "required": pick([True, False]),
            **style(),
        }

    return _some(
        random,
        0.6,
        operationId=text,
        summary=text,
        description=text,
        tags=lambda: [text()],
        parameters=lambda: [parameter() for _ in range(random.randint(0, 4))],
        requestBody=content,
        responses=lambda: {pick(["200", "201", "204", "2XX", "302", "default"]): content() for _ in range(2)},
        security=lambda: [{pick("abc"): [text()]} for _ in range(pick([0, 1, 2]))],
    )


def random_document(random):
    pick = random.choice
    methods = ["get", "put", "post", "post", "patch", "delete", "head", "options", "trace"]
    schemes = {
        name: {
            "type": pick(["apiKey", "apiKey", "http"]),
            "in": pick(["header", "query", "cookie"]),
            "name": pick(TEXTS),
        }
        for name in "abc"
    }
    return {
        "openapi": pick(["3.0.3", "3.1.0"]),
        "info": {"title": pick(TEXTS), "version": pick(TEXTS)},
        "servers": [{"url": pick(["/", "/a b", "https://example.com", *TEXTS])}],
        "tags": [{"name": pick(TEXTS), "description": pick(TEXTS)}],
        "paths": {
            "/" + "/".join(random.choices(STEPS, k=random.randint(1, 3))): {
                pick(methods): _operation(random) for _ in range(2)
            }
            for _ in range(3)
        },
        "components": {"schemas": {name: _schema(random) for name in NAMES}, "securitySchemes": schemes},
    }


def mutated(document, random):
    """With some values replaced by others of any type."""
    places, waiting = [], [document]
    while waiting:
        holder = waiting.pop()
        for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            waiting += (
                [holder[key]] if isinstance(holder[key], dict | list) and holder[key] not in VALUES else []
            )
    for holder, key in random.sample(places, min(12, len(places))):
        holder[key] = random.choice([*VALUES, {"$ref": "#"}, {"$ref": "#/paths"}, {"$ref": "\0"}])
    return document
