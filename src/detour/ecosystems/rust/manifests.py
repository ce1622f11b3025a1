"""A file's Cargo.toml, its workspace's, and cargo's own settings."""

import contextlib
import tomllib
from collections.abc import Mapping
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


def own_wrapper(folder: Path, env: Mapping[str, str]) -> str:
    """What cargo puts in front of rustc in this folder, such as sccache."""
    for name in ("RUSTC_WRAPPER", "CARGO_BUILD_RUSTC_WRAPPER"):
        if name in env:
            return env[name]
    home = Path(env.get("CARGO_HOME") or f"{env.get('HOME')}/.cargo")
    for place in (*(each / ".cargo" for each in (folder, *folder.parents)), home):
        for name in ("config", "config.toml"):
            if isinstance(wrapper := read(place / name).get("build", "rustc-wrapper"), str):
                return str(place.parent / wrapper) if "/" in wrapper else wrapper
    return ""
