"""The commands that regenerate Python's lock files without upgrading or running scripts."""

from pathlib import Path

from detour.core.model import Argv
from detour.git.lockfile_tools import LockTool
from detour.host.programs import run_tool


def lock_tool(name: str, text: str) -> LockTool | None:
    if name == "poetry.lock":
        return LockTool(
            ("poetry", "lock", "--no-interaction"), "pyproject.toml", options=poetry_options
        )
    return LockTool(("uv", "lock", "--no-build"), "pyproject.toml") if name == "uv.lock" else None


def poetry_options(folder: Path, scratch: str) -> Argv:
    return ("--no-update",) * ("version 1." in run_tool(("poetry", "--version"), folder).text)
