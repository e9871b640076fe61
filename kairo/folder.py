"""Which files are in force: those of the shipped share/, overlaid by the folder in KAIRO_SHARE."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from capsmith.runtime import nonempty_env
from capsmith.source.diagnostics import Position, Source

VARIABLE = "KAIRO_SHARE"
PROMPTS = "prompts"
NAMES = ("models", "model_policies", "features", "config", "placeholders")
ACCEPTED = "accept"  # The findings of `registry diff` that are meant.
FOREIGN_PROMPTS = (".prompt", ".prompty", ".json")
YAML = (".yaml", ".yml")

_PACKAGE = Path(__file__).parent
# A wheel carries the files inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "share" if (_PACKAGE / "share").is_dir() else _PACKAGE.parent / "share"


@dataclass(frozen=True)
class ShareFile:
    path: Path
    # A shipped file among a user's own. It may not fit them, and that is not the user's mistake.
    inherited: bool = False
    replaces_shipped: bool = False
    own: bool = False


def own_folder() -> Path | None:
    setting = nonempty_env(VARIABLE)
    return Path(os.path.expanduser(setting)).absolute() if setting else None


def share_files(*, prompts: bool = True) -> dict[str, ShareFile]:
    """Each file by its name: lower case, relative and without the suffix, as in `prompts/reply`."""
    folder = own_folder()
    return overlaid(folder, prompts) if folder else alone(SHIPPED, prompts)


def alone(folder: Path, prompts: bool = True) -> dict[str, ShareFile]:
    return {name: ShareFile(path) for name, path in files_in(folder, prompts).items()}


def overlaid(folder: Path, prompts: bool = True) -> dict[str, ShareFile]:
    shipped, own = files_in(SHIPPED, prompts), files_in(folder, prompts)
    return {
        **{name: ShareFile(path, inherited=True) for name, path in shipped.items() if name not in own},
        **{name: ShareFile(path, replaces_shipped=name in shipped, own=True) for name, path in own.items()},
    }


def own_names(files: dict[str, ShareFile]) -> set[str]:
    """The user's files among these. Stray YAML, as in the wrong folder, does not count."""
    own = (name for name, file in files.items() if file.own)
    return {name for name in own if name in NAMES or name.startswith(f"{PROMPTS}/")}


def has_own_files() -> bool:
    return bool(own_names(share_files()))


def shipped_prompt_keys() -> set[str]:
    """A shipped prompt's file is named after its key."""
    return {path.stem for path in (SHIPPED / PROMPTS).glob("*.yaml")}


def unread_prompt_files() -> list[Path]:
    """What lies among the user's prompts and is not YAML."""
    folder = own_folder()
    paths = _prompt_paths(_listed(folder)) if folder else []
    return [path for path in paths if path.suffix.lower() not in YAML]


def fingerprint() -> str:
    """A hash that changes whenever a file in force does. Nothing is parsed."""
    digest = hashlib.sha256()
    for name, file in share_files().items():
        digest.update(ascii((name, file.inherited, Source.read(file.path).text)).encode())
    return digest.hexdigest()


def files_in(folder: Path, prompts: bool = True) -> dict[str, Path]:
    found: dict[str, Path] = {}
    try:
        paths = _listed(folder)
        if prompts:
            paths += _prompt_paths(paths)
    except OSError as error:
        hint = f"{VARIABLE} must name a folder that can be read"
        raise Source("", error.filename).fatal(Position(), "unreadable", str(error.strerror), hint) from None
    for path in paths:
        stem, suffix = os.path.splitext(str(path).lower())
        if suffix in YAML:
            name = "/".join(stem.split(os.sep)[len(folder.parts) - len(path.parts) :])
            if found.setdefault(name, path) is not path:
                message = f"{found[name].name} is here too, and only one of them can count"
                raise Source("", str(path)).fatal(Position(), "duplicate-file", message, "remove one of them")
    return found


def _listed(folder: Path) -> list[Path]:
    # Hidden entries are editors' leftovers, or the second copy in a mounted ConfigMap.
    return [folder / name for name in sorted(os.listdir(folder)) if not name.startswith(".")]


def _prompt_paths(top_level: list[Path]) -> list[Path]:
    return [path for top in top_level if top.name.lower() == PROMPTS for path in _below(top)]


def _below(top: Path) -> list[Path]:
    files, waiting, seen = [], [top], set()
    for path in waiting:
        if not path.is_dir():
            files.append(path)
        elif (real := path.resolve()) not in seen:
            seen.add(real)
            waiting += _listed(path)
    return files
