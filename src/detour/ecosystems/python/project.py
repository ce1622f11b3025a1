"""Where a Python project begins, and what it says of itself."""

import re
import tomllib
from pathlib import Path
from typing import Any

from detour.core.tools import ECOSYSTEMS
from detour.host.project_files import MAX_MANIFEST_BYTES, folders_up, read_text

MAX_LOCK_BYTES = 32 * 2**20


def nearest_project(path: Path, root: Path) -> Path:
    """The closest folder with a manifest; else the closest with requirements; else `root`."""
    for folder in folders_up(path, root):
        found = [name for name in ECOSYSTEMS["python"].manifests if (folder / name).is_file()]
        if found and not (found == ["requirements.txt"] and _is_accessory(folder)):
            return folder
    return root


def _is_accessory(folder: Path) -> bool:
    """Tests and docs often have requirements of their own without being a project."""
    return folder.name in ("test", "tests", "testing", "doc", "docs", "requirements", "ci")


def read_toml(path: Path, limit: int = MAX_MANIFEST_BYTES) -> dict[str, Any]:
    """A TOML file's content; empty if it cannot be read."""
    try:
        return tomllib.loads(read_text(path, limit))
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}


def table(document: object, *keys: str) -> dict[str, Any]:
    """The table under `keys`; empty if something else, or nothing, is there."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def oldest_python(project: Path) -> tuple[int, int] | None:
    """The oldest Python that the project says it supports, if it says."""
    pyproject = read_toml(project / "pyproject.toml")
    setup = read_text(project / "setup.cfg") + "\n" + read_text(project / "setup.py")
    legacy = re.search(r"python_requires[ \t]*=[ \t]*['\"]?([^'\"\n]{1,200})", setup)
    specifier = (
        table(pyproject, "project").get("requires-python")
        or table(pyproject, "tool", "poetry", "dependencies").get("python")
        or (legacy and legacy[1])
    )
    floors = re.findall(r"(?:^|>=?|==|~=?|\^|\|)[ ]?(\d)\.(\d{1,3})", str(specifier or "")[:200])
    return min(((int(major), int(minor)) for major, minor in floors), default=None)
