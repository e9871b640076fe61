"""Media types: which are JSON, which are text, and which of those declared a message has."""

import re
from collections.abc import Iterable

JSON_PATCH = "application/json-patch+json"
_TEXT = re.compile(r"text/.*|application/(.*[-+.])?(json|xml|yaml|toml|javascript|sql|graphql|jwt)")


def essence(media_type: str) -> str:
    """Without parameters such as `charset`."""
    return media_type.partition(";")[0].strip().lower()


def is_json(media_type: str) -> bool:
    return essence(media_type).endswith("json")


def is_text(media_type: str) -> bool:
    return _TEXT.fullmatch(essence(media_type)) is not None


def first_match(declared: Iterable[str], media_type: str) -> str | None:
    """The declared type that this one is, or the range such as `image/*` that holds it."""
    given = essence(media_type)
    names = (given, f"{given.partition('/')[0]}/*", "*/*")
    return next((one for one in declared if essence(one) in names), None)
