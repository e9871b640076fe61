"""The header `Idempotency-Key`. The IETF's draft makes it a quoted string, and many clients send it bare."""

import re
import uuid

from .errors import InvalidInput

HEADER = "Idempotency-Key"
REPLAYED_HEADER = "Idempotent-Replayed"
# The code of a repeat whose first call is still under way.
IN_PROGRESS = "idempotency.in_progress"
LONGEST_KEY = 255

_QUOTED = re.compile(r'"((?:[^"\\]|\\["\\])*)"(?:;[^,]*)?')


def new_key() -> str:
    return str(uuid.uuid4())


def quoted(key: str) -> str:
    """A key as the header's value, unless it is that already."""
    return key if key.startswith('"') else '"' + re.sub(r'["\\]', r"\\\g<0>", key) + '"'


def read_key(value: str) -> str:
    found = _QUOTED.fullmatch(value)
    if not found and ("," in value or value.startswith('"')):
        raise InvalidInput.at(HEADER, "Give one key, and put it in double quotes if it holds a comma")
    key = re.sub(r"\\(.)", r"\1", found[1]) if found else value
    if not (key.strip() and len(key) <= LONGEST_KEY and key.isascii() and key.isprintable()):
        raise InvalidInput.at(
            HEADER, f"A key is 1 to {LONGEST_KEY} printable ASCII characters, such as a UUID"
        )
    return key
