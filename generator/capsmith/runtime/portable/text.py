"""Values as text, for paths, queries, headers, forms and command lines."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from pydantic_core import from_json, to_json

from .checks import whole_as_int
from .content import Content, without_folders
from .errors import InvalidInput
from .wire import Parameter

_NUMBER = re.compile(r"[-+]?[0-9]{1,1000}(?P<fraction>(\.[0-9]+)?([eE][-+]?[0-9]+)?)")
_LONGEST_DISPOSITION = 4096  # Parsing one takes quadratic time.
_BOOLEANS = {"true": True, "false": False}
_HEADER_VALUE = re.compile(r"([!-~]([ -~]*[!-~])?)?")


def to_text(value: Any) -> str:
    return value if isinstance(value, str) else to_json(whole_as_int(value)).decode()


def from_text(text: str, reads: str, field: str) -> Any:
    """Convert by the first of the kinds in `reads` that fits: string, integer, number, boolean or json.

    Text that none fits is returned as it is, for validation to report.
    """
    for kind in reads.split():
        if kind == "string":
            break
        if kind == "boolean" and text.lower() in _BOOLEANS:
            return _BOOLEANS[text.lower()]
        if kind in ("integer", "number") and (number := _NUMBER.fullmatch(text)):
            if not number["fraction"]:
                return int(text)
            if kind == "number" or float(text).is_integer():
                return float(text)
        # Beside text, JSON stands for a record or a list, so that `12` and `null` stay text.
        if kind == "json" and ("string" not in reads or text.lstrip().startswith(("{", "["))):
            try:
                return from_json(text, allow_inf_nan=False)
            except ValueError as error:
                if text.lstrip().startswith(("{", "[", '"')) and "string" not in reads:
                    raise InvalidInput.at(field, f"Input should be JSON: {error}") from None
    return text


def check_path_value(parameter: Parameter, value: Any) -> None:
    """Refuses one that would lead to another route."""
    text = ",".join(map(to_text, value)) if isinstance(value, list) else str(value)
    if text in ("", ".", "..") or (parameter.segments and {".", ".."} & {*text.split("/")}):
        raise InvalidInput.at(parameter.key, "A value in a path cannot be empty, '.' or '..'")
    if parameter.segments and not fits_segments(parameter.segments, text):
        raise InvalidInput.at(parameter.key, f"Input should have the form {parameter.segments}")


def fits_segments(pattern: str, text: str) -> bool:
    """`*` stands for one segment, and `**` for any number."""
    expression = re.escape(pattern).replace(r"\*\*", ".+").replace(r"\*", "[^/]+")
    return re.fullmatch(expression, text, re.DOTALL) is not None


def header_text(key: str, text: str) -> str:
    if not _HEADER_VALUE.fullmatch(text):
        raise InvalidInput.at(key, "A header holds only printable ASCII, with no space at either end")
    return text


def file_headers(name: str, media_type: str) -> dict[str, str]:
    """The headers of a file that is a whole body."""
    escaped = quote(name, safe=" ")
    filename = f'filename="{name}"' if escaped == name else f"filename*=UTF-8''{quote(name, safe='')}"
    return {
        "content-type": header_text("media_type", media_type),
        "content-disposition": f"attachment; {filename}",
    }


def file_document(data: Content, media_type: str | None, disposition: str | None) -> dict[str, Any]:
    """The reverse of `file_headers`."""
    from email.message import Message

    headers = Message()
    headers["content-disposition"] = (disposition or "")[:_LONGEST_DISPOSITION]
    described = {"name": headers.get_filename(), "media_type": media_type}
    return {key: value for key, value in described.items() if value} | {"data": data}


def downloaded(data: Content, headers: Mapping[str, str], media_type: str | None = None) -> dict[str, Any]:
    file = file_document(data, media_type or headers.get("content-type"), headers.get("content-disposition"))
    return file | {"name": without_folders(file["name"])} if "name" in file else file
