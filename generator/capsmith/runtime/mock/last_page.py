"""A made-up output with `paging` is the last page, or a client would turn pages for ever."""

from typing import Any

from pydantic_core import ValidationError

from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.portable.paging import value_at, with_value
from capsmith.runtime.portable.validation import exact


def as_last_page(operation: Operation, given: dict[str, Any], output: Any, stated: Any) -> Any:
    """What the example for this very input has `stated` stays."""
    paging = operation.paging
    assert paging
    at = given.get(paging.input, paging.first)
    passed = at - paging.first if isinstance(at, int) else 0
    count = len(value_at(output, paging.items) or ())
    ends: list[tuple[tuple[str, ...], tuple[Any, ...]]] = [
        (paging.more, (False,)),
        (paging.current, (at,)),
        (paging.pages, (passed + 1,)),
        (paging.total, (count + (passed if paging.by == "offset" else 0),)),
        (() if paging.by == "last_item" else paging.next, (None, "", 0)),
    ]
    if paging.by in ("last_item", "offset", "page") and not (paging.more or paging.pages or paging.total):
        is_later = at != paging.first or paging.backward in given
        output = with_value(output, paging.items, []) if is_later and stated is None else output
    for path, values in ends:
        if path and value_at(stated, path) is None:
            changed = (with_value(output, path, value) for value in values)
            output = next((one for one in changed if _fits(operation, one)), output)
    return output


def _fits(operation: Operation, output: Any) -> bool:
    try:
        operation.output_shape.read(output, (exact,))
    except ValidationError:
        return False
    return True
