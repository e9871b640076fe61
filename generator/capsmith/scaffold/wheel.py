"""A wheel of the running Capsmith, made without a network or a build tool.

No index has Capsmith, and where it was installed from may be a path that no teammate has. So a new project
carries this wheel.
"""

import base64
import csv
import hashlib
import io
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

import capsmith

PACKAGE = Path(capsmith.__file__).resolve().parent
_WHEEL = "Wheel-Version: 1.0\nGenerator: capsmith\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def build_wheel() -> tuple[str, bytes]:
    """The wheel's file name and content."""
    distribution = metadata.distribution("capsmith")
    stem = f"capsmith-{distribution.version}"
    files = {name: path.read_bytes() for name, path in _sources(distribution).items()}
    commands = distribution.entry_points.select(group="console_scripts")
    scripts = [f"{entry.name} = {entry.value}\n" for entry in commands]
    files |= {
        f"{stem}.dist-info/METADATA": (distribution.read_text("METADATA") or "").encode(),
        f"{stem}.dist-info/WHEEL": _WHEEL.encode(),
        f"{stem}.dist-info/entry_points.txt": "".join(["[console_scripts]\n", *scripts]).encode(),
    }
    record = f"{stem}.dist-info/RECORD"
    files[record] = _record(files, record)

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # Has a fixed date, so the same Capsmith gives the same bytes.
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return f"{stem}-py3-none-any.whl", archive.getvalue()


def _sources(distribution: metadata.Distribution) -> dict[str, Path]:
    """The whole distribution, since installing the project may put this wheel in its place."""
    root = PACKAGE.parent
    if Path(str(distribution.locate_file(""))).resolve() == root:
        tops = {file.parts[0] for file in distribution.files or ()}
        folders = {root / top: top for top in tops if top.isidentifier()}
    else:  # An editable install lists no sources, but its checkout does.
        checkout = root.parent
        settings = tomllib.loads((checkout / "pyproject.toml").read_text("utf-8"))
        wheel = settings["tool"]["hatch"]["build"]["targets"]["wheel"]
        places = {path: Path(path).name for path in wheel["packages"]} | wheel["force-include"]
        folders = {checkout / path: place for path, place in places.items()}
    found = {
        f"{place}/{path.relative_to(folder).as_posix()}": path
        for folder, place in folders.items()
        for path in folder.rglob("*")
        if path.is_file() and path.parent.name != "__pycache__"
    }
    return dict(sorted(found.items()))


def _record(files: dict[str, bytes], own_name: str) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        rows.writerow([name, f"sha256={digest}", len(content)])
    rows.writerow([own_name, "", ""])
    return text.getvalue().encode()
