"""Random JSON that fits a spec's types."""

import base64
import uuid

from capsmith.spec.model import Constant, Enum, ListOf, MapOf, Named, Primitive, Record, TaggedUnion
from tests.support.random_specs import PATTERNS


class NoValue(Exception):
    """No value was found that meets the constraints."""


_SAMPLES = {
    "string": [
        "a",
        "a/b?c",
        "x y#%41",
        "naïve ☃",
        "abcdefghijklmnop",
        "12",
        "null",
        "-x",
        "@a",
        "a,b",
        '{"',
        "",
    ],
    "integer": [*range(-3, 13), 2**63 - 1],
    "number": [-1, -0.5, 0, 0.25, 1, 2.5, 4, 8, 1e100],
    "boolean": [True, False],
    "null": [None],
    "date": ["2027-01-31"],
    "datetime": ["2027-01-31T09:30:00Z", "2027-01-31T09:30:00+02:00"],
    "uuid": [str(uuid.UUID(int=7))],
    "bytes": [base64.b64encode(b"\xfb\xff\x00 raw").decode()],
    "file": [{"name": "a b.txt", "media_type": "text/plain", "data": "aGk="}],
    "json": [None, 1, "a", [1, {"b": None}], {"a": []}],
}
_TESTS = {
    "minimum": lambda value, bound: value >= bound,
    "maximum": lambda value, bound: value <= bound,
    "exclusiveMinimum": lambda value, bound: value > bound,
    "exclusiveMaximum": lambda value, bound: value < bound,
    "multipleOf": lambda value, bound: value % bound == 0,
    "minLength": lambda value, bound: len(value) >= bound,
    "maxLength": lambda value, bound: len(value) <= bound,
}


class Values:
    """Valid JSON for a spec's types, worked out without the loader's own checks."""

    def __init__(self, random, spec):
        self.random, self.spec = random, spec

    def request(self, capability):
        plain = {
            parameter.field.key for parameter in capability.http.parameters if parameter.location != "query"
        }
        record = self.spec.record(capability.input)
        plain |= {field.key for field in record.fields if not field.explode}
        request = self.record(record, 0, plain, keeps_unknown=False)
        # Outside JSON, clients refuse an empty list that the server would take for the default.
        unsendable = {field.key for field in record.fields if field.default and request.get(field.key) == []}
        return {key: value for key, value in request.items() if key not in unsendable}

    def answer(self, capability):
        if capability.shape == "stream":
            return [self.of(capability.output) for _ in range(self.random.randrange(3))]
        if capability.shape == "page":
            return {"items": self.of(ListOf(capability.item)), "next_cursor": None}
        if capability.http.output_headers or capability.http.whole_output:
            [record] = self.spec.alternatives(capability.output)
            return self.record(record, 0, {field.key for field in capability.http.output_headers}, False)
        return capability.output and self.of(capability.output)

    def of(self, ref, depth=0, plain=False):
        """A `plain` value suits a header, a path or a joined list: printable ASCII, without commas."""
        if depth > 12:
            raise NoValue
        match self.random.choice(self.spec.alternatives(ref)):
            case Primitive(name, constraints):
                return self.primitive(name, dict(constraints), plain)
            case ListOf(item, constraints):
                return self.list(item, dict(constraints), depth, plain)
            case MapOf(item):
                return {key: self.of(item, depth + 1) for key in ("a b", "é")[: self.size(0, 2, depth)]}
            case Constant(value):
                return value
            case Enum(values=values):
                return self.choose(values, plain)
            case TaggedUnion(variants=variants):
                return self.of(Named(self.random.choice(variants).tagged), depth + 1)
            case Record() as record:
                return self.record(record, depth)

    def size(self, least, most, depth):
        return least if depth > 3 else self.random.randint(least, most)

    def choose(self, values, plain):
        fitting = [v for v in values if not plain or (str(v).isascii() and v != "" and "," not in str(v))]
        if not fitting:
            raise NoValue
        return self.random.choice(fitting)

    def primitive(self, name, limits, plain):
        samples = PATTERNS[limits["pattern"]] if "pattern" in limits else _SAMPLES[name]
        tests = [(_TESTS[keyword], bound) for keyword, bound in limits.items() if keyword in _TESTS]
        return self.choose([v for v in samples if all(test(v, bound) for test, bound in tests)], plain)

    def list(self, item, limits, depth, plain):
        size = self.size(limits.get("minItems", 0), limits.get("maxItems", 4), depth)
        items = [self.of(item, depth + 1, plain) for _ in range(size)]
        return items[:1] if limits.get("uniqueItems") else items

    def record(self, record, depth, plain=(), keeps_unknown=True):
        fields = [field for field in record.fields if field.required or self.size(0, 1, depth)]
        value = {field.key: self.of(field.type, depth + 1, field.key in plain) for field in fields}
        if record.open and keeps_unknown and self.random.random() < 0.5:
            value["unknown key"] = [1]
        return value
