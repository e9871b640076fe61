"""Random specs with awkward names and text."""

import json

from capsmith.source.diagnostics import InvalidSource
from capsmith.spec import parse_spec


def _words(text):
    return text.split()


FIELDS = _words("""
    from class default json schema help token model_config userId user_id self cls id type list str int dict
    copy fields None async constructor __proto__ toString length input url yes all null output no_cache cache
    date datetime uuid bytes request ctx 2fa größe a-b a.b $ref model_name ABSENT validate args message name
    timeout headers items next_cursor super property isinstance object Book field_1 _private data
""")
TYPES = _words("""
    Any BaseModel List Field Optional Union Literal Date File Error Record Array Promise Client Page Object
    None Config Self Context Operation Parameter Group String Map Symbol Response Exception NotFound book
    TypeAlias Enum Protocol Absent ABSENT Iterator Function Json Request Models Type T Lazy Book HTTPBook
""")
GROUPS = _words("""
    import books class list json models client errors close types lifespan then constructor async index self
    operations contract str token url http completion annotations routes service name typing delete core
""")
VERBS = _words("""
    get list import from delete new str int dict bytes self then constructor close default help a.b models
    type class property v2.get_1 name float bool overload call transport
""")
ERRORS = _words("gone api_error none exception timed_out value_error book error any field errors client")
TEXTS = (
    *(
        '"""',
        "'''",
        "*/",
        "ends in \\",
        "{{ x }} {% y %} {#",
        "${x} `y`",
        "<b>&amp;</b>",
        'a "quote"',
        "%s {0}",
    ),
    *(
        "two\nlines\n\n  indented",
        "naïve ☃ 😀",
        "\\N{x} \\u12",
        "a\u2028b\x0cc",
        "\x00\x1b[2J",
        "# type: ignore",
    ),
)
WORDS = (
    "YES",
    "NO",
    "on",
    "null",
    "1",
    "a b",
    "a-b",
    "a_b",
    "",
    "class",
    'q"\\',
    "é",
    "mro",
    "*/",
    "__proto__",
)
WIRES = ("X-Thing", "from", "a b", "page[size]", "ü", 'q"', "user.id", "__class__")
PATTERNS = {"^[a-z]+$": ["a", "abc", "abcdefgh"], r"^\d{3}/?$": ["123", "000/"], "['\"\\\\]": ['"', "a\\b"]}
SCALARS = _words("string string string integer integer number boolean date datetime uuid bytes")
METHODS = ("GET", "POST", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
PERMISSIONS = ("read", "things.write", "admin:all")


def text_of(document):
    return json.dumps(document, indent=1, ensure_ascii=False).replace("\u2028", "\\u2028")


def accepted(document):
    """The document's model, or None if it gets a diagnostic."""
    try:
        return parse_spec(text_of(document))
    except InvalidSource:
        return None


class Author:
    """Writes a spec piece by piece. Many pieces are wrong; it keeps those that the loader accepts."""

    def __init__(self, random, name="sample"):
        self.random = random
        self.pick = random.choice
        service = {
            "name": name,
            "version": self.pick([1.10, "1.0.0", "v2", "2027-01-02"]),
            "summary": self.line(),
        }
        self.maybe(service, 0.3, "prefix", "/api/v1")
        self.maybe(service, 0.3, "auth", self.pick(["basic", {"header": "X-Key"}]))
        self.maybe(service, 0.5, "doc", self.pick(TEXTS))
        self.document = {
            "capsmith": 1,
            "service": service | {"handlers": f"{name}_handlers"},
            "permissions": {permission: self.line() for permission in PERMISSIONS},
            "roles": {"reader": ["read"], "owner": list(PERMISSIONS)},
            "types": {},
            "errors": {},
            "capabilities": {},
        }

    def write(self, types=6, capabilities=6):
        self.add("types", types, lambda: self.pick(TYPES), self.definition)
        self.add("errors", 2, lambda: self.pick(ERRORS), self.error)
        self.add("capabilities", capabilities, self.capability_name, self.capability)
        return self.document

    def add(self, section, count, name, make):
        entries = self.document[section]
        while len(entries) < count:
            if (key := name()) not in entries:
                entries[key] = "json"  # So that it may mention itself.
                entries[key] = make()
                if accepted(self.document) is None:
                    del entries[key]

    def chance(self, probability):
        return self.random.random() < probability

    def maybe(self, mapping, probability, key, value):
        if self.chance(probability):
            mapping[key] = value

    def line(self):
        return self.pick(TEXTS).replace("\n", " ")

    def named(self):
        return self.pick([*self.document["types"], "string"])

    def expression(self, depth=0):
        kind = self.random.randrange(12 if depth < 2 else 8)
        if kind < 8:
            return (
                self.pick(SCALARS) if kind < 4 else self.named() if kind < 7 else self.pick(["json", "file"])
            )
        inner = self.expression(depth + 1)
        return (f"list<{inner}>", f"map<{inner}>", f"{inner} | null", f"{inner} | {self.expression(2)}")[
            kind - 8
        ]

    def constraints(self, expression):
        number = self.random.randrange
        choices = {
            "string": {"minLength": number(3), "maxLength": number(4, 9), "pattern": self.pick([*PATTERNS])},
            "integer": {
                "minimum": number(-2, 3),
                "exclusiveMaximum": number(7, 12),
                "multipleOf": number(1, 4),
            },
            "number": {"exclusiveMinimum": number(-2, 2) / 2, "maximum": number(4, 9), "format": "double"},
            "list": {"minItems": number(2), "maxItems": number(2, 4), "uniqueItems": True},
        }.get(expression.partition("<")[0].partition(" ")[0], {})
        return {key: value for key, value in choices.items() if self.chance(0.3)}

    def enum(self):
        pool = [0, 1, -5, 2**40] if self.chance(0.2) else WORDS
        return {"enum": self.random.sample(pool, self.random.randint(1, 4))}

    def field(self, depth=0, *, scalar=False):
        expression = self.pick([*SCALARS, "list<string>", "list<integer>"]) if scalar else self.expression()
        field = {"type": expression, **self.constraints(expression)}
        if self.chance(0.15):
            field = self.enum()
        elif not scalar and depth < 2 and self.chance(0.1):
            field = {"fields": self.fields(depth + 1)}
        defaults = {
            "string": self.pick(TEXTS),
            "integer": 6,
            "number": 2.5,
            "boolean": False,
            "json": {"a": [None]},
        }
        defaults |= {
            "date": "2027-01-31",
            "bytes": "+/8=",
            "list<string>": ["a"],
            "datetime": "2027-01-31T09:30:00Z",
        }
        if self.chance(0.25) and (field.get("type") in defaults or "enum" in field):
            field["default"] = field["enum"][0] if "enum" in field else defaults[field["type"]]
        self.maybe(field, 0.3, "optional", True)
        self.maybe(field, 0.1, "wire", self.pick(WIRES))
        self.maybe(field, 0.1, "secret", True)
        self.maybe(field, 0.1, "explode", False)
        self.maybe(field, 0.2, "doc", self.pick(TEXTS))
        self.maybe(field, 0.05, "deprecated", self.pick([True, *TEXTS]))
        return field

    def fields(self, depth=0, *, scalar=False):
        names = self.random.sample(FIELDS, self.random.randint(0, 4))
        return {name: self.field(depth, scalar=scalar) for name in names}

    def definition(self):
        kind = self.random.randrange(8)
        if kind < 4:
            definition = {"fields": self.fields()}
            self.maybe(definition, 0.3, "extends", self.named())
            self.maybe(definition, 0.15, "open", True)
        elif kind == 4:
            definition = self.enum()
        elif kind == 5:
            definition = {"type": (expression := self.expression()), **self.constraints(expression)}
        else:
            variants = {value: self.named() for value in self.random.sample(WORDS, self.random.randint(1, 3))}
            definition = {"union": variants, "tag": self.pick([*FIELDS, *WIRES])}
        self.maybe(definition, 0.4, "doc", self.pick(TEXTS))
        return definition

    def error(self):
        return {"status": self.pick([400, 404, 409, 500]), "doc": self.pick(TEXTS), "fields": self.fields()}

    def capability_name(self):
        return f"{self.pick(GROUPS)}.{self.pick(VERBS)}"

    def output(self):
        if self.chance(0.3):
            fields = self.fields()
            self.maybe(fields, 0.3, "etag", self.field(scalar=True) | {"in": "header"})
            return {"fields": fields}
        if self.chance(0.1):
            return {"fields": {"content": self.field() | {"in": "body"}}}
        return self.pick(["{}", "{}", "{}", "page<{}>", "stream<{}>"]).format(self.expression())

    def capability(self):
        method = self.pick(METHODS)
        inputs = self.fields(scalar=method in ("GET", "DELETE"))
        path = f"/{self.pick(['things', 'v1:x', 'a.b'])}{len(self.document['capabilities'])}"
        for name in self.random.sample(FIELDS, self.random.randint(0, 2)):
            inputs[name] = {"type": self.pick(SCALARS)}
            path += self.pick(["/{%s}", "/{%s}", "/{%s}.json"]) % name
        for place in ("query", "header"):
            self.maybe(inputs, 0.2, self.pick(FIELDS), self.field(scalar=True) | {"in": place})
        self.maybe(inputs, 0.15, self.pick(FIELDS), self.field() | {"in": "body"})
        capability = {"summary": self.line(), "access": self.pick(["public", "authenticated", *PERMISSIONS])}
        capability |= {"http": f"{method} {path}", "input": self.named() if self.chance(0.2) else inputs}
        capability["http"] += self.pick(["", "", "", "", "?beta=true", "#label", "/"])
        self.maybe(capability, 0.85, "output", self.output())
        self.maybe(capability, 0.2, "encoding", self.pick(["form", "multipart"]))
        self.maybe(capability, 0.1, "framing", "ndjson")
        self.maybe(capability, 0.3, "doc", self.pick(TEXTS))
        self.maybe(capability, 0.1, "deprecated", self.pick(TEXTS))
        self.maybe(capability, 0.4, "errors", list(self.document["errors"]))
        return capability
