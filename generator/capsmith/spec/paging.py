"""Reads `paging`: how an output of its own form leads to its next page."""

from typing import Any

from capsmith.runtime.portable.wire import Paging
from capsmith.source.yaml import YamlMap
from capsmith.spec import grammar
from capsmith.spec.binding import Binder
from capsmith.spec.model import JSON, Field, Http, ListOf, MapOf, Named, Record, TaggedUnion, TypeRef
from capsmith.spec.reader import Reader
from capsmith.spec.text_kinds import reads

# The keys that each way needs, and those that it may have besides `items` and `more`.
_KEYS = {
    "cursor": ({"input", "next"}, {"first_only"}),
    "last_item": ({"input"}, {"next", "backward", "first_only"}),
    "offset": ({"input"}, {"total", "current", "first", "first_only"}),
    "page": ({"input"}, {"total", "pages", "current", "first", "first_only"}),
    "url": ({"next"}, set()),
    "link": (set(), {"next"}),
}


class _Refused(Exception):
    """The mistake has been reported."""


def as_declared(paging: Paging) -> dict[str, Any]:
    """The `paging` of a spec that gives this plan."""
    stated = {key: value for key, value in paging._asdict().items() if value and key != "reads"}
    written = {key: ".".join(value) if isinstance(value, tuple) else value for key, value in stated.items()}
    first = {"first": paging.first} if paging.by == "page" else {}
    return written | first | ({"first_only": list(paging.first_only)} if paging.first_only else {})


class PagingReader:
    def __init__(
        self, reader: Reader, types: Binder, capability: YamlMap, request: Record, http: Http
    ) -> None:
        self._reader = reader
        self._types = types
        self._request = request
        self._http = http
        self._position = capability.at("paging")
        self._node = reader.subsection(capability, "paging", grammar.PAGING)

    def read(self, output: TypeRef | None) -> tuple[Paging, TypeRef] | None:
        """The plan and the type of an item, unless there is a mistake."""
        try:
            return self._read(output) if "by" in self._node else None
        except _Refused:
            return None

    def _refuse(self, key: str, message: str, hint: str | None = None) -> _Refused:
        self._reader.error(
            self._node.at(key) if key in self._node else self._position, "bad-paging", message, hint
        )
        return _Refused()

    def _read(self, output: TypeRef | None) -> tuple[Paging, TypeRef]:
        node, by = self._node, self._node["by"]
        if output is None or self._http.wire.answer != "json":
            raise self._refuse("", "only a plain JSON output can have 'paging'", "page<T> needs none")
        needed, allowed = _KEYS[by]
        for key in sorted(needed - node.keys()):
            raise self._refuse("", f"paging by {by} needs '{key}'")
        for key in sorted(
            node.keys() & grammar.PAGING.keys.keys() - {"by", "items", "more", *needed, *allowed}
        ):
            raise self._refuse(key, f"paging by {by} has no use for '{key}'", "remove it")
        if by in ("url", "link") and self._http.method != "GET":
            raise self._refuse("by", "only a GET can follow a URL", "page by cursor")
        items, found = self._in_output("items", node.get("items", ""), output)
        lists = list(dict.fromkeys(one.item for one in self._all(found) if isinstance(one, ListOf)))
        if not lists and JSON not in self._all(found):
            raise self._refuse(
                "items", f"{'.'.join(items) or 'the output'} is no list", "name the list in 'items'"
            )
        item = lists[0] if len(lists) == 1 else JSON
        plan: dict[str, Any] = {"items": items}
        for key in ("more", "total", "pages", "current", *(() if by == "last_item" else ("next",))):
            if key in node:
                plan[key], found = self._in_output(key, node[key], output)
                self._check_kind(key, found)
        if by == "last_item":
            plan["next"], _ = self._path("next", node.get("next", "id"), [item])
        if by == "link" and "next" not in node:
            plan["next"] = self._link_header()
        return Paging(by, **plan, **self._inputs()), item

    def _inputs(self) -> dict[str, Any]:
        node = self._node
        if "input" not in node:
            return {}
        field = self._input("input", node["input"])
        kinds, many = reads(self._types, field.type)
        if many or (node["by"] in ("offset", "page") and kinds not in ("integer", "number", "string")):
            raise self._refuse("input", f"'{field.name}' cannot hold one {node['by'].replace('_', ' ')}")
        listed = self._reader.items(node.get("first_only"), grammar.NAME, "'first_only'")
        return {
            "input": field.key,
            "reads": "string" if kinds == "json" else kinds,
            "first": node.get("first", int(node["by"] == "page")),
            "backward": self._input("backward", node["backward"]).key if "backward" in node else "",
            "first_only": tuple(self._input("first_only", name).key for name in listed),
        }

    def _input(self, key: str, name: str) -> Field:
        fields = self._request.fields
        known = {one.name: one for one in fields} | {one.key: one for one in fields}
        if name not in known:
            raise self._refuse(key, f"the input has no field '{name}'", self._reader.suggest(name, known))
        return known[name]

    def _link_header(self) -> tuple[str]:
        for field in self._http.output_headers:
            if field.wire.lower() == "link":
                return (field.key,)
        hint = "add 'Link: {type: optional string, in: header}' to the output's fields"
        raise self._refuse("by", "the output has no Link header", hint)

    def _check_kind(self, key: str, found: list[TypeRef]) -> None:
        kinds = {kind for ref in found for kind in reads(self._types, ref)[0].split()}
        if JSON not in self._all(found) and ("boolean" in kinds) != (key == "more"):
            wanted = "must be" if key == "more" else "cannot be"
            raise self._refuse(key, f"{self._node[key]} {wanted} true or false")

    def _in_output(self, key: str, written: str, output: TypeRef) -> tuple[tuple[str, ...], list[TypeRef]]:
        """A path need not name the field that is the whole body."""
        whole = self._http.whole_output
        own = [field.key for field in (whole, *self._http.output_headers) if field]
        if whole and not any(f"{written}.".startswith(f"{name}.") for name in own):
            written = f"{whole.key}.{written}".removesuffix(".")
        return self._path(key, written, [output])

    def _path(self, key: str, written: str, within: list[TypeRef]) -> tuple[tuple[str, ...], list[TypeRef]]:
        """The keys, which may hold dots themselves, and the types that the value may have."""
        path = []
        while written:
            members = self._members(within)
            fitting = [name for name in members if f"{written}.".startswith(f"{name}.")]
            step = max(fitting, key=len, default=written.partition(".")[0])
            free = [
                one.value if isinstance(one, MapOf) else JSON for one in self._all(within) if _is_free(one)
            ]
            if not fitting and not free:
                raise self._refuse(
                    key, f"the output has no field '{step}' here", self._reader.suggest(step, members)
                )
            path.append(step)
            within, written = members.get(step, free), written[len(step) + 1 :]
        return tuple(path), within

    def _members(self, within: list[TypeRef]) -> dict[str, list[TypeRef]]:
        members: dict[str, list[TypeRef]] = {}
        for one in self._all(within):
            tagged = one.variants if isinstance(one, TaggedUnion) else ()
            for record in (one, *self._all([Named(variant.tagged) for variant in tagged])):
                for field in record.fields if isinstance(record, Record) else ():
                    members.setdefault(field.key, []).append(field.type)
        return members

    def _all(self, refs: list[TypeRef]) -> list[Any]:
        return [one for ref in refs for one in self._types.alternatives(ref)]


def _is_free(found: object) -> bool:
    return found == JSON or isinstance(found, MapOf) or (isinstance(found, Record) and found.open)
