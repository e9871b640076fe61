"""Handlers that answer from the spec's examples. Tokens and input are checked as they always are."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from typing import Any

from capsmith.runtime.checking import check_input
from capsmith.runtime.context import Context
from capsmith.runtime.handlers import Handlers
from capsmith.runtime.mock.last_page import as_last_page
from capsmith.runtime.mock.memory_store import MemoryStore
from capsmith.runtime.mock.samples import Hints, Samples
from capsmith.runtime.portable.content import IN_MEMORY
from capsmith.runtime.portable.errors import ApiError
from capsmith.runtime.portable.operation import Operation
from capsmith.runtime.portable.validation import Shape, exact
from capsmith.runtime.service import Service

_Example = dict[str, Any]


def mock_handlers(service: Service) -> Handlers:
    examples: dict[str, list[_Example]] = json.loads(service.file("examples.json").read_bytes())
    known: dict[str, Any] = {}
    for listed in examples.values():
        for example in listed:
            if "error" not in example:
                for key, value in _members([example.get("output"), example["input"]]):
                    known.setdefault(key, value)

    def find(capability: str) -> Callable[..., Any]:
        return _Mock(service, service.operation(capability), examples.get(capability, []), known).answer

    state = {"idempotency_store": MemoryStore()}
    return Handlers(find, lambda: nullcontext(state))


def _members(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        yield from value.items()
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _members(item)


def _forget_large(files: Any) -> None:
    """No example holds such a file, and comparing it with them would read it into memory."""
    for file in files if isinstance(files, list) else [files]:
        if file is not None and file.size > IN_MEMORY:
            file.data = b"(too large for the mock)"


class _Mock:
    """One capability. `known` holds a value for each key that any of the service's examples has."""

    def __init__(
        self, service: Service, operation: Operation, examples: list[_Example], known: Mapping[str, Any]
    ) -> None:
        self._service = service
        self._operation = operation
        self._known = known
        self._successes = [example for example in examples if "error" not in example]
        self._by_request: list[tuple[Any, _Example]] = []
        for example in examples:
            try:
                request = check_input(operation, example["input"])
            except ApiError:
                continue  # The executor refuses this input before any handler.
            self._by_request.append((self._meaning(request), example))
        self._samples = None if operation.answer == "none" else Samples(operation.output_shape)

    def answer(self, ctx: Context, request: Any) -> Any:
        for key in self._operation.raw_files:
            _forget_large(getattr(request, self._operation.attributes[key]))
        given = self._operation.input_shape.to_document(request)
        meaning = self._meaning(request)
        matched = next((example for asked, example in self._by_request if asked == meaning), None)
        hints = (given, self._known)
        if matched and "error" in matched:
            raise self._error(matched["error"], hints)
        if self._samples is None:
            return None
        example = matched or self._nearest(given)
        # What the caller sent wins over another input's example, so that book 7 has the id 7.
        echoed = {} if matched else given
        if self._operation.streams:
            return [self._samples.complete(item, hints) for item in example.get("output", [...])]
        stated = example.get("output", ...)
        if self._operation.answer == "page":
            stated = {"next_cursor": None} | example.get("output", {})
            if not matched:
                stated["next_cursor"] = None  # Or a client would turn pages for ever.
        output = self._samples.complete(stated, hints, echoed)
        if self._operation.paging:
            return as_last_page(self._operation, given, output, matched and matched.get("output"))
        return output

    def _nearest(self, given: Mapping[str, Any]) -> _Example:
        def shared(example: _Example) -> int:
            return sum(item in given.items() for item in example["input"].items())

        return max(self._successes, key=shared, default={})

    @staticmethod
    def _meaning(request: Any) -> Any:
        """Equal for two requests that differ only in spelling or in stating a default."""
        nulls = {name for name in request.model_fields_set if getattr(request, name, ...) is None}
        return request.model_dump(), nulls

    def _error(self, code: str, hints: Hints) -> Exception:
        kind: type[ApiError] = self._service.module("errors").ERRORS[code]
        if kind._model is None:
            return kind()
        shape = Shape(getattr(self._service.module("models"), kind._model))
        return kind(**vars(shape.read(Samples(shape).complete(..., hints), (exact,))))
