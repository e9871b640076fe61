"""The four tools of search mode, as `tools/list` gives them and as their arguments are read."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from capsmith.runtime.portable.errors import InvalidInput
from capsmith.runtime.portable.validation import MAX_REPORTED_ERRORS
from capsmith.runtime.service import Service

SEARCH, DESCRIBE, READ, WRITE = NAMES = (
    "search_capabilities",
    "describe_capability",
    "call_read",
    "call_write",
)
_LONGEST_SUMMARY = 200


class _Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Search(_Arguments):
    query: str = Field("", description="A task in a few words, such as 'rename a playlist', or a route.")
    group: str = Field("", description="Only this group.")
    limit: int = Field(8, ge=1, le=200)


class Describe(_Arguments):
    name: str
    type: str = Field("", description="Open this type or argument of the capability instead.")


class Invoke(_Arguments):
    name: str
    arguments: dict[str, Any] = Field({})
    fields: list[str] = Field([], max_length=200, description="Return only these: items.title, items[20:40]")


_A = TypeVar("_A", bound=_Arguments)


def read_arguments(model: type[_A], arguments: dict[str, Any]) -> _A:
    """Models often write null for what they leave out."""
    try:
        return model.model_validate({key: value for key, value in arguments.items() if value is not None})
    except ValidationError as error:
        wrong = error.errors()[:MAX_REPORTED_ERRORS]
        raise InvalidInput(
            errors=[{"field": ".".join(map(str, one["loc"]))[:200], "message": one["msg"]} for one in wrong]
        ) from None


def definitions(service: Service, *, open_world: bool) -> list[dict[str, Any]]:
    def tool(name: str, title: str, description: str, model: type[_Arguments]) -> dict[str, Any]:
        schema = model.model_json_schema()
        for part in (schema, *schema["properties"].values()):
            del part["title"]
            if not part.get("default"):
                part.pop("default", None)
        reads = name != WRITE
        hints = {"readOnlyHint": reads, "destructiveHint": not reads, "idempotentHint": reads}
        return {
            "name": name,
            "title": title,
            "description": description,
            "inputSchema": schema,
            "annotations": hints | {"openWorldHint": open_world and model is Invoke},
        }

    about = f"{service.name}: {service.summary}"[:_LONGEST_SUMMARY]
    return [
        tool(
            SEARCH,
            "Search capabilities",
            f"Start here. Finds what you may call, best first. With no query, gives the groups. {about}",
            Search,
        ),
        tool(DESCRIBE, "Describe a capability", "Gives its arguments, an example and its result.", Describe),
        tool(READ, "Read", "Calls a capability whose effect is read. It changes nothing.", Invoke),
        tool(WRITE, "Write", "Calls a capability whose effect is write or destroy.", Invoke),
    ]
