"""What `import --update` needs to know of the last import. It is kept in a file beside the spec."""

import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from capsmith.importer.json_reader import load_json
from capsmith.importer.nodes import strings, text
from capsmith.source.diagnostics import Position, Source

_ACCEPT = re.compile(r"(?m)^accept:.*\n(?:(?:[ #].*)?\n)*")


@dataclass(frozen=True, slots=True)
class ImportRecord:
    document: Path
    overlays: tuple[Path, ...]
    checksum: str

    @staticmethod
    def path_for(spec: Path) -> Path:
        return spec.with_name(f"{spec.stem}.import.json")

    @classmethod
    def read(cls, spec: Path) -> "ImportRecord":
        source = Source.read(cls.path_for(spec))
        found = load_json(source)
        if not isinstance(found, dict) or not text(found, "document"):
            hint = "import again with --force"
            raise source.fatal(Position(), "import-record", "this names no 'document'", hint)

        def located(path: str) -> Path:
            return Path(os.path.relpath(spec.parent.resolve() / path))

        overlays = tuple(map(located, strings(found, "overlays")))
        return cls(located(text(found, "document")), overlays, text(found, "checksum"))

    def as_json(self, spec: Path) -> str:
        """Paths start from the spec's folder, so that they hold in any checkout."""

        def relative(path: Path) -> str:
            return Path(os.path.relpath(path.parent.resolve() / path.name, spec.parent.resolve())).as_posix()

        record = {
            "document": relative(self.document),
            "overlays": list(map(relative, self.overlays)),
            "checksum": self.checksum,
        }
        return json.dumps(record, indent=2) + "\n"


def split_acceptances(spec_text: str) -> tuple[str, str]:
    """The spec without its `accept` section, and that section, which is the user's to write."""
    lines = spec_text.replace("\r\n", "\n").rstrip() + "\n"
    return _ACCEPT.sub("", lines), "".join(_ACCEPT.findall(lines)).rstrip()


def checksum(spec_text: str) -> str:
    """Line endings, empty lines and trailing spaces do not count, since git and editors change them."""
    lines = filter(None, map(str.rstrip, split_acceptances(spec_text)[0].split("\n")))
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
