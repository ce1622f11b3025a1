"""A file's Cargo.toml, and its workspace's."""

import contextlib
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from detour.host.project_files import folders_up, read_text


class Manifest(NamedTuple):
    path: Path
    table: dict[str, Any]

    def get(self, *keys: str) -> Any:
        value: Any = self.table
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value


def read(path: Path) -> Manifest:
    with contextlib.suppress(ValueError, RecursionError):
        return Manifest(path, tomllib.loads(read_text(path)))
    return Manifest(path, {})


def above(path: Path, root: Path, table: str) -> Manifest | None:
    """The nearest manifest that has this table: "package" or "workspace"."""
    found = (read(folder / "Cargo.toml") for folder in folders_up(path, root))
    return next((each for each in found if table in each.table), None)


def edition_of(path: Path, root: Path) -> str | None:
    if not (package := above(path, root, "package")):
        return None
    if isinstance(edition := package.get("package", "edition"), dict):
        workspace = above(path, root, "workspace")
        edition = workspace and workspace.get("workspace", "package", "edition")
    return str(edition or "2015")
