"""Reads capabilities, and gives each its name on every surface."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Literal, get_args

from capsmith.source.diagnostics import Position
from capsmith.source.yaml import YamlMap
from capsmith.spec import grammar, names
from capsmith.spec.binding import Binder
from capsmith.spec.credentials import read_security
from capsmith.spec.definitions import Definitions, built_in_field
from capsmith.spec.error_formats import read_error_format
from capsmith.spec.expressions import PRIMITIVES
from capsmith.spec.http_options import (
    PageSize,
    check_idempotent,
    deprecation_notice,
    read_page_size,
    with_options,
)
from capsmith.spec.literals import Literals
from capsmith.spec.model import (
    NULL,
    Capability,
    Default,
    Effect,
    Error,
    Example,
    Field,
    ListOf,
    Named,
    OneOf,
    Primitive,
    Record,
    Service,
    Surface,
    TypeRef,
    names_in,
)
from capsmith.spec.paging import PagingReader
from capsmith.spec.reader import Reader, mapping_at
from capsmith.spec.routes import Route, Routes
from capsmith.spec.scope import UNKNOWN

OPEN_ACCESS = ("public", "authenticated")

_Shape = Literal["none", "value", "page", "stream"]
_EVERYWHERE: frozenset[Surface] = frozenset(get_args(Surface))
EFFECTS: Mapping[str, Effect] = {
    **dict.fromkeys(("GET", "HEAD", "OPTIONS", "TRACE", "QUERY"), "read"),
    "DELETE": "destroy",
}
_COMMAND_WORD = re.compile("[A-Za-z0-9][A-Za-z0-9_-]*")


def _page_inputs(position: Position, sizes: PageSize) -> tuple[Field, Field]:
    size = Primitive("integer", (("maximum", sizes.maximum), ("minimum", 1)))
    optional_field = partial(built_in_field, position=position, required=False)
    return (
        optional_field("cursor", PRIMITIVES["string"], doc="The next_cursor of the page before."),
        optional_field("limit", size, default=Default(sizes.default), doc="The most items in a page."),
    )


def _page_outputs(item: TypeRef, position: Position, *, secret: bool) -> tuple[Field, Field]:
    cursor = OneOf((PRIMITIVES["string"], NULL))
    return (
        built_in_field("items", ListOf(item), position, secret=secret),
        built_in_field("next_cursor", cursor, position, doc="The cursor of the next page. Null on the last."),
    )


class Capabilities:
    def __init__(
        self,
        reader: Reader,
        definitions: Definitions,
        binder: Binder,
        service: Service,
        permissions: Collection[str],
        errors: Mapping[str, Error],
        tenant: str,
    ) -> None:
        self._reader = reader
        self._definitions = definitions
        self._binder = binder
        self._routes = Routes(reader, service.prefix)
        self._service = service
        self._access = dict.fromkeys((*OPEN_ACCESS, *permissions))
        self._errors = errors
        self._tenant = tenant
        self._literals = Literals(reader, definitions)

    def read(self, name: str, value: Any, position: Position) -> Capability:
        node = self._reader.section(value, grammar.CAPABILITY, position, f"the capability '{name}'")
        access = node.get("access", "public")
        if access not in self._access:
            self._reader.unknown(node.at("access"), "permission", access, self._access)
        surfaces = self._surfaces(node)
        route = self._routes.read(name, node)
        if "http" in surfaces:
            self._routes.offer(name, route, node.value_positions.get("http", position))
        stem = names.pascal(name)
        shape, output, item = self._output(name, stem, node)
        sizes = read_page_size(self._reader, node, shape)
        request, known = self._input(
            name, stem, node, position, route, paged=sizes if shape == "page" else None
        )
        http = self._binder.bind(
            node, route if known else route._replace(placeholders=()), request, output, shape
        )
        security = read_security(self._reader, node, self._service.auth.credentials)
        if security is None and access != "public":
            security = self._service.auth.security
        if security:
            http = replace(http, wire=replace(http.wire, security=security))
        paged = None
        if "paging" in node and known and output is not UNKNOWN:
            paged = PagingReader(self._reader, self._binder, node, request, http).read(output)
        if paged:
            http = replace(http, wire=replace(http.wire, paging=paged[0]))
        for field in request.fields if route.method == "PATCH" else ():
            if field.default and (field in http.body_fields or field is http.whole_body):
                message = f"the default of '{field.name}' would reset it whenever a PATCH leaves it out"
                where = field.positions.get("default", field.position)
                self._reader.warning(where, "patch-default", message, "make it optional, without a default")
        own_errors = self._reader.references(node.get("errors"), "error", self._errors)
        errors = tuple(dict.fromkeys((*own_errors, *self._service.errors)))
        http = with_options(self._reader, node, http, filter(None, map(self._errors.get, errors)))
        effect = node.get("effect") or EFFECTS.get(route.method, "write")
        check_idempotent(self._reader, node, http.wire, effect)
        answer = ListOf(output) if output and shape == "stream" else output
        return Capability(
            name=name,
            group=name.partition(".")[0],
            summary=node.get("summary", "").strip(),
            doc=node.get("doc", "").strip(),
            deprecated=deprecation_notice(http.wire),
            access=access,
            tenant_required=node.get("tenant", self._tenant) == "required",
            effect=effect,
            surfaces=surfaces,
            input=request.name,
            input_name=f"{stem}Input",
            shape=shape,
            output=output,
            item=item,
            paged_item=paged[1] if paged else None,
            secret_output=self._is_secret(output),
            errors=errors,
            http=http,
            error_format=read_error_format(self._reader, node, route, self._errors),
            command=self._command(node) or names.command(name),
            tool=node.get("mcp") or names.function(name),
            handler=names.function(name),
            examples=tuple(
                self._example(example, node["examples"].at(index), request if known else None, answer, errors)
                for index, example in enumerate(node.get("examples", ()))
            ),
            position=position,
            positions=node.key_positions,
        )

    def _surfaces(self, node: YamlMap) -> frozenset[Surface]:
        if "surfaces" not in node:
            return _EVERYWHERE
        if not node["surfaces"]:
            hint = "list at least one of cli, http and mcp"
            self._reader.error(node.at("surfaces"), "bad-value", "nothing could reach this capability", hint)
        listed = self._reader.items(node["surfaces"], grammar.SURFACE, "'surfaces'")
        return frozenset(surface for surface in _EVERYWHERE if surface in listed)

    def _command(self, node: YamlMap) -> tuple[str, ...]:
        if "cli" not in node:
            return ()
        words = node["cli"].split() if isinstance(node["cli"], str) else node["cli"]
        if words and all(type(word) is str and _COMMAND_WORD.fullmatch(word) for word in words):
            return tuple(words)
        message = "a command is words of letters, digits, '-' and '_'"
        self._reader.error(node.at("cli"), "bad-name", message, "write it as you would type it: books get")
        return ()

    def _own_name(self, wanted: str, owner: str, position: Position) -> str:
        """The name of a capability's input or output, which handlers rely on."""
        if self._definitions.claim(wanted, owner, position):
            return wanted
        return self._definitions.derived_name(wanted, position)

    def _output(self, name: str, stem: str, node: YamlMap) -> tuple[_Shape, TypeRef | None, TypeRef | None]:
        declared, position = node.get("output"), node.at("output")
        if declared is None:
            return "none", None, None
        if isinstance(declared, YamlMap):
            form, checked = self._reader.declaration(declared, grammar.OUTPUT_FORMS, position, "the output")
            if form is not grammar.RECORD:
                return "value", UNKNOWN, None
            record = self._own_name(f"{stem}Output", name, position)
            self._definitions.add_record(record, checked, position)
            return "value", Named(record), None
        parsed = self._definitions.scope.expression(declared, position, output=True)
        if parsed.optional:
            self._reader.error(
                position, "bad-type", "only a field can be optional", "add '| null' to the type"
            )
        if parsed.shape != "page":
            return parsed.shape, parsed.type, parsed.type if parsed.shape == "stream" else None
        page = self._own_name(f"{stem}Output", name, position)
        added = _page_outputs(parsed.type, position, secret=self._is_secret(parsed.type))
        self._definitions.add_record(page, YamlMap(), position, added=added)
        return "page", Named(page), parsed.type

    def _is_secret(self, ref: TypeRef | None) -> bool:
        return ref is not None and self._definitions.scope.is_secret(tuple(names_in(ref)))

    def _input(
        self, name: str, stem: str, node: YamlMap, position: Position, route: Route, *, paged: PageSize | None
    ) -> tuple[Record, bool]:
        """The input's record, and whether that is all of it: a mistake may have left it unknown."""
        declared = node.get("input")
        position = node.key_positions.get("input", position)
        wanted = f"{stem}Input"
        structure = mapping_at(position, open=True) if node.get("open") else mapping_at(position)
        if isinstance(declared, str):
            if "open" in node:
                message = f"'{declared}' itself says whether it is open"
                self._reader.error(node.at_key("open"), "bad-value", message, "move 'open' to that record")
            record = self._definitions.scope.record_name(declared, node.at("input"), "'input'")
            if record and not paged:
                if names.class_name(record) != wanted:
                    self._definitions.claim(wanted, name, position)
                return self._definitions.record(record), True
            if record:
                structure["extends"] = record
        elif declared and self._is_wrapped(declared):
            hint = "remove the 'fields' level: an input lists its fields directly"
            self._reader.error(declared.at_key("fields"), "bad-value", "the field 'fields' has no type", hint)
            structure["fields"] = declared["fields"]
        elif declared:
            structure["fields"] = declared
        request = self._definitions.add_record(
            self._own_name(wanted, name, position),
            structure,
            position,
            added=_page_inputs(node.value_positions.get("page_size", node.at("output")), paged)
            if paged
            else (),
            parameters=route.placeholders if route.has_body else structure.get("fields", ()),
        )
        return request, bool(structure.keys() - {"open"}) or not declared

    @staticmethod
    def _is_wrapped(declared: YamlMap) -> bool:
        inner = declared.get("fields")
        return len(declared) == 1 and isinstance(inner, YamlMap) and not inner.keys() & grammar.FIELD_FORMS

    def _example(
        self,
        value: Any,
        position: Position,
        request: Record | None,
        answer: TypeRef | None,
        errors: tuple[str, ...],
    ) -> Example:
        node = self._reader.section(value, grammar.EXAMPLE, position, "an example")
        given, output, code = {}, None, node.get("error")
        if request and node:
            # An example of `invalid_input` breaks the types on purpose.
            wanted = PRIMITIVES["json"] if code == "invalid_input" else Named(request.name)
            given = self._literals.read(node, "input", wanted, "bad-example")
        if code is not None:
            if code not in self._errors:
                self._reader.unknown(node.at("error"), "error", code, self._errors)
            elif code not in errors and not self._errors[code].built_in:
                message = f"this capability does not raise '{code}'"
                self._reader.error(node.at("error"), "bad-example", message, "add it to 'errors'")
            if "output" in node:
                self._reader.error(
                    node.at_key("output"), "bad-example", "an example has an output or an error"
                )
        elif answer and "output" in node:
            output = Default(self._literals.read(node, "output", answer, "bad-example", subset=True))
        elif node.get("output") not in (None, {}):
            self._reader.error(node.at_key("output"), "bad-example", "this capability has no output")
        return Example(
            name=node.get("name", "").strip(),
            input=given,
            output=output,
            error=code,
            position=position,
        )
