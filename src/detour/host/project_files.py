"""Find and read the small files in which a project describes itself."""

import contextlib
import json
from pathlib import Path

from detour.core.encoding import decode_document

MAX_MANIFEST_BYTES = 2**20


def folders_up(path: Path, root: Path) -> list[Path]:
    """The folder that is or holds `path`, then each parent as far as `root`."""
    folders = (path, *path.parents) if path.is_dir() else path.parents
    return [folder for folder in folders if folder.is_relative_to(root)] or [root]


def read_text(path: Path, limit: int = MAX_MANIFEST_BYTES) -> str:
    """A file's text; empty if it is absent, unreadable or larger than `limit`."""
    try:
        usable = path.is_file() and path.stat().st_size <= limit
        return decode_document(path.read_bytes()) if usable else ""
    except OSError:
        return ""


def scripts_in(folder: Path) -> dict[str, str]:
    with contextlib.suppress(ValueError, AttributeError, RecursionError):
        scripts = json.loads(read_text(folder / "package.json")).get("scripts", {})
        return {name: line for name, line in scripts.items() if isinstance(line, str)}
    return {}
