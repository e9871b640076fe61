"""Writes a wheel, without a network or a build tool."""

import base64
import csv
import hashlib
import io
import re
import zipfile
from collections.abc import Iterable, Mapping

_WHEEL = "Wheel-Version: 1.0\nGenerator: capsmith\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_wheel(
    name: str,
    version: str,
    files: Mapping[str, bytes],
    *,
    metadata: Iterable[tuple[str, str]],
    scripts: Mapping[str, str],
    readme: str = "",
) -> tuple[str, bytes]:
    """The wheel's file name and content. `metadata` is its headers, after the name and the version."""
    stem = f"{re.sub(r'[-_.]+', '_', name).lower()}-{version}"
    headers = [("Metadata-Version", "2.4"), ("Name", name), ("Version", version), *metadata]
    about = {
        "METADATA": "".join(f"{key}: {value}\n" for key, value in headers) + f"\n{readme}",
        "WHEEL": _WHEEL,
        "entry_points.txt": "[console_scripts]\n" + "".join(f"{key} = {to}\n" for key, to in scripts.items()),
    }
    entries = dict(sorted(files.items()))
    entries |= {f"{stem}.dist-info/{path}": text.encode() for path, text in about.items()}
    record = f"{stem}.dist-info/RECORD"
    entries[record] = _record(entries, record)

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as wheel:
        for path, content in entries.items():
            entry = zipfile.ZipInfo(path)  # Has a fixed date, so the same files give the same bytes.
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return f"{stem}-py3-none-any.whl", archive.getvalue()


def _record(files: dict[str, bytes], own_name: str) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        rows.writerow([name, f"sha256={digest}", len(content)])
    rows.writerow([own_name, "", ""])
    return text.getvalue().encode()
