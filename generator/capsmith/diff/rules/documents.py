"""Rules for what an OpenAPI document says and its spec cannot."""

from capsmith.diff.document_pairs import Documents, OperationPair, SchemaPair
from capsmith.diff.rule import NOWHERE, Note, Notes, Rules, listed
from capsmith.importer.composition import COMBINATORS
from capsmith.importer.nodes import location_of, mapping, text
from capsmith.importer.operations import webhook_items

rule = Rules("Two OpenAPI documents")
operation_rule = Rules("An operation in two OpenAPI documents")
schema_rule = Rules("A schema in two OpenAPI documents")
GROUPS = (rule, operation_rule, schema_rule)

_ENCODING = ("contentType", "style", "explode", "allowReserved")


def _change(old: object, new: object) -> str:
    return "changes" if old and new else "is added" if new else "is removed"


@rule("unclear", "")
def webhook_changed(documents: Documents) -> Notes:
    """A webhook's method, parameters or security change; or one whose body is not JSON is gone or changes."""
    old, new = documents.old, documents.new
    for name in old.webhooks.keys() & new.webhooks.keys():
        before, after = old.webhooks[name].operation, new.webhooks[name].operation
        headers, changed = (
            {text(one, "name").lower(): one for one in op.parameters} for op in (before, after)
        )
        if (
            before.method != after.method
            or documents.differ(headers, changed, "properties", may_grow=True)
            or documents.differ(before.node.get("security"), after.node.get("security"))
        ):
            yield documents.note(f"The webhook {name} changes.", after.node, (after.method, changed))
    listed_before, listed_after = (webhook_items(side.document) for side in (old, new))
    for name in listed_before.keys() - {hook.key for hook in old.webhooks.values()}:
        item = listed_after.get(name)
        if documents.differ(listed_before[name], item, may_grow=True):
            yield documents.note(
                f"The webhook {name} {_change(True, item)}.", item or new.document.root, item
            )


@operation_rule("unclear", "")
def security_changed(pair: OperationPair) -> Notes:
    """An operation accepts other security schemes or scopes, or a scheme changes its key or its URLs."""
    documents = pair.documents
    old, new = documents.old.security.alternatives(pair.old), documents.new.security.alternatives(pair.new)
    if old and new and old != new:
        yield f"Security changes from {' or '.join(sorted(old))} to {' or '.join(sorted(new))}."


@operation_rule("unclear", "")
def server_changed(pair: OperationPair) -> Notes:
    """An operation's first server has another URL."""
    if pair.old.server and pair.old.server != pair.new.server:
        yield f"The server changes from {pair.old.server} to {pair.new.server or 'none'}."


@operation_rule("unclear", "")
def media_types_changed(pair: OperationPair) -> Notes:
    """A request or a response gains or loses a media type."""
    for body in pair.bodies:
        old, new = sorted(body.old.content), sorted(body.new.content)
        if old != new and old and (new or not body.old.modelled):
            message = (
                f"The media types of {body.subject} change from {listed(old)} to {listed(new) or 'none'}."
            )
            yield pair.documents.note(message, body.new.node)


@operation_rule("unclear", "")
def unchecked_body_changed(pair: OperationPair) -> Notes:
    """The schema of an error, or of a media type that the spec leaves out, changes by more than new
    properties and enum values."""
    documents = pair.documents
    for body in pair.bodies:
        for name in body.shared:
            old, new = body.old.schemas(name), body.new.schemas(name)
            covered = body.old.is_covered(name) and body.new.is_covered(name)
            if not covered and documents.differ(old, new, may_grow=True):
                # A named schema is one finding, however many operations share it.
                schema = SchemaPair.of(documents, old, new, f"the schema of {body.subject}")
                place = schema.new[0] if schema.new else body.new.node
                yield documents.note(f"{schema.subject} changes, as {name}.", place, new)


@operation_rule("unclear", "")
def form_encoding_changed(pair: OperationPair) -> Notes:
    """A form's field has another `contentType`, `style`, `explode` or `allowReserved`."""
    body = pair.bodies[0]
    for name in body.shared:
        encodings = [mapping(side.content[name], "encoding") for side in (body.old, body.new)]
        form = SchemaPair.of(pair.documents, body.old.schemas(name), body.new.schemas(name), body.subject)
        for field in form.properties if any(encodings) else ():
            old, new = ([mapping(side, field).get(key) for key in _ENCODING] for side in encodings)
            if old != new:
                message = f"The encoding of '{field}' in {body.subject} changes."
                yield pair.documents.note(message, body.new.node, new)


@operation_rule("unclear", "")
def body_now_required(pair: OperationPair) -> Notes:
    """A request's body gains `required: true`."""
    old, new, subject, _ = pair.bodies[0]
    if new.node.get("required") is True and old.node.get("required") is not True:
        yield pair.documents.note(f"{subject} is now required.", new.node)


@operation_rule("unclear", "")
def unchecked_parameter_changed(pair: OperationPair) -> Notes:
    """A cookie, or another parameter that is no field of the spec, goes, changes or is newly required."""
    old_new = [*pair.parameters.pairs, *((old, {}) for old in pair.parameters.removed)]
    old_new += [({}, new) for new in pair.parameters.added if new.get("required") is True]
    for old, new in old_new:
        location, name = location_of(new or old), text(new or old, "name")
        if location not in ("path", "query", "header") and pair.documents.differ(old, new):
            message = f"The {location} parameter '{name}' of {pair.subject} {_change(old, new)}."
            yield pair.documents.note(message, new, new)


@operation_rule("unclear", "")
def callback_changed(pair: OperationPair) -> Notes:
    """A callback is gone, or changes by more than new properties and enum values."""
    old, new = mapping(pair.old.node, "callbacks"), mapping(pair.new.node, "callbacks")
    for name in old:
        if pair.documents.differ(old[name], new.get(name), may_grow=True):
            message = f"The callback {name} of {pair.subject} {_change(True, name in new)}."
            yield pair.documents.note(message, new, new.get(name))


def _statuses(pair: OperationPair, *, succeeding: bool) -> Notes:
    old, new = (
        sorted(
            key
            for key in mapping(side.node, "responses")
            if (key[:1] == "2") == succeeding and key[:2] != "x-"
        )
        for side in (pair.old, pair.new)
    )
    # Where there is one success, the spec has its status.
    if old != new and not (succeeding and len(old) <= 1 and len(new) <= 1):
        yield Note(
            f"{pair.subject} answers with {', '.join(new) or 'none'} in place of {', '.join(old) or 'none'}."
        )


@operation_rule("unclear", "")
def success_statuses_changed(pair: OperationPair) -> Notes:
    """An operation with several 2xx statuses gains or loses one."""
    yield from _statuses(pair, succeeding=True)


@operation_rule("safe", "", NOWHERE)
def error_statuses_changed(pair: OperationPair) -> Notes:
    """An operation lists other error statuses. Callers must expect any."""
    yield from _statuses(pair, succeeding=False)


@schema_rule("unclear", "")
def unchecked_keyword_changed(pair: SchemaPair) -> Notes:
    """A keyword that the import widens comes, goes or changes: `not`, `if`, `dependentRequired`, `contains`,
    `patternProperties`, a tuple, a parameter's `style`. Or `anyOf` and `oneOf` trade places."""
    documents = pair.documents
    swapped = all(bool(old) != bool(new) for old, new in map(pair.values, COMBINATORS))
    swapped = swapped and sum(bool(pair.values(keyword)[0]) for keyword in COMBINATORS) == 1
    for keyword in sorted(pair.unchecked.union(COMBINATORS if swapped else ())):
        old, new = pair.values(keyword)
        if len(old) != len(new) or any(
            documents.differ(a, b, keyword) for a, b in zip(old, new, strict=True)
        ):
            holders = [part for part in pair.new if keyword in part] or [
                p for p in pair.new if "$ref" not in p
            ]
            holder = holders[-1] if holders else {}
            yield documents.note(f"'{keyword}' {_change(old, new)} in {pair.subject}.", holder, new)
